package decide

import (
	"slices"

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
			step.once(queue.AddLabel{Pull: pr.Number, Label: label})
		case pending.Unlabel:
			step.once(queue.RemoveLabel{Pull: pr.Number, Label: label})
		}
	}
}

// anyonesDenials are those that someone with no rights at all can cause, if only on their own pull request.
var anyonesDenials = []queue.Denial{
	queue.NotAllowed, queue.NotApprover, queue.OwnWork, queue.TakenAsCancel, queue.HasNote, queue.NeedsNote,
}

// denyCommands answers each command that will not be carried out. Anyone can comment, so those answers wait their
// turn in the quota.
func (s *State) denyCommands(step *Step) {
	for _, v := range s.unlandedVerdicts() {
		pending := s.inputs[v.Pull.Number].Pending()
		if pending.RecordPush && v.State != queue.Ejected {
			v.PushedAt = s.Now
			step.once(s.putStatus(step, v)...)
		}
		for _, c := range pending.Denied {
			answer := s.answer(step, v.Pull.Number, stored.AnswerTo(c), wording.Denial(c, v))
			if slices.Contains(anyonesDenials, c.Denial) {
				step.ifAffordable(1, answer...)
			} else {
				step.once(answer...)
			}
		}
	}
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
	return []queue.Effect{queue.PostComment{Pull: n, Body: marker.On(words)}, did(queue.DidAnswer, n, marker.Command)}
}
