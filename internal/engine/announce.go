package engine

import (
	"context"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// announce brings each pull request's status and comment into line with its verdict. What its author
// must know is always written; the rest is a courtesy, written while the budget lasts, statuses first.
func (l *lane) announce(ctx context.Context) error {
	if l.looking {
		return nil
	}
	view := l.view()
	var courtesies []queue.Verdict
	for _, pr := range l.members() {
		if err := l.tolerate(l.refuseOrders(ctx, pr, l.cases[pr.Number].Pending())); err != nil {
			return err
		}
	}
	for _, v := range l.verdicts {
		var err error
		switch told := l.told(v); {
		case l.cases[v.Pull.Number].Gate.ClosedTooSoon():
			err = l.reopen(ctx, v)
		case v.State == queue.Verifying, !l.served && !told:
		case v.State == queue.Merged:
			err = l.finish(ctx, view, v)
		case v.State == queue.SetAside, v.State == queue.Ejected:
			err = l.notify(ctx, view, v, true)
		case v.State == queue.Unconsented:
			err = l.askAgain(ctx, view, v)
		case v.State == queue.NotQueued, v.State == queue.Closed:
			err = l.notify(ctx, view, v, false)
		default:
			courtesies = append(courtesies, v)
		}
		if err := l.tolerate(err); err != nil {
			return err
		}
	}
	for _, v := range courtesies {
		if stale, exists := l.statusStale(v); stale && l.afford(cost(exists)) {
			if err := l.tolerate(l.putStatus(ctx, v)); err != nil {
				return err
			}
		}
	}
	for _, v := range courtesies {
		body := standing(v, wording.Comment(l.gh.URL(), view, v))
		// Only a status lets a later run find the comment again, should the pull request leave the queue.
		if stale, exists := l.commentStale(v, body); stale && (exists || l.told(v)) && l.afford(cost(exists)) {
			if err := l.tolerate(l.putComment(ctx, v, body)); err != nil {
				return err
			}
		}
	}
	return nil
}

// told reports whether the queue has said anything of its own accord on a pull request.
func (l *lane) told(v queue.Verdict) bool {
	_, commented := l.cases[v.Pull.Number].Gate.OwnComment(stored.StatusComment)
	return commented || stored.ReadHeadMarker(l.pulls[v.Pull.Number].Signals).Pull != 0
}

// notify updates the comment and then the status, whose mark tells later runs that both are done.
// Unless it is news, it only updates what is there.
func (l *lane) notify(ctx context.Context, view queue.BaseQueue, v queue.Verdict, news bool) error {
	body := standing(v, wording.Comment(l.gh.URL(), view, v))
	// An ejection has a comment of its own.
	if stale, exists := l.commentStale(v, body); stale && (exists || news && v.State != queue.Ejected) {
		if err := l.tolerate(l.putComment(ctx, v, body)); err != nil {
			return err
		}
		if v.State == queue.SetAside {
			l.tell(queue.LogEntry{Kind: queue.DidSetAside, Pulls: []queue.Number{v.Pull.Number}, Obstacle: v.Obstacle})
		}
	}
	was := stored.MarkerOf(*l.pulls[v.Pull.Number]).State
	if stale, exists := l.statusStale(v); stale && (exists || news) && (v.State != queue.Closed || was != queue.Ejected) {
		return l.putStatus(ctx, v)
	}
	return nil
}

// askAgain witnesses the head, so that the next consent is plainly later, and takes the label off.
func (l *lane) askAgain(ctx context.Context, view queue.BaseQueue, v queue.Verdict) error {
	pr := l.pulls[v.Pull.Number]
	if !v.Label.In(pr.Labels) {
		return l.notify(ctx, view, v, false)
	}
	if v.PushedAt.IsZero() {
		v.PushedAt = l.gh.Now()
	}
	if err := l.notify(ctx, view, v, true); err != nil {
		return err
	}
	return l.removeLabel(ctx, pr, v.Label)
}

func (l *lane) headStatus(v queue.Verdict) queue.Signal {
	m := stored.HeadMarker{Pull: v.Pull.Number, State: v.State, PushedAt: v.PushedAt, Backoff: stored.MarkerOf(v.Pull).Backoff}
	if v.State.InQueue() {
		m.State = queue.Waiting
	}
	if m.State == queue.Waiting || m.State == queue.SetAside {
		m.Ready = v.Ready
	}
	if refusal, ok := l.refusals[v.Pull.Number]; ok {
		m.Backoff = refusal
	}
	outcome, text := wording.Status(v)
	return queue.Signal{Source: queue.FromStatus, Name: stored.HeadContext, Outcome: outcome, Text: text, URL: m.Link(v.Pull.URL)}
}

// statusStale compares a head's status with the verdict. When two pull requests share a head, the one
// that has the status keeps it while it needs it, so that they do not overwrite each other for ever.
func (l *lane) statusStale(v queue.Verdict) (stale, exists bool) {
	signals := l.pulls[v.Pull.Number].Signals
	have := stored.ReadHeadMarker(signals)
	if other := l.pulls[have.Pull]; other != nil && other.Number != v.Pull.Number && other.Head == v.Pull.Head && other.State == queue.PullOpen &&
		have.State != queue.NotQueued && (v.State != queue.Ejected || have.State == queue.Ejected) {
		return false, false
	}
	// The time of an ejection is its status's, which must not move.
	if have.Pull == v.Pull.Number && have.State == queue.Ejected && v.State == queue.Ejected {
		return false, true
	}
	return !hasStatus(signals, l.headStatus(v)), have.Pull == v.Pull.Number
}

func (l *lane) putStatus(ctx context.Context, v queue.Verdict) error {
	pr := l.pulls[v.Pull.Number]
	if err := l.setStatus(ctx, pr.Head, &pr.Signals, l.headStatus(v)); err != nil {
		return err
	}
	for _, twin := range l.pulls {
		if twin.Head == pr.Head {
			twin.Signals = pr.Signals
		}
	}
	return nil
}

// standing is the body of the comment that is edited in place.
func standing(v queue.Verdict, text string) string {
	m := stored.CommentMarker{Kind: stored.StatusComment}
	if v.State == queue.Merged {
		m.Head, m.Branch = v.Pull.Head, v.Pull.Base
	}
	return m.On(text)
}

func (l *lane) commentStale(v queue.Verdict, body string) (stale, exists bool) {
	note, exists := l.cases[v.Pull.Number].Gate.OwnComment(stored.StatusComment)
	return strings.TrimSpace(note.Body) != body, exists
}

func (l *lane) putComment(ctx context.Context, v queue.Verdict, body string) error {
	pr := l.pulls[v.Pull.Number]
	if note, exists := l.open(pr).Gate.OwnComment(stored.StatusComment); exists {
		return l.editComment(ctx, pr, note.ID, body)
	}
	return l.comment(ctx, pr, body)
}
