package kube

import (
	"regexp"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/kube/notes"
	"github.com/submitqueue/submit-queue/internal/queue"
)

var (
	wipTitle = regexp.MustCompile(`(?i)^\W?wip\b`) // the titles that Prow holds, and also "WIP" alone
	release  = regexp.MustCompile(`^v\d+\.\d+$`)
)

// Conditions lists those of the parts that are on, for the conversation as it is or as it was earlier.
func (in Input) Conditions(then command.Conversation) (all []queue.Condition) {
	pr := then.Pull
	if in.BlockWIP {
		all = append(all, queue.Condition{Kind: queue.NotWIP, Met: !wipTitle.MatchString(pr.Title)})
	}
	if len(in.AnyLabels) > 0 {
		all = append(all, in.hasAnyLabel(pr))
	}
	if len(in.BlockMilestones) > 0 {
		open, title := queue.Condition{Kind: queue.MilestoneOpen}, ""
		if pr.Milestone != nil {
			open.Items, title = []string{pr.Milestone.Title}, pr.Milestone.Title
		}
		open.Met = !queue.HasFold(in.BlockMilestones, title)
		all = append(all, open)
	}
	if in.Owners && in.Served && pr.State == queue.PullOpen {
		past := in
		past.Conversation = then
		all = append(all, past.ownersApprove())
	}
	if in.ReleaseNotes {
		all = append(all, in.hasReleaseNote(pr))
	}
	return all
}

func (in Input) hasAnyLabel(pr queue.PullRequest) queue.Condition {
	_, removing := in.Changing()
	present := queue.Filter(in.AnyLabels, func(l queue.Label) bool { return l.In(pr.Labels) && !l.In(removing) })
	if len(present) == 0 {
		return queue.Listing(queue.HasAnyLabel, false, in.AnyLabels)
	}
	return queue.Listing(queue.HasAnyLabel, true, present)
}

// hasReleaseNote goes by the label that /release-note-none adds, and not by the command. So nothing lands
// that a release's notes would then list.
func (in Input) hasReleaseNote(pr queue.PullRequest) queue.Condition {
	if notes.Labelled(pr.Labels) { // GitHub keeps no earlier description, but the label shows that it had a note
		pr.Body = in.Pull.Body
	}
	condition := queue.Condition{Kind: queue.HasReleaseNote, Met: in.note(pr).State != notes.Missing}
	if !condition.Met && queue.DeprecationLabel.In(pr.Labels) {
		condition.Items = []string{string(queue.DeprecationLabel)}
	}
	return condition
}

// note leaves out a label that the queue has added twice for the last /release-note-none.
func (in Input) note(pr queue.PullRequest) notes.Note {
	asked := queue.Filter(in.Commands, func(c queue.Command) bool {
		return c.Name == command.ReleaseNoteNone && !c.Answered
	})
	if len(asked) > 0 && in.CarriedOutTwice(asked[len(asked)-1], queue.Labeled, notes.LabelNone) {
		pr.Labels = slices.DeleteFunc(slices.Clone(pr.Labels), notes.LabelNone.Is)
	}
	return notes.Of(pr)
}

// ConditionLabels says how to bring the labels that only show a condition into line with it.
func (in Input) ConditionLabels() (add, remove []queue.Label) {
	if in.ReleaseNotes {
		add, remove = in.note(in.Pull).Relabel(in.Pull.Labels)
	}
	if in.Change == nil || in.Label.Is(queue.ApprovedLabel) || in.LacksPushTime && in.NeedsPushTime() {
		return add, remove
	}
	approval := in.ownersApprove()
	switch approved, has := approval.Met && len(approval.Items) > 0, queue.ApprovedLabel.In(in.Pull.Labels); {
	case approved && !has:
		add = append(add, queue.ApprovedLabel)
	case has && !approved:
		remove = append(remove, queue.ApprovedLabel)
	}
	return add, remove
}

// Rank gives the due date of a milestone that is named like v1.10, and when the pull request first had the queue's
// label. Each is zero unless it orders the queue.
func (in Input) Rank() (due, since time.Time) {
	if m := in.Pull.Milestone; in.MilestoneOrder && m != nil && release.MatchString(m.Title) {
		due = m.Due
	}
	for _, e := range in.Pull.Events {
		if in.KeepPlace && e.Kind == queue.Labeled && e.Label.Is(in.Label) {
			return due, e.At
		}
	}
	return due, time.Time{}
}

// noNoteCommands lists each /release-note-none that has had neither its effect nor an answer.
func (in Input) noNoteCommands() []queue.Command {
	added, removed := in.LastEvent(queue.Labeled, notes.LabelNone), in.LastEvent(queue.Unlabeled, notes.LabelNone)
	commands := slices.DeleteFunc(in.unanswered(command.ReleaseNoteNone), func(c queue.Command) bool {
		return added.At.After(c.At) || removed.At.After(c.At)
	})
	if !in.ReleaseNotes || !in.Served || len(commands) == 0 || notes.Of(in.Pull).State == notes.None {
		return nil
	}
	return commands
}

// noNote reports whether a /release-note-none is to be carried out, and lists those that are denied.
func (in Input) noNote() (accepted bool, denied []queue.Command) {
	commands := in.noNoteCommands()
	hasNote := len(commands) > 0 && notes.Of(in.Pull).State != notes.Missing
	for _, c := range commands {
		switch {
		case !c.By.Is(in.Pull.Author) && !in.Rights.May(c.By, command.Review):
			c.Denial = queue.NotAllowed
		case c.Edited:
			c.Denial = queue.WasEdited
		case c.Unclear || c.Arg != "":
			c.Denial = queue.Unclear
		case hasNote:
			c.Denial = queue.HasNote
		case queue.DeprecationLabel.In(in.Pull.Labels):
			c.Denial = queue.NeedsNote
		default:
			accepted = true
			continue
		}
		denied = append(denied, c)
	}
	return accepted, denied
}

// unanswered lists the recent commands of one name that have no answer.
func (in Input) unanswered(name command.Name) []queue.Command {
	return slices.DeleteFunc(slices.Clone(in.Commands), func(c queue.Command) bool {
		return c.Name != name || c.Answered || !in.Recent(c)
	})
}
