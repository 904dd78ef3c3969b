package gate

import (
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// ready is when the last condition was met. GitHub gives no time for some, such as a resolved conversation or the end
// of a freeze. Those count from when the queue notices, which its status then remembers.
func (c Input) ready() time.Time {
	at, head := c.lastMet(), stored.MarkerOf(c.Pull)
	explained := latest(append(c.checkTimes(), at)...).After(head.Written)
	switch {
	case !head.Ready.IsZero() && !at.After(head.Written):
		return head.Ready
	case head.State == queue.Blocked && !explained, at.After(c.Now): // a check run can claim any time
		return c.Now
	}
	return at
}

// lastMet goes back through all that has happened to an eligible pull request, and stops at the first thing without
// which it was not. So what met no condition, or met one again, does not count.
func (c Input) lastMet() time.Time {
	earliest := latest(c.asked(), c.readmitted(), c.lastEvent(queue.Reopened, "").At)
	for _, t := range slices.Backward(c.moments()) {
		if !t.After(earliest) {
			break
		}
		if !c.eligibleBefore(t) {
			return t
		}
	}
	return earliest
}

// since is when the pull request took its place in line.
func (c Input) since(ready time.Time) time.Time {
	for _, e := range c.Pull.Events {
		if c.KeepPlace && e.Kind == queue.Labeled && e.Label.Is(c.Labels[0]) {
			return e.At
		}
	}
	return ready
}

// asked is when it was asked to merge: by the label or, however long the label then took, by a command.
func (c Input) asked() time.Time {
	label := c.lastEvent(queue.Labeled, c.Labels[0]).At
	cancelled := !label.After(c.lastOrder(command.Cancel))
	for _, o := range c.merges() {
		if cancelled || o.At.Before(label) && label.Sub(o.At) < CommandWindow {
			return o.At
		}
	}
	return label
}

// readmitted is when an ejected head was given a clean record. It is zero for any other.
func (c Input) readmitted() time.Time {
	ejected, _ := c.ejection()
	later := slices.DeleteFunc(c.admissions(), func(t time.Time) bool { return !t.After(ejected) })
	if ejected.IsZero() || len(later) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(later, time.Time.Compare)
}

// moments lists the times at which a condition may have been met, oldest first.
func (c Input) moments() []time.Time {
	times := append(c.checkTimes(), c.Pull.Edited, c.seenEligible())
	for _, e := range c.Pull.Events {
		times = append(times, e.At)
	}
	for _, r := range slices.Concat(c.Pull.PastReviews, c.Pull.Reviews) {
		if c.counts(r) {
			times = append(times, r.At, r.Dismissed)
		}
	}
	for _, g := range c.given {
		if c.hasSay(g.Order.By) {
			times = append(times, g.Order.At)
		}
	}
	for _, r := range c.Pull.AllReviews {
		if c.hasSay(r.Author) {
			times = append(times, r.At)
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	return slices.CompactFunc(times, time.Time.Equal)
}

// hasSay leaves out those whose words meet no condition, so that a crowd of them makes no work.
func (c Input) hasSay(who queue.Login) bool {
	return c.trusted(who) || c.Change.Reviews(who) || who.Is(c.Pull.Author)
}

// checkTimes lists when the checks that the head needs have reported.
func (c Input) checkTimes() (times []time.Time) {
	for _, s := range c.Pull.Signals {
		named := func(r queue.Requirement) bool { return strings.EqualFold(r.Name, s.Name) }
		if slices.ContainsFunc(c.HeadChecks.Required, named) {
			times = append(times, s.At)
		}
	}
	return times
}

// seenEligible is when the queue's status said that every condition held, if that is still what it says.
func (c Input) seenEligible() time.Time {
	if head := stored.MarkerOf(c.Pull); head.State == queue.Waiting || head.State == queue.SetAside {
		return head.Written
	}
	return time.Time{}
}

func (c Input) eligibleBefore(t time.Time) bool {
	past := c.before(t)
	first, consented := past.consent()
	return consented == yes && first.at.Before(t) && allMet(past.conditions())
}
