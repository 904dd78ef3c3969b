package engine

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/mark"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/trial"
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
		if n, sha, ok := trial.LandedPull(commit.Message); ok {
			l.landings[head{n, sha}] = landing{commit: commit.SHA}
		}
		record, err := trial.Parse(commit.Message)
		if err != nil || record.Base != l.base || record.Purpose != queue.Batch {
			continue
		}
		l.lastLanded = &record
		for _, m := range record.Members {
			if _, known := l.landings[head{m.Pull, m.Head}]; !known {
				l.landings[head{m.Pull, m.Head}] = landing{commit: commit.SHA}
			}
		}
	}
}

// unproven reports whether an open pull request is said to have landed.
func (l *lane) unproven(v queue.Verdict) bool {
	_, said := l.landings[head{v.Pull.Number, v.Pull.Head}]
	return v.Pull.State == queue.PullOpen && v.State != queue.Merged && (said || mark.Of(v.Pull).State == queue.Merged)
}
