# probe.yml looks for this run, by its name, to learn whether workflow_run fired.
name: Probe listener
run-name: Heard ${{ github.event.workflow_run.head_sha }}

on:
  workflow_run:
    workflows: [Probe check]
    types: [completed]

permissions: {}

jobs:
  listen:
    runs-on: ubuntu-latest
    steps:
      - run: echo Heard
