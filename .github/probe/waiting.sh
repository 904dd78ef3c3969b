# shellcheck shell=bash
# Waiting for GitHub to catch up, and telling whether it did.

patience=${PROBE_PATIENCE:-120} # seconds after which something is taken not to happen

# settle lets GitHub's reads catch up with a write.
settle() { sleep "${PROBE_SETTLE:-10}"; }

# pause is the time between two looks.
pause() { sleep "${PROBE_PAUSE:-2}"; }

# within SECONDS COMMAND... succeeds once the command prints true, and fails if it still prints false by then.
within() {
  local deadline=$((SECONDS + $1)) result
  while :; do
    result=$("${@:2}") || stop "could not read the outcome"
    [[ $result != true ]] || return 0
    ((SECONDS < deadline)) || return 1
    pause
  done
}

# happens COMMAND... prints whether the command comes to print true, and how soon.
happens() {
  local began=$SECONDS
  if within "$patience" "$@"; then echo "yes, after $((SECONDS - began)) s"; else echo "no, not within $patience s"; fi
}

# await WHAT COMMAND... waits for something that an experiment cannot do without, such as a run.
await() { within $((patience * 5 + 20)) "${@:2}" || stop "waited in vain for $1"; }

# holds PATH FILTER prints what a jq filter makes of a read.
holds() { api "$ADMIN_TOKEN" GET "$1" | jq -r "$2"; }

# part LABEL COMMAND... prints one part of an answer.
part() {
  printf '%s: ' "$1"
  "${@:2}"
}
