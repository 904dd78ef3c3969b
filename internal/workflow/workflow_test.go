package workflow_test

import (
	"fmt"
	"testing"

	"github.com/submitqueue/submit-queue/internal/workflow"
)

var pushed = workflow.Occasion{Repository: "acme/shop", DefaultBranch: "main", Event: workflow.Push, Branch: "submit-queue/main/1"}

func parse(on, jobs string) *workflow.File {
	return workflow.Parse(map[string][]byte{
		"ci.yml":   fmt.Appendf(nil, "on: %s\njobs: %s\n", on, jobs),
		"ship.yml": []byte("on: {workflow_call: {inputs: {live: {type: boolean}}}}\njobs: {ship: {if: inputs.live, steps: [run: cargo publish]}}\n"),
	}).Find("ci.yml")
}

func TestStarts(t *testing.T) {
	for on, want := range map[string]workflow.Answer{
		`push`:                                                  workflow.Yes,
		`[pull_request]`:                                        workflow.No,
		`{push: {branches: main}}`:                              workflow.No,
		`{push: {branches: ["*"]}}`:                             workflow.No,
		`{push: {branches: ["submit-queue/*"]}}`:                workflow.No,
		`{push: {branches: ["submit-queue/**"]}}`:               workflow.Yes,
		`{push: {branches: ["submit-queue/main/[0-9]+"]}}`:      workflow.Yes,
		`{push: {branches: ["**", "!submit-*/**"]}}`:            workflow.No,
		`{push: {branches: ["**", "!submit-*/**", "**/1"]}}`:    workflow.Yes,
		`{push: {branches-ignore: [wip]}}`:                      workflow.Yes,
		`{push: {branches-ignore: ["**/main/*"]}}`:              workflow.No,
		`{push: {tags: ["v*"]}}`:                                workflow.No,
		`{push: {paths-ignore: [docs/**]}}`:                     workflow.Maybe,
		`{push: {branches: ["+(", "submit-queue/main/1\\.x"]}}`: workflow.No,
	} {
		if got := parse(on, "{a: {}}").Starts(pushed); got != want {
			t.Errorf("on: %s starts %d, want %d", on, got, want)
		}
	}
}

func TestConditions(t *testing.T) {
	for condition, want := range map[string]workflow.Answer{
		`github.event_name == 'PUSH'`:                                                    workflow.Yes,
		`${{ github.ref == 'refs/heads/main' }}`:                                         workflow.No,
		`github.event.pull_request.draft == false`:                                       workflow.Yes,
		`github.event.pull_request.head.repo.full_name == 'acme/shop'`:                   workflow.No,
		`!contains(github.event.pull_request.labels.*.name, 'skip')`:                     workflow.Yes,
		`contains(fromJSON('["push"]'), github['event_name'])`:                           workflow.Yes,
		`github.ref == format('refs/heads/{0}', github.event.repository.default_branch)`: workflow.No,
		`vars.ON == 'yes'`:                            workflow.Maybe,
		`vars.ON && github.head_ref`:                  workflow.No,
		`!(vars.ON || github.repository_owner)`:       workflow.No,
		`failure()`:                                   workflow.No,
		`inputs.full`:                                 workflow.No,
		`github.ref ==`:                               workflow.Maybe,
		`${{ 'a }}' == 'b' }} is text, so it is true`: workflow.Yes,
	} {
		f := parse("push", fmt.Sprintf("{a: {if: %q}}", condition))
		if got := f.Runs(pushed)[f.Jobs[0]]; got != want {
			t.Errorf("if: %s is %d, want %d", condition, got, want)
		}
	}
}

func TestASkippedJobSkipsThoseThatNeedIt(t *testing.T) {
	f := parse("push", `
  off: {if: 'false'}
  after: {needs: off}
  anyway: {needs: after, if: always()}
  picky: {needs: off, if: "always() && needs.off.result == 'success'"}
  loop: {needs: loop}`)
	runs := f.Runs(pushed)
	for i, want := range []workflow.Answer{workflow.No, workflow.No, workflow.Yes, workflow.No, workflow.Maybe} {
		if got := runs[f.Jobs[i]]; got != want {
			t.Errorf("%s runs %d, want %d", f.Jobs[i].ID, got, want)
		}
	}
}

func TestCheckNames(t *testing.T) {
	for _, c := range []struct {
		job, check string
		want       workflow.Answer
	}{
		{`{}`, "Test", workflow.Yes},
		{`{name: Unit (fast)}`, "Unit (fast)", workflow.Yes},
		{`{name: Unit}`, "test", workflow.No},
		{`{strategy: {matrix: {os: [a]}}}`, "test", workflow.No},
		{`{strategy: {matrix: {os: [a]}}}`, "test (a)", workflow.Yes},
		{`{name: "on ${{ matrix.os }}", strategy: {matrix: {os: [a]}}}`, "on a", workflow.Yes},
		{`{name: "${{ matrix.os }}", strategy: {matrix: {os: [a]}}}`, "anything", workflow.Maybe},
		{`{uses: ./.github/workflows/ship.yml}`, "test / ship", workflow.Yes},
	} {
		if got := parse("push", "{test: "+c.job+"}").Jobs[0].Reports(c.check); got != c.want {
			t.Errorf("%s reports %q: %d, want %d", c.job, c.check, got, c.want)
		}
	}
}

func TestPublishes(t *testing.T) {
	const docker = `{steps: [{uses: docker/build-push-action@v6, with: {push: %q}}]}`
	for job, want := range map[string]workflow.Answer{
		`{steps: [run: make && npm publish --access public]}`:                  workflow.Yes,
		`{steps: [run: "cargo publish \\\n  --dry-run"]}`:                      workflow.No,
		`{steps: [run: echo now run npm publish]}`:                             workflow.No,
		`{steps: [run: npm publisher]}`:                                        workflow.No,
		`{steps: [run: "if [ -n $TAG ]; then docker push x; fi"]}`:             workflow.Maybe,
		`{steps: [{run: npm publish, if: "github.ref_type == 'tag'"}]}`:        workflow.No,
		`{steps: [uses: actions/deploy-pages@v4]}`:                             workflow.Yes,
		`{environment: production}`:                                            workflow.Yes,
		`{environment: integration-tests}`:                                     workflow.No,
		fmt.Sprintf(docker, "false"):                                           workflow.No,
		fmt.Sprintf(docker, "${{ github.event_name != 'pull_request' }}"):      workflow.Yes,
		`{uses: ./.github/workflows/ship.yml}`:                                 workflow.No,
		`{uses: ./.github/workflows/ship.yml, with: {live: false}}`:            workflow.No,
		`{uses: ./.github/workflows/ship.yml, with: {live: true}}`:             workflow.Yes,
		`{uses: ./.github/workflows/ci.yml, with: {calls-itself: for-a-test}}`: workflow.No,
	} {
		if got := parse("push", "{a: "+job+"}").Jobs[0].Publishes(pushed); got.Sure != want {
			t.Errorf("%s: %+v, want %d", job, got, want)
		}
	}
}

func TestSharedGroups(t *testing.T) {
	next := pushed
	next.Branch = "submit-queue/main/2"
	for group, want := range map[string]bool{
		`ci`: true,
		`${{ github.workflow }}-${{ github.head_ref }}`:                 true,
		`${{ matrix.os }}-${{ github.event.pull_request.number }}`:      true,
		`${{ github.workflow }}-${{ github.ref }}`:                      false,
		`${{ github.head_ref || github.run_id }}`:                       false,
		`${{ github.ref == 'refs/heads/main' && github.sha || 'all' }}`: true,
	} {
		f := parse("push", fmt.Sprintf("{a: {concurrency: %q}}", group))
		if got := f.Shared(f.Jobs[0].Groups(pushed)[0], pushed, next); got != want {
			t.Errorf("%s is shared: %t", group, got)
		}
	}
}

func FuzzWorkflow(f *testing.F) {
	for _, seed := range []string{"", "[", "on: push\njobs: {a: 1}", "on: {workflow_run: {}}\nconcurrency: {}\njobs: {a: {if: '${{', permissions: 1, steps: [1, {}]}}"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		set := workflow.Parse(map[string][]byte{"ci.yml": data})
		file := set[0]
		file.Starts(pushed)
		file.NeededInputs()
		file.Publishes(pushed)
		set.QueueSteps()
		set.Producers("a", workflow.Maybe)
		if runs := file.Runs(pushed); len(runs) != len(file.Jobs) {
			t.Errorf("%d answers for %d jobs", len(runs), len(file.Jobs))
		}
		if len(file.Jobs) == 0 && file.Broken == "" {
			t.Error("a workflow without jobs is not called broken")
		}
		for _, job := range file.Jobs {
			level, _ := job.Permissions()
			level("contents")
			for _, g := range job.Groups(pushed) {
				file.Shared(g, pushed, pushed)
			}
		}
	})
}
