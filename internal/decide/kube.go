package decide

import (
	"errors"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/kube/chat"
	"github.com/submitqueue/submit-queue/internal/kube/notes"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// kubeFacts are what a cycle learns for the Kubernetes workflow alone.
type kubeFacts struct {
	tips  map[queue.Branch]queue.SHA // of the targets of cherry-picks; empty for one that does not exist
	picks map[queue.Branch]*pick     // by their own branches
}

func newKubeFacts() kubeFacts {
	return kubeFacts{map[queue.Branch]queue.SHA{}, map[queue.Branch]*pick{}}
}

// keepsLabels reports whether a part of the Kubernetes workflow is on that labels pull requests.
func keepsLabels(s config.Settings) bool { return s.ChatCommands || s.Owners || s.ReleaseNotes }

// CherryPicks reports whether any base takes /cherry-pick.
func (r *Repo) CherryPicks() bool {
	return r.Any(func(s config.Settings) bool { return s.CherryPicks })
}

// watchesAll reports whether the Kubernetes workflow may have work on any pull request that has changed. A review, a
// push or a new description leaves no comment.
func (r *Repo) watchesAll() bool { return r.CherryPicks() || r.Any(keepsLabels) }

// NeedAssignments lists the pull requests on which a recent command is about assignees or reviewers.
func (r *Repo) NeedAssignments(now time.Time) (all []queue.Number) {
	recent := func(c queue.Command) bool { return chat.AboutPeople(c) && now.Sub(c.At) < command.Window }
	for n, pr := range r.Pulls {
		if pr.State == queue.PullOpen && r.settings(pr.Trunk()).ChatCommands &&
			slices.ContainsFunc(command.In(*pr, true), recent) {
			all = append(all, n)
		}
	}
	slices.Sort(all)
	return all
}

// obeyChat carries out /release-note-none, /hold, /assign, /cc and the label commands. It answers last, since an
// answer settles all that its command named.
func (s *State) obeyChat(step *Step) {
	if !keepsLabels(s.Settings) {
		return
	}
	for _, v := range s.unlandedVerdicts() {
		n, in := v.Pull.Number, s.inputs[v.Pull.Number]
		if in.Pending().NoNote {
			step.once(queue.AddLabel{Pull: n, Label: notes.LabelNone})
		}
		requests, before := in.Kube.Requests(), len(step.Effects)
		adds := func(r chat.Request) bool { return r.Kind == chat.Label && !r.Off && !r.Binding }
		needsLabels := step.upTo >= Informing && s.Repo.labels == nil && slices.ContainsFunc(requests.Pending, adds)
		if needsLabels && step.once(queue.ReadLabels{}) {
			return // so that the requests are granted in order
		}
		denied, waits := slices.Clone(requests.Denied), false
		for _, r := range requests.Pending {
			var wait bool
			if r.Command.Denial, wait = s.grant(step, n, r); r.Command.Denial != "" {
				denied = append(denied, r.Command)
			}
			waits = waits || wait
		}
		if waits || len(step.Effects) > before {
			continue
		}
		// Answers are outside the limit on chores, so that a denial is reported even in a full cycle.
		s.deny(step, v, chat.Answers(denied))
	}
}

func (s *State) grant(step *Step, n queue.Number, r chat.Request) (denial queue.Denial, waits bool) {
	add := queue.AddLabel{Pull: n, Label: queue.Label(r.Name), Chore: !r.Binding}
	assign := queue.Assign{Pull: n, Who: queue.Login(r.Name), Review: r.Kind == chat.Reviewer, Remove: r.Off}
	switch {
	case errors.Is(s.tried[keyOf(assign)], queue.ErrDeclined):
		return queue.CannotAsk, false
	case r.Kind != chat.Label:
		return "", step.chore(assign, did(queue.DidAssign, n, string(r.Command.Name)+" "+r.Name))
	case r.Binding && r.Off:
		return "", step.spend(Starting, 1, queue.RemoveLabel(add)) || s.failed(queue.RemoveLabel(add))
	case r.Binding:
		return "", step.spend(Starting, 1, add) || s.failed(add)
	case r.Off:
		return "", step.chore(queue.RemoveLabel(add))
	case step.upTo < Informing:
		return "", true
	}
	existing, known := s.existingLabels(step, add.Label)
	if len(existing) == 0 && known {
		return queue.NoSuchLabel, false
	}
	return "", !known || step.chore(queue.AddLabel{Pull: n, Label: existing[0], Chore: true})
}

// existingLabels keeps the labels that the repository has, as it spells them. Adding any other would create it.
func (s *State) existingLabels(step *Step, labels ...queue.Label) (existing []queue.Label, known bool) {
	if len(labels) > 0 && s.Repo.labels == nil {
		step.once(queue.ReadLabels{})
		return nil, false
	}
	return slices.DeleteFunc(slices.Clone(s.Repo.labels), func(l queue.Label) bool { return !l.In(labels) }), true
}

// labelsPerHour leaves most of the hour's writes to landings. A new run cannot see all that earlier ones wrote, so a
// backlog of labels would otherwise run into GitHub's limit and stop the queue.
const labelsPerHour = 150

// updateLabels keeps those that show approval, the release note and the folders touched. No verdict waits for them.
func (s *State) updateLabels(step *Step) {
	if !s.Served || !s.Settings.Owners && !s.Settings.ReleaseNotes {
		return
	}
	left := labelsPerHour - len(s.Repo.labelWrites(s.Now))
	for _, v := range s.unlandedVerdicts() {
		if step.chores >= left {
			return
		}
		n, in := v.Pull.Number, s.inputs[v.Pull.Number].Kube
		add, remove := in.ConditionLabels()
		byFolder, known := s.existingLabels(step, in.OwnersLabels()...)
		if !known && len(step.Effects) > 0 {
			return
		}
		for _, label := range remove {
			step.chore(queue.RemoveLabel{Pull: n, Label: label, Chore: true})
		}
		for _, label := range slices.Concat(add, byFolder) {
			step.chore(queue.AddLabel{Pull: n, Label: label, Chore: true})
		}
	}
}
