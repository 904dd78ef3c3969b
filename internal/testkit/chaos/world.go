// Package chaos runs the real engine against a sandbox while everything goes wrong, and has the checker judge it.
// It owns the crash sweep's stories and the random ones. docs/dev/testing.md says how to run them.
package chaos

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/testkit/chaos/checker"
	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
)

// world is one story's repository, people, CI and runs of the queue. Only one of them acts at a time.
type world struct {
	*fixture.Stage
	setup
	checker   *checker.Checker
	stops     chan *stop
	answers   map[string]answer // the last to each read
	ciRuns    map[runKey]*ciRun
	pulls     []*proposal
	issues    []int
	delegated []*proposal
	tried     []*proposal
	picks     []*proposal // that the queue has opened
	drawings  []drawing
	serial    int // for the names of files
	runs      int
	log       []string
	errs      []error
	tally     Tally

	protections []*protection // that may be lifted
	rulesets    int
	obstructed  bool                              // a rule has refused every landing on some base
	afflicted   bool                              // so has a fault, on one of them
	silent      string                            // the base whose trials CI leaves alone
	forbidden   string                            // the base whose rules the token may not read
	lasting     func(sandbox.Call) *sandbox.Fault // what each request meets, if anything
	watch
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
	if s.ci.checks == nil {
		s.ci = plain
	}
	st, err := fixture.New(dir, s.files(), func(o *sandbox.Options) { o.Quirks, o.Start = s.quirks, start })
	if err != nil {
		return Report{Err: err}
	}
	defer st.Close()
	w := &world{Stage: st, setup: s, stops: make(chan *stop), answers: map[string]answer{}, ciRuns: map[runKey]*ciRun{}, tally: Tally{}}
	w.checker = checker.New(s.checkerRules(), st.Server, st.Git)
	w.must(errors.Join(w.SetRole(triager, "triage"), w.SetRole(personal, "write")))
	w.administer()
	w.SetHook(w.intercept)
	if story(w); w.failed() {
		w.quoteLastWords()
	}
	if w.resident != nil {
		w.resident.kill()
	}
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

// quoteLastWords adds what the queue has last said on each pull request, which most often explains a failure.
func (w *world) quoteLastWords() {
	for _, p := range slices.Concat(w.pulls, w.picks) {
		comments, _ := w.Comments(p.number) // the story has failed already
		for _, c := range comments {
			if actors.IsQueue(c.User.Login) {
				w.log = append(w.log, fmt.Sprintf("on #%d: %.600s", p.number, strings.Join(strings.Fields(c.Body), " ")))
			}
		}
	}
}

// rounds lets runs and a truthful CI take turns for a while.
func (w *world) rounds(n int) {
	for ; n > 0 && !w.failed(); n-- {
		w.serve()
		w.pass(fixture.CITime)
		w.concludeAll()
	}
}

// maxRounds is more than the longest story needs: one with several changes on which CI hangs.
const maxRounds = 80

// drain lets runs and a truthful CI take turns until the queue owes nothing, and then sees that it keeps quiet.
func (w *world) drain(run func()) {
	if w.settle(run, w.checker.Outstanding); w.waiting {
		w.outwait()
	}
	if !w.failed() {
		w.runCalmly()
		w.runCalmly()
	}
}

// settle lets them take turns until nothing is left of what is owed.
func (w *world) settle(run func(), owed func() []error) {
	idle := 2 * time.Minute
	for round := 0; !w.failed(); round++ {
		run()
		w.pass(time.Duration(w.quirks.RunDelaySeconds) * time.Second)
		left, underway := owed(), w.underway()
		switch {
		case len(left) == 0:
			return
		case round == maxRounds:
			w.errs = append(w.errs, left...)
		case len(underway) == 0 && !w.auditAll():
			w.passIdly(idle)
			idle = min(4*idle, timeout)
		case w.resident != nil && w.compared == 0:
			w.compareWithFresh()
		default:
			w.pass(fixture.CITime)
			idle = 2 * time.Minute
			w.concludeAll()
		}
	}
}
