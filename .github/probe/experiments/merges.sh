# shellcheck shell=bash
# What GitHub's own ways of merging do.

merges_in_a_row() {
  local i numbers=() number began result refusals=()
  branch "$1" origin/HEAD
  for i in {1..5}; do numbers+=("$(propose "$1-$i" "$1")"); done
  settle
  began=$SECONDS
  for number in "${numbers[@]}"; do
    for ((i = 0; ; i++)); do
      result=$(merge "$number")
      [[ $result != yes ]] || break
      if within 0 holds "pulls/$number" .merged; then
        refusals+=("${result#no: }, though it merged")
        break
      fi
      refusals+=("${result#no: }")
      ((i < 30)) || stop "#$number never merged ($result)"
      pause
    done
  done
  echo "5 merges took $((SECONDS - began)) s, with ${#refusals[@]} refusals"
  ((${#refusals[@]} == 0)) || printf '%s\n' "${refusals[@]}" | sort | uniq -c | sed -E 's/^ *([0-9]+)/\1 of/'
}

mergeable_is_computed() {
  local number
  number=$(lone_pull "$1")
  happens holds "pulls/$number" '.mergeable != null'
}

merge_is_signed() {
  local token head
  case $2 in
    actions) token=$ACTIONS_TOKEN ;;
    personal) token=$ADMIN_TOKEN ;;
    app)
      need_app
      token=$(app_token)
      ;;
  esac
  new_branch "$1" >/dev/null
  head=$(new_branch "$1-head")
  settle
  api "$token" POST merges "{\"base\": \"$1\", \"head\": \"$head\"}" |
    jq -er '.commit.verification | (if .verified then "yes: " else "no: " end) + .reason'
}
