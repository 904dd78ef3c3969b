package decide

import (
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/decide/depend"
	"github.com/submitqueue/submit-queue/internal/decide/gate"
	"github.com/submitqueue/submit-queue/internal/kube"
	"github.com/submitqueue/submit-queue/internal/kube/owners"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// Input is one pull request, with its conversation read once for all the questions that follow.
type Input struct {
	Gate gate.Input
	Kube kube.Input
}

// inputFacts are all that an Input is made from, beside the pull request.
type inputFacts struct {
	now             time.Time
	self            queue.Login
	served          bool
	anyAutoQueue    bool
	settings        config.Settings
	rules           queue.Rules
	headChecks      checks.Options
	writers, admins map[queue.Login]bool // by Login.Key
	pushed          gate.PushTime
	change          *owners.Change // nil unless the changed files are known
	changeAsked     bool
	relayed         []queue.Command
	confirmed       depend.Confirmed
}

// newInput is the one place where the Kubernetes workflow meets the gate.
func newInput(f inputFacts, pr queue.PullRequest) Input {
	s := f.settings
	workflow := kubeOptions(s)
	rules := gate.Options{Served: f.served, Label: s.Labels[0], Priority: s.Priority, Approvals: s.Approvals,
		KeepApprovals: s.KeepApprovals, HeadChecks: f.headChecks, Rules: f.rules, AutoQueue: s.AutoQueue,
		AnyAutoQueue: f.anyAutoQueue, Zone: s.Calendar.Zone()}
	rules.OtherLabels, rules.BlockLabels, rules.NeverBlock = workflow.Labels(s.Labels[1:], s.BlockLabels)
	gateFacts := gate.Facts{PushTime: f.pushed, Relayed: f.relayed, Confirmed: f.confirmed}
	if f.change != nil {
		gateFacts.Files, gateFacts.FilesKnown = f.change.Files(), true
	}
	kubeFacts := kube.Facts{Served: f.served, Admins: f.admins, Label: rules.Label,
		Helpful: slices.Concat(s.Labels, s.Priority), Blocks: rules.Blocks}
	if s.Owners {
		kubeFacts.Change = f.change
	}

	rights := command.Rights{Self: f.self, Author: pr.Author, Writers: f.writers, TrustedBots: s.TrustedBots}
	conversation := command.Read(pr, f.now, workflow.Grant(rights, kubeFacts, f.changeAsked), workflow.Dialect())
	g := gate.Open(rules, gateFacts, conversation)
	kubeFacts.AfterPush, kubeFacts.LacksPushTime, kubeFacts.Voided = g.AfterPush, g.LacksPushTime(), g.Voided()
	k := kube.Open(workflow, kubeFacts, conversation)

	g.Extras = gate.Extras{Conditions: k.Conditions, Moments: k.Moments(), NeedsPushTime: k.NeedsPushTime(),
		Endorsed: k.Endorsed()}
	g.Extras.Adding, g.Extras.Removing = k.Changing()
	g.Extras.Due, g.Extras.Since = k.Rank()
	return Input{g, k}
}

func kubeOptions(s config.Settings) kube.Options {
	frozen := slices.Clone(s.BlockMilestones)
	for i, title := range frozen {
		if strings.EqualFold(title, config.NoMilestone) {
			frozen[i] = ""
		}
	}
	return kube.Options{AnyLabels: s.AnyLabels, BlockMilestones: frozen, BlockWIP: s.BlockWIP,
		MilestoneOrder: s.MilestoneOrder, KeepPlace: s.KeepPlace, ChatCommands: s.ChatCommands, Owners: s.Owners,
		ReleaseNotes: s.ReleaseNotes, CherryPicks: s.CherryPicks}
}

// People lists those whose permission bears on the pull request and is not among the facts.
func (in Input) People() []queue.Login {
	switch {
	case in.linkedLate():
		return in.unknown(slices.Concat(in.Kube.People(), in.Gate.People(), in.Gate.Labeller()))
	case in.Gate.Pull.State == queue.PullOpen || in.Kube.HasPicks():
		return in.unknown(append(in.Kube.People(), in.Gate.People()...))
	}
	return nil
}

func (in Input) unknown(people []queue.Login) []queue.Login {
	return slices.DeleteFunc(people, func(who queue.Login) bool {
		_, known := in.Gate.Rights.Writers[who.Key()]
		return known || who == "" || who.Bot()
	})
}

// linkedLate reports whether it takes the time of the consent to tell which issues a landed pull request may close.
func (in Input) linkedLate() bool {
	pr := in.Gate.Pull
	comment, _ := in.Gate.OwnComment(stored.StatusComment)
	untidy := comment.Marker.Head != pr.Head || comment.Marker.Tidy == stored.TidyOwed
	return untidy && (!pr.Edited.IsZero() && len(text.ClosedIssues(pr.Body)) > 0 ||
		!in.Gate.LastEvent(queue.Connected, "").At.IsZero())
}

// NeedsPushTime reports whether anything depends on when the head was pushed, and nobody has looked that up.
func (in Input) NeedsPushTime() bool { return in.Gate.NeedsPushTime() }

// Pending is what a pull request's commands still ask of the queue, but for Kube's Requests and Picks.
type Pending struct {
	gate.Pending
	NoNote bool // add the label that says it needs no release note
}

// Any reports whether there is something to do.
func (p Pending) Any() bool {
	return p.Label || p.Unlabel || p.NoNote || p.AutoMergeOff || len(p.Denied)+len(p.Tries)+len(p.Asked) > 0
}

// Pending holds the denials of both sides, /help and /status to one limit on answers.
func (in Input) Pending() Pending {
	p := in.Gate.Pending()
	noNote, denied := in.Kube.Pending()
	worth := in.Gate.WorthAnswering(slices.Concat(p.Denied, denied, p.Asked))
	p.Denied = queue.Filter(worth, func(c queue.Command) bool { return c.Denial != "" })
	p.Asked = queue.Filter(worth, func(c queue.Command) bool { return c.Denial == "" })
	return Pending{p, noNote}
}
