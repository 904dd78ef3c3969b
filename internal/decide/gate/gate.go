// Package gate owns the verdict on one pull request: whether its head has consent, which conditions it meets, what its
// commands still ask, and its place in line. Nothing is stored: each answer comes from the timeline and the statuses.
package gate

import (
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Options are the rules of one base.
type Options struct {
	Served        bool          // the base has a queue
	Label         queue.Label   // the queue's label, which asks for the merge
	OtherLabels   []queue.Label // that are required too
	BlockLabels   []queue.Label // patterns
	NeverBlock    []queue.Label // whatever pattern they fit
	Priority      []queue.Label
	Approvals     int
	KeepApprovals bool
	HeadChecks    checks.Options
	Rules         queue.Rules
	AutoQueue     bool
	AnyAutoQueue  bool           // some base has it
	Zone          *time.Location // of a Merge-After that names none; nil for UTC
}

// Facts are what has been looked up about the pull request.
type Facts struct {
	PushTime   PushTime
	Files      []string // that it changes, with both names of a rename
	FilesKnown bool
	Relayed    []queue.Command           // by /merge stack on pull requests above
	Confirmed  map[queue.Comparison]bool // git's answers to Comparisons
}

// Extras are what optional features add to a verdict. The zero value adds nothing.
type Extras struct {
	// Conditions is also asked about the conversation as it was earlier, to find the place in line.
	Conditions       func(command.Conversation) []queue.Condition
	Moments          []time.Time   // beside the pull request's events and edits, at which those may have been met
	NeedsPushTime    bool          // one of those depends on when the head was pushed
	Adding, Removing []queue.Label // that are about to change, and count as if they had
	Endorsed         bool          // it is shown what it lacks, though nobody has asked for the merge yet
	Due, Since       time.Time     // its rank, as in a Verdict; a zero Since leaves the place to the gate
}

// Input is one pull request before the gate.
type Input struct {
	Options
	Facts
	command.Conversation
	Extras Extras

	commands       []queue.Command // the queue's own that have no answer, each with its Denial
	added, removed queue.Event     // the last of each for the queue's label
	fields         command.Fields
	logged         PushTime // as the activity log has it, where PushTime may come from the queue's status
}

// Open judges a pull request's commands, once for all the questions that follow.
func Open(o Options, f Facts, c command.Conversation) Input {
	in := Input{Options: o, Facts: f, Conversation: c, logged: f.PushTime}
	in.added, in.removed = c.LastEvent(queue.Labeled, o.Label), c.LastEvent(queue.Unlabeled, o.Label)
	in.fields = command.ReadFields(c.Pull.Body)
	if at, ok := in.recordedPush(); ok {
		in.PushTime = PushTime{Known: true, At: at}
	}
	in.Conversation = in.With(append(in.buttonCommands(), in.relayedCommands()...)...)
	if in.commands = in.judgeCommands(); o.AutoQueue {
		in.Conversation = in.With(in.approvalCommands()...)
		in.commands = in.judgeCommands()
	}
	return in
}

// People lists those whose permission bears on the verdict or on a command.
func (in Input) People() (people []queue.Login) {
	for _, c := range in.commands {
		byGrant := (c.Name == command.Merge || c.Name == command.Cancel) && !in.Rights.NeedsPermission(c.By)
		if !byGrant && c.In != queue.InApproval && (!command.Asks(c) || in.Recent(c)) {
			people = append(people, c.By)
		}
	}
	people = append(people, in.relayers()...)
	for _, c := range append(in.dismissedMerges(), in.dismissedBehindLabel()...) {
		people = append(people, c.By)
	}
	for _, comment := range in.Pull.Comments {
		if _, ok := stored.ReadCommentMarker(comment.Body); ok && !comment.Author.Is(in.Rights.Self) {
			people = append(people, comment.Author)
		}
	}
	if in.Labelled() && len(in.approvalConsents()) == 0 {
		people = append(people, in.added.Actor)
	}
	stopped := in.Stopped()
	for _, c := range in.commands { // which may turn out to count, once its author has been looked up
		if c.Name == command.Cancel && (stopped.IsZero() || c.At.Before(stopped)) {
			stopped = c.At
		}
	}
	for _, e := range in.labelsSince(stopped) {
		people = append(people, e.Actor)
	}
	return people
}

// Labeller lists whoever added the label. Where an approval is a consent already, People leaves them out to save a
// request. They then matter only to the time of the last consent.
func (in Input) Labeller() []queue.Login { return []queue.Login{in.added.Actor} }

// Labelled reports whether the pull request carries the queue's label.
func (in Input) Labelled() bool { return in.Label.In(in.Pull.Labels) }
