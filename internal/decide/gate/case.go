// Package gate decides who is eligible, why not, and in which order.
package gate

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/kube/chat"
	"github.com/submitqueue/submit-queue/internal/kube/owners"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Options are the rules of one base.
type Options struct {
	Served        bool // the base has a queue
	Labels        []queue.Label
	BlockLabels   []queue.Label
	Priority      []queue.Label
	Approvals     int
	KeepApprovals bool
	TrustedBots   []queue.Login
	HeadChecks    checks.Options
	Rules         queue.Rules
	Workflow
}

// Workflow holds the parts of the Kubernetes workflow, as in the config. Its zero value has them all off.
type Workflow struct {
	AnyLabels                 []queue.Label
	BlockMilestones           []string // the empty title stands for none
	BlockWIP                  bool
	MilestoneOrder, KeepPlace bool
	ChatCommands, Owners      bool
	ReleaseNotes, CherryPicks bool
}

// Facts are what the gate knows beside the pull request itself.
type Facts struct {
	Now      time.Time
	Self     queue.Login          // the account that the queue acts as
	Writers  map[queue.Login]bool // by Login.Key, for everyone that People named
	PushTime PushTime
	Change   *owners.Change       // nil unless OWNERS apply and the changed files are known
	Unlisted bool                 // the changed files were asked for, and could not be listed
	Admins   map[queue.Login]bool // by Login.Key, for everyone that Rescuers named

	Files      []string // that it changes, with both names of a rename
	FilesKnown bool
}

// Input is one pull request before the gate.
type Input struct {
	Options
	Facts
	Pull   queue.PullRequest
	notes  []OwnComment
	given  []command.Given
	orders []queue.Command
	wishes chat.Requests
}

// OwnComment is one of the queue's own comments.
type OwnComment struct {
	queue.Comment
	Marker stored.CommentMarker
}

// Open reads a pull request's conversation, once for all the questions that follow.
func Open(o Options, f Facts, pr queue.PullRequest) Input {
	c := Input{Options: o, Facts: f, Pull: pr}
	if at, ok := c.witnessed(); ok {
		c.PushTime = PushTime{Known: true, At: at}
	}
	for _, comment := range pr.Comments {
		// The queue may have run as another account before, but never as one that cannot push.
		if m, ok := stored.ReadCommentMarker(comment.Body); ok && (comment.Author.Is(f.Self) || comment.Author.Bot() || c.writer(comment.Author)) {
			c.notes = append(c.notes, OwnComment{comment, m})
		}
	}
	c.given = c.readGiven()
	c.orders = c.readOrders()
	if c.ChatCommands && pr.State == queue.PullOpen {
		c.wishes = chat.Read(c.chatOptions(), pr, c.given)
	}
	return c
}

// People lists those whose permission bears on this case and is not among the facts.
func (c Input) People() []queue.Login {
	people := c.commanders()
	if c.Pull.State != queue.PullOpen && !slices.ContainsFunc(c.given, c.isPick) {
		return nil
	}
	for _, o := range c.orders {
		if consent := o.Name == string(command.Merge) || o.Name == string(command.Cancel); !consent || !c.rightsKnown(o.By) {
			people = append(people, o.By)
		}
	}
	for _, comment := range c.Pull.Comments {
		if _, ok := stored.ReadCommentMarker(comment.Body); ok && !comment.Author.Is(c.Self) {
			people = append(people, comment.Author)
		}
	}
	if _, approved := c.approvalConsent(); c.Labelled() && !approved {
		people = append(people, c.lastEvent(queue.Labeled, c.Labels[0]).Actor)
	}
	return slices.DeleteFunc(people, func(who queue.Login) bool {
		_, known := c.Writers[who.Key()]
		return known || who == "" || who.Bot()
	})
}

// OwnComment finds the queue's newest comment of a kind.
func (c Input) OwnComment(kind stored.CommentKind) (OwnComment, bool) {
	for _, note := range slices.Backward(c.notes) {
		if note.Marker.Kind == kind {
			return note, true
		}
	}
	return OwnComment{}, false
}

// OwnComments lists the queue's comments, oldest first.
func (c Input) OwnComments() []OwnComment { return c.notes }

// Labelled reports whether the pull request carries the label that queues it.
func (c Input) Labelled() bool { return c.Labels[0].In(c.Pull.Labels) }

func (c Input) writer(who queue.Login) bool { return c.Writers[who.Key()] }

// trusted reports whether this account can push, or is a bot that counts as if it could.
func (c Input) trusted(who queue.Login) bool { return c.writer(who) || who.In(c.TrustedBots) }

// reviewer reports whether this account is trusted or, with chat commands, named by the OWNERS of a changed file.
func (c Input) reviewer(who queue.Login) bool {
	return c.trusted(who) || c.ChatCommands && c.Change.Reviews(who)
}

// ownWork reports whether this account's consent is void because it wrote the change.
func (c Input) ownWork(who queue.Login) bool { return c.ChatCommands && who.Is(c.Pull.Author) }

// lastEvent is zero if there is none. Events that concern no label have the empty one.
func (c Input) lastEvent(kind queue.EventKind, label queue.Label) queue.Event {
	for _, e := range slices.Backward(c.Pull.Events) {
		if e.Kind == kind && e.Label.Is(label) {
			return e
		}
	}
	return queue.Event{}
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
