# shellcheck shell=bash
# What GitHub answers where its specifications are silent.

# Three comments come on each side of the one event that is asked for.
timeline_counts() {
  local number i
  number=$(lone_pull "$1")
  for i in 1 2 3; do send "$ADMIN_TOKEN" POST "issues/$number/comments" "{\"body\": \"Comment $i\"}"; done
  send "$ADMIN_TOKEN" PATCH "pulls/$number" '{"title": "Renamed"}'
  for i in 4 5 6; do send "$ADMIN_TOKEN" POST "issues/$number/comments" "{\"body\": \"Comment $i\"}"; done
  settle
  query "$ACTIONS_TOKEN" "pullRequest(number: $number) { timelineItems(last: 2, itemTypes: [RENAMED_TITLE_EVENT]) {
    totalCount pageInfo { hasPreviousPage } nodes { __typename } } }" | jq -r '.pullRequest.timelineItems |
    "of 1 such item it gives \(.nodes | length), and counts \(.totalCount)",
    "hasPreviousPage is \(.pageInfo.hasPreviousPage)"'
}

unknown_label() {
  issue >/dev/null
  lone_pull "$1" >/dev/null
  settle
  query "$ACTIONS_TOKEN" "issues(labels: [\"$1\"], first: 1) { nodes { number } }
    pullRequests(labels: [\"$1\"], first: 1) { nodes { number } }" |
    jq -r 'to_entries[] | "\(.key): \(if .value.nodes == [] then "no" else "yes" end)"'
}

# keeps_link COMMIT LENGTH prints whether a status takes a link of that length, and gives it back whole.
keeps_link() {
  local link result
  link="$GITHUB_SERVER_URL/#$(printf "%0$(($2 - ${#GITHUB_SERVER_URL} - 2))d" 0)"
  result=$(attempt 422 "$ACTIONS_TOKEN" POST "statuses/$1" \
    "{\"context\": \"link-$2\", \"state\": \"success\", \"target_url\": \"$link\"}")
  if [[ $result != yes ]]; then
    echo "$result"
    return
  fi
  settle
  query "$ACTIONS_TOKEN" "object(oid: \"$1\") { ... on Commit {
    status { context(name: \"link-$2\") { targetUrl } } } }" | jq -r --arg link "$link" '
    .object.status.context.targetUrl | if . == $link then "yes" else "no: cut to \(length)" end'
}

longest_link() {
  local sha length
  sha=$(new_branch "$1")
  settle
  for length in 255 256 1000 2048 8192; do part "$length characters" keeps_link "$sha" "$length"; done
}

no_reply() {
  local admin id address sha
  admin=$(admin_login)
  id=$(holds /user .id)
  for address in "$admin" "$id+$admin"; do
    sha=$(GIT_AUTHOR_EMAIL=$address@users.noreply.github.com new_branch "$1-${#address}")
    settle
    part "$address" holds "commits/$sha" 'if .author.login then "yes" else "no" end'
  done
}

shared_name() {
  local on_branch on_tag which
  on_branch=$(new_branch "$1")
  on_tag=$(commit "$1-tag")
  undo DELETE "git/refs/tags/$1"
  push "$on_tag:refs/tags/$1"
  settle
  which="{\"$on_branch\": \"the branch\", \"$on_tag\": \"the tag\"}[. // \"\"] // \"neither\""
  query "$ACTIONS_TOKEN" "object(expression: \"$1\") { oid } ref(qualifiedName: \"$1\") { target { oid } }" |
    jq -r "\"object: \(.object.oid | $which)\", \"ref: \(.ref.target.oid | $which)\""
  part REST holds "commits/$1" ".sha | $which"
  send "$ACTIONS_TOKEN" POST actions/workflows/probe-check.yml/dispatches "{\"ref\": \"$1\"}"
  await "the run" holds "actions/workflows/probe-check.yml/runs?branch=$1" '.total_count > 0'
  part "a dispatch" holds "actions/workflows/probe-check.yml/runs?branch=$1" ".workflow_runs[0].head_sha | $which"
}

rename_redirects() {
  new_branch "$1" >/dev/null
  settle
  undo DELETE "git/refs/heads/$1-renamed"
  send "$ADMIN_TOKEN" POST "branches/$1/rename" "{\"new_name\": \"$1-renamed\"}"
  await "the new name" holds "git/matching-refs/heads/$1" "map(.ref) == [\"refs/heads/$1-renamed\"]"
  attempt 404 "$ACTIONS_TOKEN" GET "branches/$1"
}

# logged TYPE PREFIX prints whether the log has three branches under the prefix.
logged() {
  api "$ACTIONS_TOKEN" GET "activity?per_page=100&activity_type=$1" |
    jq --arg prefix "refs/heads/$2" 'map(select(.ref | startswith($prefix))) | length == 3'
}

# The queue makes and deletes its branches several to a push.
activity_lists() {
  local i sha made=() deleted=()
  for i in 1 2 3; do
    sha=$(commit "$1-$i")
    undo DELETE "git/refs/heads/$1/$i"
    made+=("$sha:refs/heads/$1/$i") deleted+=(":refs/heads/$1/$i")
  done
  push "${made[@]}"
  push "${deleted[@]}"
  part creations happens logged branch_creation "$1/"
  part deletions happens logged branch_deletion "$1/"
}

# moved BRANCH MOVES prints whether the log has just these moves, each as BEFORE..AFTER, in any order.
moved() {
  api "$ACTIONS_TOKEN" GET "activity?per_page=100&ref=refs/heads/$1" | jq --arg moves "$2" \
    'map(select(.activity_type != "branch_creation") | "\(.before)..\(.after)") | sort == ($moves | split(" ") | sort)'
}

# The moves are a push, a merge and a rewind, in quick succession.
activity_moves() {
  local first second number merge
  first=$(new_branch "$1")
  second=$(commit "$1-second" "$first")
  new_branch "$1-head" "$first" >/dev/null
  number=$(pull "$1-head" "$1")
  settle
  push "$second:refs/heads/$1"
  await "the pull request to merge" has_merged "$number"
  merge=$(holds "pulls/$number" .merge_commit_sha)
  push --force "$first:refs/heads/$1"
  happens moved "$1" "$first..$second $second..$merge $merge..$first"
}

has_merged() { merge "$1" | jq -R '. == "yes"'; }

fork_activity() {
  [[ -n ${FORK:-} ]] || skip "Fork a private scratch repository, and name the fork in the input fork."
  attempt '403|404' "$ACTIONS_TOKEN" GET "/repos/$FORK/activity"
}
