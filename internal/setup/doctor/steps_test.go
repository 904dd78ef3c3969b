package doctor_test

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

const (
	checkout    = "uses: actions/checkout@v5"
	onlyOnPulls = "[pull_request, workflow_dispatch]"
	inGroups    = "[pull_request, merge_group, workflow_dispatch]"
)

// steps is the job `test`, with a checkout and these.
func steps(list string) string { return "{test: {steps: [" + checkout + ", " + list + "]}}" }

func when(event string) string { return `if: "github.event_name == '` + event + `'"` }

func TestSkippedSteps(t *testing.T) {
	const local = ".github/actions/suite/action.yml"
	cases{
		"for a merge group": {setup{on: inGroups, jobs: steps("{" + when("merge_group") + ", run: ./slow}")},
			finds(`^problem.*"Run ./slow" of .test. is skipped.*set every pull request aside.*the step's .if:`)},
		"in a local action": {setup{on: inGroups, jobs: steps("uses: ./.github/actions/suite"), files: sandboxtest.Files{
			local: "runs:\n  using: composite\n  steps:\n    - {" + when("merge_group") + ", run: ./slow}"}},
			finds("^problem: " + local + ":4.*merge_group")},
		"each job that waits for a merge group": {setup{on: inGroups,
			jobs: "{a: {" + when("merge_group") + "}, b: {" + when("merge_group") + "}}"},
			finds("^problem.*`a` is skipped", "^problem.*`b` is skipped")},
		"a test for pull requests": {setup{jobs: steps("{" + when("pull_request") + ", run: npm run test:unit}")},
			finds("^problem.*what lands has not passed it")},
		"on part of a matrix": {setup{jobs: steps(`{if: "github.event_name == 'pull_request' && matrix.os != 'mac'", name: Check imports, run: ./x}`)},
			finds("^problem.*write `\\(github.event_name == 'pull_request' \\|\\| startsWith.*in place of")},
		"a check of the pull request": {setup{jobs: steps("{" + when("pull_request") + ", name: Check the size, run: gh pr view}")}, nil},
		"on purpose": {setup{config: "{workflows: ci.yml, allow-skipped: test}",
			jobs: steps("{" + when("pull_request") + ", run: make test}")}, nil},
		"with another in its place": {setup{jobs: steps("{" + when("pull_request") + ", run: make test-some},\n" +
			` {if: "github.event_name != 'pull_request'", run: make test}`)}, nil},
		"a report for pull requests": {setup{jobs: steps("{" + when("pull_request") + ", name: Upload test results, run: ./x}")}, nil},
		"a checkout for each event": {setup{on: onlyOnPulls, jobs: "{test: {steps: [{" + when("pull_request") + ", " +
			checkout + "}, {" + when("push") + ", " + checkout + "}, run: make]}}"}, finds("^problem.*no code to test")},
		"tests for a label": {setup{jobs: `{test: {}, soak: {if: "contains(github.event.pull_request.labels.*.name, 'x')"}}`}, nil},
		"a matrix for a merge group": {setup{on: inGroups,
			jobs: `{test: {strategy: {matrix: {all: ["${{ github.event_name == 'merge_group' }}"]}}}}`},
			finds("^warning.*may test less on a trial")},
		"a script for a merge group": {setup{on: inGroups, jobs: steps(`run: "[ $GITHUB_EVENT_NAME != merge_group ] || ./slow"`)},
			finds("^warning.*may test less on a trial")},
	}.run(t)
}

func TestWhatATrialsEventLacks(t *testing.T) {
	const base, filter = "'${{ github.base_ref }}'", "uses: dorny/paths-filter@v3"
	called := sandboxtest.Files{otherPath: flow("{workflow_call: {inputs: {from: {type: string}}}}",
		steps("run: './changed ${{ inputs.from }}'"))}
	cases{
		"the base": {setup{jobs: steps("run: 'git diff origin/${{ github.base_ref }}'")},
			finds("^problem.*needs `github.base_ref`.*github.base_ref \\|\\| 'main'")},
		"with a fallback":    {setup{jobs: steps(`run: "git diff origin/${{ github.base_ref || 'main' }}"`)}, nil},
		"one in the shell":   {setup{jobs: steps(`{run: 'git diff ${B:-main}', env: {B: ` + base + `}}`)}, nil},
		"only to choose":     {setup{jobs: steps(`run: 'if [[ "${{ github.base_ref }}" = v1 ]]; then ./old; fi'`)}, nil},
		"through a variable": {setup{jobs: steps(`{run: 'make breaking B=$B', env: {B: ` + base + `}}`)}, finds("^problem.*base_ref")},
		"the runner's own":   {setup{jobs: steps(`run: './changed --base=${GITHUB_BASE_REF}'`)}, finds("^problem.*base_ref")},
		"for a program":      {setup{jobs: steps(`{run: ./changed, env: {B: ` + base + `}}`)}, finds("^warning.*base_ref")},
		"through a call": {setup{files: called,
			jobs: "{test: {uses: ./" + otherPath + ", with: {from: '${{ github.event.pull_request.base.sha }}'}}}"},
			finds("^problem: .*other.yml:3.*pull_request.base.sha.*`base-sha`")},
		"the commit before a push": {setup{with: asApp, jobs: steps("run: './changed ${{ github.event.before }}'")},
			finds("^problem.*github.event.before")},
		"the head, for a checkout": {setup{on: onlyOnPulls,
			jobs: "{test: {steps: [{" + checkout + ", with: {ref: '${{ github.event.pull_request.head.sha }}'}}]}}"}, nil},
		"the number": {setup{on: onlyOnPulls, jobs: steps("run: 'gh pr comment ${{ github.event.number }}'")},
			finds("^warning.*fail every trial")},
		"which pushes lack too": {setup{jobs: steps("run: './report ${{ github.event.number }}'")}, nil},
		"a title check": {setup{on: onlyOnPulls, jobs: "{test: {}, pr: {steps: [uses: amannn/action-semantic-pull-request@v5]}}"},
			finds("^problem.*fail every trial")},
		"a filter without a checkout": {setup{jobs: "{test: {steps: [" + filter + "]}}"}, finds("^problem.*needs a checkout")},
		"a filter on its own branch": {setup{jobs: steps("{" + filter + ", with: {base: '${{ github.ref }}'}}")},
			finds("^problem.*compares the branch with itself")},
		"which a push can do": {setup{with: asApp, jobs: steps("{" + filter + ", with: {base: '${{ github.ref }}'}}")}, nil},
	}.run(t)
}

func TestWhatATrialSetsOff(t *testing.T) {
	const slack, cancel = "uses: slackapi/slack-github-action@v2", "run: 'gh run cancel ${{ github.run_id }}'"
	follower := func(filter string) sandboxtest.Files {
		return sandboxtest.Files{otherPath: "on: {workflow_run: {workflows: [CI]" + filter + "}}\njobs: {page: {steps: [" + slack +
			`], if: "github.event.workflow_run.conclusion == 'failure' && github.event.workflow_run.event == 'push'"}}`}
	}
	cases{
		"an alert":              {setup{jobs: steps(`{if: "failure() && github.event_name != 'pull_request'", ` + slack + "}")}, finds("^warning.*alerts.*1 step in `test`")},
		"one for the base":      {setup{with: asApp, jobs: steps(`{if: "failure() && github.ref_name == 'main'", ` + slack + "}")}, nil},
		"one for every failure": {setup{jobs: steps(`{if: failure(), ` + slack + "}")}, nil},
		"one that follows CI":   {setup{with: asApp, files: follower("")}, finds(`^warning.*alerts.*branches-ignore`)},
		"on the base alone":     {setup{with: asApp, files: follower(", branches: main")}, nil},
		"a job that cancels itself": {setup{jobs: steps("run: make, {if: failure(), " + cancel + "}")},
			finds("^warning.*ends as cancelled")},
		"a job that cancels the rest": {setup{jobs: "{test: {}, stop: {needs: test, if: failure(), steps: [" + cancel + "]}}"}, nil},
		"a deploy by any tool": {setup{on: onlyOnPulls, jobs: steps(`{if: "github.event_name != 'pull_request'", run: ./bin/deploy.sh}`)},
			finds("^warning.*may publish from a trial")},
		"a step for a release by hand": {setup{on: onlyOnPulls, jobs: steps("run: make docs,\n {" + when("workflow_dispatch") + ", run: mkdocs gh-deploy}")},
			finds(`^problem: .*ci.yml:4.*The step "Run mkdocs gh-deploy" of .test. would publish`)},
		"a preview after CI": {setup{with: asApp, files: another("{workflow_run: {workflows: CI}}",
			"{a: {steps: [run: 'netlify deploy --alias ${{ github.event.workflow_run.head_branch }}']}}")}, nil},
		"a secret that pull requests never see": {setup{on: onlyOnPulls,
			jobs: steps(`{if: "github.event_name != 'pull_request'", run: ./x, env: {K: '${{ secrets.KEY }}'}}`)},
			finds("^warning.*may publish from a trial.*secrets.KEY")},
		"one that they do": {setup{on: onlyOnPulls, jobs: steps(`{run: ./x, env: {K: '${{ secrets.KEY }}'}}`)}, nil},
		"a preview":        {setup{on: onlyOnPulls, jobs: steps("run: netlify deploy")}, nil},
		"a called workflow's group": {setup{jobs: "{test: {uses: ./" + otherPath + "}}",
			files: sandboxtest.Files{otherPath: flow("workflow_call", "{test: {concurrency: rig}}")}},
			finds("^problem: .*other.yml:3.*one at a time")},
		"another queue's helper": {setup{config: "workflows: [ci.yml, other.yml]",
			files: sandboxtest.Files{otherPath: flow(inGroups, "{mergify: {steps: [run: echo ready]}}")}},
			finds("^warning.*other.yml, which tests no code")},
	}.run(t)
}
