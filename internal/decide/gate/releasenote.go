package gate

import (
	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/kube/notes"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// hasReleaseNote goes by the label that /release-note-none adds, and not by the command. So nothing lands
// that a release's notes would then list.
func (c Input) hasReleaseNote() queue.Condition {
	condition := queue.Condition{Kind: queue.HasReleaseNote, Met: notes.Of(c.Pull).State != notes.Missing}
	if !condition.Met && queue.DeprecationLabel.In(c.Pull.Labels) {
		condition.Items = []string{string(queue.DeprecationLabel)}
	}
	return condition
}

// noNoteRequests lists each /release-note-none that has had neither its effect nor an answer.
func (c Input) noNoteRequests() (requests []command.Given) {
	if !c.ReleaseNotes || !c.Served {
		return nil
	}
	added, removed := c.lastEvent(queue.Labeled, notes.LabelNone), c.lastEvent(queue.Unlabeled, notes.LabelNone)
	changed := latest(added.At, removed.At)
	for _, g := range c.given {
		if g.Name == command.ReleaseNoteNone && !g.Answered && c.recent(g.Order) && !changed.After(g.Order.At) {
			requests = append(requests, g)
		}
	}
	if len(requests) == 0 || notes.Of(c.Pull).State == notes.None {
		return nil
	}
	return requests
}

// noNote reports whether a /release-note-none is to be carried out, and lists those that are refused.
func (c Input) noNote() (granted bool, refused []queue.Command) {
	requests := c.noNoteRequests()
	hasNote := len(requests) > 0 && notes.Of(c.Pull).State != notes.Missing
	for _, g := range requests {
		switch o := &g.Order; {
		case !o.By.Is(c.Pull.Author) && !c.reviewer(o.By):
			o.Denial = queue.NotAllowed
		case g.Edited:
			o.Denial = queue.WasEdited
		case g.Unclear || len(g.Args) > 0:
			o.Denial = queue.Unclear
		case hasNote:
			o.Denial = queue.HasNote
		case queue.DeprecationLabel.In(c.Pull.Labels):
			o.Denial = queue.NeedsNote
		default:
			granted = true
			continue
		}
		refused = append(refused, g.Order)
	}
	return granted, refused
}
