// Package chaos runs the real engine against a sandbox while everything goes wrong, and has the checker judge it.
// It owns the crash sweep's stories and the random ones. docs/testing.md says how to run them.
package chaos

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/chaos/checker"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/stage"
)

// Mode is one way of landing.
type Mode struct{ Method, Landing, Token string }

func (m Mode) String() string { return m.Method + "," + m.Landing + "," + m.Token }

// Modes lists every method with every landing and token.
func Modes() (all []Mode) {
	for _, method := range []string{"merge", "squash", "rebase"} {
		for _, landing := range []string{"fast-forward", "api"} {
			all = append(all, Mode{method, landing, "actions"}, Mode{method, landing, "app"})
		}
	}
	return all
}

// setup is a repository's config, and how its GitHub behaves.
type setup struct {
	Mode
	approvals, trials, batch, failures int
	quirks                             sandbox.Quirks
}

const (
	release   = "release"   // a second base with a queue
	elsewhere = "elsewhere" // one without
	hold      = "do-not-merge"
	triager   = "trish"
	stranger  = "sam"
	timeout   = time.Hour
	ciPath    = ".github/workflows/ci.yml"
	deploy    = ".github/workflows/deploy.yml"
)

func (s setup) files() stage.Files {
	workflow := "on:\n  push: {branches: [%s]}\n  workflow_dispatch:\njobs:\n  job: {runs-on: ubuntu-latest, steps: [run: make]}\n"
	return stage.Files{
		ciPath: new(fmt.Sprintf(workflow, `"submit-queue/**"`)),
		deploy: new(fmt.Sprintf(workflow, stage.Base+", "+release)),
		".github/submit-queue.yml": new(fmt.Sprintf("{workflows: ci.yml, after-merge: deploy.yml, branches: [%s], timeout: %s, method: %s, landing: %s,\n"+
			" approvals: %d, max-trials: %d, max-batch: %d, max-failures: %d}\n", release, timeout, s.Method, s.Landing, s.approvals, s.trials, s.batch, s.failures)),
	}
}

// sound is CI's test: each file bad-N needs a fix-N, clash-a with clash-b needs fix-clash, and it must not hang.
func sound(files checker.Files) bool {
	for path := range files {
		if n, bad := strings.CutPrefix(path, "bad-"); bad && files["fix-"+n] == "" {
			return false
		}
	}
	return !hangs(files) && (files["clash-a"] == "" || files["clash-b"] == "" || files["fix-clash"] != "")
}

func hangs(files checker.Files) bool { return files["hang"] != "" && files["fix-hang"] == "" }

// world is one story's repository, people, CI and runs of the queue. Only one of them acts at a time.
type world struct {
	*stage.Stage
	setup
	checker *checker.Checker
	stops   chan *stop
	answers map[string]answer // the last to each read
	hung    map[int64]bool    // CI runs that never end of themselves
	pulls   []*proposal
	serial  int // for the names of files
	runs    int
	log     []string
	errs    []error
	tally   Tally
}

// Tally counts what happened, by kind.
type Tally map[string]int

// Report is how a story went.
type Report struct {
	Story []string
	Tally Tally
	Err   error
}

func (r Report) String() string { return fmt.Sprintf("%v\n\t%s", r.Err, strings.Join(r.Story, "\n\t")) }

// play tells a story in a new world.
func play(s setup, story func(*world)) Report {
	dir, err := os.MkdirTemp("", "chaos-")
	if err != nil {
		return Report{Err: err}
	}
	defer os.RemoveAll(dir)
	st, err := stage.New(dir, s.files(), func(o *sandbox.Options) { o.Quirks = s.quirks })
	if err != nil {
		return Report{Err: err}
	}
	defer st.Close()
	w := &world{Stage: st, setup: s, stops: make(chan *stop), answers: map[string]answer{}, hung: map[int64]bool{}, tally: Tally{}}
	w.checker = checker.New(checker.Rules{
		Queue: map[string]string{"app": "app[bot]", "actions": "github-actions[bot]"}[s.Token], Bases: []string{stage.Base, release},
		Writers: []string{stage.Owner, stage.Author, stage.Reviewer}, Label: stage.Label, Hold: hold, Approvals: s.approvals, MaxFailures: s.failures,
		Timeout: timeout, API: s.Landing == "api", HiddenForks: s.quirks.ForkActivityHidden, CI: ciPath, Deploy: deploy, Sound: sound,
	}, st.Server, st.Git)
	w.must(w.SetRole(triager, "triage"))
	w.SetHook(w.intercept)
	story(w)
	return Report{Story: w.log, Tally: w.tally, Err: errors.Join(append(w.errs, w.checker.Breaches()...)...)}
}

func (w *world) must(err error) {
	if err != nil {
		w.errs = append(w.errs, err)
	}
}

// failed ends a story at its first fault, so that its last lines are the ones that matter.
func (w *world) failed() bool { return len(w.errs)+len(w.checker.Breaches()) > 0 }

func (w *world) say(format string, args ...any) {
	w.log = append(w.log, w.Now().Format("15:04:05 ")+fmt.Sprintf(format, args...))
}

// underway lists the CI runs that have not ended.
func (w *world) underway() (runs []sandbox.Run) {
	for _, run := range w.Runs() {
		if run.Path == ciPath && !run.Done() && (run.CancelRequested || !w.hung[run.ID] && !hangs(w.checker.Files(run.SHA))) {
			runs = append(runs, run)
		}
	}
	return runs
}

// conclude ends a CI run, by default as it deserves.
func (w *world) conclude(run sandbox.Run, conclusion string) {
	switch {
	case run.CancelRequested:
		conclusion = "cancelled"
	case conclusion != "":
	case sound(w.checker.Files(run.SHA)):
		conclusion = "success"
	default:
		conclusion = "failure"
	}
	w.say("CI on %s: %s", run.Branch, conclusion)
	w.must(w.CompleteRun(run.ID, conclusion, ""))
}

// maxRounds is more than the longest story needs.
const maxRounds = 40

// drain lets runs and a truthful CI take turns until the queue owes nothing, and then sees that it keeps quiet.
func (w *world) drain(run func()) {
	idle := 2 * time.Minute
	for round := 0; !w.failed(); round++ {
		run()
		w.Advance(time.Duration(w.quirks.RunDelaySeconds) * time.Second)
		left, underway := w.checker.Outstanding(), w.underway()
		switch {
		case len(left) == 0:
			w.runCalmly()
			w.runCalmly()
			return
		case round == maxRounds:
			w.errs = append(w.errs, left...)
		case len(underway) == 0:
			w.Advance(idle)
			idle = min(4*idle, timeout)
		default:
			w.Advance(stage.CITime)
			idle = 2 * time.Minute
			for _, run := range underway {
				w.conclude(run, "")
			}
		}
	}
}
