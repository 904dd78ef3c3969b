package engine

import (
	"context"
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/kube/notes"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// obey carries out /merge, /cancel and /release-note-none. It comes first, so that they bear on this cycle's trials.
func (l *lane) obey(ctx context.Context) error {
	for _, pr := range l.members() {
		var err error
		duties := l.cases[pr.Number].Pending()
		switch {
		case duties.Label:
			err = l.addLabel(ctx, pr, l.settings.Labels[0])
		case duties.Unlabel:
			err = l.removeLabel(ctx, pr, l.settings.Labels[0])
		}
		if err == nil && duties.NoNote {
			err = l.addLabel(ctx, pr, notes.LabelNone)
		}
		if err := l.tolerate(err); err != nil {
			return err
		}
	}
	l.judge()
	return nil
}

// anyonesDenials are those that someone with no rights at all can cause, if only on their own pull request.
var anyonesDenials = []queue.Denial{
	queue.NotAllowed, queue.NotApprover, queue.OwnWork, queue.TakenAsCancel, queue.HasNote, queue.NeedsNote,
}

// refuseOrders answers each command that will not be carried out. Anyone can comment, so the answers
// wait their turn in the budget.
func (l *lane) refuseOrders(ctx context.Context, pr *queue.PullRequest, duties decide.Pending) error {
	if l.verdict(pr.Number).State == queue.Merged {
		return nil
	}
	if v := *l.verdict(pr.Number); duties.RecordPush && v.State != queue.Ejected {
		v.PushedAt = l.gh.Now()
		if err := l.setStatus(ctx, pr.Head, &pr.Signals, l.headStatus(v)); err != nil {
			return err
		}
		l.verdict(pr.Number).PushedAt = v.PushedAt
	}
	for _, o := range duties.Denied {
		if slices.Contains(anyonesDenials, o.Denial) && !l.afford(1) {
			continue
		}
		if err := l.answer(ctx, pr, o, wording.Denial(o, *l.verdict(pr.Number))); err != nil {
			return err
		}
	}
	return nil
}

// answer replies to a command, which marks it as dealt with.
func (l *lane) answer(ctx context.Context, pr *queue.PullRequest, o queue.Command, text string) error {
	return l.reply(ctx, pr, stored.AnswerTo(o), text)
}

func (l *lane) reply(ctx context.Context, pr *queue.PullRequest, m stored.CommentMarker, text string) error {
	if slices.ContainsFunc(l.open(pr).Gate.OwnComments(), func(n command.OwnComment) bool { return n.Marker == m }) {
		return nil // one comment gave the command twice
	}
	if err := l.comment(ctx, pr, m.On(text)); err != nil {
		return err
	}
	l.tell(queue.LogEntry{Kind: queue.DidAnswer, Pulls: []queue.Number{pr.Number}, Detail: m.Command})
	return nil
}
