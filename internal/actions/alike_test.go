package actions_test

import (
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/actions"
)

var dispatchedTrial = actions.Occasion{Repository: "o/r", DefaultBranch: "main", Event: actions.Dispatch,
	Branch: "submit-queue/main/1"}

// withCalled reads ci.yml with these jobs, beside a workflow and an action that it may use.
func withCalled(t *testing.T, jobs string) *actions.File {
	const triggers = "on: {pull_request: , workflow_dispatch: {inputs: {full: {type: boolean}, deep: {default: 'y'}}}}\n"
	const called = `on: {workflow_call: {inputs: {mode: {type: string}}}}
jobs:
  unit: {runs-on: x, steps: [{run: "make ${{ inputs.mode }}"}]}
  slow: {if: "inputs.mode == 'all'", runs-on: x, steps: [{run: make}]}`
	const action = `runs: {using: composite, steps: [{run: make, shell: sh, if: "github.event_name != 'pull_request'"}]}`
	const lenient = `runs: {using: composite, steps: [{run: make, continue-on-error: "${{ github.head_ref != '' }}"}]}`
	const mode = `{outputs: {mode: {value: "${{ github.event_name }}"}}, runs: {using: composite, steps: [{run: make}]}}`
	texts := map[string][]byte{"ci.yml": []byte(triggers + "jobs:\n  " + jobs), "called.yml": []byte(called)}
	set, err := actions.Read(texts, func([]string) (map[string][]byte, error) {
		return map[string][]byte{"local/action.yml": []byte(action),
			"lenient/action.yml": []byte(lenient), "mode/action.yml": []byte(mode)}, nil
	})
	if err != nil || set.Find("ci.yml").Broken != "" {
		t.Fatal(jobs, err, set.Find("ci.yml").Broken)
	}
	return set.Find("ci.yml")
}

func TestWhatTellsAPullRequestsRunFromATrials(t *testing.T) {
	step := func(keys string) string { return "a: {runs-on: x, steps: [{" + keys + "}]}" }
	job := func(keys string) string { return "a: {" + keys + ", steps: [{run: make}]}" }
	const forPulls, plans = `if: "github.event_name == 'pull_request'"`, `runs-on: x, outputs: {o: x}, steps: [run: a]`
	after := func(needed, keys string) string {
		return "p: {" + needed + "}\n  a: {needs: p, if: always(), runs-on: x, steps: [{" + keys + "}]}"
	}
	const steered = `run: "make ${{ needs.p.outputs.o }}"`
	for _, c := range []struct{ jobs, want string }{
		{step(`run: make`), ""},
		{step(`run: make, if: "matrix.os == 'x' || failure()"`), ""},
		{step(`run: "deploy ${{ github.ref }}", if: "github.ref == 'refs/heads/main'"`), ""},
		{step(`run: make, if: "github.event_name != 'schedule'"`), ""},
		{step(`run: make, if: inputs.full`), ""},
		{step(`run: "make ${{ github.sha }} ${{ secrets.KEY }} ${{ github.event.repository.name }}"`), ""},
		{step(`uses: actions/cache@v4, with: {key: "${{ github.ref }}"}`), ""},
		{step(`uses: o/setup@v1, with: {save: "${{ github.ref == 'refs/heads/main' }}"}`), ""},
		{job(`runs-on: x, if: "!github.event.pull_request.draft", concurrency: "${{ github.ref }}"`), ""},
		{`a: {uses: ./.github/workflows/called.yml, with: {mode: all}}`, ""},
		{after(plans, steered), ""},
		{after(`if: "github.event_name == 'schedule'", `+plans, steered), ""},
		{after(forPulls+`, runs-on: x, steps: [run: a]`, `run: exit 1, if: "contains(needs.*.result, 'failure')"`), ""},

		{step(`run: make, if: "github.event_name == 'workflow_dispatch'"`), "ci.yml:3 reads github.event_name"},
		{step(`run: "echo FAST=1 >> $GITHUB_ENV", if: github.head_ref`), "reads github.head_ref"},
		{step(`run: make, if: "!contains(github.event.pull_request.labels.*.name, 'x')"`), "reads github.event."},
		{step(`run: make, if: inputs.deep`), "reads inputs.deep"},
		{step(`run: "make $GITHUB_BASE_REF"`), "reads GITHUB_BASE_REF"},
		{step(`run: "make '${{ toJSON(github) }}'"`), "reads github"},
		{step(`run: make, continue-on-error: "${{ github.event_name == 'pull_request' }}"`), "reads github.event_name"},
		{step(`uses: actions/checkout@v5, with: {ref: "${{ github.base_ref }}"}`), "reads github.base_ref"},
		{step(`uses: ./local`), "local/action.yml:1 reads github.event_name"},
		{job(`runs-on: "${{ github.head_ref && 'small' || 'large' }}"`), "reads github.head_ref"},
		{job(`runs-on: x, strategy: {matrix: {os: "${{ fromJSON(github.base_ref && '[1]' || '[2]') }}"}}`), "base_ref"},
		{`a: {uses: ./.github/workflows/called.yml, with: {mode: "${{ github.event_name }}"}}`, "event_name"},
		{`a: {uses: o/r/.github/workflows/ci.yml@v1}`, "cannot be read"},
		{step(`run: make, env: "${{ fromJSON(github.head_ref && '{}' || vars.FULL) }}"`), "reads github.head_ref"},
		{step(`run: "make $Env:github_event_name"`), "reads github_event_name"},
		{step(`run: "make $GITHUB_WORKFLOW_REF"`), "reads GITHUB_WORKFLOW_REF"},
		{step(`uses: actions/github-script@v8, with: {script: "const {eventName} = context"}`), "reads eventName"},
		{step(`uses: ./lenient`), "lenient/action.yml:1 reads github.head_ref"},
		{step(`uses: ./mode`), "mode/action.yml:1 reads github.event_name"},
		{after(forPulls+", "+plans, steered), "ci.yml:3 has outputs"},
		{after(forPulls+", uses: ./.github/workflows/called.yml", steered), "ci.yml:3 has outputs"},
		{after(`if: "github.head_ref || vars.PLAN", `+plans, steered), "ci.yml:3 has outputs"},
		{after("needs: q, "+plans, steered) + "\n  q: {" + forPulls + ", runs-on: x, steps: [run: a]}", "has outputs"},
		{after(forPulls+`, runs-on: x, steps: [run: a]`, `run: make, if: "needs.p.result == 'skipped'"`),
			"reads needs.p.result"},
	} {
		got := withCalled(t, c.jobs).Difference(dispatchedTrial, "main", false)
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c.jobs, got, c.want)
		}
	}
	for secret, differs := range map[string]bool{"KEY": true, "GITHUB_TOKEN": false} {
		f := withCalled(t, step(`run: make, env: {K: "${{ secrets.`+secret+` }}"}`))
		if got := f.Difference(dispatchedTrial, "main", true); (got != "") != differs {
			t.Errorf("without secrets, %s gives %q", secret, got)
		}
	}
}

func TestWhatARunLacks(t *testing.T) {
	f := withCalled(t, `test: {runs-on: x, strategy: {matrix: {n: [1, 2]}}, steps: [{run: make}]}
  title: {if: "github.event_name == 'pull_request'", runs-on: x, steps: [{run: make}]}
  quick: {uses: ./.github/workflows/called.yml, with: {mode: some}}`)
	for _, c := range []struct{ ran, skipped, want string }{
		{"test (1),test (2),quick / unit", "title,quick / slow", ""},
		{"test (1),quick / unit", "test (2)", "test (2)"},
		{"test (1),test (2)", "quick", "quick"},
		{"test (1),test (2)", "title", "unit"},
		{"test (1),test (2),quick / unit", "stranger", "stranger"},
	} {
		if got := f.Lacks(dispatchedTrial, strings.Split(c.ran, ","), strings.Split(c.skipped, ",")); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
	// Of two checks with one name GitHub shows the later, so a stand-in can hide that the real job was skipped.
	for _, names := range [][2]string{{"test", "test"}, {"'${{ matrix.name }}'", "'${{ vars.NAME }}'"}} {
		const rest = ", runs-on: x, steps: [run: a]}"
		twins := withCalled(t, `real: {name: `+names[0]+`, if: "!github.event.pull_request.draft"`+rest+`
  stand-in: {name: `+names[1]+`, if: github.event.pull_request.draft`+rest)
		if got := twins.Lacks(dispatchedTrial, []string{"test"}, nil); got != "real" {
			t.Errorf("%s: got %q", names, got)
		}
	}
	always := withCalled(t, `a: {name: test, runs-on: x, steps: [run: a]}
  b: {name: test, runs-on: x, steps: [run: b]}`)
	if got := always.Lacks(dispatchedTrial, []string{"test"}, nil); got != "" {
		t.Error(got)
	}
	if got := f.NotOnPulls(dispatchedTrial, "main"); got != "" {
		t.Error(got)
	}
	for condition, skips := range map[string]bool{
		"github.event_name != 'pull_request'": true, "!github.event.pull_request.draft": false,
		"!github.head_ref || contains(github.event.pull_request.labels.*.name, 'slow')": true,
	} {
		f := withCalled(t, `a: {if: "`+condition+`", runs-on: x, steps: [{run: make}]}`)
		if got := f.NotOnPulls(dispatchedTrial, "main"); (got != "") != skips {
			t.Errorf("%s: got %q", condition, got)
		}
	}
}
