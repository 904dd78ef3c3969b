package scenario

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// edit replaces the one place in a file under internal/ that has some text.
type edit struct{ file, old, new string }

// Each mutant has a fault that shows only in a run that waits.
var mutants = []struct {
	name, script, complaint string
	edits                   []edit
}{
	{"only the last cycle's faults are kept", "token-actions-dispatch-faults", "the exit code is 0, not 1", []edit{
		{"engine/engine.go", "if l.options.Log != nil {", "if l.options.Log != nil && !fault {"},
		{"engine/wait.go", "move, err := decide.Exit,", "r.log.faults, r.log.entries = nil, nil; move, err := decide.Exit,"},
		{"cli/run.go", "err = logged{faults}", "err = faults"},
	}},
	{"polls miss the end of a trial", "batch", "did not notice that CI has finished", []edit{
		{"engine/wait.go", "changed = s.Changed(t, signals)", "changed = signals == nil && false"},
	}},
	{"a run does not wait", "batch", "did not stay for a trial", []edit{
		{"decide/waiting.go", "if !waiting && due.IsZero() {", "if waiting || due.IsZero() {"},
	}},
}

func TestOnlyTheWaitingPlayCatchesMutants(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the program for each")
	}
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			tests := buildWith(t, m.edits)
			if out, err := inRoot(t, tests, "-test.v", "-test.run=^TestScenarios$/^"+m.script+"$"); err != nil {
				t.Errorf("the first play failed: %v\n%s", err, out)
			}
			out, err := inRoot(t, tests, "-test.run=^TestScenariosWaiting$/^"+m.script+"$")
			if err == nil || !strings.Contains(out, m.complaint) {
				t.Errorf("the waiting play did not fail with %q:\n%s", m.complaint, out)
			}
		})
	}
}

// buildWith compiles the scenarios' tests over edited source, which never touches the tree.
func buildWith(t *testing.T, edits []edit) (tests string) {
	dir, replace := t.TempDir(), map[string]string{}
	for _, e := range edits {
		path, err := filepath.Abs(filepath.Join("../..", e.file))
		check(t, err)
		source, err := os.ReadFile(path)
		check(t, err)
		if n := strings.Count(string(source), e.old); n != 1 {
			t.Fatalf("%s holds %q %d times, so this mutant needs rewriting", e.file, e.old, n)
		}
		replace[path] = filepath.Join(dir, strings.ReplaceAll(e.file, "/", "-"))
		check(t, os.WriteFile(replace[path], []byte(strings.Replace(string(source), e.old, e.new, 1)), 0o666))
	}
	overlay, tests := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "mutant.test")
	text, err := json.Marshal(map[string]any{"Replace": replace})
	check(t, err)
	check(t, os.WriteFile(overlay, text, 0o666))
	if out, err := inRoot(t, "go", "test", "-c", "-vet=off", "-ldflags=-s -w", "-overlay", overlay, "-o", tests); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return tests
}

func inRoot(t *testing.T, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = "../../.."
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
