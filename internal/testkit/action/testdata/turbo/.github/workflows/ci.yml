on:
  pull_request:
  push:
    branches: [submit-queue/**]
env:
  TURBO_TELEMETRY_DISABLED: 1
  NPM_CONFIG_UPDATE_NOTIFIER: false
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Test
        run: turbo run test --affected --no-color
