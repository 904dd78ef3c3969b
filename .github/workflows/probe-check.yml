# The passing check that probe.yml dispatches.
name: Probe check

on:
  workflow_dispatch:

permissions: {}

jobs:
  probe-check:
    runs-on: ubuntu-latest
    steps:
      - run: echo "Checked $GITHUB_SHA"
