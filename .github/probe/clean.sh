#!/usr/bin/env bash
# Undoes what run.sh did, however far it got. Closed pull requests and issues, and workflow runs, stay.
set -euo pipefail
# shellcheck source=.github/probe/api.sh
source "$(dirname "$0")/api.sh"

[[ -f $journal ]] || exit 0
status=0
while IFS='|' read -r method path body; do
  # A pull request that was merged cannot be closed, and GitHub may have deleted its branch.
  case $path in
    pulls/*) api "$ADMIN_TOKEN" GET "$path" | jq -e .merged >/dev/null && continue ;;
    git/refs/*) [[ $(api "$ADMIN_TOKEN" GET "${path/refs/ref}" 2>&1 >/dev/null) == *'error: 404'* ]] && continue ;;
  esac
  send "$ADMIN_TOKEN" "$method" "$path" "$body" || status=1
done < <(tac "$journal")
exit "$status"
