package actions_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

var dispatched = actions.Occasion{Repository: "acme/shop", DefaultBranch: "main", Event: actions.Dispatch, Branch: "submit-queue/main/1"}

func TestSkippedByCondition(t *testing.T) {
	const (
		pull   = "[pull_request, workflow_dispatch]"
		group  = "[pull_request, merge_group]"
		both   = "[push, pull_request]"
		inputs = "{pull_request: , workflow_dispatch: {inputs: {Base-SHA: , full: {type: boolean, default: true}}}}"
		pr     = "github.event.pull_request"
		isPull = "github.event_name == 'pull_request'"
	)
	for _, c := range []struct {
		on, condition      string
		onDispatch, onPush bool
	}{
		{pull, isPull, true, true},
		{pull, isPull + " || github.event_name == 'push'", true, false},
		{pull, isPull + " && vars.ON", true, true},
		{pull, isPull + " && github.actor != 'dependabot[bot]'", true, true},
		{pull, isPull + " && !contains(" + pr + ".labels.*.name, 'skip')", true, true},
		{pull, pr, true, true},
		{pull, pr + " != null", true, true},
		{pull, pr + ".changed_files > 0", true, true},
		{pull, pr + ".head.repo.full_name == github.repository", true, true},
		{pull, "github.base_ref == 'main'", true, true},
		{pull, "github.event_name == 'merge_group'", true, true},
		{pull, "startsWith(github.ref_name, 'gh-readonly-queue/')", true, true},
		{"pull_request_target", pr + ".number", true, true},
		{"workflow_dispatch", isPull, true, true},
		{group, "github.event_name != 'pull_request' && github.event_name != 'workflow_dispatch'", true, false},
		{both, "github.event_name == 'push' || " + pr + ".head.repo.fork", true, false},
		{"push", "github.event_name == 'push'", true, false},
		{inputs, isPull + " || inputs.base-sha != ''", false, true},
		{inputs, isPull + " || github.event.inputs.base-sha", false, true},
		{inputs, isPull + " || inputs.full", true, true},

		// These run on a trial, or may.
		{pull, pr + ".draft == false", false, false},
		{pull, "!" + pr + ".draft", false, false},
		{pull, "needs.plan.outputs.web", false, false},
		{both, "github.event_name == 'push' || " + pr + ".head.repo.full_name != github.repository", false, false},
		// These do not test every change before it is merged.
		{pull, "github.event_name != 'pull_request' && github.event_name != 'workflow_dispatch'", false, false},
		{group, "github.ref == 'refs/heads/main'", false, false},
		{group, "github.ref_name == 'main' || github.event_name == 'schedule'", false, false},
		{both, "github.event_name == 'push'", false, false},
		{"push", "startsWith(github.ref, 'refs/tags/')", false, false},
		{pull, "github.base_ref == 'next'", false, false},
		{pull, "contains(" + pr + ".labels.*.name, 'slow')", false, false},
		{pull, isPull + " && contains(join(" + pr + ".labels.*.name), 'slow')", false, false},
		{pull, "contains(toJSON(" + pr + ".labels), 'slow')", false, false},
		{pull, "github.event.label.name == 'slow'", false, false},
		{pull, pr + ".head.repo.fork", false, false},
		{pull, isPull + " && " + pr + ".head.repo.full_name != github.repository", false, false},
		{pull, isPull + " && github.actor == 'dependabot[bot]'", false, false},
		{pull, pr + ".user.login == 'renovate[bot]'", false, false},
		{pull, "startsWith(github.head_ref, 'release/')", false, false},
		{pull, pr + ".merged", false, false},
		{pull, "github.event.changes.base", false, false},
		{pull, "failure() && " + isPull, false, false},
	} {
		f := parse(c.on, fmt.Sprintf("{a: {if: %q}}", c.condition))
		onDispatch, onPush := f.Skipped(dispatched, "main"), f.Skipped(pushed, "main")
		if len(onDispatch) > 0 != c.onDispatch || len(onPush) > 0 != c.onPush {
			t.Errorf("%+v: %v by dispatch, %v by push", c, onDispatch, onPush)
		}
	}
}

func TestSkippedJobsAndSteps(t *testing.T) {
	f := repository{"ci.yml": `on: [pull_request, merge_group]
env: {QUEUED: "${{ github.event_name == 'merge_group' }}"}
jobs:
  title: {if: github.event_name == 'pull_request', steps: [{if: github.event.merge_group, run: a}]}
  unit: {needs: title, steps: [uses: actions/checkout@v4, run: make]}
  notify: {needs: unit, steps: [run: ./tell]}
  gather: {needs: unit, if: always()}
  call:
    uses: ./.github/workflows/inner.yml
    with: {slow: "${{ github.event_name == 'merge_group' }}", live: true}
  steps:
    steps:
      - {if: github.event_name == 'merge_group', name: Slow tests, run: make slow}
      - {if: github.event.merge_group, run: "make e2e\nmake more"}
      - {if: env.QUEUED == 'true', uses: acme/fuzz@v1}
      - {if: github.event_name == 'merge_group', run: "true"}
      - {if: github.event_name != 'merge_group', run: make quick}
      - {if: github.event_name == 'pull_request', run: ./comment}
      - uses: ./x
`, "inner.yml": `on: {workflow_call: {inputs: {slow: {type: boolean}, live: {type: boolean}}}}
jobs:
  slow: {if: inputs.slow}
  live: {if: inputs.live == true && github.head_ref}
  always: {if: inputs.live}
`, "x/action.yml": composite("uses: ./y"),
		"y/action.yml": composite("{if: inputs.on && github.event_name == 'merge_group', name: Deep, run: make}"),
	}.ci(t)
	want := []queue.SkippedJob{
		{Workflow: "ci.yml", Job: "title", Line: 4},
		{Workflow: "ci.yml", Job: "unit", Line: 5},
		{Workflow: "ci.yml", Job: "steps", Step: "Slow tests", Line: 13},
		{Workflow: "ci.yml", Job: "steps", Step: "Run make e2e", Line: 14},
		{Workflow: "ci.yml", Job: "steps", Step: "Run acme/fuzz@v1", Line: 15},
		{Workflow: "ci.yml", Job: "steps", Step: "Deep", Line: 19},
		{Workflow: "inner.yml", Job: "slow", Line: 3},
		{Workflow: "inner.yml", Job: "live", Line: 4},
	}
	if got := f.Skipped(dispatched, "main"); !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestDispatchInputs(t *testing.T) {
	f := parse("{workflow_dispatch: {inputs: {Base-SHA: {required: true}, Tier: {required: true}, full: }}}", "{a: {}}")
	if all, needed := f.DispatchInputs(), f.NeededInputs(); fmt.Sprint(all, needed) != "[Base-SHA full Tier] [Tier]" {
		t.Errorf("it declares %v, and needs %v", all, needed)
	}
}

var planned = repository{"ci.yml": `on: pull_request
jobs:
  plan: {}
  web: {name: Web tests, needs: plan, if: needs.plan.outputs.web, strategy: {matrix: {os: [a, b]}}}
  web-docs: {name: Web tests (docs)}
  each: {name: "each ${{ matrix.p }}", strategy: {matrix: {p: "${{ fromJSON(needs.plan.outputs.all) }}"}}}
  after: {needs: web}
  gather: {needs: web, if: always()}
  title: {if: github.head_ref}
  api: {uses: ./.github/workflows/inner.yml, with: {run: "${{ needs.plan.outputs.api }}"}}
  cli: {uses: ./.github/workflows/inner.yml, with: {run: true}, strategy: {matrix: {os: [a, b]}}}
  docs: {uses: ./.github/workflows/inner.yml, if: needs.plan.outputs.docs}
  far: {uses: acme/ci/.github/workflows/go.yml@v1, with: {run: "${{ needs.plan.outputs.far }}"}}
  any: {name: "${{ matrix.name }}", if: github.head_ref, strategy: {matrix: {name: [x]}}}
`, "inner.yml": `on: workflow_call
jobs:
  unit: {name: Unit tests, if: inputs.run, strategy: {matrix: {go: [1, 2]}}}
  vet: {}
`}

func TestFollowsOutputs(t *testing.T) {
	f := planned.ci(t)
	for check, want := range map[string]string{
		"Web tests": "ci.yml web", "web TESTS (a)": "ci.yml web", "each ${{ matrix.p }}": "ci.yml each", "each": "ci.yml each",
		"after": "ci.yml after", "api / Unit tests": "inner.yml unit", "docs": "ci.yml docs", "docs / vet": "inner.yml vet",
		"far / test": "ci.yml far",
		"plan":       "", "Web tests (docs)": "", "gather": "", "title": "", "api / vet": "", "cli (a) / Unit tests": "", "x": "",
	} {
		job, follows := f.FollowsOutputs(check)
		if got := strings.TrimSpace(job.Workflow + " " + job.Job); got != want || follows != (want != "") {
			t.Errorf("%s follows outputs: %t, as %q; want %q", check, follows, got, want)
		}
	}
}

func TestSameJob(t *testing.T) {
	f := planned.ci(t)
	for _, c := range []struct {
		skipped, other string
		want           bool
	}{
		{"after", "After", true},
		{"Web tests", "Web tests (a)", true},
		{"each ${{ matrix.p }}", "each api", true},
		{"docs", "docs / Unit tests (1)", true},
		{"cli", "cli (b) / vet", true},
		{"far", "far / test", true},
		{"cli (a) / Unit tests", "cli (a) / Unit tests (2)", true},
		{"cli (a) / Unit tests", "cli (b) / Unit tests (2)", false},
		{"Web tests", "Web tests (docs)", false},
		{"Web tests (a)", "Web tests (b)", false},
		{"api / Unit tests", "api / vet", false},
		{"far / test", "far / vet", false},
		{"docs", "api / vet", false},
		{"${{ matrix.name }}", "x", true},
		{"${{ matrix.name }}", "plan", false},
	} {
		if got := f.SameJob(c.skipped, c.other); got != c.want {
			t.Errorf("%+v: %t", c, got)
		}
	}
}

func TestNamed(t *testing.T) {
	f := planned.ci(t)
	for _, c := range []struct {
		job, names string
		want       bool
	}{
		{"web", "plan,WEB", true},
		{"web", "web tests", true},
		{"web", "Web tests (a)", true},
		{"web", "Web tests (docs)", false},
		{"docs", "docs / vet", true},
		{"unit", "unit tests", true},
		{"unit", "api / Unit tests (1),cli,docs", true},
		{"unit", "api / Unit tests", false}, // its other callers would be let off too
		{"any", "cla", false},
		{"gone", "web", false},
	} {
		if got := f.Named(c.job, strings.Split(c.names, ",")); got != c.want {
			t.Errorf("%+v: %t", c, got)
		}
	}
}
