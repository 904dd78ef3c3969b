package scenario

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
)

// Script is the state of one running script.
type Script struct {
	*fixture.Stage
	way
	pulls   map[string]int // by branch
	lastRun int            // how many requests came before the latest run
	pidFile string
	hooks   hooks
	busy    bool // a run is at work, so any other was set off by a hook

	// These are for the waiting play.
	waiter   atomic.Pointer[waitingRun] // nil between one's end and the next turn
	lastTurn *turn                      // of the present line
	polls    sync.Map                   // the places of polls among the requests
	ended    chan struct{}

	// floor is held by the command that is using the stage: a line of the script, or one that a request set off.
	floor sync.Mutex
}

// Call is one use of a command. Its methods end the command when something is wrong.
type Call struct {
	*Script
	TS    *testscript.TestScript
	Not   bool
	Flags *flag.FlagSet

	args []string
	out  func() io.Writer
}

type failure struct{ error }

func (s *Script) perform(ts *testscript.TestScript, name string, not bool, args []string) error {
	s.lastTurn = nil
	err := s.call(&Call{TS: ts, Not: not, args: args, out: ts.Stdout}, name)
	if t := s.lastTurn; t != nil {
		fmt.Fprint(ts.Stdout(), t.stdout)
		fmt.Fprint(ts.Stderr(), t.stderr)
	}
	return errors.Join(err, s.problems())
}

func (s *Script) call(c *Call, name string) (err error) {
	s.floor.Lock()
	defer s.floor.Unlock()
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.error
		default:
			panic(r)
		}
	}()
	cmd, known := vocabulary[name]
	switch {
	case !known:
		return fmt.Errorf("unknown command %q", name)
	case c.Not && !strings.HasPrefix(cmd.usage, "[!]"):
		return fmt.Errorf("%s cannot be negated", name)
	}
	c.Script, c.Flags = s, flag.NewFlagSet(name, flag.ContinueOnError)
	c.Flags.SetOutput(io.Discard)
	cmd.do(c)
	return nil
}

// problems are the breaches that the audit has found and the failures of hooks, since it was last asked.
func (s *Script) problems() error {
	s.floor.Lock()
	defer s.floor.Unlock()
	return errors.Join(s.Audit(), s.hooks.failures())
}

func (s *Script) finish() error {
	defer close(s.ended)
	return errors.Join(s.stopWaiting(), s.problems(), s.hooks.unused())
}

// aside lets hooks run while the command waits for the queue.
func (c *Call) aside(wait func() error) error {
	c.floor.Unlock()
	defer c.floor.Lock()
	return wait()
}

// Fail ends the command, and with it the script.
func (c *Call) Fail(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

// Check fails on an error.
func (c *Call) Check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Expect fails unless a claim holds or, after "!", does not.
func (c *Call) Expect(holds bool, claim string, args ...any) {
	if holds == c.Not {
		c.Fail("it is %t that %s", holds, fmt.Sprintf(claim, args...))
	}
}

// Print writes a line for the next stdout, cmp or lines to read. With no format it only clears what they would read.
func (c *Call) Print(format string, args ...any) {
	if out := c.out(); format != "" {
		_, err := fmt.Fprintf(out, format+"\n", args...)
		c.Check(err)
	}
}

// many is an upper limit on arguments that no line reaches.
const many = 1 << 20

// Args parses the flags, and returns the other arguments if there are between least and most of them.
func (c *Call) Args(least, most int) []string {
	err := c.Flags.Parse(c.args)
	if n := c.Flags.NArg(); err != nil || n < least || n > most {
		c.Check(errors.Join(err, c.usage()))
	}
	return c.Flags.Args()
}

func (c *Call) usage() error {
	return fmt.Errorf("usage: %s %s", c.Flags.Name(), strings.TrimPrefix(vocabulary[c.Flags.Name()].usage, "[!] "))
}

// must unwraps a result inside a command.
func must[T any](value T, err error) T {
	if err != nil {
		panic(failure{err})
	}
	return value
}
