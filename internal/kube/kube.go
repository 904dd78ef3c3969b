// Package kube owns the optional Kubernetes workflow: Prow's commands, approval by OWNERS files, release notes,
// milestones and cherry-picks. It knows nothing of the gate, for which it only makes data: rights, a dialect of
// commands, conditions, a rank, and labels that are about to change.
package kube

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/kube/chat"
	"github.com/submitqueue/submit-queue/internal/kube/cherrypick"
	"github.com/submitqueue/submit-queue/internal/kube/notes"
	"github.com/submitqueue/submit-queue/internal/kube/owners"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// Options are the parts of the workflow that are on for one base, as in the config.
type Options struct {
	AnyLabels                 []queue.Label
	BlockMilestones           []string // the empty title stands for none
	BlockWIP                  bool
	MilestoneOrder, KeepPlace bool
	ChatCommands, Owners      bool
	ReleaseNotes, CherryPicks bool
}

// Facts are what the queue and its gate know about the pull request.
type Facts struct {
	Served bool                 // its base has a queue
	Change *owners.Change       // nil unless OWNERS apply and the changed files are known
	Admins map[queue.Login]bool // by Login.Key, for everyone that Rescuers named

	Label   queue.Label   // the queue's
	Helpful []queue.Label // all that are required, or give priority
	Blocks  func(queue.Label) bool

	AfterPush     func(at time.Time, named queue.SHA) bool // whether something was said after the head was pushed
	LacksPushTime bool                                     // the time of that push has yet to be looked up
	Voided        time.Time                                // when the branch was last rewritten, or the base changed
}

// Dialect says which of Prow's commands are understood.
func (o Options) Dialect() command.Dialect {
	d := command.Dialect{Everywhere: o.ChatCommands || o.Owners || o.ReleaseNotes || o.CherryPicks}
	if o.ChatCommands {
		d.Aliases = map[command.Name]command.Name{command.LGTM: command.Merge}
		d.Stops = []command.Name{command.Hold, command.Approve}
	} else if o.Owners {
		d.Stops = []command.Name{command.Approve}
	}
	return d
}

// Grant amends the rights. With chat commands consent is a /lgtm, which the author cannot give, and those
// whom the OWNERS of a changed file name can. changeAsked says that GitHub was asked for the changed files.
func (o Options) Grant(r command.Rights, f Facts, changeAsked bool) command.Rights {
	if o.ChatCommands {
		actions := []command.Action{command.Consent, command.Withdraw, command.Review}
		r.PeerReview, r.Grants = true, append(r.Grants, command.Grant{To: f.Change.Reviews, Actions: actions})
	}
	if o.ownersUnknown(f) {
		r.GrantsUnread, r.GrantsUnreadable = !changeAsked, changeAsked
	}
	return r
}

func (o Options) ownersUnknown(f Facts) bool { return o.Owners && f.Served && f.Change == nil }

// Labels amends the labels that the config requires beside the queue's, and those that block. A label that only shows a
// condition may lag behind it, so it is neither required nor blocks.
func (o Options) Labels(required, block []queue.Label) (_, _, neverBlock []queue.Label) {
	if o.Owners {
		required = slices.DeleteFunc(slices.Clone(required), queue.ApprovedLabel.Is)
	}
	if o.ChatCommands {
		block = append(slices.Clone(block), queue.HoldLabel)
	}
	if o.ReleaseNotes {
		neverBlock = []queue.Label{notes.LabelNeeded}
	}
	return required, block, neverBlock
}

// Input is one pull request under the workflow.
type Input struct {
	Options
	Facts
	command.Conversation
	requests chat.Requests
}

// Open reads a pull request's chat commands, once for all the questions that follow.
func Open(o Options, f Facts, c command.Conversation) Input {
	in := Input{Options: o, Facts: f, Conversation: c}
	if o.ChatCommands && c.Pull.State == queue.PullOpen {
		in.requests = chat.Read(in.chatOptions(), c)
	}
	return in
}

func (in Input) chatOptions() chat.Options {
	guarded := func(l queue.Label) bool { return in.helps(l) || in.Blocks(l) }
	return chat.Options{Label: in.Label, Guarded: guarded, Blocks: in.Blocks, ApproveLabels: !in.Owners}
}

// helps reports whether a label helps a pull request to merge, or to merge sooner.
func (in Input) helps(l queue.Label) bool {
	return l.In(in.Helpful) || l.In(in.AnyLabels) || l.Is(queue.ApprovedLabel)
}

// Changing lists the labels that bear on merging, and that a command is about to add or remove.
func (in Input) Changing() (adding, removing []queue.Label) {
	for _, r := range in.requests.Pending {
		if r.Binding && r.Off {
			removing = append(removing, queue.Label(r.Name))
		} else if r.Binding {
			adding = append(adding, queue.Label(r.Name))
		}
	}
	return adding, removing
}

// Requests is what /hold, /assign, /cc and the label commands still ask.
func (in Input) Requests() chat.Requests {
	if in.ownersUnknown(in.Facts) {
		return chat.Requests{}
	}
	// GitHub may refuse a request, which then needs an answer. So an outsider who is out of answers is ignored.
	pending := slices.DeleteFunc(slices.Clone(in.requests.Pending), func(r chat.Request) bool {
		return !r.Command.By.Is(in.Pull.Author) && in.OutOfAnswers(r.Command.By)
	})
	return chat.Requests{Pending: pending, Denied: in.WorthAnswering(in.requests.Denied)}
}

// Pending reports whether a /release-note-none is to be carried out, and lists each of those and each /approve that is
// denied.
func (in Input) Pending() (noNote bool, denied []queue.Command) {
	if in.Pull.State != queue.PullOpen || in.ownersUnknown(in.Facts) {
		return false, nil
	}
	noNote, denied = in.noNote()
	return noNote, append(in.deniedApprovals(), denied...)
}

// Picks lists the cherry-picks that have no answer yet.
func (in Input) Picks() []cherrypick.Request { return cherrypick.Requests(in.Conversation) }

// HasPicks reports whether a cherry-pick was ever asked for. No other command outlives the pull request.
func (in Input) HasPicks() bool {
	isPick := func(c queue.Command) bool { return c.Name == command.CherryPick }
	return in.CherryPicks && slices.ContainsFunc(in.Commands, isPick)
}

// People lists those whose permission bears on one of the workflow's commands, or on an approval.
func (in Input) People() (people []queue.Login) {
	for _, c := range in.Commands {
		if in.needsPermission(c) {
			people = append(people, c.By)
		}
	}
	for _, c := range in.noNoteCommands() {
		if !c.By.Is(in.Pull.Author) && in.Rights.NeedsPermission(c.By) {
			people = append(people, c.By)
		}
	}
	for _, r := range in.Pull.AllReviews {
		if r.State == queue.Approving && in.orphaned() {
			people = append(people, r.Author)
		}
	}
	return people
}

func (in Input) needsPermission(c queue.Command) bool {
	switch {
	case in.CherryPicks && c.Name == command.CherryPick:
		return !c.Answered
	case in.Owners && c.Name == command.Approve:
		return in.Change != nil && !c.Answered && (!in.Change.Reviews(c.By) || in.orphaned())
	case c.Name == command.Hold && !in.Rights.NeedsPermission(c.By):
		return command.Cancels(c) && c.By.Is(in.Pull.Author) // an author who can push may lift anyone's hold
	}
	return in.ChatCommands && in.chatOptions().Binding(c)
}
