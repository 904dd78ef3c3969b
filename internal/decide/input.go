package decide

import (
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/decide/gate"
	"github.com/submitqueue/submit-queue/internal/kube/owners"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// Input is one pull request, with its conversation read once for all the questions that follow.
type Input struct {
	Gate gate.Input
	Kube gate.Input
}

// inputFacts are all that an Input is made from, beside the pull request.
type inputFacts struct {
	now             time.Time
	self            queue.Login
	served          bool
	settings        config.Settings
	rules           queue.Rules
	headChecks      checks.Options
	writers, admins map[queue.Login]bool // by Login.Key
	pushed          gate.PushTime
	change          *owners.Change // nil unless the changed files are known
	changeAsked     bool
}

func newInput(f inputFacts, pr queue.PullRequest) Input {
	s := f.settings
	frozen := slices.Clone(s.BlockMilestones)
	for i, title := range frozen {
		if strings.EqualFold(title, config.NoMilestone) {
			frozen[i] = ""
		}
	}
	labels := s.Labels
	facts := gate.Facts{Now: f.now, Self: f.self, Writers: f.writers, Admins: f.admins, PushTime: f.pushed}
	if f.change != nil {
		facts.Files, facts.FilesKnown = f.change.Files(), true
	}
	if s.Owners { // approved only mirrors what OWNERS say
		labels = append([]queue.Label{labels[0]}, slices.DeleteFunc(slices.Clone(labels[1:]), queue.ApprovedLabel.Is)...)
		facts.Change, facts.Unlisted = f.change, f.changeAsked && f.change == nil
	}
	in := gate.Open(gate.Options{Served: f.served, Labels: labels, BlockLabels: s.BlockLabels, Priority: s.Priority,
		Approvals: s.Approvals, KeepApprovals: s.KeepApprovals, TrustedBots: s.TrustedBots, HeadChecks: f.headChecks,
		Rules: f.rules, Workflow: gate.Workflow{AnyLabels: s.AnyLabels, BlockMilestones: frozen, BlockWIP: s.BlockWIP,
			MilestoneOrder: s.MilestoneOrder, KeepPlace: s.KeepPlace, ChatCommands: s.ChatCommands, Owners: s.Owners,
			ReleaseNotes: s.ReleaseNotes, CherryPicks: s.CherryPicks}}, facts, pr)
	return Input{in, in}
}

// People lists those whose permission bears on the pull request and is not among the facts.
func (in Input) People() []queue.Login { return in.Gate.People() }

// NeedsPushTime reports whether anything turns on when the head was pushed, and nobody has looked that up.
func (in Input) NeedsPushTime() bool { return in.Gate.NeedsPushTime() }

// Pending is what the pull request's commands still ask of the queue.
func (in Input) Pending() gate.Pending { return in.Gate.Pending() }
