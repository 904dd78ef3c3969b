package engine

import (
	"context"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// landing is the commit that brought a head to the base.
type landing struct {
	commit queue.SHA
	proven bool // by git or by this run's own push, and not just read from a message
	fresh  bool // by this cycle
}

// readLandings learns from the base's recent trailers what has landed, which GitHub may not show.
func (l *lane) readLandings() {
	for _, commit := range slices.Backward(l.line) {
		if n, sha, ok := stored.LandedPull(commit.Message); ok {
			l.landings[head{n, sha}] = landing{commit: commit.SHA}
		}
		record, err := stored.ParseRecord(commit.Message)
		if err != nil || record.Base != l.base || record.Purpose != queue.Batch {
			continue
		}
		l.noteLanding(record, commit)
		for _, m := range record.Members {
			if _, known := l.landings[head{m.Pull, m.Head}]; !known {
				l.landings[head{m.Pull, m.Head}] = landing{commit: commit.SHA}
			}
		}
	}
}

// unproven reports whether a pull request is said to have landed, and only git can tell whether its change is there.
func (l *lane) unproven(v queue.Verdict) bool {
	_, said := l.landings[head{v.Pull.Number, v.Pull.Head}]
	was := stored.MarkerOf(v.Pull).State
	settled := v.State == queue.Merged || v.State == queue.Closed && was == queue.Closed
	return !settled && (said || was == queue.Merged)
}

// baseAtConsent is what the base held when a pull request was last consented to. A try needs no consent to merge.
func (l *lane) baseAtConsent(ctx context.Context, n queue.Number) (queue.SHA, error) {
	if v := l.verdict(n); v != nil && (v.State.InQueue() || v.State == queue.SetAside) {
		return l.gh.TipBefore(ctx, l.base, v.Agreed)
	}
	return l.tip().SHA, nil
}

// noteLanding takes in the last commit of a landing. One by API may have ended early, or on another tree.
func (l *lane) noteLanding(record queue.Record, commit queue.Commit) {
	l.lastLanded = &record
	if n := len(record.Members); n > 0 && (record.Members[n-1].Tree == "" || record.Members[n-1].Tree == commit.Tree) {
		l.tested = commit.SHA
	}
}
