package limits

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

// usualCI is what a repository has before it gets the queue.
const usualCI = `name: CI
on:
  pull_request:
  push:
    branches: [main]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: make test
`

var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "limits"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

var build = sync.OnceValues(func() (string, error) {
	binary := filepath.Join(scratch, "submit-queue.exe")
	if out, err := exec.Command("go", "build", "-o", binary, "../../..").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return binary, nil
})

// binary returns the real program, and the environment in which it has a token.
func (w *world) binary(token string) (binary string, env []string) {
	binary, err := build()
	w.check(err)
	env = []string{"PATH=" + os.Getenv("PATH")}
	for name, value := range w.Environment(token) {
		env = append(env, name+"="+value)
	}
	return binary, env
}

type visibility string

const (
	public  visibility = "public"
	private visibility = "private"
)

// adopt sets the queue up as a user would, with `init --edit`. It returns what is then under .github, uncommitted.
func (w *world) adopt(v visibility, flags []string) actors.Files {
	w.check(w.Call(actors.Owner, http.MethodPatch, "", actors.Object{"private": v == private}, nil))
	dir := w.tb.TempDir()
	git := func(args ...string) string {
		out, err := sandboxtest.Git(dir, actors.Owner, args...)
		if err != nil {
			w.tb.Fatalf("git %q: %v\n%s", args, err, out)
		}
		return out
	}
	git("clone", "-q", w.URLs().Server+"/"+w.URLs().Repository, ".")
	git("rm", "-q", ".github/submit-queue.yml")
	binary, env := w.binary(actors.Owner)
	cmd := exec.Command(binary, append([]string{"init", "--edit"}, flags...)...)
	cmd.Dir, cmd.Env = dir, env
	if out, err := cmd.CombinedOutput(); err != nil {
		w.tb.Fatalf("init: %v\n%s", err, out)
	}
	files := actors.Files{}
	for path := range strings.FieldsSeq(git("ls-files", "--cached", "--others", ".github")) {
		text, err := os.ReadFile(filepath.Join(dir, path))
		w.check(err)
		// The loads and the minutes are those of pull requests that each need a trial.
		files[path] = new(strings.Replace(string(text), "reuse-pr-runs: true", "", 1))
	}
	return files
}
