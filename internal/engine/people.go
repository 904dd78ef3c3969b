package engine

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/gate"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// learnWriters looks up the permissions that the lanes' pull requests turn on. They are not kept
// from cycle to cycle, since access can be taken away.
func (c *cycle) learnWriters(ctx context.Context, lanes ...*lane) error {
	var people []queue.Login
	for _, l := range lanes {
		for _, pr := range l.members() {
			for _, who := range l.open(pr).People() {
				if !who.In(people) {
					people = append(people, who)
				}
			}
		}
	}
	writers, err := c.gh.Writers(ctx, people)
	if c.looking && queue.Refused(err, http.StatusForbidden) {
		writers, err = presumeWriters(lanes), nil
	}
	for who, writes := range writers {
		c.writers[who] = writes
	}
	return err
}

// headKey names one stay of a head on a pull request. A force-push can begin another.
type headKey struct {
	pull   queue.Number
	head   queue.SHA
	forced time.Time
}

func keyOf(pr *queue.PullRequest) headKey {
	key := headKey{pull: pr.Number, head: pr.Head, forced: pr.EventsSince}
	for _, e := range pr.Events {
		if e.Kind == queue.ForcePushed {
			key.forced = e.At
		}
	}
	return key
}

// Only a fork's own activity log says when its head arrived, at one request each. A head is looked up
// once, since its status then remembers. A long queue does a few in each cycle, front first, and the rest while it waits.
const (
	shortQueue         = 50
	lookupsWhenLong    = 5
	lookupsPerPoll     = 25
	retryArrivalsAfter = 30 * time.Second
)

func (l *lane) learnArrivals(ctx context.Context) error {
	var wanted []gate.Input
	for _, pr := range l.members() {
		if c := l.open(pr).Gate; c.NeedsPushTime() {
			wanted = append(wanted, c)
		}
	}
	slices.SortStableFunc(wanted, func(a, b gate.Input) int { return b.Verdict().Priority - a.Verdict().Priority })
	ours := func(c gate.Input) bool { return !c.Pull.Fork && !c.OwnedByBot() }
	var log map[queue.Branch][]queue.Push
	var branches []queue.Branch
	for _, c := range wanted {
		if ours(c) {
			branches = append(branches, c.Pull.HeadBranch)
		}
	}
	if len(branches) > 1 { // one page of the whole log may do for many
		var pages int
		var err error
		if log, pages, err = l.gh.RecentPushes(ctx, branches, min(len(branches)/2, lookupsWhenLong-1)); err != nil {
			return err
		}
		l.lookups += pages
	}
	for _, c := range wanted {
		var pushes []queue.Push
		if ours(c) {
			pushes = log[c.Pull.HeadBranch]
		}
		if len(pushes) == 0 && c.Pull.HeadRepo != "" {
			if len(l.pulls) > shortQueue && l.lookups >= lookupsWhenLong && !l.inTrial(c.Pull.Number) && !slices.Contains(l.Hints, c.Pull.Number) {
				l.deferred = append(l.deferred, c)
				l.wakeAt(l.began.Add(refreshEvery))
				continue
			}
			l.lookups++
			own, err := l.gh.Pushes(ctx, c.Pull.HeadRepo, c.Pull.HeadBranch)
			if errors.Is(err, queue.ErrPassing) { // one fork's trouble must not stop the queue
				l.warn("%v", err)
				l.wakeAt(l.began.Add(retryArrivalsAfter))
				if l.inTrial(c.Pull.Number) {
					return err
				}
				continue
			} else if err != nil {
				return err
			}
			pushes = own
		}
		if arrival := c.PushTimeFrom(pushes); arrival.Known || arrival.Hidden {
			l.arrivals[keyOf(&c.Pull)] = arrival
		} else {
			l.wakeAt(l.began.Add(retryArrivalsAfter))
		}
	}
	return nil
}

// lookAhead does some of the lookups that the cycle put off, and reports when it has done the last. A cycle for every few
// would read the whole queue each time, and use up the hour's points.
func (c *cycle) lookAhead(ctx context.Context) (caughtUp bool, err error) {
	some := c.deferred[:min(len(c.deferred), lookupsPerPoll)]
	c.deferred = c.deferred[len(some):]
	for _, one := range some {
		pushes, err := c.gh.Pushes(ctx, one.Pull.HeadRepo, one.Pull.HeadBranch)
		if errors.Is(err, queue.ErrPassing) {
			c.warn("%v", err)
			continue
		} else if err != nil {
			return false, err
		}
		if arrival := one.PushTimeFrom(pushes); arrival.Known || arrival.Hidden {
			c.arrivals[keyOf(&one.Pull)] = arrival
		}
	}
	return len(some) > 0 && len(c.deferred) == 0, nil
}
