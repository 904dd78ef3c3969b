# shellcheck shell=bash
# What GitHub says of reviews, and of the rules that ask for them.

# The new head makes the same change on a newer base, as after a rebase.
review_moves() {
  local number review newer head
  number=$(lone_pull "$1")
  review=$(approve "$number")
  newer=$(commit "$1-newer")
  head=$(commit "$1-head" "$newer")
  push --force "$newer:refs/heads/$1" "$head:refs/heads/$1-head"
  await "the new head" holds "pulls/$number" ".head.sha == \"$head\""
  happens holds "pulls/$number/reviews/$review" ".commit_id == \"$head\""
}

decision() {
  settle
  query "$ACTIONS_TOKEN" "pullRequest(number: $1) { reviewDecision }" | jq -r .pullRequest.reviewDecision
}

# Under "owners" the admin is the code owner. Beside a count, and under "team", the admin's approval is not enough.
decision_under() {
  local number admin count='{"required_approving_review_count": 1}'
  admin=$(admin_login)
  case $2 in
    owners) owners_required "$1" "* @$admin" ;;
    owners-beside-count)
      need_team
      owners_required "$1" "* @$WRITER"
      ;;
    team)
      need_team
      team_required "$1" '["*"]' 1
      ;;
    *) branch "$1" origin/HEAD ;;
  esac
  case $2 in
    count | owners-beside-count) ruleset "$1" count "$(review_rule "$count")" >/dev/null ;;
    last-push) ruleset "$1" push "$(review_rule '{"require_last_push_approval": true}')" >/dev/null ;;
  esac
  number=$(propose "$1-head" "$1")
  part "at first" decision "$number"
  approve "$number" >/dev/null
  part "once the admin approves" decision "$number"
}

# merges_file BASE PATH prints whether a pull request that adds a file merges with no review.
merges_file() {
  local name=$1-${2//[\/.]/-} sha number result
  sha=$(commit_file "$2" "$name" "origin/$1")
  branch "$name" "$sha"
  number=$(pull "$name" "$1")
  settle
  result=$(merge "$number")
  [[ $result != *'not mergeable'* && $result != *'was modified'* ]] ||
    stop "the merge failed, and not by a rule: $result"
  echo "$result"
}

# held BASE PATH is the control for merges_file.
held() {
  local result
  result=$(merges_file "$@")
  [[ $result == no* ]] || stop "$2 merged with no review, so the rule is not in force"
}

reviewer_patterns() {
  need_team
  team_required "$1" '["db/", "!*.md"]' 0
  held "$1" db/schema.sql
  part "under db/ and !*.md, web/db/a.sql is free" merges_file "$1" web/db/a.sql
  part "db/notes.md is free" merges_file "$1" db/notes.md
}

sole_owner_merges() {
  local admin
  admin=$(admin_login)
  owners_required "$1" "* @$admin"
  held "$1" others.txt
  as=$ADMIN_TOKEN merges_file "$1" own.txt
}

# The last line shows whether an error's column counts characters, which gives 9, or bytes.
unknown_owner_frees() {
  local admin nobody=@${GITHUB_REPOSITORY%/*}/$1
  admin=$(admin_login)
  owners_required "$1" "$(printf '%s\n' "* @$admin" "/free.txt $nobody" "/größe/ $nobody")"
  held "$1" owned.txt
  merges_file "$1" free.txt
  api "$ACTIONS_TOKEN" GET "codeowners/errors?ref=$1" |
    jq -r '.errors[] | "GITHUB_TOKEN is told: \(.kind) at column \(.column) of \(.source | rtrimstr("\n"))"'
}

update_rule() {
  local fields="ref(qualifiedName: \"refs/heads/$1\") { refUpdateRule { requiredApprovingReviewCount } }"
  branch "$1" origin/HEAD
  settle
  classic "$1" '{"enforce_admins": false}'
  settle
  query "$ACTIONS_TOKEN" "$fields" | jq -r '"to GITHUB_TOKEN: \(.ref.refUpdateRule)"'
  query "$ADMIN_TOKEN" "$fields" | jq -r '"to an exempt admin: \(.ref.refUpdateRule)"'
}

team_writer_listed() {
  local list
  need_team
  within 0 holds "collaborators/$WRITER/permission" '.permission == "write"' ||
    stop "$WRITER does not have the role write"
  for list in assignees collaborators; do
    api "$ACTIONS_TOKEN" GET "$list?per_page=100" | jq -r --arg list "$list" --arg who "${WRITER,,}" '
      if any(.login | ascii_downcase == $who) then "yes"
      elif length < 100 then "no"
      else error("there are over 100 \($list)") end | "GITHUB_TOKEN, among the \($list): \(.)"'
  done
}
