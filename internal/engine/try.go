package engine

import (
	"context"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// tryFor finds the trial that serves a /try: one of that head, started since, and not cancelled.
func (l *lane) tryFor(pr *queue.PullRequest, o queue.Command) (queue.Trial, bool) {
	i := slices.IndexFunc(l.trials, func(t queue.Trial) bool {
		return t.Purpose == queue.Try && t.State != queue.Cancelled && !t.Started.Before(o.At) &&
			t.Members[0].Pull == pr.Number && t.Members[0].Head == pr.Head
	})
	if i < 0 {
		return queue.Trial{}, false
	}
	return l.trials[i], true
}

// waitingTries lists the pull requests whose /try has no trial yet, oldest first.
func (l *lane) waitingTries() []queue.Number {
	var waiting []queue.Number
	asked := map[queue.Number]time.Time{}
	for _, pr := range l.members() {
		if _, hindered := l.findings.obstacles[head{pr.Number, pr.Head}]; hindered {
			continue
		}
		for _, o := range l.cases[pr.Number].Pending().Tries {
			if _, served := l.tryFor(pr, o); !served {
				waiting, asked[pr.Number] = append(waiting, pr.Number), o.At
				break
			}
		}
	}
	slices.SortStableFunc(waiting, func(a, b queue.Number) int { return asked[a].Compare(asked[b]) })
	return waiting
}

// answerTries reports each try that has ended or cannot start, then deletes the branches of those that have ended.
func (l *lane) answerTries(ctx context.Context) error {
	for _, pr := range l.members() {
		for _, o := range l.cases[pr.Number].Pending().Tries {
			t, served := l.tryFor(pr, o)
			obstacle, hindered := l.findings.obstacles[head{pr.Number, pr.Head}]
			var err error
			switch {
			case served && t.State != queue.Running:
				err = l.answer(ctx, pr, o, wording.TryResult(l.gh.URL(), o, t, l.failedLogs(ctx, t)...))
			case !served && hindered:
				err = l.answer(ctx, pr, o, wording.TryObstacle(o, l.base, obstacle))
			}
			if err := l.tolerate(err); err != nil {
				return err
			}
		}
	}
	// A try whose answer GitHub refused keeps its branch, or it would be run again.
	l.judge()
	unanswered := map[queue.TrialID]bool{}
	for _, pr := range l.members() {
		for _, o := range l.cases[pr.Number].Pending().Tries {
			t, _ := l.tryFor(pr, o)
			unanswered[t.ID] = true
		}
	}
	var ended []queue.TrialID
	for _, t := range l.trials {
		if t.Purpose == queue.Try && !t.Busy && !unanswered[t.ID] {
			ended = append(ended, t.ID)
		}
	}
	return l.forget(ctx, ended...)
}
