# shellcheck shell=bash
# The probe's calls to GitHub. Tokens stay out of argument lists.

journal=$RUNNER_TEMP/probe-undo

# api TOKEN METHOD PATH [JSON] prints the answer, or fails with it. A path without a leading slash is the repository's.
api() {
  local url answer
  case $3 in
    /graphql) url=$GITHUB_GRAPHQL_URL ;;
    /*) url=$GITHUB_API_URL$3 ;;
    *) url=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$3 ;;
  esac
  if ! answer=$(curl --silent --show-error --location --fail-with-body --max-time 60 --request "$2" ${4:+--data "$4"} \
    --header @<(echo "Authorization: Bearer $1") --header 'Content-Type: application/json' "${url%/}" 2>&1); then
    echo "$2 $3: ${answer//$'\n'/ }" >&2
    return 1
  fi
  echo "$answer"
}

# send TOKEN METHOD PATH [JSON] is api for a call whose answer does not matter.
send() { api "$@" >/dev/null; }

# attempt STATUSES TOKEN METHOD PATH [JSON] prints "yes", or "no" with GitHub's words if it refuses with one of the
# statuses, such as "404|422". Any other failure is no answer.
attempt() {
  local said
  if said=$(api "${@:2}" 2>&1); then
    echo yes
  elif [[ $said =~ error:\ ($1) ]]; then
    echo "no: $(grep -o '"message": *"[^"]*' <<<"$said" | cut -d '"' -f 4 | sed 's/\\n/ /g' | paste -sd ' ')"
  else
    echo "$said" >&2
    return 1
  fi
}

# graphql TOKEN QUERY prints the data, or fails with the errors.
graphql() {
  api "$1" POST /graphql "$(jq -n --arg query "$2" '{$query}')" |
    jq 'if .errors then error(.errors | map(.message) | join("; ")) else .data end'
}

# query TOKEN FIELDS [OWNER/NAME] prints some fields of a repository, by default this one.
query() {
  local repository=${3:-$GITHUB_REPOSITORY}
  graphql "$1" "{ repository(owner: \"${repository%/*}\", name: \"${repository#*/}\") { $2 } }" | jq .repository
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

# git_as TOKEN ARG... runs git with a token.
git_as() {
  GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=http.extraHeader \
    GIT_CONFIG_VALUE_0="Authorization: Basic $(printf 'x-access-token:%s' "$1" | base64 | tr -d '\n')" git "${@:2}"
}
