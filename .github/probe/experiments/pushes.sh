# shellcheck shell=bash
# What GitHub lets through when the queue pushes, and what follows.

actions_app=15368

dispatched_check_counts() {
  local sha
  checks_required "$2" "$1" "$actions_app" false
  sha=$(checked "$1-trial")
  settle
  land "$1" "$sha"
}

# land_with_status BRANCH lands a commit that has the status probe-check.
land_with_status() {
  local sha
  sha=$(new_branch "$1-trial")
  pass_check "$sha"
  settle
  land "$1" "$sha"
}

status_meets_pin() {
  checks_required "$2" "$1" "$actions_app" false
  land_with_status "$1"
}

strict_allows_push() {
  checks_required "$2" "$1" null true
  land_with_status "$1"
}

status_delay() {
  local sha began result refusals
  checks_required "$2" "$1" null false
  sha=$(new_branch "$1-trial")
  settle
  pass_check "$sha"
  began=$SECONDS
  for ((refusals = 0; refusals < 30; refusals++)); do
    result=$(land "$1" "$sha")
    [[ $result != yes ]] || break
    pause
  done
  [[ $result == yes ]] || stop "the status never counted ($result)"
  echo "$refusals refusals, and $((SECONDS - began)) s"
}

batch_passes() {
  local name number heads=() tip
  pull_required "$2" "$1" "$3"
  for name in "$1-first" "$1-second"; do
    number=$(propose "$name" "$1")
    approve "$number" >/dev/null
    heads+=("origin/$name")
  done
  tip=$(merged "Merge a pull request" "${heads[@]}")
  settle
  land "$1" "$tip"
}

bypass_lifts_others() {
  local first second result admins='{"actor_type": "RepositoryRole", "actor_id": 5, "bypass_mode": "always"}'
  branch "$1" origin/HEAD
  first=$(commit "$1-first")
  second=$(commit "$1-second" "$first")
  ruleset "$1" bypassed "$(review_rule)" "$admins" >/dev/null
  settle
  result=$(as=$ADMIN_TOKEN land "$1" "$first")
  [[ $result == yes ]] || stop "the bypass did not lift its own ruleset ($result)"
  ruleset "$1" other "$(review_rule)" >/dev/null
  settle
  as=$ADMIN_TOKEN land "$1" "$second"
}

app_sees_bypass() {
  local token with without
  need_app
  token=$(app_token)
  with=$(ruleset "$1" with "$(review_rule)" \
    '{"actor_type": "Integration", "actor_id": '"$APP_ID"', "bypass_mode": "always"}')
  without=$(ruleset "$1" without "$(review_rule)")
  settle
  api "$token" GET "rulesets/$with" | jq -r '"with one: \(.current_user_can_bypass)"'
  api "$token" GET "rulesets/$without" | jq -r '"without: \(.current_user_can_bypass)"'
}

# The commits hold a workflow that every push starts. The admin pushes them, since GITHUB_TOKEN's pushes start none.
own_ref() {
  local control hidden plain
  control=$(commit_file .github/workflows/probe-any-push.yml \
    '{on: push, jobs: {any: {runs-on: ubuntu-latest, steps: [{run: echo Pushed}]}}}')
  hidden=$(commit "$1-hidden" "$control")
  undo DELETE "git/refs/heads/$1-control"
  undo DELETE "git/refs/submit-queue/$1-control"
  as=$ADMIN_TOKEN push --atomic "$control:refs/heads/$1-control" "$hidden:refs/submit-queue/$1-control"
  await "the branch's own run" holds "actions/runs?head_sha=$control" '.total_count > 0'
  part "starts a workflow" happens holds "actions/runs?head_sha=$hidden" '.total_count > 0'

  plain=$(commit "$1")
  undo DELETE "git/refs/heads/$1"
  undo DELETE "git/refs/submit-queue/$1"
  push --atomic "origin/HEAD:refs/heads/$1" "$plain:refs/submit-queue/$1"
  echo "GITHUB_TOKEN pushes it with a branch: yes"
  settle
  part "its commit takes a status" attempt '404|422' "$ACTIONS_TOKEN" POST "statuses/$plain" '{"state": "success"}'
}

workflow_timeouts() {
  local i sha said timeouts=0
  for i in {1..10}; do
    sha=$(commit "$1-$i")
    said=$(branch "$1-$i" "$sha" 2>&1) && continue
    [[ $said == *'due to timeout'* ]] || stop "$said"
    timeouts=$((timeouts + 1))
  done
  echo "in $timeouts of 10 pushes"
}

# Closing keywords act only on the default branch, so this lands there. Cleaning up moves it back.
after_fast_forward() {
  local default start deletes in_body in_commit head number tip landed
  default=$(git rev-parse --abbrev-ref origin/HEAD)
  default=${default#origin/}
  start=$(git rev-parse origin/HEAD)
  deletes=$(holds '' '{delete_branch_on_merge} | tojson')
  undo PATCH '' "$deletes"
  send "$ADMIN_TOKEN" PATCH '' '{"delete_branch_on_merge": true}'
  in_body=$(issue)
  in_commit=$(issue)
  head=$(new_branch "$1")
  number=$(pull "$1" "$default" "Fixes #$in_body")
  tip=$(merged "Merge pull request #$number"$'\n\n'"Fixes #$in_commit" "$head")
  settle
  undo PATCH "git/refs/heads/$default" "{\"sha\": \"$start\", \"force\": true}"
  landed=$(land "$default" "$tip")
  [[ $landed == yes ]] || stop "the default branch refused the push ($landed)"

  part "marked merged" happens holds "pulls/$number" .merged
  part "issue named in the description closed" happens holds "issues/$in_body" '.state == "closed"'
  part "issue named in the commit closed" happens holds "issues/$in_commit" '.state == "closed"'
  part "head branch deleted" happens holds "git/matching-refs/heads/$1" "all(.ref != \"refs/heads/$1\")"
}
