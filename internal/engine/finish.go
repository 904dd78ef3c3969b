package engine

import (
	"context"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// markingGrace is how long GitHub has to mark a pull request merged. It takes seconds, or never happens.
const markingGrace = 5 * time.Minute

// finish has the last word on a pull request that has landed, and closes it if GitHub will not:
// a squashed or rebased copy does not make its head part of the base.
func (l *lane) finish(ctx context.Context, view queue.BaseQueue, v queue.Verdict) error {
	pr := l.pulls[v.Pull.Number]
	was := stored.MarkerOf(*pr)
	if pr.State != queue.PullOpen {
		if was.State == queue.Merged || pr.State == queue.PullClosed && l.saidLanded(v) && was.Pull == 0 {
			return nil
		}
		return l.notify(ctx, view, v, false)
	}
	copied := l.settings.Method != queue.Merge && l.settings.Landing == queue.FastForward
	switch {
	case copied || was.State == queue.Merged && l.began.Sub(was.Written) >= markingGrace:
		return l.closeAsLanded(ctx, v)
	case was.State == queue.Merged:
		return nil
	case l.landings[head{pr.Number, pr.Head}].fresh:
		return l.notify(ctx, view, v, false)
	}
	if err := l.notify(ctx, view, v, false); err != nil || stored.ReadHeadMarker(pr.Signals).State == queue.Merged {
		return err
	}
	return l.putStatus(ctx, v) // the grace runs from here
}

func (l *lane) saidLanded(v queue.Verdict) bool {
	note, _ := l.cases[v.Pull.Number].Gate.OwnComment(stored.StatusComment)
	return note.Marker.Head == v.Pull.Head
}

// closeAsLanded closes last, because only an open pull request is sure to be read again.
func (l *lane) closeAsLanded(ctx context.Context, v queue.Verdict) error {
	body := standing(v, wording.ClosedAsLanded(l.gh.URL(), v))
	if stale, _ := l.commentStale(v, body); stale {
		if err := l.tolerate(l.putComment(ctx, v, body)); err != nil {
			return err
		}
	}
	if stale, exists := l.statusStale(v); stale && exists {
		if err := l.tolerate(l.putStatus(ctx, v)); err != nil {
			return err
		}
	}
	pr := l.pulls[v.Pull.Number]
	if !l.DryRun {
		head, base, err := l.gh.Close(ctx, pr.Number)
		if err != nil {
			return err
		}
		if head != pr.Head || base != pr.Base {
			return l.reopen(ctx, v)
		}
	}
	pr.State = queue.PullClosed
	l.tell(queue.LogEntry{Kind: queue.DidClose, Pulls: []queue.Number{pr.Number}, Commit: v.LandedAs})
	return nil
}

// reopen takes back the closing of a pull request that was pushed to or retargeted after the queue last read it.
// The comment changes last, since its mark tells a later run that this is owed.
func (l *lane) reopen(ctx context.Context, v queue.Verdict) error {
	if !l.DryRun {
		if err := l.gh.Reopen(ctx, v.Pull.Number); err != nil {
			return err
		}
	}
	l.tell(queue.LogEntry{Kind: queue.DidReopen, Pulls: []queue.Number{v.Pull.Number}})
	l.wakeAt(l.gh.Now())
	return l.putComment(ctx, v, stored.CommentMarker{Kind: stored.StatusComment}.On(wording.Reopened))
}
