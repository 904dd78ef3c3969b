# shellcheck shell=bash
# The probe's calls to GitHub. Tokens stay out of argument lists.

journal=$RUNNER_TEMP/probe-undo

# api TOKEN METHOD PATH [JSON] prints the answer, or fails with it. A path without a leading slash is the repository's.
api() {
  local url=$GITHUB_API_URL$3 answer
  [[ $3 == /* ]] || url=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$3
  if ! answer=$(curl --silent --show-error --fail-with-body --max-time 60 --request "$2" ${4:+--data "$4"} \
    --header @<(echo "Authorization: Bearer $1") --header 'Content-Type: application/json' "${url%/}" 2>&1); then
    echo "$2 $3: ${answer//$'\n'/ }" >&2
    return 1
  fi
  echo "$answer"
}

# undo METHOD PATH [JSON] notes a call for clean.sh, which makes them last first.
undo() { echo "$1|$2|${3:-}" >>"$journal"; }

# app_token prints an installation token for APP_ID and APP_KEY.
app_token() {
  local claims jwt installation
  claims=$(printf '{"alg":"RS256","typ":"JWT"}' | base64url).$(
    jq -jcn --arg id "$APP_ID" '{iss: $id, iat: (now - 60 | floor), exp: (now + 300 | floor)}' | base64url)
  jwt=$claims.$(printf %s "$claims" | openssl dgst -sha256 -sign <(echo "$APP_KEY") | base64url)
  installation=$(api "$jwt" GET installation | jq .id)
  api "$jwt" POST "/app/installations/$installation/access_tokens" '{}' | jq -r .token
}

base64url() { base64 | tr -d '=\n' | tr '+/' '-_'; }

# as_actions ARG... runs git with GITHUB_TOKEN.
as_actions() {
  GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=http.extraHeader \
    GIT_CONFIG_VALUE_0="Authorization: Basic $(printf 'x-access-token:%s' "$ACTIONS_TOKEN" | base64 | tr -d '\n')" git "$@"
}
