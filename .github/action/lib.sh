# shellcheck shell=bash
# What install.sh and release.sh share. It runs from the repository's root, under macOS's bash 3.2 too.

module=github.com/submitqueue/submit-queue

# The latest release, as lines of "KEY VALUE": version, go, source, and each binary's name with its SHA-256.
manifest=.github/action/release.txt

if command -v sha256sum >/dev/null; then sha256=(sha256sum); else sha256=(shasum -a 256); fi

# checksum prints the SHA-256 of its standard input.
checksum() { "${sha256[@]}" | cut -c 1-64; }

# released KEY prints that value from the manifest, or nothing.
released() {
  if [[ -f $manifest ]]; then awk -v key="$1" '$1 == key { print $2 }' "$manifest"; fi
}

# source_digest covers the name and content of every file that the binary can be built from. GitHub gives an Action its
# files without .git, so this is how a commit knows whether it is still the release.
source_digest() {
  find ./*.go go.mod go.sum internal \( -name testdata -o -name '*_test.go' -o -name '.*' \) -prune -o ! -type d -print0 |
    LC_ALL=C sort -z | xargs -0 "${sha256[@]}" |
    sed 's/ \*/  /' | # Windows marks each name with a star
    checksum
}

# asset OS ARCH prints the binary's file name.
asset() {
  if [[ $1 == windows ]]; then echo "submit-queue_$1_$2.exe"; else echo "submit-queue_$1_$2"; fi
}

# build VERSION OS ARCH FILE gives the same bytes for the same source and Go release, in any folder on any machine.
build() {
  CGO_ENABLED=0 GOOS=$2 GOARCH=$3 GOAMD64=v1 GOARM64=v8.0 GOEXPERIMENT='' GOFIPS140=off GOFLAGS=-mod=readonly GOWORK=off \
    go build -trimpath -buildvcs=false -ldflags "-s -w -buildid= -X $module/internal/cli.version=$1" -o "$4" .
}

fail() {
  echo "::error::$*" >&2
  exit 1
}
