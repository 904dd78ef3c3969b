// Package scenario runs the scripts in testdata, each against its own sandbox, and owns their vocabulary.
// testdata/README.md lists it.
package scenario

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
	"github.com/submitqueue/submit-queue/internal/testkit/suite"
)

const (
	binary      = "submit-queue"
	configPath  = ".github/submit-queue.yml"
	pidVariable = "SCENARIO_PID_FILE"
	gcPercent   = 400 // the heaps are small, and at 100 each process collects before it has even reached main
)

// Main is for TestMain. It makes the test binary stand on the scripts' PATH as submit-queue, which runs main.
func Main(m *testing.M, main func()) {
	debug.SetGCPercent(gcPercent)
	testscript.Main(m, map[string]func(){binary: func() {
		if file := os.Getenv(pidVariable); file != "" {
			if err := os.WriteFile(file, strconv.AppendInt(nil, int64(os.Getpid()), 10), 0o666); err != nil {
				panic(err)
			}
		}
		main()
	}})
}

// Run runs the scripts in a folder. With UPDATE_SCRIPTS set, a failing cmp rewrites its file in the script.
func Run(t *testing.T, dir string) {
	play(t, testscript.Params{Dir: dir, UpdateScripts: updating()}, way{})
}

// mostCommands is the length of the longest script that a plain `go test ./...` has time for.
const mostCommands = 8

var (
	aboutGuarantee = regexp.MustCompile(`^g\d-`)
	commandLine    = regexp.MustCompile(`(?m)^[^#\n]`)
)

// RunQuickly is Run for the whole suite. Otherwise it runs the scripts of the guarantees, and all the short ones.
func RunQuickly(t *testing.T, dir string) {
	if suite.Whole() || updating() {
		Run(t, dir)
		return
	}
	play(t, testscript.Params{Files: scriptsIn(t, dir, func(file string) bool {
		script, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		long := len(commandLine.FindAll(script.Comment, -1)) > mostCommands
		return long && !aboutGuarantee.MatchString(filepath.Base(file))
	})}, way{})
}

// RunWaiting plays the scripts again, with runs that wait in place of those with --once.
func RunWaiting(t *testing.T, dir string) { replay(t, dir, playedOnce.MatchString, way{waits: true}) }

// RunExact plays the scripts about the guarantees that depend on a trial's form again, with `trial: exact`.
func RunExact(t *testing.T, dir string) {
	replay(t, dir, func(file string) bool { return !aboutEitherForm.MatchString(file) }, way{exact: true})
}

// way is how scripts are played.
type way struct{ waits, exact bool }

// configText is a script's config as this way plays it.
func (w way) configText(text string) *string {
	if w.exact && !strings.Contains(text, "trial:") {
		text += "trial: exact\n"
	}
	return &text
}

func replay(t *testing.T, dir string, leftOut func(file string) bool, w way) {
	if suite.SkipUnlessWhole(t); updating() {
		t.Skip("the scripts are being rewritten")
	}
	play(t, testscript.Params{Files: scriptsIn(t, dir, leftOut)}, w)
}

func scriptsIn(t *testing.T, dir string, leftOut func(file string) bool) []string {
	files, err := filepath.Glob(filepath.Join(dir, "*.txtar"))
	if files = slices.DeleteFunc(files, leftOut); err != nil || len(files) == 0 {
		t.Fatal("found no scripts in", dir, err)
	}
	return files
}

// playedOnce matches the scripts about what other commands print, and those that start their own waiting runs.
var playedOnce = regexp.MustCompile(`[/\\](view|wait)[-.][^/\\]*$`)

var aboutEitherForm = regexp.MustCompile(`[/\\](g[1346]-|stacked|hotfix|setup-api\.)[^/\\]*$`)

func updating() bool { return os.Getenv("UPDATE_SCRIPTS") != "" }

func play(t *testing.T, params testscript.Params, w way) {
	params.RequireExplicitExec, params.RequireUniqueNames = true, true
	params.Setup = func(env *testscript.Env) error { return setUp(env, w) }
	params.Condition = func(name string) (bool, error) {
		holds, known := map[string]bool{"waiting": w.waits, "exact": w.exact}[name]
		if !known {
			return false, errors.New("it is not one of testscript's, waiting or exact")
		}
		return holds, nil
	}
	params.Cmds = map[string]func(*testscript.TestScript, bool, []string){}
	for name := range vocabulary {
		params.Cmds[name] = func(ts *testscript.TestScript, not bool, args []string) {
			ts.Check(ts.Value(scriptKey{}).(*Script).perform(ts, name, not, args))
		}
	}
	testscript.Run(t, params)
}

type scriptKey struct{}

func setUp(env *testscript.Env, w way) error {
	files, err := firstCommit(filepath.Join(env.WorkDir, "repo"))
	if err != nil {
		return err
	}
	files[configPath] = w.configText(*files[configPath])
	st, err := fixture.New(filepath.Join(env.WorkDir, "origin.git"), files)
	if err != nil {
		return err
	}
	s := &Script{Stage: st, pulls: map[string]int{}, pidFile: filepath.Join(env.WorkDir, ".pid")}
	s.way, s.ended = w, make(chan struct{})
	env.Values[scriptKey{}] = s
	env.Setenv(pidVariable, s.pidFile)
	env.Setenv("GOGC", strconv.Itoa(gcPercent))
	env.Setenv("GORACE", "atexit_sleep_ms=0 "+env.Getenv("GORACE"))
	for name, value := range s.Environment("app") {
		env.Setenv(name, value)
	}
	env.Defer(func() {
		defer s.Close()
		if err := s.finish(); err != nil {
			env.T().Fatal(err)
		}
	})
	return nil
}

// firstCommit is the script's files under repo/, and a README.md and a config unless it has its own.
func firstCommit(dir string) (actors.Files, error) {
	files := actors.Files{"README.md": new("hello\n"), configPath: new("checks: [ci]\n")}
	if _, err := os.Stat(dir); os.IsNotExist(err) {
		return files, nil
	}
	root := os.DirFS(dir)
	return files, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(root, path)
		files[path] = new(string(data))
		return err
	})
}

// command is one word of the vocabulary.
type command struct {
	usage string
	do    func(*Call)
}

var vocabulary = map[string]command{}

// define adds a command, from any file's init. One whose usage starts with "[!]" may be negated.
func define(name, usage string, do func(*Call)) {
	if _, taken := vocabulary[name]; taken {
		panic(fmt.Sprintf("the command %q is defined twice", name))
	}
	vocabulary[name] = command{usage, do}
}
