# shellcheck shell=bash
# How workflow runs start, report and end.

heard() { holds actions/workflows/probe-listener.yml/runs "any(.workflow_runs[]; .display_title == \"Heard $1\")"; }

workflow_run_fires() {
  local control sha
  control=$(as=$ADMIN_TOKEN checked "$1-control")
  [[ $(happens heard "$control") == yes* ]] || stop "the listener missed even a run that the admin dispatched"
  sha=$(checked "$1")
  happens heard "$sha"
}

run_appears() {
  local sha
  sha=$(dispatched probe-check.yml "$1")
  happens runs probe-check.yml "$sha" 'length > 0'
}

in_rollup() {
  query "$ACTIONS_TOKEN" "object(oid: \"$1\") { ... on Commit {
    statusCheckRollup { contexts(first: 100) { nodes { ... on CheckRun { name } } } } } }" |
    jq 'any(.object.statusCheckRollup.contexts.nodes[]?; .name == "probe-check")'
}

rollup_lists_dispatched() {
  local sha
  sha=$(checked "$1")
  happens in_rollup "$sha"
}

# slow_run BRANCH dispatches probe-jobs.yml, and prints its run's path once its slow job is running.
slow_run() {
  local sha run
  sha=$(dispatched probe-jobs.yml "$1")
  await "the run" runs probe-jobs.yml "$sha" 'length > 0'
  run=$(runs probe-jobs.yml "$sha" '"actions/runs/\(.[0].id)"')
  await "its slow job to start" holds "$run/jobs" 'any(.jobs[]; .name == "slow" and .status != "queued")'
  echo "$run"
}

matrix_names() {
  local run
  run=$(slow_run "$1")
  await "the run to end" holds "$run" '.status == "completed"'
  holds "$run/jobs" '.jobs[].name | select(. != "slow")'
}

suite_time() {
  query "$ACTIONS_TOKEN" "ref(qualifiedName: \"refs/heads/$1\") { target { ... on Commit {
    checkSuites(first: 20) { nodes { updatedAt workflowRun { databaseId } } } } } }" |
    jq -er '.ref.target.checkSuites.nodes[] | select(.workflowRun) | .updatedAt'
}

suite_moves() {
  local run before after ended='any(.jobs[]; .conclusion == "success")'
  run=$(slow_run "$1")
  await "every job to start" holds "$run/jobs" 'all(.jobs[]; .status != "queued")'
  settle
  before=$(suite_time "$1")
  ! within 0 holds "$run/jobs" "$ended" || stop "a job ended too soon"
  await "a job to end" holds "$run/jobs" "$ended"
  settle
  after=$(suite_time "$1")
  within 0 holds "$run" '.status != "completed"' || stop "the whole run ended too soon"
  if [[ $after == "$before" ]]; then echo no; else echo yes; fi
}

cancel_stops() {
  local run
  run=$(slow_run "$1")
  send "$ACTIONS_TOKEN" POST "$run/cancel"
  happens holds "$run" '.conclusion == "cancelled"'
}

# suite_shows COMMIT FILTER prints what a jq filter makes of the check suite of a commit's workflow run.
suite_shows() {
  query "$ACTIONS_TOKEN" "object(oid: \"$1\") { ... on Commit { checkSuites(first: 20) { nodes {
    workflowRun { createdAt } checkRuns(first: 20, filterBy: {checkType: LATEST}) { nodes { databaseId } } } } } }" |
    jq -r ".object.checkSuites.nodes | map(select(.workflowRun))[0] // error(\"no run is listed\") | $2"
}

rerun() { send "$ACTIONS_TOKEN" POST "$(runs probe-check.yml "$1" '"actions/runs/\(.[0].id)/rerun"')"; }

rerun_drops_jobs() {
  local sha job
  sha=$(checked "$1")
  await "its job to be listed" suite_shows "$sha" '.checkRuns.nodes | length > 0'
  job=$(suite_shows "$sha" '.checkRuns.nodes[0].databaseId')
  rerun "$sha"
  happens suite_shows "$sha" "all(.checkRuns.nodes[]; .databaseId != $job)"
}

rerun_keeps_time() {
  local sha before after
  sha=$(checked "$1")
  settle
  before=$(suite_shows "$sha" .workflowRun.createdAt)
  sleep 1 # GitHub's times are whole seconds
  rerun "$sha"
  await "the re-run to pass" runs probe-check.yml "$sha" 'any(.run_attempt == 2 and .conclusion == "success")'
  settle
  after=$(suite_shows "$sha" .workflowRun.createdAt)
  if [[ $after == "$before" ]]; then echo yes; else echo no; fi
}

merge_tested() {
  skip "Add a workflow on pull_request that prints the parents of the commit it checks out. Move a pull request's" \
    "base and push to its head at once. Then change its base, and re-run, reopen and push. Note them each time."
}

job_dispatches() {
  local sha ended
  sha=$(dispatched probe-relay.yml "$1" '{"left": "0"}')
  await "the run to end" runs probe-relay.yml "$sha" 'any(.status == "completed")'
  ended=$(runs probe-relay.yml "$sha" '.[0].updated_at | fromdate')
  happens runs probe-check.yml "$sha" 'length > 0'
  runs probe-check.yml "$sha" '.[] | "its own run ended \('"$ended"' - (.created_at | fromdate)) s after the dispatch"'
}

dispatch_chain() {
  local sha n next
  sha=$(dispatched probe-relay.yml "$1" '{"left": "5"}')
  for n in {1..5}; do
    await "run $n to end" runs probe-relay.yml "$sha" "map(select(.status == \"completed\")) | length >= $n"
    next=$(happens runs probe-relay.yml "$sha" "length > $n")
    if [[ $next == no* ]]; then
      echo "no: run $n was the last"
      return
    fi
  done
  echo "yes, five times in a row"
}

# starts_on_push BRANCH COMMIT has the admin push a new branch, and prints whether probe-paths.yml runs.
starts_on_push() {
  as=$ADMIN_TOKEN branch "$1" "$2"
  happens runs probe-paths.yml "$2" 'length > 0'
}

path_filter() {
  local watched above unpushed sha
  watched=$(commit "watched-$1")
  [[ $(starts_on_push "$1" "$watched") == yes* ]] || stop "even a change to a watched file started nothing"
  above=$(commit "$1-above" "$watched")
  part "a change in a parent that is on another branch" starts_on_push "$1-above" "$above"
  unpushed=$(commit "watched-$1-unpushed")
  above=$(commit "$1-both" "$unpushed")
  part "one in a parent that comes with the push" starts_on_push "$1-both" "$above"
  sha=$(dispatched probe-paths.yml "$1-dispatched")
  part "a dispatch runs with no watched change" happens runs probe-paths.yml "$sha" 'length > 0'
}
