package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// Each write here is applied to the cycle's own picture too. A dry run does only that.

func (c *cycle) setStatus(ctx context.Context, sha queue.SHA, on *[]queue.Signal, s queue.Signal) (err error) {
	s.Source, s.At, s.Creator = queue.FromStatus, c.gh.Now(), c.self()
	if !c.DryRun {
		if s, err = c.gh.SetStatus(ctx, sha, s); err != nil {
			return err
		}
	}
	*on = withStatus(*on, s)
	return nil
}

// withStatus puts a status last, in place of any of its name.
func withStatus(signals []queue.Signal, s queue.Signal) []queue.Signal {
	return append(slices.DeleteFunc(slices.Clone(signals), func(old queue.Signal) bool { return sameContext(old, s) }), s)
}

func hasStatus(signals []queue.Signal, want queue.Signal) bool {
	return slices.ContainsFunc(signals, func(s queue.Signal) bool {
		return sameContext(s, want) && s.Outcome == want.Outcome && s.Text == want.Text && s.URL == want.URL
	})
}

func sameContext(a, b queue.Signal) bool {
	return a.Source == queue.FromStatus && b.Source == queue.FromStatus && strings.EqualFold(a.Name, b.Name)
}

func (c *cycle) markTip(ctx context.Context, b *branch, m stored.TrialMarker) error {
	outcome, text := wording.TrialStatus(m.State)
	status := queue.Signal{Source: queue.FromStatus, Name: stored.TrialContext, Outcome: outcome, Text: text,
		URL: m.Link(c.gh.URL() + "/commit/" + string(b.tip))}
	if hasStatus(b.signals, status) { // from a run that died just after writing it
		return nil
	}
	err := c.setStatus(ctx, b.tip, &b.signals, status)
	if err == nil {
		c.tipMarks[b.tip] = b.signals[len(b.signals)-1]
	}
	return err
}

// withOwnMark adds this run's mark on a tip to a read that does not show it yet. Without its mark, a trial that has
// landed would be deleted before its after-merge workflows had started.
func (r *run) withOwnMark(tip queue.SHA, read []queue.Signal) []queue.Signal {
	own, marked := r.tipMarks[tip]
	if !marked || slices.ContainsFunc(read, func(s queue.Signal) bool { return sameContext(s, own) && s.At.After(own.At) }) {
		return read
	}
	return withStatus(read, own)
}

func (c *cycle) comment(ctx context.Context, pr *queue.PullRequest, body string) (err error) {
	posted := queue.Comment{Author: c.self(), Body: body, At: c.gh.Now()}
	if !c.DryRun {
		if posted, err = c.gh.Comment(ctx, pr.Number, posted.Body); err != nil {
			return err
		}
	}
	pr.Comments = append(pr.Comments, posted)
	return nil
}

func (c *cycle) editComment(ctx context.Context, pr *queue.PullRequest, id queue.CommentID, body string) error {
	if !c.DryRun {
		if err := c.gh.EditComment(ctx, id, body); err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(pr.Comments, func(m queue.Comment) bool { return m.ID == id }); i >= 0 {
		pr.Comments[i].Body = body
	}
	return nil
}

func (l *lane) addLabel(ctx context.Context, pr *queue.PullRequest, label queue.Label) error {
	if !l.DryRun {
		if err := l.gh.AddLabel(ctx, pr.Number, label); err != nil {
			return err
		}
	}
	pr.Labels = append(pr.Labels, label)
	pr.Events = append(pr.Events, queue.Event{Kind: queue.Labeled, Actor: l.self(), Label: label, At: l.gh.Now()})
	l.tell(queue.LogEntry{Kind: queue.DidLabel, Pulls: []queue.Number{pr.Number}, Detail: string(label)})
	return nil
}

func (l *lane) removeLabel(ctx context.Context, pr *queue.PullRequest, label queue.Label) error {
	if !l.DryRun {
		if err := l.gh.RemoveLabel(ctx, pr.Number, label); err != nil {
			return err
		}
	}
	pr.Labels = slices.DeleteFunc(slices.Clone(pr.Labels), label.Is)
	pr.Events = append(pr.Events, queue.Event{Kind: queue.Unlabeled, Actor: l.self(), Label: label, At: l.gh.Now()})
	l.tell(queue.LogEntry{Kind: queue.DidUnlabel, Pulls: []queue.Number{pr.Number}, Detail: string(label)})
	return nil
}

// create pushes a new branch. If another run got there first, its trial is not in this cycle's picture.
func (l *lane) create(ctx context.Context, b *branch) error {
	if l.DryRun {
		return nil
	}
	created, err := l.repo.Create(ctx, b.name(), b.tip)
	if err == nil && !created {
		return errRaced
	}
	return err
}

// forget deletes trials' branches.
func (l *lane) forget(ctx context.Context, ids ...queue.TrialID) error {
	tips := map[queue.Ref]queue.SHA{}
	for _, id := range ids {
		b, owed := l.branch(id), stored.OwedRef(l.base, id)
		tips[b.name().Ref()] = b.tip
		if l.owedRefs[owed] == b.tip || !stored.ReadTrialMarker(b.signals).Landed.IsZero() {
			tips[owed] = b.tip
		}
	}
	if len(tips) > 0 && !l.DryRun {
		if err := l.git(ctx, l.self()); err != nil {
			return err
		}
		if err := l.repo.Delete(ctx, tips); errors.As(err, new(*queue.PushRejected)) {
			l.fault(fmt.Errorf("GitHub refused to delete finished trial branches: %w", err))
		} else if err != nil {
			return err
		}
	}
	l.branches = slices.DeleteFunc(l.branches, func(b *branch) bool { return slices.Contains(ids, b.id) })
	return nil
}

// discardFlawed deletes what has a trial's name and is none. A later version's trials are left to it.
func (l *lane) discardFlawed(ctx context.Context) error {
	var ids []queue.TrialID
	for _, b := range l.branches {
		switch {
		case b.flaw == nil:
		case errors.Is(b.flaw, stored.ErrNewerFormat):
			l.warn("%s is left alone: %v", b.name(), b.flaw)
		case errors.Is(b.flaw, errProbe):
			ids = append(ids, b.id)
		default:
			ids = append(ids, b.id)
			l.tell(queue.LogEntry{Kind: queue.DidDiscard, Trial: b.id, Commit: b.tip, Detail: b.flaw.Error()})
		}
	}
	return l.forget(ctx, ids...)
}
