package actions_test

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/actions"
)

func TestPurpose(t *testing.T) {
	const checkout, semantic = "uses: actions/checkout@v5", "uses: amannn/action-semantic-pull-request@v5"
	for jobs, want := range map[string]actions.Purpose{
		"test: {}":                          actions.TestsCode,
		"a: {name: test (labels)}":          actions.TestsCode,
		"a: {name: Lint the PR title}":      actions.JudgesPull,
		"cla: {}":                           actions.JudgesPull,
		"clang: {}":                         actions.Unclear,
		"a: {steps: [run: ./x]}":            actions.Unclear,
		"a: {needs: a}":                     actions.Unclear,
		"a: {needs: test}, test: {}":        actions.TestsCode,
		"lint: {steps: [" + semantic + "]}": actions.JudgesPull,

		"a: {uses: " +
			"org/shared/.github/workflows/go.yml@v1}": actions.TestsCode,
		"a: {steps: [" + checkout + ", run: " +
			"make]}": actions.TestsCode,
		"a: {steps: [" + checkout + ", " + semantic + ", run: " +
			"make]}": actions.TestsCode,
		"a: {steps: [" + checkout + ", {run: ./x, env: {T: '${{ github.event.pull_request.title " +
			"}}'}}]}": actions.JudgesPull,
	} {
		files := actions.Parse(map[string][]byte{"x.yml": []byte("on: pull_request\njobs: {" + jobs + "}")})
		if got := files[0].Jobs[0].Purpose(); got != want {
			t.Errorf("%s: got %v, want %v", jobs, got, want)
		}
	}
	files := actions.Parse(map[string][]byte{"pr-title.yml": []byte("on: pull_request\njobs: {lint: {}}")})
	if got := files[0].Jobs[0].Purpose(); got != actions.JudgesPull {
		t.Errorf("by its file's name: got %v", got)
	}
}
