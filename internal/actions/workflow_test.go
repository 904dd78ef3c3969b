package actions_test

import (
	"fmt"
	"testing"

	"github.com/submitqueue/submit-queue/internal/actions"
)

var pushed = actions.Occasion{Repository: "acme/shop", DefaultBranch: "main", Event: actions.Push, Branch: "submit-queue/main/1"}

func parse(on, jobs string) *actions.File {
	return actions.Parse(map[string][]byte{
		"ci.yml":   fmt.Appendf(nil, "on: %s\njobs: %s\n", on, jobs),
		"ship.yml": []byte("on: {workflow_call: {inputs: {live: {type: boolean}}}}\njobs: {ship: {if: inputs.live, steps: [run: cargo publish]}}\n"),
	}).Find("ci.yml")
}

func TestStarts(t *testing.T) {
	for on, want := range map[string]actions.Answer{
		`push`:                                                  actions.Yes,
		`[pull_request]`:                                        actions.No,
		`{push: {branches: main}}`:                              actions.No,
		`{push: {branches: ["*"]}}`:                             actions.No,
		`{push: {branches: ["submit-queue/*"]}}`:                actions.No,
		`{push: {branches: ["submit-queue/**"]}}`:               actions.Yes,
		`{push: {branches: ["submit-queue/main/[0-9]+"]}}`:      actions.Yes,
		`{push: {branches: ["**", "!submit-*/**"]}}`:            actions.No,
		`{push: {branches: ["**", "!submit-*/**", "**/1"]}}`:    actions.Yes,
		`{push: {branches-ignore: [wip]}}`:                      actions.Yes,
		`{push: {branches-ignore: ["**/main/*"]}}`:              actions.No,
		`{push: {tags: ["v*"]}}`:                                actions.No,
		`{push: {paths-ignore: [docs/**]}}`:                     actions.Maybe,
		`{push: {branches: ["+(", "submit-queue/main/1\\.x"]}}`: actions.No,
	} {
		if got := parse(on, "{a: {}}").Starts(pushed); got != want {
			t.Errorf("on: %s starts %d, want %d", on, got, want)
		}
	}
}

func TestConditions(t *testing.T) {
	for condition, want := range map[string]actions.Answer{
		`github.event_name == 'PUSH'`:                                                    actions.Yes,
		`${{ github.ref == 'refs/heads/main' }}`:                                         actions.No,
		`github.event.pull_request.draft == false`:                                       actions.Yes,
		`github.event.pull_request.head.repo.full_name == 'acme/shop'`:                   actions.No,
		`!contains(github.event.pull_request.labels.*.name, 'skip')`:                     actions.Yes,
		`contains(fromJSON('["push"]'), github['event_name'])`:                           actions.Yes,
		`github.ref == format('refs/heads/{0}', github.event.repository.default_branch)`: actions.No,
		`vars.ON == 'yes'`:                            actions.Maybe,
		`vars.ON && github.head_ref`:                  actions.No,
		`!(vars.ON || github.repository_owner)`:       actions.No,
		`failure()`:                                   actions.No,
		`inputs.full`:                                 actions.No,
		`github.ref ==`:                               actions.Maybe,
		`${{ 'a }}' == 'b' }} is text, so it is true`: actions.Yes,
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
	for i, want := range []actions.Answer{actions.No, actions.No, actions.Yes, actions.No, actions.Maybe} {
		if got := runs[f.Jobs[i]]; got != want {
			t.Errorf("%s runs %d, want %d", f.Jobs[i].ID, got, want)
		}
	}
}

func TestCheckNames(t *testing.T) {
	for _, c := range []struct {
		job, check string
		want       actions.Answer
	}{
		{`{}`, "Test", actions.Yes},
		{`{name: Unit (fast)}`, "Unit (fast)", actions.Yes},
		{`{name: Unit}`, "test", actions.No},
		{`{strategy: {matrix: {os: [a]}}}`, "test", actions.No},
		{`{strategy: {matrix: {os: [a]}}}`, "test (a)", actions.Yes},
		{`{name: "on ${{ matrix.os }}", strategy: {matrix: {os: [a]}}}`, "on a", actions.Yes},
		{`{name: "${{ matrix.os }}", strategy: {matrix: {os: [a]}}}`, "anything", actions.Maybe},
		{`{uses: ./.github/workflows/ship.yml}`, "test / ship", actions.Yes},
	} {
		if got := parse("push", "{test: "+c.job+"}").Jobs[0].Reports(c.check); got != c.want {
			t.Errorf("%s reports %q: %d, want %d", c.job, c.check, got, c.want)
		}
	}
}

func TestPublishes(t *testing.T) {
	const docker = `{steps: [{uses: docker/build-push-action@v6, with: {push: %q}}]}`
	for job, want := range map[string]actions.Answer{
		`{steps: [run: make && npm publish --access public]}`:                  actions.Yes,
		`{steps: [run: "cargo publish \\\n  --dry-run"]}`:                      actions.No,
		`{steps: [run: echo now run npm publish]}`:                             actions.No,
		`{steps: [run: npm publisher]}`:                                        actions.No,
		`{steps: [run: "if [ -n $TAG ]; then docker push x; fi"]}`:             actions.Maybe,
		`{steps: [{run: npm publish, if: "github.ref_type == 'tag'"}]}`:        actions.No,
		`{steps: [uses: actions/deploy-pages@v4]}`:                             actions.Yes,
		`{environment: production}`:                                            actions.Yes,
		`{environment: integration-tests}`:                                     actions.No,
		fmt.Sprintf(docker, "false"):                                           actions.No,
		fmt.Sprintf(docker, "${{ github.event_name != 'pull_request' }}"):      actions.Yes,
		`{uses: ./.github/workflows/ship.yml}`:                                 actions.No,
		`{uses: ./.github/workflows/ship.yml, with: {live: false}}`:            actions.No,
		`{uses: ./.github/workflows/ship.yml, with: {live: true}}`:             actions.Yes,
		`{uses: ./.github/workflows/ci.yml, with: {calls-itself: for-a-test}}`: actions.No,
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
		set := actions.Parse(map[string][]byte{"ci.yml": data})
		file := set[0]
		file.Starts(pushed)
		file.NeededInputs()
		file.Publishes(pushed)
		set.QueueSteps()
		set.Producers("a", actions.Maybe)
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
