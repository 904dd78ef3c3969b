package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/queue"
)

func TestGlobsApplyInFileOrder(t *testing.T) {
	f := mustParse(t, `
branches:
  release-*: {approvals: 2, labels: picked}
  release-1.*: {approvals: 3}
  refs/heads/team/**:
approvals: 1
`)
	for base, want := range map[queue.Branch]struct {
		approvals int
		served    bool
	}{
		"main": {1, false}, "release-2.0": {2, true}, "release-1.9": {3, true},
		"release-1/x": {1, false}, "team/a/b": {1, true}, "Release-2.0": {1, false},
	} {
		same(t, string(base), want.approvals, f.For(base, base == "main").Approvals)
		same(t, string(base), want.served, f.Serves(base))
	}
	var all []string
	for _, s := range f.All() {
		all = append(all, fmt.Sprint(s.Approvals, s.Labels))
	}
	same(t, "All", []string{"1 [ready-to-merge]", "2 [picked]", "3 [picked]", "1 [ready-to-merge]"}, all)
}

func TestTrialBranchesAreNeverServed(t *testing.T) {
	f := mustParse(t, "branches: '**'")
	same(t, "a feature branch", true, f.Serves("a/b"))
	same(t, "a trial", false, f.Serves("submit-queue/main/1"))
}

func TestPresetLiesUnderExplicitKeys(t *testing.T) {
	f := mustParse(t, `
owners: false
message-suffix: See the cherry-pick guide.
preset: Kubernetes
branches:
  lts: {message-suffix: Supported until May.}
`)
	want := top(t, `
labels: [lgtm, approved]
priority: [queue/critical-fix, queue/multiple-rebases, queue/fix, queue/blocks-others, retest-not-required, retest-not-required-docs-only]
message-suffix: See the cherry-pick guide.
block-wip: true
milestone-order: true
keep-place: true
chat-commands: true
release-notes: true
cherry-picks: true
`)
	same(t, "the default branch", want, f.For("main", true))
	same(t, "another branch", "", f.For("release-1", false).MessageSuffix)
	same(t, "a branch with its own suffix", "Supported until May.", f.For("lts", false).MessageSuffix)
	same(t, "without the preset", "x", mustParse(t, "message-suffix: x").For("release-1", false).MessageSuffix)
}

// The labels are Tide's missingLabels for kubernetes/kubernetes.
func TestPresetBlocksWhatTideBlocks(t *testing.T) {
	blocked := top(t, "preset: kubernetes").BlockLabels
	for _, label := range []queue.Label{
		"do-not-merge", "do-not-merge/blocked-paths", "do-not-merge/cherry-pick-not-approved",
		"do-not-merge/contains-merge-commits", "do-not-merge/hold", "do-not-merge/invalid-commit-message",
		"do-not-merge/invalid-owners-file", "do-not-merge/needs-kind", "do-not-merge/needs-sig",
		"do-not-merge/release-note-label-needed", "do-not-merge/work-in-progress", "needs-rebase",
	} {
		same(t, string(label), true, slices.ContainsFunc(blocked, label.Matches))
	}
}

func TestSettingsShareNothingWithTheFile(t *testing.T) {
	f := mustParse(t, "labels: a")
	f.For("main", true).Labels[0] = "b"
	same(t, "labels", []queue.Label{"a"}, f.For("main", true).Labels)
}

func TestOverrideReplacesTheTopLevel(t *testing.T) {
	for input, want := range map[string][]string{
		"a":                      {"a"},
		"a, b,":                  {"a", "b"},
		"a\r\nb\r\n":             {"a", "b"},
		"test (a, b), lint":      {"test (a, b)", "lint"},
		`["Lint, test", build]`:  {"Lint, test", "build"},
		"- a\n- b":               {"a", "b"},
		"[linux] build, [mac] x": {"[linux] build", "[mac] x"},
		"[]":                     nil,
		" ":                      {"old"},
	} {
		f := mustParse(t, "checks: old\nbranches: {lts: {checks: slow}}")
		if err := f.Override("checks", input); err != nil {
			t.Fatalf("%q: %v", input, err)
		}
		same(t, input, want, f.For("main", true).Checks)
		same(t, input+" under a glob", []string{"slow"}, f.For("lts", false).Checks)
	}
	var f File
	if err := errors.Join(f.Override("max-batch", "4"), f.Override("workflows", ".github/workflows/ci.yml")); err != nil {
		t.Fatal(err)
	}
	same(t, "a scalar and a path", top(t, "max-batch: 4\nworkflows: ci.yml"), f.For("main", true))
}

func TestABadOverrideChangesNothing(t *testing.T) {
	for _, c := range [][3]string{
		{"workflows", "a.yml, CI", `workflows: "CI" is not the name of a file in .github/workflows, such as ci.yml`},
		{"labels", ",", `labels: must not be empty`},
		{"block-labels", "go", `labels requires "go", but block-labels blocks it with "go"`},
		{"workflow", "ci.yml", `unknown key "workflow"; did you mean "workflows"?`},
		{"branches", "a", `branches: can only be set in the file`},
	} {
		f := mustParse(t, "labels: go")
		same(t, c[0], c[2], fmt.Sprint(f.Override(c[0], c[1])))
		same(t, c[0], top(t, "labels: go"), f.For("main", true))
	}
}

func TestCheckTemplatesNamesTheLine(t *testing.T) {
	f := mustParse(t, "commit-message: good\nmessage-suffix: bad\nbranches:\n  a:\n    commit-message: bad\n")
	err := f.CheckTemplates(func(template string) error {
		if strings.Contains(template, "bad") {
			return errors.New("no such field")
		}
		return nil
	})
	same(t, "error", "q.yml:5:21: commit-message: no such field", fmt.Sprint(err))
	if err := f.CheckTemplates(func(string) error { return nil }); err != nil {
		t.Error(err)
	}
}
