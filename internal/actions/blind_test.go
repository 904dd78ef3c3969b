package actions_test

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/actions"
)

func withInputs(steps string) string {
	return "on: {workflow_dispatch: {inputs: {base-sha: {}, full: {}}}}\njobs: {a: {steps: [" + steps + "]}}"
}

func TestAStepThatComparesWithTheBaseIsBlindToAnUndo(t *testing.T) {
	const filter = "{id: f, uses: dorny/paths-filter@v3}, "
	for steps, want := range map[string]bool{
		"{name: t, run: make test}":                                          false,
		"{name: t, run: npx turbo run test --affected}":                      false,
		"{name: t, run: 'turbo run test --filter=...[HEAD^]'}":               false,
		"{name: t, run: 'nx affected -t test --base=HEAD^'}":                 false,
		"{name: t, run: 'jest --changedSince=${{ inputs.base-sha }}'}":       false,
		"{name: t, run: 'nx ${{ inputs.full && ''all'' || ''affected'' }}'}": false,
		"{run: nx affected -t lint}, {name: t, run: make test}":              false,
		"{name: t, run: 'make ${{ steps.v.outputs.version }}'}":              false,
		filter + "{name: t, if: steps.f.outputs.go, run: make test}":         false,

		"{name: t, run: npx nx affected -t test}":                              true,
		"{name: t, run: 'pnpm --filter \"...[origin/main]\" test'}":            true,
		"{name: t, run: lerna run test --since main}":                          true,
		"{name: t, run: 'go test $(git diff --name-only main...)'}":            true,
		"{name: t, run: turbo test --affected, env: {TURBO_SCM_BASE: master}}": true,
		"{name: t, uses: ./x}":                                                 true,
		"{name: renamed, run: npx nx affected -t test}":                        true,
		filter + "{name: t, run: 'make ${{ steps.f.outputs.changes }}'}":       true,
	} {
		f := repository{"ci.yml": withInputs(steps), "x/action.yml": composite("run: nx affected")}.ci(t)
		if got := f.BlindToUndo(actions.Dispatch, "a", "t"); got != want || f.Broken != "" {
			t.Errorf("%s: got %v %s", steps, got, f.Broken)
		}
	}
}

func TestAPushHasNoInputsToHeed(t *testing.T) {
	for _, script := range []string{"nx affected --base=${{ inputs.base-sha }}", "./test --all=${{ inputs.full }}"} {
		f := repository{"ci.yml": withInputs("run: '" + script + "'")}.ci(t)
		if f.BlindToUndo(actions.Dispatch, "a", "") || !f.BlindToUndo(actions.Push, "a", "") {
			t.Errorf("%s should be blind on a push alone", script)
		}
	}
}

func TestACalledWorkflowsOwnInputIsNotTheQueues(t *testing.T) {
	f := repository{
		"ci.yml": "on: workflow_dispatch\njobs: {a: {uses: ./.github/workflows/b.yml}}",
		"b.yml": "on: {workflow_call: {inputs: {base-sha: {type: string}}}}\n" +
			`jobs: {b: {steps: [run: "nx affected --base=${{ inputs.base-sha || 'origin/main' }}"]}}`,
	}.ci(t)
	if !f.BlindToUndo(actions.Dispatch, "a / b", "") {
		t.Error("nobody fills that input, so the step compares with main")
	}
}
