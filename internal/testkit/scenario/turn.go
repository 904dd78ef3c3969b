package scenario

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
)

// turn is what a waiting run did in place of one run with --once.
type turn struct {
	stdout, stderr string
	cycles         int
	waited         time.Duration // that the clock had to move before a cycle began
	end            ending
	faultedBefore  bool // the process had logged a fault in an earlier turn
}

// ending is how a turn left the process.
type ending int

const (
	held    ending = iota // it only polls
	exited                // by itself, or by die
	stopped               // it had gone to sleep on a fault, and the machine's clock cannot be moved
)

// maxCycles is several times what the longest turn needs.
const maxCycles = 25

// takeTurn lets the waiting run go on until it has dealt with all that is new, and returns an exit code for that.
func (c *Call) takeTurn(args []string) int {
	r := c.waitingRunFor(args)
	news := c.newsSince(r.left)
	c.lastRun = len(c.Requests())
	if c.lastTurn != nil { // only a command's last turn is its output, which testscript logs
		c.TS.Logf("%s%s", c.lastTurn.stdout, c.lastTurn.stderr)
	}
	c.TS.Logf("%s %s %v, as process %d", c.Now().Format(time.TimeOnly), binary, args, r.cmd.Process.Pid)
	t := &turn{faultedBefore: r.faulted}
	c.lastTurn = t
	err := c.aside(func() error { return c.serve(r, t, news.any) })
	r.locked(func() { r.inTurn = false })
	r.keepPace(c.Server)
	c.Advance(actors.Moment)
	r.left, r.heldAt, r.faulted = c.scene(), time.Now(), r.faulted || t.stderr != ""
	if t.end != held {
		err = errors.Join(err, c.stopWaiting())
	}
	c.Check(errors.Join(err, c.Audit(), c.hooks.failures()))
	// The poll was right if the late cycle had nothing to do, as when the queue wants more checks than `required` names.
	wrote := slices.ContainsFunc(c.LastRequests(), func(r sandbox.Request) bool { return r.Write })
	if news.urgent != "" && t.waited > 0 && wrote {
		c.Fail("the waiting run polled for %v, and did not notice that %s", t.waited, news.urgent)
	}
	return must(t.code(r.exitCode()))
}

// serve passes the run's requests on. The clock stands still unless there is news that its polls do not show.
func (s *Script) serve(r *waitingRun, t *turn, news bool) error {
	for r.release(); ; {
		select {
		case <-r.exited:
			t.end = exited
		case r.held = <-r.arrived:
		case <-r.stdout.grew:
		}
		if err := t.read(r.process); err != nil || t.end == exited {
			return err
		}
		switch {
		case sitsOut(t.stdout):
			t.end = stopped
			return nil
		case r.held.step == working:
			continue
		case r.held.step == starting:
			if t.cycles++; t.cycles > maxCycles {
				return fmt.Errorf("the waiting run is still at work after %d cycles", maxCycles)
			}
		case !r.idle():
		case t.cycles > 0 || !news:
			return nil
		case t.waited >= refreshEvery:
			return fmt.Errorf("the waiting run has only polled for %v", t.waited)
		default:
			s.Advance(pollEvery)
			t.waited += pollEvery
		}
		r.release()
	}
}

func (t *turn) read(p *process) error {
	stdout, outErr := p.stdout.take()
	stderr, errErr := p.stderr.take()
	t.stdout, t.stderr = t.stdout+stdout, t.stderr+stderr
	return errors.Join(outErr, errErr)
}

// code is 1 for a turn in which a fault was logged. The process's own exit code counts only if the turn was its last.
func (t turn) code(exit int) (int, error) {
	switch {
	case t.end == stopped, t.end == held && t.stderr != "":
		return 1, nil
	case t.end == held:
		return 0, nil
	case exit == 0 && stillRunningLine.MatchString(t.stdout):
		return 0, errors.New("the waiting run did not stay for a trial that it knew to be running")
	case exit == 0 && t.faultedBefore:
		return 0, errors.New("the waiting run logged a fault, and later exited with 0")
	case exit == 1 && t.faultedBefore && tallyOnly.MatchString(t.stderr):
		return 0, nil
	}
	return exit, nil
}

// drainWaiting is the stage's Drain with one more turn in each round, just before CI ends. That turn takes the cycle
// that CI's five minutes bring about in any case, so that the next has only its poll to tell it of the result.
func (c *Call) drainWaiting(run func() error, outcome actors.Outcome) error {
	const rounds = 40
	for range rounds {
		if err := run(); err != nil {
			return err
		}
		if len(c.Running()) == 0 {
			return nil
		}
		c.Advance(fixture.CITime)
		if c.waiter.Load() != nil {
			if err := run(); err != nil {
				return err
			}
		}
		for _, t := range c.Running() {
			if err := c.Finish(t.Tip, outcome); err != nil {
				return err
			}
		}
	}
	return fmt.Errorf("the queue is still testing after %d rounds", rounds)
}

// waitingArgs returns the arguments for a run that waits, if these are for one with --once that one can stand in for.
func waitingArgs(args []string) (_ []string, ok bool) {
	ok = len(args) > 0 && args[0] == "run" && slices.Contains(args, "--once") && !slices.Contains(args, "--dry-run")
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--once" }), ok
}
