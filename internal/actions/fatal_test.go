package actions_test

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/actions"
)

func TestFatal(t *testing.T) {
	const rest = "runs-on: ubuntu-latest, steps: [run: make]}\n"
	const called = "on: workflow_call\njobs:\n  unit: {" + rest + "  nightly: {continue-on-error: true, " + rest
	const caller = "  tests: {uses: ./.github/workflows/called.yml}\n"
	const valued = "  lint: {name: 'Lint ${{ matrix.go }}', strategy: {matrix: {go: [1, 2]}}, " + rest
	for name, c := range map[string]struct {
		jobs, check string
		want        bool
	}{
		"a plain job":              {"  lint: {" + rest, "lint", true},
		"a job of a matrix":        {"  lint: {strategy: {matrix: {go: [1, 2]}}, " + rest, "lint (2)", true},
		"a name with a value":      {valued, "Lint 2", true},
		"a report that fits it":    {valued, "Lint Results", false},
		"tolerated":                {"  lint: {continue-on-error: true, " + rest, "lint", false},
		"tolerated, in capitals":   {"  lint: {continue-on-error: True, " + rest, "lint", false},
		"tolerated by expression":  {"  lint: {continue-on-error: '${{ matrix.next }}', " + rest, "lint", false},
		"said not to be":           {"  lint: {continue-on-error: false, " + rest, "lint", true},
		"only a step is":           {"  lint: {runs-on: x, steps: [{run: a, continue-on-error: true}]}\n", "lint", true},
		"a check that a step adds": {"  lint: {" + rest, "Test report", false},
		"a name that could be any": {"  lint: {name: '${{ matrix.name }}', " + rest, "Test report", false},
		"a tolerated job may have its name": {
			"  lint: {" + rest + "  other: {name: '${{ matrix.name }}', continue-on-error: true, " + rest, "lint", false},
		"in a called workflow":           {caller, "tests / unit", true},
		"tolerated in a called workflow": {caller, "tests / nightly", false},
		"not in the called workflow":     {caller, "tests / other", false},
		"in another repository":          {"  tests: {uses: a/b/.github/workflows/c.yml@v1}\n", "tests / unit", false},
		"in a file that is broken":       {"  lint: {", "lint", false},
	} {
		set := actions.Parse(map[string][]byte{"ci.yml": []byte("on: push\njobs:\n" + c.jobs), "called.yml": []byte(called)})
		if got := set.Fatal("ci.yml", c.check); got != c.want || set.Fatal("gone.yml", c.check) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
