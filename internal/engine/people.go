package engine

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/gate"
	"github.com/submitqueue/submit-queue/internal/github"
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
	if c.looking && github.Refused(err, http.StatusForbidden) {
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
// once, since its status then remembers. A long queue spreads the lookups over cycles, front first.
const (
	shortQueue         = 50
	lookupsWhenLong    = 5
	retryArrivalsAfter = 30 * time.Second
)

func (l *lane) learnArrivals(ctx context.Context) error {
	var wanted []gate.Case
	for _, pr := range l.members() {
		if c := l.open(pr); c.NeedsArrival() {
			wanted = append(wanted, c)
		}
	}
	slices.SortStableFunc(wanted, func(a, b gate.Case) int { return b.Verdict().Priority - a.Verdict().Priority })
	ours := func(c gate.Case) bool { return !c.Pull.Fork && !c.OwnedByBot() }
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
				l.wakeAt(l.began.Add(retryArrivalsAfter))
				continue
			}
			l.lookups++
			own, err := l.gh.Pushes(ctx, c.Pull.HeadRepo, c.Pull.HeadBranch)
			if errors.Is(err, github.ErrPassing) { // one fork's trouble must not stop the queue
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
		if arrival := c.ArrivalFrom(pushes); arrival.Known || arrival.Hidden {
			l.arrivals[keyOf(&c.Pull)] = arrival
		} else {
			l.wakeAt(l.began.Add(retryArrivalsAfter))
		}
	}
	return nil
}
