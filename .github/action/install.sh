#!/usr/bin/env bash
# Gets the binary that belongs to this copy of the Action, and names it in the step output "binary".
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=.github/action/lib.sh
source .github/action/lib.sh

os=$(uname -s | tr '[:upper:]' '[:lower:]')
case $os in mingw* | msys* | cygwin*) os=windows ;; esac
arch=$(uname -m)
case $arch in
  x86_64) arch=amd64 ;;
  aarch64) arch=arm64 ;;
  armv*) arch=arm ;;
esac

name=$(asset "$os" "$arch")
binary=$(mktemp -d "${RUNNER_TEMP:-${TMPDIR:-/tmp}}/submit-queue.XXXXXX")/$name
digest=$(source_digest)
version=$(released version)
expected=$(released "$name")

# download fails if the binary cannot be had, and ends the script if it is not the released one.
download() {
  local url=${SUBMIT_QUEUE_RELEASES:-https://$module/releases/download}/$version/$name actual
  if ! curl --fail --silent --show-error --location --retry 2 --connect-timeout 15 --max-time 120 --output "$binary" "$url"; then
    rm -f "$binary"
    echo "::warning::Could not download submit-queue $version, so it is built from source."
    return 1
  fi
  actual=$(checksum <"$binary")
  if [[ $actual != "$expected" ]]; then
    rm -f "$binary"
    fail "Refusing $url: its SHA-256 is $actual, but this commit of the Action expects $expected."
  fi
  chmod +x "$binary"
  echo "Downloaded submit-queue $version and verified its checksum."
}

compile() {
  # Some hosted runners keep Go in the tool cache only. Any release since 1.21 fetches the one that go.mod asks for.
  local cached
  if ! command -v go >/dev/null; then
    for cached in "${RUNNER_TOOL_CACHE:-/opt/hostedtoolcache}"/go/*/*/bin; do PATH=$cached:$PATH; done
  fi
  command -v go >/dev/null ||
    fail "submit-queue has to be built from source here, and the runner has no Go. Use a released version, or run actions/setup-go first."
  GOTOOLCHAIN=auto build "source-${digest:0:12}" "$os" "$arch" "$binary"
  echo "Built submit-queue from source."
}

if [[ -z $expected || $digest != "$(released source)" ]] || ! download; then compile; fi
echo "binary=$binary" >>"${GITHUB_OUTPUT:-/dev/stdout}"
