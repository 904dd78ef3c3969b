package scenario

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

// die is what a hook can do besides the vocabulary: kill the run.
const die = "die"

// hook is a command that waits for one of the queue's requests.
type hook struct {
	pattern       *regexp.Regexp
	after, always bool
	skip          int
	command       []string
	sprung        bool
}

// hooks has its own lock, since requests arrive on the server's goroutines.
type hooks struct {
	mu     sync.Mutex
	set    []*hook
	failed []error
}

func init() {
	define("when", "[-after] [-skip N] [-always] PATTERN COMMAND...", func(c *Call) {
		after, always, skip := c.Flags.Bool("after", false, ""), c.Flags.Bool("always", false, ""), c.Flags.Int("skip", 0, "")
		args := c.Args(2, many)
		c.hooks.add(&hook{pattern: must(regexp.Compile(args[0])), after: *after, always: *always, skip: *skip, command: args[1:]})
		c.intercept()
	})
}

func describe(r sandbox.Request) string {
	if r.Kind == sandbox.KindREST {
		return r.Method + " " + r.Path
	}
	return r.Kind
}

func (s *Script) runHooks(ts *testscript.TestScript, call sandbox.Call) (fault *sandbox.Fault) {
	for _, command := range s.hooks.due(call) {
		var err error
		if command[0] == die {
			err, fault = s.kill(), &sandbox.Fault{Effect: sandbox.ServerError} // git outlives the run, and would resend after a mere disconnection
		} else {
			outer, _ := os.ReadFile(s.pidFile) // a run that this sets off is not the one for die to kill
			err = s.call(&Call{TS: ts, args: append([]string{}, command[1:]...), out: func() io.Writer { return io.Discard }}, command[0])
			if command[0] == "run" {
				err = errors.Join(err, os.WriteFile(s.pidFile, outer, 0o600))
			}
		}
		if err != nil {
			s.hooks.fail(fmt.Errorf("when %s, %q: %w", describe(call.Request), command, err))
		}
	}
	return fault
}

func (s *Script) kill() error {
	text, err := os.ReadFile(s.pidFile)
	if err != nil {
		return err
	}
	pid, err := strconv.Atoi(string(text))
	if err != nil {
		return err
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	return process.Kill()
}

func (t *hooks) add(one *hook) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.set = append(t.set, one)
}

func (t *hooks) due(call sandbox.Call) (commands [][]string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	line := describe(call.Request) + " " + string(call.Body)
	for _, one := range t.set {
		if !actors.IsQueue(call.User) || one.after != call.After || one.sprung && !one.always || !one.pattern.MatchString(line) {
			continue
		}
		if one.skip--; one.skip < 0 {
			one.sprung, commands = true, append(commands, one.command)
		}
	}
	return commands
}

func (t *hooks) fail(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failed = append(t.failed, err)
}

func (t *hooks) failures() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	err := errors.Join(t.failed...)
	t.failed = nil
	return err
}

// unused keeps a script from passing because its moment never came.
func (t *hooks) unused() (err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, one := range t.set {
		if !one.sprung {
			err = errors.Join(err, fmt.Errorf("no request matched %q, so %q never ran", one.pattern, one.command))
		}
	}
	return err
}
