package decide

import (
	"cmp"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// obeyCommands carries out the commands that add or remove the label that queues a pull request.
func (s *State) obeyCommands(step *Step) {
	for _, pr := range s.Open() {
		label := s.Verdict(pr.Number).Label
		switch pending := s.inputs[pr.Number].Pending(); {
		case pending.Label:
			step.spend(Starting, 1, append(s.whyLabelled(pr, pending), queue.AddLabel{Pull: pr.Number, Label: label})...)
		case pending.Unlabel:
			step.spend(Starting, 1, s.unlabel(pr.Number, label)...)
		}
	}
}

// whyLabelled is what must be on record before the label, so that the label goes again when its reason does.
// One that cannot pass for the word of the queue's own account need not wait for a confirmation that GitHub refuses.
func (s *State) whyLabelled(pr *queue.PullRequest, pending Pending) (effects []queue.Effect) {
	mayConsent := !s.Repo.Self.Bot() || s.Repo.Self.In(s.Settings.TrustedBots)
	if c := pending.Relay; c.Above != 0 {
		effects = append(effects, queue.PostComment{Pull: pr.Number, Body: stored.RelayOf(c).On(wording.Relay(c))})
	}
	if c := pending.Delegation; c.Name != "" {
		confirmation := queue.PostComment{Pull: pr.Number, Body: stored.ConfirmationOf(c).On(wording.Delegation(c, *pr))}
		if mayConsent || !s.failed(confirmation) {
			effects = append(effects, confirmation)
		}
	}
	if in := s.inputs[pr.Number].Gate; len(effects) == 0 && mayConsent && !in.Rights.PeerReview && !in.SaidItLabels() {
		marker := stored.Labelling(in.LastEvent(queue.Unlabeled, in.Label).At)
		if note := (queue.PostComment{Pull: pr.Number, Body: marker.On(wording.Labelling(in.Label))}); !s.failed(note) {
			effects = append(effects, note)
		}
	}
	return effects
}

// mostUnlabelNotes bounds the comments on a removal that keeps failing, each of which holds only for some minutes.
const mostUnlabelNotes = 3

// unlabel says that this is the queue's doing, if a person with the same account could mean more by it: to stop those
// below, or to keep approvals from queuing it. Only the first is worth holding the removal up for.
func (s *State) unlabel(n queue.Number, label queue.Label) []queue.Effect {
	in := s.inputs[n].Gate
	marker := stored.Unlabelling(in.LastEvent(queue.Labeled, label).At)
	note := queue.PostComment{Pull: n, Body: marker.On(wording.Unlabelling(label))}
	said := queue.Filter(in.OwnComments(), func(own command.OwnComment) bool { return own.Marker == marker })
	holds := func(own command.OwnComment) bool { return s.Now.Sub(own.At) < command.LatestRepeat/2 }
	owed := len(said) < mostUnlabelNotes && !slices.ContainsFunc(said, holds)
	remove := queue.RemoveLabel{Pull: n, Label: label}
	switch {
	case s.Repo.Self.Bot() || !owed || s.failed(note):
	case s.speaksForStack(n):
		return []queue.Effect{note, remove}
	case in.AutoQueue:
		return []queue.Effect{remove, note}
	}
	return []queue.Effect{remove}
}

// anyonesDenials are those that someone with no rights at all can cause, if only on their own pull request.
var anyonesDenials = []queue.Denial{
	queue.NotAllowed, queue.NotApprover, queue.OwnWork, queue.TakenAsCancel, queue.HasNote, queue.NeedsNote,
	queue.Undelegated,
}

// denyCommands answers each command that will not be carried out.
func (s *State) denyCommands(step *Step) {
	for _, v := range s.unlandedVerdicts() {
		pending := s.inputs[v.Pull.Number].Pending()
		if pending.RecordPush && v.State != queue.Ejected {
			if v.PushedAt = s.headsSeen(); step.spend(Answering, 1, s.putStatus(step, v)...) {
				continue // the answer asks for the command again, which takes that record
			}
		}
		s.deny(step, v, pending.Denied)
	}
}

// deny answers commands with their denials.
func (s *State) deny(step *Step, v queue.Verdict, denied []queue.Command) {
	if len(denied) == 0 {
		return
	}
	n := v.Pull.Number
	for _, c := range s.lookedUp(n, denied) {
		if tier, ok := s.tierOfAnswer(step, c); ok {
			step.spend(tier, 1, s.answer(step, n, stored.AnswerTo(c), wording.Denial(c, v))...)
		}
	}
}

// answerAsks answers /help and /status, and confirms /delegate.
func (s *State) answerAsks(step *Step) {
	for _, v := range s.unlandedVerdicts() {
		n := v.Pull.Number
		for _, c := range s.lookedUp(n, s.inputs[n].Pending().Asked) {
			marker := stored.AnswerTo(c)
			var words string
			switch c.Name {
			case command.Delegate:
				marker, words = stored.ConfirmationOf(c), wording.Delegation(c, v.Pull)
			case command.Status:
				words = wording.StatusAnswer(c, s.Repo.URL, s.view(), v)
			default:
				words = wording.Help(c, v, s.Settings, s.inputs[n].Gate.HearsButton())
			}
			if tier, ok := s.tierOfAnswer(step, c); ok {
				step.spend(tier, 1, s.answer(step, n, marker, words)...)
			}
		}
	}
}

// lookedUp leaves out the commands of strangers whose permission has yet to be looked up. They count for nothing, but
// nobody is told that they have no rights before GitHub has said so.
func (s *State) lookedUp(n queue.Number, commands []queue.Command) []queue.Command {
	unknown := map[queue.Login]bool{}
	for _, who := range s.inputs[n].People() {
		unknown[who.Key()] = true
	}
	return queue.Filter(commands, func(c queue.Command) bool { return !unknown[c.By.Key()] })
}

// tierOfAnswer reports false for an outsider, once the hour has had its share of answers.
func (s *State) tierOfAnswer(step *Step, c queue.Command) (Tier, bool) {
	if s.Repo.Writers[c.By.Key()] || !slices.Contains(anyonesDenials, c.Denial) && !command.Asks(c) {
		return Answering, true
	}
	if step.upTo < Outsiders {
		return Outsiders, false
	}
	if step.answers == 0 {
		step.answers = s.Repo.answersSince(s.Run, s.Now.Add(-time.Hour))
	}
	step.answers++
	return Outsiders, step.answers <= answersPerHour
}

// unlandedVerdicts lists those of the pull requests that are open and have not landed, by number.
func (s *State) unlandedVerdicts() (all []queue.Verdict) {
	for _, pr := range s.Open() {
		if v := *s.Verdict(pr.Number); v.State != queue.Merged {
			all = append(all, v)
		}
	}
	return all
}

// answer replies to a command, which marks it as dealt with. One that a comment gave twice gets one answer.
func (s *State) answer(step *Step, n queue.Number, marker stored.CommentMarker, words string) []queue.Effect {
	given := func(c command.OwnComment) bool { return c.Marker == marker }
	if slices.ContainsFunc(s.inputs[n].Gate.OwnComments(), given) || !step.claim([2]any{n, marker}) {
		return nil
	}
	return []queue.Effect{queue.PostComment{Pull: n, Body: marker.On(words)},
		did(queue.DidAnswer, n, cmp.Or(marker.Command, string(command.Delegate)))}
}
