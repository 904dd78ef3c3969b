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
		code := c.Exec(args[1:]...)
		c.Expect(slices.Contains(strings.Split(args[0], "|"), strconv.Itoa(code)), "the exit code, %d, is %s", code, args[0])
	})
	define("drain", "[-action] [OUTCOME]", func(c *Call) {
		action := c.Flags.Bool("action", false, "")
		outcome := stage.Outcome(append(c.Args(0, 1), "")[0])
		c.Check(c.Drain(func() error {
			if *action {
				c.Expect(c.Exec("action") == 0, "the action succeeded")
			} else {
				c.mustRun()
			}
			return nil
		}, outcome))
	})
	define("quiet", "[RUNS]", func(c *Call) {
		c.mustRun()
		for range must(strconv.Atoi(append(c.Args(0, 1), "1")[0])) {
			c.Advance(time.Minute)
			c.mustRun()
			writes := slices.DeleteFunc(c.LastRequests(), func(r sandbox.Request) bool { return !r.Write })
			c.Expect(len(writes) == 0, "a settled queue wrote nothing: %v", writes)
		}
	})
}

// Exec runs the binary as a process, audits what it did, and returns its exit code: -1 if it was killed.
func (c *Call) Exec(args ...string) (code int) {
	c.lastRun = len(c.Requests())
	c.TS.Logf("%s %s %v", c.Now().Format(time.TimeOnly), binary, args)
	err := c.aside(func() error { return c.TS.Exec(binary, args...) })
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	c.Check(errors.Join(err, c.Audit(), c.traps.failures()))
	c.Advance(stage.Moment)
	return code
}

// RunOnce is one run of the queue, which does all that can be done now.
func (c *Call) RunOnce(flags ...string) int {
	return c.Exec(append([]string{"run", "--once"}, flags...)...)
}

func (c *Call) mustRun() {
	if code := c.RunOnce(); code != 0 {
		c.Fail("the run exited with %d", code)
	}
}

// LastRequests lists the queue's requests and pushes since its latest run began.
func (c *Call) LastRequests() []sandbox.Request {
	return slices.DeleteFunc(c.Requests()[c.lastRun:], func(r sandbox.Request) bool { return !stage.IsQueue(r.User) })
}
