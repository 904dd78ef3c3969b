#!/usr/bin/env bash
# Runs the experiments of docs/github.md and writes their answers to the job summary.
#   run.sh OWNER/NAME [PATTERN]   the scratch repository; only the experiments whose function and arguments match
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=.github/probe/api.sh
source "$(dirname "$0")/api.sh"
# shellcheck source=.github/probe/experiments.sh
source "$(dirname "$0")/experiments.sh"

[[ ${1:-} == "$GITHUB_REPOSITORY" ]] || stop "The probe changes branches and settings. To run it here, type $GITHUB_REPOSITORY as its input."
[[ -n ${ADMIN_TOKEN:-} ]] || stop "The secret PROBE_ADMIN_TOKEN is not set. See docs/github.md."
only=${2:-.}

as_actions clone --quiet "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git" "$RUNNER_TEMP/probe"
cd "$RUNNER_TEMP/probe"
git config user.name 'github-actions[bot]'
git config user.email '41898282+github-actions[bot]@users.noreply.github.com'

asked=0 unanswered=0

# ask QUESTION FUNCTION [ARG...] adds a row to the summary. A failed experiment is never read as a "no".
ask() {
  [[ ${*:2} =~ $only ]] || return 0
  local answer status
  asked=$((asked + 1))
  set +e # bash ignores errexit throughout a command that is being tested, so this cannot be an "if"
  answer=$(
    set -e
    "$2" "probe-$GITHUB_RUN_ID-${GITHUB_RUN_ATTEMPT:-1}-$asked" "${@:3}" 2>"$RUNNER_TEMP/probe-error"
  )
  status=$?
  set -e
  if ((status != 0)); then
    answer="**unanswered**: $(tr '\n' ' ' <"$RUNNER_TEMP/probe-error")"
    unanswered=$((unanswered + 1))
  fi
  echo "| $1 | ${answer//|/\\|} |" | tee -a "$GITHUB_STEP_SUMMARY"
}

printf '## How %s behaved on %s\n\n| Question | Answer |\n|---|---|\n' "$GITHUB_SERVER_URL" "$(date -u +%F)" >>"$GITHUB_STEP_SUMMARY"
ask "Does workflow_run fire after a run that GITHUB_TOKEN dispatched?" workflow_run_fires
for system in classic ruleset; do
  ask "Does a dispatched run's job meet a required check? ($system)" dispatched_check_counts "$system"
  ask "Does a status by GITHUB_TOKEN meet a check pinned to Actions? ($system)" status_meets_pin "$system"
  ask "Does a batch of approved pull requests pass \"require a pull request\"? ($system)" batch_passes "$system" false
  ask "Does it when stale approvals are dismissed? ($system)" batch_passes "$system" true
done
ask "Is a commit by POST /merges signed? (GITHUB_TOKEN)" merge_is_signed actions
ask "Is a commit by POST /merges signed? (personal token)" merge_is_signed personal
if [[ -n ${APP_ID:-} ]]; then ask "Is a commit by POST /merges signed? (App)" merge_is_signed app; fi
ask "What follows a fast-forward by GITHUB_TOKEN?" after_fast_forward

((unanswered == 0)) || stop "$unanswered of $asked questions are unanswered. The summary says why."
