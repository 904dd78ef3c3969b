# shellcheck shell=bash
# Which changes move a pull request's updatedAt.

updated_at() { query "$ACTIONS_TOKEN" "pullRequest(number: $1) { updatedAt }" | jq -er .pullRequest.updatedAt; }

# updated_since NUMBER TIME
updated_since() { updated_at "$1" | jq -R --arg before "$2" '. != $before'; }

# to_be_changed CHANGE NUMBER BRANCH makes what the change acts on, and prints its id.
to_be_changed() {
  case $1 in
    *-comment) api "$ADMIN_TOKEN" POST "issues/$2/comments" '{"body": "Before"}' | jq .id ;;
    dismissed-review) approve "$2" ;;
    push) commit "$3-more" "origin/$3" ;;
    status) git rev-parse "origin/$3" ;;
    resolved-thread)
      send "$ADMIN_TOKEN" POST "pulls/$2/reviews" \
        '{"event": "COMMENT", "body": "Look", "comments": [{"path": "'"$3"'.txt", "line": 1, "body": "Why?"}]}'
      settle
      query "$ADMIN_TOKEN" "pullRequest(number: $2) { reviewThreads(first: 1) { nodes { id } } }" |
        jq -e '.pullRequest.reviewThreads.nodes[0].id'
      ;;
  esac
}

updated_by() {
  local number id before
  number=$(lone_pull "$1")
  id=$(to_be_changed "$2" "$number" "$1-head")
  # A review is reported to move it up to 13 seconds late.
  settle
  settle
  settle
  before=$(updated_at "$number")
  case $2 in
    edited-comment) send "$ADMIN_TOKEN" PATCH "issues/comments/$id" '{"body": "After"}' ;;
    deleted-comment) send "$ADMIN_TOKEN" DELETE "issues/comments/$id" ;;
    resolved-thread)
      graphql "$ADMIN_TOKEN" "mutation { resolveReviewThread(input: {threadId: $id}) { thread { id } } }" >/dev/null
      ;;
    review) approve "$number" >/dev/null ;;
    dismissed-review) send "$ADMIN_TOKEN" PUT "pulls/$number/reviews/$id/dismissals" '{"message": "Dismissed"}' ;;
    push) push "$id:refs/heads/$1-head" ;;
    status) pass_check "$id" ;;
  esac
  happens updated_since "$number" "$before"
}
