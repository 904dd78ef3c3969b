name: Release

on:
  push:
    tags: ["v*.*.*"]

permissions: {}

concurrency: release

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions: {attestations: write, contents: write, id-token: write}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with: {persist-credentials: false}
      - uses: actions/setup-go@44694675825211faa026b3c33043df3e48a5fa00 # v6.0.0
        with: {go-version: "1.26", cache: false} # other workflows can write to the cache
      - name: Rebuild the binaries whose checksums are committed
        run: bash .github/action/release.sh verify "$GITHUB_REF_NAME"
      - uses: actions/attest-build-provenance@977bb373ede98d70efdf65b84cb5f73e068dcc2a # v3.0.0
        with: {subject-path: dist/submit-queue_*}
      - name: Publish
        run: gh release create "$GITHUB_REF_NAME" dist/submit-queue_* dist/SHA256SUMS --verify-tag --generate-notes --prerelease="$PRERELEASE"
        env:
          GH_TOKEN: ${{ github.token }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
      - name: Move the major version's tag
        if: ${{ !contains(github.ref_name, '-') }}
        run: |
          major=${GITHUB_REF_NAME%%.*} commit=$(git rev-parse HEAD)
          if gh api --silent "repos/$GITHUB_REPOSITORY/git/ref/tags/$major"; then
            gh api --method PATCH "repos/$GITHUB_REPOSITORY/git/refs/tags/$major" -f sha="$commit" -F force=true
          else
            gh api "repos/$GITHUB_REPOSITORY/git/refs" -f ref="refs/tags/$major" -f sha="$commit"
          fi
        env:
          GH_TOKEN: ${{ github.token }}
