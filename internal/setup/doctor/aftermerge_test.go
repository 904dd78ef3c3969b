package doctor_test

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/setup/doctor"
)

func TestADispatchStandsInForAPushOnlyIfItDoesNoMoreAndDoesNotFail(t *testing.T) {
	const on = "{push: {branches: main}, schedule: [cron: 0 0 * * *], " +
		"workflow_dispatch: {inputs: {to: {default: production}, dry: {type: boolean}, base-sha: {}}}}"
	for job, want := range map[string]bool{
		`steps: [run: ./ship]`: true,
		`if: "github.event_name == 'push'", steps: [run: ./ship]`:                                true,
		`if: "!contains(github.event.head_commit.message, 'skip ci')", steps: [run: ./ship]`:     true,
		`steps: [run: ./ship, {name: a, if: "github.event_name == 'schedule'", run: ./nightly}]`: true,
		`steps: [run: "./ship ${{ inputs.to || 'production' }} ${{ inputs.dry }}"]`:              true,
		`steps: [run: "./ship ${{ inputs.base-sha || github.event.before }}"]`:                   true,
		`steps: [run: "echo ${{ github.event_name }} && git push"]`:                              true,
		`name: build, steps: [run: make, {if: "github.event_name != 'push'", run: make slow}]`:   true,

		`steps: [run: make, {if: "github.event_name != 'push'", run: ./nightly}]`:                     false,
		`name: build, steps: [run: make, {if: "github.event_name != 'push'", run: npm publish}]`:      false,
		`if: "!contains(github.event.head_commit.message, 'no deploy')", steps: [run: ./ship]`:        false,
		`environment: "${{ inputs.to || 'staging' }}", steps: [run: ./ship]`:                          false,
		`steps: [run: "./ship ${{ github.event.inputs.to || vars.TARGET }}"]`:                         false,
		`steps: [{uses: a/ship@v1, with: {dry-run: "${{ github.event_name == 'push' }}"}}]`:           false,
		`steps: [run: 'if [ "$GITHUB_EVENT_NAME" = workflow_dispatch ]; then ./release; fi']`:         false,
		`env: {WHY: "${{ github.event_name }}"}, steps: [run: '[ "$WHY" = "push" ] || ./release']`:    false,
		`steps: [run: "./ship ${{ github.event.before }}"]`:                                           false,
		`steps: [{if: "github.event_name == 'push'", uses: actions/checkout@v5}, run: make]`:          false,
		`steps: [{if: "github.event_name == 'push'", run: ./stamp-as-preview}, {run: "npm publish"}]`: false,
	} {
		files := actions.Parse(map[string][]byte{"a.yml": []byte(flow(on, "{a: {"+job+"}}"))})
		listed := doctor.AfterMerge(files, actions.Occasion{DefaultBranch: "main", Branch: "main"}, nil)
		if got := len(listed) > 0; got != want || files[0].Broken != "" {
			t.Errorf("%s: got %v %s", job, got, files[0].Broken)
		}
	}
}

func TestValuesThatADispatchChanges(t *testing.T) {
	const listed = "after-merge: other.yml"
	given := func(action, input string) string {
		return steps("{uses: " + action + ", with: {" + input + `: "${{ github.event_name == 'push' }}"}}`)
	}
	cases{
		"a deploy's": {setup{with: listed, files: another(afterPush, given("a/netlify@v1", "production"))},
			finds("^warning.*not do what it does for a push.*github.event_name == 'push'.*also accept")},
		"which is then not advised": {setup{files: another(afterPush, given("a/netlify@v1", "production"))},
			finds("^warning.*would stop.*cannot stand in for the push yet")},
		"a cache's": {setup{with: "after-merge: ci.yml", jobs: given("a/rust-cache@v2", "save-if")},
			finds("^warning.*may no longer save its cache.*also accept")},
		"caches, said once": {setup{with: `after-merge: "ci.yml, other.yml"`, jobs: given("a/rust-cache@v2", "save-if"),
			files: another(afterPush, given("a/rust-cache@v2", "save-if"))},
			finds("^warning: .*ci.yml:3.*save its cache.*The same goes for `other.yml:2`")},
		"a second hazard": {setup{files: another(afterPush, steps("{"+when("push")+", run: npm publish --tag dev},\n  {"+
			when("workflow_dispatch")+", run: npm publish}"))},
			finds("^warning.*Do not add other.yml to `after-merge` until.*`other.yml:3`")},
		"not with an App": {setup{with: asApp, files: another(afterPush, given("a/netlify@v1", "production"))}, nil},
		"or unreadable":   {setup{files: another("[", "")}, finds("^warning: .*other.yml.*cannot be read")},
	}.run(t)
}
