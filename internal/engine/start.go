package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/git/assemble"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// build makes the planned trials in the local repository. When git finds an obstacle, or a stem
// that is not genuine, it notes that instead, and the planner must be asked again.
func (l *lane) build(ctx context.Context, starts []queue.Start) (built []*branch, ok bool, err error) {
	planned := map[queue.TrialID]*branch{}
	for i, s := range starts {
		if err := l.git(ctx, l.self()); err != nil {
			return nil, false, err
		}
		if err := l.countDeleted(ctx); err != nil {
			return nil, false, err
		}
		spec := assemble.Spec{Onto: l.tip().SHA, Record: queue.Record{ID: l.nextID() + queue.TrialID(i), Base: l.base, Root: l.tip().SHA,
			Purpose: s.Purpose, Method: l.settings.Method, Started: l.gh.Now(), Reason: s.Reason, Memo: s.Memo}}
		for _, n := range s.Add {
			spec.Add = append(spec.Add, *l.pulls[n])
		}
		stem := planned[s.Stem]
		if stem == nil && s.Stem != 0 {
			stem = l.branch(s.Stem)
			if _, err := l.verify(ctx, stem); err != nil || stem.flaw != nil {
				return nil, false, err
			}
		}
		if stem != nil {
			pending, _ := l.pending(stem.record)
			spec.Onto, spec.Record.Members = stem.tip, slices.Clone(pending)
			spec.Record.Members[len(pending)-1].Commit = stem.tip
		}
		made, err := l.builder.Build(ctx, l.buildOptions(), spec)
		if err != nil {
			return nil, false, err
		}
		for _, obstacle := range made.Obstacles {
			l.addObstacle(obstacle)
		}
		if len(made.Obstacles) > 0 {
			return nil, false, nil
		}
		planned[s.ID] = &branch{base: l.base, id: made.Record.ID, tip: made.Tip, record: made.Record}
		built = append(built, planned[s.ID])
	}
	return built, true, nil
}

// start pushes trials, and starts their CI if the push does not.
func (l *lane) start(ctx context.Context, built []*branch) error {
	for _, b := range built {
		err := l.create(ctx, b)
		if refusal := new(queue.PushRejected); errors.As(err, &refusal) {
			return l.findRefused(ctx, b, refusal.Reason)
		} else if err != nil {
			return err
		}
		l.branches = append(l.branches, b)
		l.used(b.id)
		var pulls []queue.Number
		for _, m := range b.record.Members {
			pulls = append(pulls, m.Pull)
		}
		l.tell(queue.LogEntry{Kind: queue.DidStart, Trial: b.id, Purpose: b.record.Purpose, Pulls: pulls, Commit: b.tip, Detail: b.record.Reason})
		for _, workflow := range l.settings.Workflows {
			if err := l.dispatchCI(ctx, b, workflow); err != nil {
				return err
			}
		}
	}
	return nil
}

// A refused push is tried again, since GitHub sometimes refuses in error.
const firstPushBackoff, longestPushBackoff = time.Hour, 24 * time.Hour

// findRefused pushes a refused trial's members singly, marked to start no CI, and sets aside those that GitHub refuses.
func (l *lane) findRefused(ctx context.Context, refused *branch, reason string) error {
	if why, err := l.probe(ctx, nil); err != nil {
		return err
	} else if why != "" || len(refused.record.Members) == 0 {
		return setupError{fmt.Errorf("GitHub refused to create %s: %s. The token needs `contents: write`, and no rule may keep it from creating and deleting such branches",
			refused.name(), cmp.Or(why, reason))}
	}
	// The stem's members are on GitHub already.
	members := refused.record.Members
	for i, m := range refused.record.Members {
		if m.Commit != "" {
			members = refused.record.Members[i+1:]
		}
	}
	reasons := map[queue.Number]string{}
	for _, m := range members {
		if len(members) == 1 {
			break
		}
		why, err := l.probe(ctx, l.pulls[m.Pull])
		if err != nil {
			return err
		}
		if why != "" {
			reasons[m.Pull] = why
		}
	}
	last := members[len(members)-1].Pull
	switch all := refused.record.Members; {
	case len(reasons) > 0:
	case len(all) > 1: // it is their sum, such as two edits to one workflow file, so they go apart
		conflict := queue.Obstacle{Kind: queue.ConflictsWithMates, Pull: last}
		for _, m := range all[:len(all)-1] {
			conflict.With = append(conflict.With, m.Pull)
		}
		l.addObstacle(conflict)
	default:
		reasons[last] = reason
	}
	for n, why := range reasons {
		l.refuse(n, queue.PushRefused, strings.TrimSpace(why))
	}
	return nil
}

// refuse sets a pull request aside for a time. Its status will remember.
func (l *lane) refuse(n queue.Number, kind queue.ObstacleKind, why string) {
	refusal := stored.MarkerOf(*l.pulls[n]).Backoff.Again(kind, why, l.gh.Now(), firstPushBackoff, longestPushBackoff)
	l.refusals[n] = refusal
	l.addObstacle(refusal.Obstacle(n))
}

// probe pushes one pull request on the base, or none, and returns GitHub's reason if it refuses.
func (l *lane) probe(ctx context.Context, pr *queue.PullRequest) (reason string, err error) {
	tip, obstacle, err := l.builder.TestMerge(ctx, l.buildOptions(), l.tip().SHA, pr)
	if err != nil || obstacle != nil {
		return "", err
	}
	b := &branch{base: l.base, id: l.nextID(), tip: tip, flaw: errProbe}
	err = l.create(ctx, b)
	if refusal := new(queue.PushRejected); errors.As(err, &refusal) {
		return refusal.Reason, nil
	} else if err != nil {
		return "", err
	}
	l.branches = append(l.branches, b)
	l.used(b.id)
	return "", nil
}

// errProbe is the flaw of a branch that was pushed only to see whether it could be.
var errProbe = errors.New("a probe")
