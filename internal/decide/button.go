package decide

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// This file turns GitHub's auto-merge off.

// HearsButton reports whether someone has used the auto-merge button on a base where that queues a pull request.
func (f *Facts) HearsButton() bool {
	return slices.ContainsFunc(f.Open(), func(pr *queue.PullRequest) bool {
		pressed := slices.ContainsFunc(pr.Events, func(e queue.Event) bool { return e.Kind == queue.AutoMergeEnabled })
		return pressed && f.Input(pr).Gate.HearsButton()
	})
}

// turnOff first says that this is the queue's doing, if a person with the same account could mean /cancel by it. That
// takes a comment of its own, since a second run's edit would wipe a note off the status comment.
func (s *State) turnOff(pr queue.PullRequest) (effects []queue.Effect) {
	if !s.Repo.Self.Bot() {
		in := s.Input(&pr).Gate // it may be for another base
		marker := stored.TurningOff(in.ButtonOnSince())
		note := queue.PostComment{Pull: pr.Number, Body: marker.On(wording.TurningOff)}
		// Without it, this reads as a /cancel. Better that than another base's pull request holding up this one.
		if spared := pr.Trunk() != s.Base && s.failed(note); !in.Answered(marker) && !spared {
			effects = append(effects, note)
		}
	}
	return append(effects, queue.DisableAutoMerge{Pull: pr.Number}, did(queue.DidTurnOff, pr.Number, ""))
}

// beforeGreen turns it off wherever a green status on a head would let GitHub merge.
func (s *State) beforeGreen(head queue.SHA) (effects []queue.Effect) {
	for _, pr := range s.Repo.byNumber() {
		if pr.Head == head && pr.AutoMerge && pr.State == queue.PullOpen {
			effects = append(effects, s.turnOff(*pr)...)
		}
	}
	return effects
}

// turnOffLapsed frees the button for the next consent.
func (s *State) turnOffLapsed(step *Step) {
	for _, v := range s.unlandedVerdicts() {
		if v.Pull.AutoMerge && s.inputs[v.Pull.Number].Pending().AutoMergeOff {
			step.once(s.turnOff(v.Pull)...)
		}
	}
}

func (f *Facts) afterTurnOff(n queue.Number, at time.Time) {
	pr := f.Repo.Pulls[n]
	pr.AutoMerge = false
	pr.Events = append(slices.Clip(pr.Events), queue.Event{Kind: queue.AutoMergeDisabled, Actor: f.Repo.Self, At: at})
	if f.merging != nil { // a person may have been quicker, and meant /cancel
		f.merging.expired = true
	}
}
