# shellcheck shell=bash
# Putting a branch under rules.

# ruleset BRANCH NAME RULE [BYPASS] puts a branch under a new ruleset, and prints its id.
ruleset() {
  local id
  id=$(api "$ADMIN_TOKEN" POST rulesets "$(jq --arg branch "$1" --arg name "$1-$2" --argjson bypass "[${4:-}]" '{
    $name, target: "branch", enforcement: "active", rules: [.], bypass_actors: $bypass,
    conditions: {ref_name: {include: ["refs/heads/" + $branch], exclude: []}}}' <<<"$3")" | jq .id)
  undo DELETE "rulesets/$id"
  echo "$id"
}

# classic BRANCH SETTINGS gives a branch classic protection.
classic() {
  send "$ADMIN_TOKEN" PUT "branches/$1/protection" "$(jq '{required_status_checks: null,
    required_pull_request_reviews: null, restrictions: null, enforce_admins: true} + .' <<<"$2")"
  undo DELETE "branches/$1/protection"
}

# review_rule [PARAMETERS] prints a ruleset's rule that requires a pull request, and nothing more but for these.
review_rule() {
  local parameters=${1:-'{}'}
  jq '{type: "pull_request", parameters: ({required_approving_review_count: 0, dismiss_stale_reviews_on_push: false,
    require_code_owner_review: false, require_last_push_approval: false, required_review_thread_resolution: false} + .)
    }' <<<"$parameters"
}

# protected SYSTEM BRANCH CLASSIC RULE creates a branch under classic protection or a ruleset, with no bypass.
# As a control, it makes sure that the rule refuses a plain push.
protected() {
  local unearned result
  branch "$2" origin/HEAD
  settle
  if [[ $1 == classic ]]; then classic "$2" "$3"; else ruleset "$2" rule "$4" >/dev/null; fi
  unearned=$(commit "$2-control")
  settle
  result=$(land "$2" "$unearned")
  [[ $result == no* ]] || stop "the rule let a plain push through, so it is not in force"
}

# checks_required SYSTEM BRANCH APP STRICT requires probe-check, from that App or, with null, from any.
checks_required() {
  protected "$1" "$2" \
    "$(jq -n --argjson app "$3" --argjson strict "$4" \
      '{required_status_checks: {$strict, checks: [{context: "probe-check", app_id: ($app // -1)}]}}')" \
    "$(jq -n --argjson app "$3" --argjson strict "$4" \
      '{type: "required_status_checks", parameters: {strict_required_status_checks_policy: $strict,
        required_status_checks: [{context: "probe-check", integration_id: $app} | del(.[] | nulls)]}}')"
}

# pull_required SYSTEM BRANCH DISMISS_STALE requires a pull request with one approval.
pull_required() {
  protected "$1" "$2" \
    '{"required_pull_request_reviews": {"required_approving_review_count": 1, "dismiss_stale_reviews": '"$3"'}}' \
    "$(review_rule '{"required_approving_review_count": 1, "dismiss_stale_reviews_on_push": '"$3"'}')"
}

# owners_required BRANCH TEXT creates a branch with this CODEOWNERS, and requires code owners with a count of 0.
owners_required() {
  local sha
  sha=$(commit_file .github/CODEOWNERS "$2")
  branch "$1" "$sha"
  ruleset "$1" owners "$(review_rule '{"require_code_owner_review": true}')" >/dev/null
}

# team_required BRANCH PATTERNS COUNT creates a branch on which TEAM must approve changes to some files.
team_required() {
  local id
  id=$(holds "/orgs/${GITHUB_REPOSITORY%/*}/teams" ".[] | select(.slug == \"$TEAM\") | .id")
  [[ -n $id ]] || stop "the admin's token sees no team $TEAM"
  branch "$1" origin/HEAD
  ruleset "$1" team "$(review_rule '{"required_approving_review_count": '"$3"', "required_reviewers": [
    {"file_patterns": '"$2"', "minimum_approvals": 1, "reviewer": {"id": '"$id"', "type": "Team"}}]}')" >/dev/null
}
