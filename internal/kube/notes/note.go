// Package notes owns release notes: reading one from a pull request's description (Extract), the
// labels that mirror it (Of, Note.Relabel), carrying it into a cherry-pick (Note.Block), and the
// document that gathers a release's notes (Compile).
package notes

import (
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// State is what a description says about its release note.
type State int

// The states.
const (
	Missing        State = iota // no block, or only empty ones
	None                        // the author says that no note is needed
	Present                     // a note
	ActionRequired              // a note that says "action required"
)

// The labels, one for each state.
const (
	LabelNeeded         queue.Label = "do-not-merge/release-note-label-needed"
	LabelNone           queue.Label = "release-note-none"
	LabelNote           queue.Label = "release-note"
	LabelActionRequired queue.Label = "release-note-action-required"
)

var labels = [...]queue.Label{LabelNeeded, LabelNone, LabelNote, LabelActionRequired} // by State

// Labelled reports whether some labels say that there is a note, or that none is needed.
func Labelled(all []queue.Label) bool {
	return LabelNone.In(all) || LabelNote.In(all) || LabelActionRequired.In(all)
}

// Note is a pull request's release note.
type Note struct {
	State State
	Text  string // the author's Markdown, with LF line ends; empty for Missing and None
}

// Of is a pull request's note as Prow judges it. Where the description has no note, LabelNone says that
// none is needed; and a deprecation needs one, whatever is said.
func Of(pr queue.PullRequest) Note {
	note := Extract(pr.Body)
	switch {
	case note.State > None:
	case queue.DeprecationLabel.In(pr.Labels):
		note.State = Missing
	case LabelNone.In(pr.Labels):
		note.State = None
	}
	return note
}

// Relabel says how to leave a pull request with this note's label and none of the other three.
// Both lists are empty if it is so already.
func (n Note) Relabel(current []queue.Label) (add, remove []queue.Label) {
	want := labels[n.State]
	if !want.In(current) {
		add = append(add, want)
	}
	return add, queue.Filter(current, func(l queue.Label) bool { return l.In(labels[:]) && !l.Is(want) })
}

// Block is a fenced block from which Extract reads the same note; put it after a blank line.
// The text cannot close its fence, so no command, mention or HTML in it takes effect.
// A missing note gives an empty block to fill in.
func (n Note) Block() string {
	if n.State == None {
		n.Text = "NONE"
	}
	return text.Fenced("release-note", n.Text) + "\n"
}
