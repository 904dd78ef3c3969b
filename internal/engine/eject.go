package engine

import (
	"context"

	"github.com/submitqueue/submit-queue/internal/mark"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/render"
)

// eject tells the author and fails the head's status, before the evidence goes. Either holds the
// ejection alone, and announce supplies the status if the run dies between them.
func (l *lane) eject(ctx context.Context, ejections []queue.Ejection) error {
	for _, e := range ejections {
		pr, v := l.pulls[e.Pull], *l.verdict(e.Pull)
		text := render.Ejection(l.gh.URL(), l.view(), *pr, e)
		if err := l.tolerate(l.comment(ctx, pr, mark.Comment{Kind: mark.Ejection, Head: pr.Head}.On(text))); err != nil {
			return err
		}
		v.State = queue.Ejected
		if err := l.setStatus(ctx, pr.Head, &pr.Signals, l.headStatus(v)); err != nil {
			return err
		}
		l.tell(queue.Deed{Kind: queue.DidEject, Trial: e.Alone, Pulls: []queue.Number{e.Pull}})
	}
	return nil
}
