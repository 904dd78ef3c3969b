package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// A refused dispatch is tried again for as long as the config names the workflow.
const firstDispatchBackoff, longestDispatchBackoff = 5 * time.Minute, 2 * time.Hour

// recallOwed adds to the branches those trials that may owe a dispatch, and whose branch someone has deleted or moved.
func (c *cycle) recallOwed(ctx context.Context) error {
	if c.looking || !slices.ContainsFunc(c.config.All(), func(s config.Settings) bool { return len(s.AfterMerge) > 0 }) {
		return nil
	}
	owed, err := c.gh.Refs(ctx, stored.OwedPrefix)
	if err != nil {
		return err
	}
	c.owedRefs = maps.Clone(owed)
	maps.DeleteFunc(owed, func(ref queue.Ref, tip queue.SHA) bool { return c.overview.Branches[stored.OwedBranch(ref)].SHA == tip })
	commits, err := c.gh.Commits(ctx, slices.Collect(maps.Values(owed)))
	for ref, tip := range owed {
		if commit, found := commits[tip]; found {
			c.overview.Branches[stored.OwedBranch(ref)] = commit
		}
	}
	return err
}

// keepOwed makes sure, before a trial lands, that deleting its branch will not lose its after-merge workflows.
func (l *lane) keepOwed(ctx context.Context, b *branch) error {
	ref := stored.OwedRef(b.base, b.id)
	if len(l.settings.AfterMerge) == 0 || l.DryRun || l.owedRefs[ref] == b.tip {
		return nil
	}
	_, err := l.repo.CreateRef(ctx, ref, b.tip)
	if errors.As(err, new(*queue.PushRejected)) {
		l.fault(fmt.Errorf("could not push %s, so only the trial's branch says that after-merge is owed: %w", ref, err))
		return nil
	}
	l.owedRefs[ref] = b.tip
	return err
}

// owesAfterMerge reports whether a trial has landed and its after-merge workflows may not have
// started. It is kept until they have.
func (l *lane) owesAfterMerge(b *branch) bool {
	tip := stored.ReadTrialMarker(b.signals)
	if tip.Landed.IsZero() || b.flaw != nil {
		return false
	}
	landed := l.onBase(b.tip)
	t := l.assess(b)
	if l.settings.Landing == queue.API {
		landed = !t.Landable && slices.Contains(t.MemberStates, queue.Landed)
	}
	landed = landed || !slices.ContainsFunc(t.MemberStates, func(s queue.MemberState) bool { return s != queue.Landed })
	return landed && slices.ContainsFunc(l.settings.AfterMerge, func(w string) bool { return !l.started[dispatchKey{b.tip, w, true}] })
}

// keptForAfterMerge reports whether a trial must stay as a reminder. While GitHub refuses, the last landing's does for all.
func (l *lane) keptForAfterMerge(b *branch) bool {
	tip := stored.ReadTrialMarker(b.signals)
	return l.owesAfterMerge(b) && (tip.Backoff.Count == 0 || !slices.ContainsFunc(l.branches, func(later *branch) bool {
		return stored.ReadTrialMarker(later.signals).Landed.After(tip.Backoff.At) && l.owesAfterMerge(later)
	}))
}

// afterOwnMerge starts the after-merge workflows at once, if the push did not.
func (l *lane) afterOwnMerge(ctx context.Context, b *branch) error {
	for _, workflow := range l.settings.AfterMerge {
		if l.dispatches() {
			if err := l.dispatchAfterMerge(ctx, b, workflow); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *lane) dispatchAfterMerge(ctx context.Context, b *branch, workflow string) error {
	err := l.dispatch(ctx, dispatchKey{b.tip, workflow, true}, l.base, queue.LogEntry{})
	// It runs on the base as it is now, and so serves every trial whose members are there.
	for _, other := range l.branches {
		if err == nil && l.owesAfterMerge(other) {
			l.started[dispatchKey{other.tip, workflow, true}] = true
		}
	}
	if !queue.Refused(err) {
		return err
	}
	tip := stored.ReadTrialMarker(b.signals)
	tip.Backoff = tip.Backoff.Again(stored.DispatchRefused, err.Error(), l.gh.Now(), firstDispatchBackoff, longestDispatchBackoff)
	if err := l.tolerate(err); err != nil {
		return err
	}
	return l.markTip(ctx, b, tip)
}

// afterMerges starts the after-merge workflows that neither a push nor the landing run did.
func (l *lane) afterMerges(ctx context.Context) error {
	// A trial that lost its landing keeps an old mark, and its members may have landed just now in another.
	var newest time.Time
	for _, b := range l.branches {
		if landed := stored.ReadTrialMarker(b.signals).Landed; landed.After(newest) && l.owesAfterMerge(b) {
			newest = landed
		}
	}
	owed := false
	for _, b := range l.branches {
		if tip := stored.ReadTrialMarker(b.signals); l.owesAfterMerge(b) && !tip.Backoff.Holds(l.gh.Now(), time.Time{}) {
			for _, workflow := range l.settings.AfterMerge {
				overdue, err := l.overdue(ctx, b, dispatchKey{b.tip, workflow, true}, l.base, newest)
				if overdue {
					err = l.dispatchAfterMerge(ctx, b, workflow)
				}
				if err != nil {
					return err
				}
			}
			owed = true
		}
	}
	if owed { // their branches may be free to go now
		return l.settle(ctx)
	}
	return nil
}

// follows reports whether a run on the base holds what a trial landed. Its commit decides where it can: a second
// run of the queue may note the landing late, and a run for the landing before may start late.
func (l *lane) follows(run github.WorkflowRun, b *branch, landed time.Time) bool {
	if !l.onBase(run.Commit) {
		return !run.At.Before(landed)
	}
	first := slices.IndexFunc(l.line, func(c queue.Commit) bool {
		return c.SHA == run.Commit || c.SHA == b.tip || slices.ContainsFunc(b.record.Members, func(m queue.Member) bool {
			v := l.verdict(m.Pull)
			return v != nil && v.LandedAs == c.SHA
		})
	})
	return l.line[first].SHA == run.Commit
}
