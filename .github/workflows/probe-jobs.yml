# probe.yml dispatches this to see how jobs are named, what the end of one changes, and how soon a run can be stopped.
name: Probe jobs

on:
  workflow_dispatch:

permissions: {}

jobs:
  matrix:
    strategy:
      matrix: {letter: [a, b], number: [1]}
    runs-on: ubuntu-latest
    steps:
      - run: sleep 45
  skipped:
    if: github.event_name != 'workflow_dispatch'
    strategy:
      matrix: {letter: [a, b]}
    runs-on: ubuntu-latest
    steps:
      - run: echo Not skipped
  slow:
    runs-on: ubuntu-latest
    steps:
      - run: sleep 150
