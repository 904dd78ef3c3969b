package actions_test

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/actions"
)

// Each finding has a place, whatever the file holds, and even if it and its action use themselves.
func FuzzSpots(f *testing.F) {
	f.Add("on: [push, merge_group]\njobs: {a: {steps: [uses: ./x, {if: \"github.event_name == 'merge_group'\", run: make test}]}}")
	f.Add("on: pull_request\nenv: {A: '${{ env.A }}'}\njobs: {a: {env: {B: '${{ env.B }}'}, steps: [run: 'x ${{ env.A }} $B']}}")
	f.Add("on: pull_request\njobs: {a: {uses: ./.github/workflows/ci.yml, with: {b: '${{ inputs.b }}'}}}")
	const action = `{inputs: {b: {}}, runs: {using: composite, steps: [{uses: ./x, with: {b: "${{ inputs.b }}"}},
  {if: "github.event_name == 'merge_group'", run: "git diff ${{ inputs.b }}"}]}}`
	f.Fuzz(func(t *testing.T, workflow string) {
		set, err := actions.Read(map[string][]byte{"ci.yml": []byte(workflow)}, func([]string) (map[string][]byte, error) {
			return map[string][]byte{"x/action.yml": []byte(action)}, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		file, trial := set[0], actions.Occasion{Event: actions.Dispatch, Branch: "submit-queue/main/1"}
		before := file.BeforeMerge(actions.Occasion{Branch: "main"})
		spots := append(file.LostSteps(before, trial), file.Alerts(before, trial)...)
		for _, skipped := range file.Skipped(trial, "main") {
			spots = append(spots, file.Locate(skipped, trial))
		}
		for _, gap := range file.Gaps(trial) {
			spots = append(spots, gap.Spot)
		}
		for _, p := range file.Publishers(before, trial) {
			spots = append(spots, p.Spot)
		}
		for _, s := range spots {
			if s.Job == nil || s.Path == "" {
				t.Errorf("no place in %+v", s)
			}
		}
	})
}
