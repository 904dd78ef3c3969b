package workflow_test

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/workflow"
)

func TestPurpose(t *testing.T) {
	const checkout, semantic = "uses: actions/checkout@v5", "uses: amannn/action-semantic-pull-request@v5"
	for jobs, want := range map[string]workflow.Purpose{
		"test: {}":                          workflow.TestsCode,
		"a: {name: test (labels)}":          workflow.TestsCode,
		"a: {name: Lint the PR title}":      workflow.JudgesPull,
		"cla: {}":                           workflow.JudgesPull,
		"clang: {}":                         workflow.Unclear,
		"a: {steps: [run: ./x]}":            workflow.Unclear,
		"a: {needs: a}":                     workflow.Unclear,
		"a: {needs: test}, test: {}":        workflow.TestsCode,
		"lint: {steps: [" + semantic + "]}": workflow.JudgesPull,

		"a: {uses: " +
			"org/shared/.github/workflows/go.yml@v1}": workflow.TestsCode,
		"a: {steps: [" + checkout + ", run: " +
			"make]}": workflow.TestsCode,
		"a: {steps: [" + checkout + ", " + semantic + ", run: " +
			"make]}": workflow.TestsCode,
		"a: {steps: [" + checkout + ", {run: ./x, env: {T: '${{ github.event.pull_request.title " +
			"}}'}}]}": workflow.JudgesPull,
	} {
		files := workflow.Parse(map[string][]byte{"x.yml": []byte("on: pull_request\njobs: {" + jobs + "}")})
		if got := files[0].Jobs[0].Purpose(); got != want {
			t.Errorf("%s: got %v, want %v", jobs, got, want)
		}
	}
	files := workflow.Parse(map[string][]byte{"pr-title.yml": []byte("on: pull_request\njobs: {lint: {}}")})
	if got := files[0].Jobs[0].Purpose(); got != workflow.JudgesPull {
		t.Errorf("by its file's name: got %v", got)
	}
}
