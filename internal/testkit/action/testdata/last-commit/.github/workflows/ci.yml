on: [pull_request, workflow_dispatch]
jobs:
  changes:
    runs-on: ubuntu-latest
    outputs:
      code: ${{ steps.diff.outputs.code }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
      - name: Look at what changed
        id: diff
        run: git diff --quiet HEAD^ HEAD -- packages || echo code=true >>"$GITHUB_OUTPUT"
  test:
    needs: changes
    if: needs.changes.outputs.code == 'true'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Test
        run: if grep -r broken packages; then exit 1; fi
