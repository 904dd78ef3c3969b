package scenario

import (
	"errors"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/stage"
)

func init() {
	define("run", "[!] [FLAG...]", func(c *Call) { c.Expect(c.RunOnce(c.args...) == 0, "the run succeeded") })
	define("exits", "CODE [ARGUMENT...]", func(c *Call) {
		args := c.Args(1, many)
		c.expectExit(args[0], args[1:]...)
	})
	define("drain", "[-exits CODE] [-action] [OUTCOME]", func(c *Call) {
		codes, action := c.Flags.String("exits", "0", ""), c.Flags.Bool("action", false, "")
		outcome, args := stage.Outcome(append(c.Args(0, 1), "")[0]), once
		if *action {
			args = []string{"action"}
		}
		c.Check(c.Drain(func() error { c.expectExit(*codes, args...); return nil }, outcome))
	})
	define("quiet", "[-exits CODE] [RUNS]", func(c *Call) {
		codes := c.Flags.String("exits", "0", "")
		runs := must(strconv.Atoi(append(c.Args(0, 1), "1")[0]))
		c.expectExit(*codes, once...)
		for range runs {
			c.Advance(time.Minute)
			c.expectExit(*codes, once...)
			writes := slices.DeleteFunc(c.LastRequests(), func(r sandbox.Request) bool { return !r.Write })
			c.Expect(len(writes) == 0, "a settled queue wrote nothing: %v", writes)
		}
	})
}

var once = []string{"run", "--once"}

// Exec runs the binary as a process, audits what it did, and returns its exit code: -1 if it was killed.
func (c *Call) Exec(args ...string) (code int) {
	c.lastRun = len(c.Requests())
	c.TS.Logf("%s %s %v", c.Now().Format(time.TimeOnly), binary, args)
	began := time.Now()
	err := c.aside(func() error { return c.TS.Exec(binary, args...) })
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	c.Check(errors.Join(err, c.Audit(), c.traps.failures()))
	// The run counts real time on top of the sandbox's, and what follows must be later than all that it wrote.
	c.Advance(stage.Moment + time.Since(began).Truncate(time.Second))
	return code
}

// RunOnce is one run of the queue, which does all that can be done now.
func (c *Call) RunOnce(flags ...string) int {
	return c.Exec(slices.Concat(once, flags)...)
}

func (c *Call) mustRun() { c.expectExit("0", once...) }

func (c *Call) expectExit(codes string, args ...string) {
	if code := c.Exec(args...); !slices.Contains(strings.Split(codes, "|"), strconv.Itoa(code)) {
		c.Fail("the exit code is %d, not %s", code, codes)
	}
}

// LastRequests lists the queue's requests and pushes since its latest run began.
func (c *Call) LastRequests() []sandbox.Request {
	return slices.DeleteFunc(c.Requests()[c.lastRun:], func(r sandbox.Request) bool { return !stage.IsQueue(r.User) })
}
