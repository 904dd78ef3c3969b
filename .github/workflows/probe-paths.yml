# probe.yml looks for runs of this to learn what a path filter sees.
name: Probe paths

on:
  push:
    branches: [probe-*]
    paths: [watched-*]
  workflow_dispatch:

permissions: {}

jobs:
  probe-paths:
    runs-on: ubuntu-latest
    steps:
      - run: echo Started
