# probe.yml dispatches this to see whether a job can start the next run. The last of the chain starts probe-check.yml.
name: Probe relay

on:
  workflow_dispatch:
    inputs:
      left:
        description: How many more times it dispatches itself, from 0 to 9
        required: true

permissions: {}

jobs:
  relay:
    runs-on: ubuntu-latest
    permissions: {actions: write}
    steps:
      - run: |
          case $LEFT in
            0) gh workflow run probe-check.yml --ref "$GITHUB_REF_NAME" ;;
            [1-9]) gh workflow run probe-relay.yml --ref "$GITHUB_REF_NAME" -f "left=$((LEFT - 1))" ;;
            *) exit 1 ;;
          esac
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          LEFT: ${{ inputs.left }}
