package stats

import (
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// queued is when a pull request that landed met its last condition, as far as its timeline shows. It is zero if that
// does not show a queue label being added. The trial that landed it began at started.
func (f Facts) queued(m queue.Member, started, landed time.Time) time.Time {
	var at time.Time
	labelled, objecting := false, map[queue.Login]bool{}
	for _, item := range f.Pulls[m.Pull].Timeline {
		if item.At.After(landed) {
			continue
		}
		met := false
		switch item.Type {
		case github.LabeledEvent:
			met = item.Label.In(f.Labels) || item.Label.In(f.AnyLabels)
			labelled = labelled || item.Label.In(f.Labels)
		case github.UnlabeledEvent:
			met = slices.ContainsFunc(f.BlockLabels, item.Label.Matches) || f.ChatCommands && item.Label.Is(queue.HoldLabel)
		case github.MilestonedEvent:
			met = f.frozen(config.NoMilestone)
		case github.DemilestonedEvent:
			met = f.frozen(item.Milestone)
		case github.PullRequestReview:
			if r := item.Review; f.counts(r) {
				met, objecting[r.Author.Key()] = r.Approves && objecting[r.Author.Key()], !r.Approves
			}
		case github.ReadyForReviewEvent, github.ReopenedEvent, github.HeadRefForcePushedEvent,
			github.BaseRefChangedEvent, github.AutomaticBaseChange, github.ReviewDismissedEvent:
			met = true
		}
		if met && item.At.After(at) {
			at = item.At
		}
	}
	if !labelled {
		return time.Time{}
	}
	if approved := f.approved(m, started); approved.After(at) {
		return approved
	}
	return at
}

// approved is when a head got the last approval that it needed. None was needed once a trial had taken it in, and
// even where no rule asks for one, the first may have been its consent.
func (f Facts) approved(m queue.Member, started time.Time) time.Time {
	for _, t := range f.Trials {
		if t.Purpose == queue.Batch && holds(t, m) && t.Started.Before(started) {
			started = t.Started
		}
	}
	need := max(1, f.Approvals, f.Rules.Approvals)
	whoMatters := f.Rules.CodeOwners || f.Rules.LastPushApproval // the timeline does not say whose counted
	var (
		at        time.Time
		approvers []queue.Login
	)
	for _, item := range f.Pulls[m.Pull].Timeline {
		r := item.Review
		if f.counts(r) && r.Approves && r.Commit == m.Head && !r.At.After(started) && !r.Author.In(approvers) &&
			(len(approvers) < need || whoMatters) {
			at, approvers = r.At, append(approvers, r.Author)
		}
	}
	return at
}

func (f Facts) counts(r queue.Review) bool { return r.Writer || r.Author.In(f.TrustedBots) }

func (f Facts) frozen(milestone string) bool {
	named := func(title string) bool { return strings.EqualFold(title, milestone) }
	return slices.ContainsFunc(f.BlockMilestones, named)
}

// needsRules reports whether any time turns on what the base's rules ask for: a second approval came after the label.
func (f Facts) needsRules() bool {
	for _, pr := range f.Pulls {
		labelled, approvals := false, 0
		for _, item := range pr.Timeline {
			labelled = labelled || item.Type == github.LabeledEvent && item.Label.In(f.Labels)
			if item.Review.Approves {
				if approvals++; labelled && approvals > 1 {
					return true
				}
			}
		}
	}
	return false
}
