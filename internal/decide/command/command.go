// Package command finds the commands that people write in comments, reviews and descriptions.
// It says what was asked for; who may ask, and whether the arguments make sense, is the caller's to judge.
package command

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Name is a command's word, in lower case and without the slash.
type Name string

// The commands.
const (
	Merge           Name = "merge"
	Cancel          Name = "cancel"
	Retry           Name = "retry"
	Try             Name = "try"
	LGTM            Name = "lgtm"
	Approve         Name = "approve"
	Hold            Name = "hold"
	Assign          Name = "assign"
	Unassign        Name = "unassign"
	CC              Name = "cc"
	UnCC            Name = "uncc"
	CherryPick      Name = "cherry-pick"
	ReleaseNoteNone Name = "release-note-none"
	Kind            Name = "kind"
	Sig             Name = "sig"
	Area            Name = "area"
	Priority        Name = "priority"
	RemoveKind      Name = "remove-kind"
	RemoveSig       Name = "remove-sig"
	RemoveArea      Name = "remove-area"
	RemovePriority  Name = "remove-priority"
)

const cancelWord = "cancel"

// grants are the commands that bring a merge nearer, Hold in its undoing form.
var grants = []Name{Merge, Retry, Try, LGTM, Approve, Hold, ReleaseNoteNone}

// Command is one thing that a line asks for.
type Command struct {
	Name Name
	Args []string // the words after the name, as typed, without HTML comments; a stop's reason is left out
	Line string   // the whole line, trimmed; a user's text, to be escaped wherever it is shown
	// Unclear marks a grant that may not be meant, such as "/merge?" or "- /lgtm". It is answered, never carried out.
	Unclear bool

	midSentence bool // as in "we should /hold this"
}

// Stops reports whether the command can only keep a pull request from merging: /cancel, /hold, /lgtm cancel
// or /approve cancel. Such a command counts in any punctuation, emphasis or list, and anywhere in a sentence.
func (c Command) Stops() bool {
	return c.Name == Cancel || c.Name == Hold && !c.Cancels() || (c.Name == LGTM || c.Name == Approve) && c.Cancels()
}

// Cancels reports whether this is the undoing form, as in "/hold cancel".
// Prow's /unhold, /remove-hold, /remove-lgtm and /remove-approve are parsed to that form.
func (c Command) Cancels() bool { return len(c.Args) > 0 && strings.EqualFold(c.Args[0], cancelWord) }

// Logins reads the arguments as accounts: "/cc @ann, bob" names ann and bob.
func (c Command) Logins() []queue.Login {
	var logins []queue.Login
	for _, word := range c.items() {
		if login := queue.Login(strings.TrimPrefix(word, "@")); login != "" {
			logins = append(logins, login)
		}
	}
	return logins
}

// Approves reports whether this is an /approve with no argument but Prow's no-issue. Any other may be a mistyped cancel.
func (c Command) Approves() bool {
	bare := len(c.Args) == 0 || len(c.Args) == 1 && strings.EqualFold(c.Args[0], "no-issue")
	return c.Name == Approve && bare && !c.Unclear
}

// AboutLabels reports whether this is /kind, /sig, /area, /priority or a /remove- form of them.
func (c Command) AboutLabels() bool {
	return slices.Contains([]Name{Kind, Sig, Area, Priority}, Name(strings.TrimPrefix(string(c.Name), "remove-")))
}

// Labels gives the labels that /kind, /sig, /area, /priority or a /remove- form of them names,
// and whether they are to go. For any other command there are none.
func (c Command) Labels() (labels []queue.Label, remove bool) {
	if !c.AboutLabels() {
		return nil, false
	}
	family, remove := strings.CutPrefix(string(c.Name), "remove-")
	for _, word := range c.items() {
		labels = append(labels, queue.Label(family+"/"+strings.TrimPrefix(strings.ToLower(word), family+"/")))
	}
	return labels, remove
}

// items splits the arguments at commas too.
func (c Command) items() []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(c.Args, " "), ",", " "))
}
