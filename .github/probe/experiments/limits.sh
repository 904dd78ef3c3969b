# shellcheck shell=bash
# Where GitHub sets bounds: by time, by rate and by plan.

# page_time SIZE reads a page of pull requests as heavy as the queue's.
page_time() {
  local began=$SECONDS said
  if said=$(query "$ACTIONS_TOKEN" "pullRequests(first: $1, states: OPEN) { nodes { reviewDecision
    labels(first: 100) { nodes { name } } comments(last: 100) { nodes { body } } reviews(last: 100) { nodes { body } }
    latestOpinionatedReviews(first: 100) { nodes { state } } reviewThreads(last: 100) { nodes { isResolved } }
    timelineItems(last: 100) { nodes { __typename } } commits(last: 1) { nodes { commit { status { state } } } }
    } }" "$BUSY" 2>&1); then
    echo "read in $((SECONDS - began)) s"
  elif [[ $said =~ error:\ 50[24]|timeout|[Rr]esource\ limits ]]; then
    echo "cut after $((SECONDS - began)) s"
  else
    stop "$said"
  fi
}

heavy_pages() {
  local size
  [[ -n ${BUSY:-} ]] || skip "Name a public repository with over 100 open pull requests in the input busy."
  for size in 10 25 50 100; do part "$size" page_time "$size"; done
}

rate_limit() {
  graphql "$ACTIONS_TOKEN" '{ rateLimit { limit } }' |
    jq -r 'if .rateLimit then "yes, \(.rateLimit.limit) points an hour" else "no" end'
}

rate_limit_signals() {
  skip "The probe does not overrun a limit on purpose. When a token has met one, repeat a REST call and a query with" \
    "\`gh api --include\`, and note the status and Retry-After."
}

plan_refuses_rules() {
  within 0 holds '' .private || skip "Run this experiment alone in a private repository on the free plan."
  part "they can be read" attempt 403 "$ACTIONS_TOKEN" GET "rules/branches/$1"
}

idle_days() {
  skip "Leave a public repository alone for 60 days, with a workflow on both schedule and issue_comment." \
    "Then comment on an issue, and see whether it runs."
}
