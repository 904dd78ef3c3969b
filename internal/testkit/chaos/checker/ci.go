package checker

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

// Check is a required workflow, by its path, or a required status from outside Actions.
type Check struct {
	Name    string
	Outside bool
	Opaque  bool     // it does all in one step, which passes if it finds nothing to test
	Folders []string // whose tests it has
	Filter  string   // the folder that a trial must change for it to apply; "" if it always does
	OnPulls bool     // that filter is on pull_request alone, so that every push of a trial starts it
}

// Tests says how the tests of each folder stand in one run. A folder that was skipped is not there.
type Tests map[string]string

// The states of a run, or of a folder's tests.
const (
	success   = "success"
	failure   = "failure"
	running   = "in_progress"
	cancelled = "cancelled"
)

// report is CI's own word on what it tested, which GitHub's record may not show.
type report struct {
	at         Moment
	sha, check string
	tests      Tests
	red        bool
}

// Ran notes what a check has really tested on a commit.
func (c *Checker) Ran(sha, check string, tests Tests) {
	c.reports = append(c.reports, report{at: c.Now(), sha: sha, check: check, tests: tests})
}

// ShowedRed notes that a job has failed in a run that goes on.
func (c *Checker) ShowedRed(sha, check string) {
	c.reports = append(c.reports, report{at: c.Now(), sha: sha, check: check, red: true})
}

func (c *Checker) red(t *trial, check Check, m Moment) bool {
	return slices.ContainsFunc(c.reports, func(r report) bool {
		return r.red && r.at <= m && r.sha == t.tip && r.check == check.Name
	})
}

// folders lists those whose tests a check had brought to one of the states on a trial, before an event.
func (c *Checker) folders(t *trial, check Check, e sandbox.Event, states ...string) []string {
	return slices.DeleteFunc(slices.Clone(check.Folders), func(folder string) bool {
		return !slices.ContainsFunc(c.reports, func(r report) bool {
			return r.at <= before(e) && r.sha == t.tip && r.check == check.Name && slices.Contains(states, r.tests[folder])
		})
	})
}

func (c *Checker) inSomeFolder(holds func(folder string) bool) bool {
	return slices.ContainsFunc(c.Checks, func(check Check) bool { return slices.ContainsFunc(check.Folders, holds) })
}

// check is zero for a name that is not required.
func (c *Checker) check(name string) Check {
	if i := slices.IndexFunc(c.Checks, func(check Check) bool { return check.Name == name }); i >= 0 {
		return c.Checks[i]
	}
	return Check{}
}

// applies asks git, and never the record. A control is asked about what it takes back.
func (c *Checker) applies(check Check, t *trial) bool {
	from := t.root
	if undone := c.undone(t); undone != nil {
		from = undone.tip
	}
	return check.Filter == "" || c.changes(from, t.tip, check.Filter)
}

// state is that of a check's newest run on a trial, or "".
func (c *Checker) state(t *trial, check Check, m Moment) string {
	var newest sandbox.Event
	for _, e := range c.events[:m] {
		if e.Kind == "run" && e.Name == check.Name && e.SHA == t.tip && e.ID >= newest.ID {
			newest = e
		}
	}
	if newest.State == "queued" {
		return running
	}
	return newest.State
}

// verdict is the worst state among the checks that apply to a trial, or started all the same.
func (c *Checker) verdict(t *trial, m Moment) string {
	order, worst := []string{success, "", running, cancelled, failure}, success
	for _, check := range c.Checks {
		state := c.state(t, check, m)
		if c.red(t, check, m) {
			state = failure
		}
		if (state != "" || c.applies(check, t)) && slices.Index(order, state) > slices.Index(order, worst) {
			worst = state
		}
	}
	return worst
}

func (c *Checker) concluded(t *trial, check Check, e sandbox.Event, conclusion string) bool {
	return c.last(before(e), func(run sandbox.Event) bool {
		return run.Kind == "run" && run.Name == check.Name && run.SHA == t.tip && run.State == conclusion
	}).Seq != 0
}

// showed reports whether a check has jobs or steps that show a folder's tests in a state, whatever became of its run.
func (c *Checker) showed(t *trial, check Check, e sandbox.Event, state string) bool {
	return !c.WholeTree && !check.Outside && len(c.folders(t, check, e, state)) > 0
}

// passedAny reports whether CI passed anything in a trial. One to which nothing applies is no pass.
func (c *Checker) passedAny(t *trial, e sandbox.Event) bool {
	return slices.ContainsFunc(c.Checks, func(check Check) bool {
		return c.concluded(t, check, e, success) || t.purpose == "control" && c.showed(t, check, e, success)
	})
}

func (c *Checker) failed(t *trial, e sandbox.Event) bool {
	return slices.ContainsFunc(c.Checks, func(check Check) bool { return c.failedIn(t, check, e) })
}

// failedIn counts a run that had not finished at the timeout as a failure.
func (c *Checker) failedIn(t *trial, check Check, e sandbox.Event) bool {
	deadline := t.started.Add(c.Timeout)
	last := c.last(before(e), func(old sandbox.Event) bool { return old.Time.Before(deadline) })
	unfinished := func(at Moment) bool { return c.state(t, check, at) == running }
	return c.concluded(t, check, e, failure) || c.red(t, check, before(e)) || c.showed(t, check, e, failure) ||
		!e.Time.Before(deadline) && sometime(Moment(last.Seq), e, unfinished)
}
