package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// latecomer reports whether other was opened on commits that had been asked to merge already, and no maintainer has
// taken it up. Anyone can do that, and have bots label it, and it must not hold them back.
func (l *lane) latecomer(other *queue.PullRequest, v queue.Verdict) bool {
	byHand := slices.ContainsFunc(other.Events, func(e queue.Event) bool {
		return e.Kind == queue.Labeled && !e.Actor.Bot() && !e.Actor.Is(l.self())
	})
	return other.Created.After(v.Asked) && !byHand && !v.Label.In(other.Labels) && len(other.Reviews) == 0
}

// openForBase picks those of some pull requests that are open for this base.
func (l *lane) openForBase(ctx context.Context, heads map[queue.Number]queue.SHA) (map[queue.Number]*queue.PullRequest, error) {
	unread := slices.DeleteFunc(slices.Collect(maps.Keys(heads)), func(n queue.Number) bool { return l.pulls[n] != nil })
	pulls, err := l.gh.Pulls(ctx, github.Selection{Numbers: unread})
	if err != nil {
		return nil, err
	}
	open := map[queue.Number]*queue.PullRequest{}
	for n := range heads {
		if pr := cmp.Or(l.pulls[n], pulls[n]); pr != nil && pr.State == queue.PullOpen && pr.Base == l.base {
			open[n] = pr
		}
	}
	return open, nil
}

// after lists the queued pull requests that must go ahead of this one. Of two with one head, the older does.
func (l *lane) after(v queue.Verdict) []queue.Number {
	return slices.DeleteFunc(slices.Clone(l.findings.contains[head{v.Pull.Number, v.Pull.Head}]), func(n queue.Number) bool {
		other := l.verdict(n)
		return other == nil || !other.State.InQueue() || other.Pull.Head == v.Pull.Head && n > v.Pull.Number
	})
}

// holdStacked sets aside whatever would carry another pull request's commits in without its consent.
func (l *lane) holdStacked() {
	for changed := true; changed; {
		changed = false
		for i, v := range l.verdicts {
			held := slices.DeleteFunc(slices.Clone(l.findings.contains[head{v.Pull.Number, v.Pull.Head}]), func(n queue.Number) bool {
				other := l.verdict(n)
				return other != nil && (other.State.InQueue() || other.State == queue.Merged)
			})
			if v.State.InQueue() && len(held) > 0 {
				setAside(&l.verdicts[i], queue.Obstacle{Kind: queue.ContainsUnlanded, Pull: v.Pull.Number, With: held})
				changed = true
			}
		}
	}
}
