package actions_test

import (
	"fmt"
	"testing"

	"github.com/submitqueue/submit-queue/internal/actions"
)

func workflowsOf(texts ...string) actions.Set {
	files := map[string][]byte{}
	for i, text := range texts {
		files[fmt.Sprint(i, ".yml")] = []byte(text)
	}
	return actions.Parse(files)
}

func TestOnlyAJobThatJustWakesIsSetApart(t *testing.T) {
	const dispatch = "run: gh workflow run 'queue.yml'"
	for jobs, want := range map[string]string{
		"wake-submit-queue: {steps: [" + dispatch + "]}":                                "queue.yml",
		"Wake-Submit-Queue: {steps: [run: curl $api/workflows/my%20q.yml/dispatches]}":  "my q.yml",
		"wake: {steps: [" + dispatch + "]}":                                             "",
		"wake-submit-queue: {name: Wake, steps: [" + dispatch + "]}":                    "",
		"wake-submit-queue: {steps: [run: make test]}":                                  "",
		"wake-submit-queue: {steps: [run: npm publish, " + dispatch + "]}":              "",
		"wake-submit-queue: {steps: [" + dispatch + "]}, b: {needs: wake-submit-queue}": "",
	} {
		f, got := workflowsOf("on: push\njobs: {" + jobs + "}")[0], ""
		if f.Waker != nil {
			got = f.Waker.Dispatches()
		}
		if got != want || (len(f.Jobs) == 0) != (want != "") {
			t.Errorf("%s: it wakes %q, and has %d other jobs", jobs, got, len(f.Jobs))
		}
	}
}

func TestSmallRunner(t *testing.T) {
	const slim, matrix = "{ [ubuntu-slim]}", "runs-on: '${{ matrix.os }}', strategy: {matrix: {os: "
	for _, c := range []struct {
		jobs, other, want string
		enterprise        bool
	}{
		{jobs: "a: {runs-on: macos-15}", want: slim},
		{jobs: "a: {runs-on: big}, b: {runs-on: ubuntu-24.04}", want: slim},
		{jobs: "a: {" + matrix + "[ubuntu-latest]}}}", other: "runs-on: big", want: slim},
		{jobs: "a: {" + matrix + "[big]}}}", other: "runs-on: big", want: "{ [big]}"},
		{jobs: "a: {runs-on: [self-hosted, ubuntu-24.04]}", other: "runs-on: ubuntu-latest", want: "{ [self-hosted ubuntu-24.04]}"},
		{jobs: "a: {runs-on: [self-hosted, windows]}, b: {runs-on: depot-ubuntu-24.04}", want: "{ [depot-ubuntu-24.04]}"},
		{jobs: "a: {runs-on: big}", other: "runs-on: ubuntu-latest", want: slim},
		{jobs: "a: {runs-on: {group: ours}}", want: "{ours []}"},
		{jobs: "a: {runs-on: '${{ vars.RUNNER }}'}", want: "{ [${{ vars.RUNNER }}]}"},
		{jobs: "a: {runs-on: '${{ inputs.runner }}'}", want: slim},
		{jobs: "a: {uses: ./.github/workflows/1.yml}", other: "runs-on: big", want: "{ [big]}"},
		{jobs: "a: {runs-on: ubuntu-latest}", enterprise: true, want: "{ [ubuntu-latest]}"},
		{jobs: "a: {uses: acme/ci/.github/workflows/ci.yml@v1}", enterprise: true, want: "{ [self-hosted]}"},
	} {
		f := workflowsOf("on: push\njobs: {"+c.jobs+"}", "on: workflow_call\njobs: {b: {"+c.other+"}}")[0]
		if got := fmt.Sprint(f.SmallRunner(c.enterprise)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.jobs, got, c.want)
		}
	}
}

func TestRunsAMonth(t *testing.T) {
	for crons, want := range map[string]int{
		"cron: 0 * * * *": 744, "cron: 17 */6 * * *": 124, "cron: 0 0 * * *, cron: 0 12 1 * *": 32,
		"cron: 0 0 31 2 *": 0, "cron: often": 0, "cron: TZ=": 0, "cron: '@every 1s'": 0,
	} {
		if got := workflowsOf("on: {schedule: [" + crons + "]}\njobs: {a: {}}")[0].RunsAMonth(); got != want {
			t.Errorf("%s: got %d, want %d", crons, got, want)
		}
	}
}
