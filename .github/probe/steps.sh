# shellcheck shell=bash
# The moves that the experiments are made of. They run in a clone, where origin/HEAD is the default branch.

actions_app=15368
patience=${PROBE_PATIENCE:-120} # seconds after which something is taken not to happen
settle=${PROBE_SETTLE:-10}      # seconds for GitHub's reads to catch up with a write

stop() {
  echo "$*" >&2
  exit 1
}

# within SECONDS COMMAND... succeeds once the command prints true, and fails if it still prints false by then.
within() {
  local deadline=$((SECONDS + $1)) result
  while :; do
    result=$("${@:2}") || stop "could not read the outcome"
    [[ $result != true ]] || return 0
    ((SECONDS < deadline)) || return 1
    sleep "$((settle / 2)).2"
  done
}

# holds PATH FILTER prints what a jq filter makes of a read.
holds() { api "$ADMIN_TOKEN" GET "$1" | jq "$2"; }

# commit NAME prints a new commit that adds a file to the default branch.
commit() {
  git checkout --quiet --detach origin/HEAD
  echo "$1" >"${1//\//-}.txt"
  git add --all
  git commit --quiet --message "Add $1"
  git rev-parse HEAD
}

# merged MESSAGE COMMIT... prints the tip of one merge of each commit into the default branch, as a trial has.
merged() {
  local head
  git checkout --quiet --detach origin/HEAD
  for head in "${@:2}"; do git merge --quiet --no-ff --message "$1" "$head" >&2; done
  git rev-parse HEAD
}

# branch NAME COMMIT creates a branch.
branch() {
  undo DELETE "git/refs/heads/$1"
  as_actions push --quiet origin "$2:refs/heads/$1"
}

# pull BRANCH BASE [BODY] opens a pull request with GITHUB_TOKEN, so that the admin can approve it, and prints its number.
pull() {
  local number
  number=$(api "$ACTIONS_TOKEN" POST pulls "$(jq -n --arg head "$1" --arg base "$2" --arg body "${3:-}" \
    '{title: $head, $head, $base, $body}')" | jq .number)
  undo PATCH "pulls/$number" '{"state": "closed"}'
  echo "$number"
}

issue() {
  local number
  number=$(api "$ADMIN_TOKEN" POST issues '{"title": "Probe"}' | jq .number)
  undo PATCH "issues/$number" '{"state": "closed"}'
  echo "$number"
}

# checked TOKEN BRANCH prints a new commit on a new branch, once a run of probe-check.yml that the token dispatched passed.
checked() {
  local sha
  sha=$(commit "$2")
  branch "$2" "$sha"
  sleep "$settle"
  api "$1" POST actions/workflows/probe-check.yml/dispatches "{\"ref\": \"$2\"}" >/dev/null
  within $((patience * 3 + 10)) holds "actions/workflows/probe-check.yml/runs?head_sha=$sha" \
    'any(.workflow_runs[]; .conclusion == "success")' || stop "probe-check.yml did not pass on $2 in time"
  echo "$sha"
}

# protected SYSTEM BRANCH CLASSIC RULE creates a branch under classic protection or a ruleset, with no bypass.
# As a control, it makes sure that the rule refuses a plain push.
protected() {
  local id unearned result
  branch "$2" "$(git rev-parse origin/HEAD)"
  sleep "$settle"
  if [[ $1 == classic ]]; then
    api "$ADMIN_TOKEN" PUT "branches/$2/protection" "$(jq \
      '{required_status_checks: null, required_pull_request_reviews: null, restrictions: null, enforce_admins: true} + .' <<<"$3")" >/dev/null
    undo DELETE "branches/$2/protection"
  else
    id=$(api "$ADMIN_TOKEN" POST rulesets "$(jq --arg name "$2" '{$name, target: "branch", enforcement: "active", rules: [.],
      conditions: {ref_name: {include: ["refs/heads/" + $name], exclude: []}}}' <<<"$4")" | jq .id)
    undo DELETE "rulesets/$id"
  fi
  unearned=$(commit "$2-control")
  result=$(land "$2" "$unearned")
  [[ $result == no* ]] || stop "the rule let a plain push through, so it is not in force"
}

# land BRANCH COMMIT fast-forwards with GITHUB_TOKEN, and prints "yes", or "no" with the rule's reason.
land() {
  local said
  sleep "$settle"
  if said=$(as_actions push origin "$2:refs/heads/$1" 2>&1); then
    echo yes
  elif [[ $said == *GH006* || $said == *GH013* ]]; then
    echo "no: $(sed -n 's/^remote: *\(error:\|-\) *//p' <<<"$said" | tr -s '\n ' '  ')"
  else
    stop "the push failed, and not by a rule: $said"
  fi
}

# checks_required SYSTEM BRANCH requires probe-check, pinned to the Actions app.
checks_required() {
  protected "$1" "$2" \
    '{"required_status_checks": {"strict": false, "checks": [{"context": "probe-check", "app_id": '$actions_app'}]}}' \
    '{"type": "required_status_checks", "parameters": {"strict_required_status_checks_policy": false,
      "required_status_checks": [{"context": "probe-check", "integration_id": '$actions_app'}]}}'
}

# pull_required SYSTEM BRANCH DISMISS_STALE requires a pull request with one approval.
pull_required() {
  protected "$1" "$2" \
    '{"required_pull_request_reviews": {"required_approving_review_count": 1, "dismiss_stale_reviews": '"$3"'}}' \
    '{"type": "pull_request", "parameters": {"required_approving_review_count": 1, "dismiss_stale_reviews_on_push": '"$3"',
      "require_code_owner_review": false, "require_last_push_approval": false, "required_review_thread_resolution": false}}'
}
