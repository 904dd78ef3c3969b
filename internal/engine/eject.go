package engine

import (
	"context"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// eject tells the author and fails the head's status, before the evidence goes. Either holds the
// ejection alone, and announce supplies the status if the run dies between them.
func (l *lane) eject(ctx context.Context, ejections []queue.Ejection) error {
	for _, e := range ejections {
		pr, v := l.pulls[e.Pull], *l.verdict(e.Pull)
		text := wording.Ejection(l.gh.URL(), l.view(), *pr, e, l.failedLogs(ctx, l.trial(e.Alone))...)
		if err := l.tolerate(l.comment(ctx, pr, stored.CommentMarker{Kind: stored.EjectionComment, Head: pr.Head}.On(text))); err != nil {
			return err
		}
		v.State = queue.Ejected
		if err := l.setStatus(ctx, pr.Head, &pr.Signals, l.headStatus(v)); err != nil {
			return err
		}
		l.tell(queue.LogEntry{Kind: queue.DidEject, Trial: e.Alone, Pulls: []queue.Number{e.Pull}})
	}
	return nil
}

// maxLogs bounds what a failed matrix costs in requests, and in the length of a comment.
const maxLogs = 2

// failedLogs reads the end of the logs of a trial's failed Actions jobs. A log can have expired, or
// not be stored yet, and the comment links to the job anyway, so one that cannot be read is left out.
func (l *lane) failedLogs(ctx context.Context, t queue.Trial) []wording.JobLog {
	var logs []wording.JobLog
	asked := map[int64]bool{}
	for _, result := range t.Results {
		for _, job := range result.Jobs {
			if l.DryRun || job.Run == 0 || asked[job.ID] || len(asked) == maxLogs {
				continue
			}
			asked[job.ID] = true
			if text, err := l.gh.LogEnd(ctx, job.ID); err == nil {
				logs = append(logs, wording.JobLog{Job: job.Name, Text: text})
			} else {
				l.warn("the comment goes without the log of %s: %v", job.Name, err)
			}
		}
	}
	return logs
}
