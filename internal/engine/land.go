package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/git/assemble"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

const firstLandingBackoff, longestLandingBackoff = 2 * time.Minute, time.Hour

// land moves the base to a passed trial, if it is genuine and its members still stand. If not, it
// leaves the facts that say so for the planner's next step.
func (l *lane) land(ctx context.Context, id queue.TrialID) error {
	b := l.branch(id)
	trees, err := l.verify(ctx, b)
	if err != nil || b.flaw != nil {
		return err
	}
	if err := l.confirmRules(ctx); err != nil {
		return err
	}
	if err := l.keepOwed(ctx, b); err != nil {
		return err
	}
	if err := l.reread(ctx, l.trial(id).Pending()); err != nil {
		return err
	}
	t := l.trial(id)
	if !t.Landable || t.State != queue.Passed {
		return nil
	}
	commits, err := l.commitsFor(ctx, b, t.Pending())
	if err != nil {
		return err
	}
	if l.settings.Landing == queue.API {
		return l.landByAPI(ctx, b, trees, commits)
	}
	refusal := stored.ReadTrialMarker(b.signals).Backoff
	// A trial that was refused before the queue had a key would be refused for ever.
	if refusal.Count > 0 && l.rules.Signatures && l.SigningKey != nil {
		unsigned, err := l.gh.Unsigned(ctx, commits[t.Pending()[0]].SHA)
		if unsigned {
			b.flaw = errors.New("it was built without the signing key")
		}
		if unsigned || err != nil {
			return err
		}
	}
	if err := l.satisfyRules(ctx, b); err != nil {
		return err
	}
	if err := l.markLanding(ctx, b); err != nil {
		return err
	}
	moved := true
	if !l.DryRun {
		moved, err = l.repo.Advance(ctx, l.base, l.tip().SHA, b.tip)
	}
	if refused := new(queue.PushRejected); errors.As(err, &refused) {
		refusal = refusal.Again(queue.LandingRefused, refused.Reason, l.gh.Now(), firstLandingBackoff, longestLandingBackoff)
		return l.markTip(ctx, b, stored.TrialMarker{State: stored.Refused, Backoff: refusal})
	} else if errors.Is(err, git.ErrMoved) || err == nil && !moved {
		return errRaced
	} else if err != nil {
		return err
	}
	tip := queue.Commit{SHA: b.tip}
	for _, n := range t.Pending() {
		l.landings[head{n, l.pulls[n].Head}] = landing{commit: cmp.Or(commits[n].SHA, b.tip), proven: true, fresh: true}
	}
	return l.landed(ctx, b, tip, t.Pending())
}

// commitsFor finds the last commit that a trial made for each of these members.
func (l *lane) commitsFor(ctx context.Context, b *branch, members []queue.Number) (map[queue.Number]git.Commit, error) {
	found := map[queue.Number]git.Commit{}
	for next := b.tip; len(found) < len(members) && next != b.record.Root; {
		commit, err := l.repo.ReadCommit(ctx, next)
		if err != nil || len(commit.Parents) == 0 {
			return found, err
		}
		if n, _, ok := stored.LandedPull(commit.Message); ok && slices.Contains(members, n) && found[n].SHA == "" {
			found[n] = commit
		}
		next = commit.Parents[0]
	}
	return found, nil
}

// landed brings the picture up to date once the base has moved.
func (l *lane) landed(ctx context.Context, b *branch, tip queue.Commit, pulls []queue.Number) error {
	l.line = append([]queue.Commit{tip}, l.line...)
	l.noteLanding(b.record, tip)
	l.findings.moved()
	l.tell(queue.LogEntry{Kind: queue.DidLand, Trial: b.id, Pulls: pulls, Commit: tip.SHA})
	return l.afterOwnMerge(ctx, b)
}

// verify recomputes a trial from the base and the heads as GitHub reports them, and gives the branch
// a flaw if it differs. Under landing: api it returns the tree that each member must produce.
func (l *lane) verify(ctx context.Context, b *branch) (trees []queue.SHA, err error) {
	pending, _ := l.pending(b.record)
	var members []queue.PullRequest
	for _, m := range pending {
		members = append(members, *l.pulls[m.Pull])
	}
	if l.settings.Landing == queue.API {
		trees, err = l.builder.VerifyTrees(ctx, l.buildOptions(), l.tip().SHA, b.tip, members)
	} else {
		err = l.builder.Verify(ctx, l.buildOptions(), l.tip().SHA, b.tip, members)
	}
	if errors.Is(err, assemble.ErrForged) {
		b.flaw, err = err, nil
	}
	return trees, err
}

// reread reads members again, since a clone can take long enough for someone to change their mind.
func (l *lane) reread(ctx context.Context, members []queue.Number) error {
	fresh, err := l.gh.Pulls(ctx, l.numbered(members))
	if err != nil {
		return err
	}
	if len(fresh) != len(members) {
		return errRaced
	}
	if l.DryRun { // the labels that it would have added are not there
		return nil
	}
	maps.Copy(l.pulls, fresh)
	if err := l.learnWriters(ctx, l); err != nil {
		return err
	}
	if err := l.learnOwners(ctx); err != nil {
		return err
	}
	if err := l.learnHeadChecks(ctx, members...); err != nil {
		return err
	}
	l.judge()
	return nil
}

// satisfyRules posts the statuses that the base's rules will look for on the tip. Nothing is posted for a check that did not pass.
func (l *lane) satisfyRules(ctx context.Context, b *branch) error {
	for _, c := range l.policy().Copies(b.signals) {
		status := queue.Signal{Name: c.Name, Outcome: queue.OutcomeSuccess, Text: wording.Copied(c.From), URL: c.URL}
		if err := l.setStatus(ctx, b.tip, &b.signals, status); err != nil {
			return err
		}
	}
	return nil
}

// markLanding notes when the landing began, if after-merge workflows will need that, and clears an old refusal.
func (l *lane) markLanding(ctx context.Context, b *branch) error {
	was := stored.ReadTrialMarker(b.signals)
	if len(l.settings.AfterMerge) == 0 && was.State != stored.Refused {
		return nil
	}
	return l.markTip(ctx, b, stored.TrialMarker{State: stored.Landing, Landed: l.gh.Now()})
}
