package action

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

type step struct {
	ID, Uses, Shell, Run string
	Env                  map[string]string
}

type metadata struct {
	Description string
	Inputs      map[string]any
	Outputs     map[string]struct{ Value string }
	Runs        struct{ Steps []step }
}

func action(t *testing.T) (m metadata) {
	check(t, yaml.Unmarshal([]byte(read(t, root, "action.yml")), &m))
	return m
}

func TestMetadataKeepsTheConventions(t *testing.T) {
	m := action(t)
	if len(m.Description) >= 125 {
		t.Error("the Marketplace takes descriptions under 125 characters")
	}
	for _, s := range m.Runs.Steps {
		if s.Uses != "" || strings.Contains(s.Run, "${{") {
			t.Errorf("step %s runs another action, or has an expression in its script", s.ID)
		}
	}
	for name, output := range m.Outputs {
		contains(t, output.Value, "steps.queue.outputs."+name+" ")
	}
}

// The last step runs here in the shell that it names, with a binary that prints its process id and environment.
func TestEveryInputReachesTheBinaryWhichReplacesTheShell(t *testing.T) {
	m := action(t)
	last := m.Runs.Steps[len(m.Runs.Steps)-1]
	need(t, "bash")
	if last.Shell != "bash" {
		t.Fatalf("the shell is %s, which may drop variables with a hyphen", last.Shell)
	}
	binary := filepath.Join(t.TempDir(), "a binary")
	write(t, binary, "#!/usr/bin/env bash\necho \"same process: $(($$ == SHELL_PID)), arguments: $*.\"\nenv | grep ^INPUT_\n")
	check(t, os.Chmod(binary, 0o777))
	var env []string
	for name, value := range last.Env {
		env = append(env, name+"="+strings.Replace(value, "${{ steps.install.outputs.binary }}", binary, 1))
	}
	// The final line stops bash from replacing itself unasked.
	out := must(bash(env, "-e", "-c", "export SHELL_PID=$$\n"+last.Run+"\nexit"))(t)
	contains(t, out, "same process: 1, arguments: action.")
	for name := range m.Inputs {
		contains(t, out, "\nINPUT_"+strings.ToUpper(name)+"=${{ inputs."+name+" }}\n")
	}
}
