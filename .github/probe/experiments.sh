# shellcheck shell=bash
# One function a question. Each takes a branch name of its own first, prints its answer, and fails if it has none.
# shellcheck source=.github/probe/steps.sh
source "$(dirname "${BASH_SOURCE[0]}")/steps.sh"

heard() {
  within "$patience" holds actions/workflows/probe-listener.yml/runs "any(.workflow_runs[]; .display_title == \"Heard $1\")"
}

workflow_run_fires() {
  local control sha
  control=$(checked "$ADMIN_TOKEN" "$1-control")
  heard "$control" || stop "the listener missed even a run that the admin dispatched"
  sha=$(checked "$ACTIONS_TOKEN" "$1")
  if heard "$sha"; then echo yes; else echo "no, not within $patience s"; fi
}

dispatched_check_counts() {
  local sha
  checks_required "$2" "$1"
  sha=$(checked "$ACTIONS_TOKEN" "$1-trial")
  land "$1" "$sha"
}

status_meets_pin() {
  local sha
  checks_required "$2" "$1"
  sha=$(commit "$1-trial")
  branch "$1-trial" "$sha"
  api "$ACTIONS_TOKEN" POST "statuses/$sha" '{"context": "probe-check", "state": "success"}' >/dev/null
  land "$1" "$sha"
}

batch_passes() {
  local name number heads=() tip
  pull_required "$2" "$1" "$3"
  for name in "$1-first" "$1-second"; do
    heads+=("$(commit "$name")")
    branch "$name" "${heads[-1]}"
    number=$(pull "$name" "$1")
    api "$ADMIN_TOKEN" POST "pulls/$number/reviews" '{"event": "APPROVE"}' >/dev/null
  done
  tip=$(merged "Merge a pull request" "${heads[@]}")
  land "$1" "$tip"
}

# Closing keywords act only on the default branch, so this lands there. Cleaning up moves it back.
after_fast_forward() {
  local default start deletes in_body in_commit head number tip landed
  default=$(git rev-parse --abbrev-ref origin/HEAD)
  default=${default#origin/}
  start=$(git rev-parse origin/HEAD)
  deletes=$(api "$ADMIN_TOKEN" GET '' | jq -c '{delete_branch_on_merge}')
  undo PATCH '' "$deletes"
  api "$ADMIN_TOKEN" PATCH '' '{"delete_branch_on_merge": true}' >/dev/null
  in_body=$(issue)
  in_commit=$(issue)
  head=$(commit "$1")
  branch "$1" "$head"
  number=$(pull "$1" "$default" "Fixes #$in_body")
  tip=$(merged "Merge pull request #$number"$'\n\n'"Fixes #$in_commit" "$head")
  landed=$(land "$default" "$tip")
  [[ $landed == yes ]] || stop "the default branch refused the push ($landed)"
  undo PATCH "git/refs/heads/$default" "{\"sha\": \"$start\", \"force\": true}"

  happens "marked merged" "pulls/$number" .merged
  happens "; issue named in the description closed" "issues/$in_body" '.state == "closed"'
  happens "; issue named in the commit closed" "issues/$in_commit" '.state == "closed"'
  happens "; head branch deleted" "git/matching-refs/heads/$1" "all(.[]; .ref != \"refs/heads/$1\")"
}

happens() {
  if within "$patience" holds "$2" "$3"; then printf '%s: yes' "$1"; else printf '%s: no' "$1"; fi
}

merge_is_signed() {
  local token head
  case $2 in
    actions) token=$ACTIONS_TOKEN ;;
    personal) token=$ADMIN_TOKEN ;;
    app) token=$(app_token) ;;
  esac
  branch "$1" "$(commit "$1")"
  head=$(commit "$1-head")
  branch "$1-head" "$head"
  sleep "$settle"
  api "$token" POST merges "{\"base\": \"$1\", \"head\": \"$head\"}" |
    jq -er '.commit.verification | (if .verified then "yes: " else "no: " end) + .reason'
}
