package decide

import (
	"cmp"
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// This file takes off a label whose consent has lapsed, so that a later run does not take that for someone's stop.

// dropLapsedLabel records the head, so that the next consent is plainly later, and then takes the label off.
func (s *State) dropLapsedLabel(step *Step, view queue.BaseQueue, v queue.Verdict) {
	v.PushedAt = cmp.Or(v.PushedAt, s.headsSeen())
	added, now := s.inputs[v.Pull.Number].Gate.LastEvent(queue.Labeled, v.Label).At, queue.Latest(s.Now, s.Repo.appliedAt)
	remove := queue.RemoveLabel{Pull: v.Pull.Number, Label: v.Label}
	stale, _ := s.statusStale(v)
	due := !stale && !step.tried(remove)
	if s.lapseNeedsComment(v) {
		marker := stored.CommentMarker{Kind: stored.UnlabelComment, Notes: stored.Notes{Lapsed: added}}
		step.once(queue.PostComment{Pull: v.Pull.Number, Body: marker.On(wording.Lapsing(v.Label))})
	}
	s.updateBoth(step, view, v, true, func(notes *stored.Notes) {
		if !notes.Lapsed.Equal(added) || due && now.Sub(notes.Noted) > command.AtWork/2 {
			notes.Lapsed, notes.Noted = added, now
		}
	})
	if due {
		step.once(remove)
	}
}

// lapseNeedsComment reports whether the only record of a lapse would be an edit, which an overlapping run can undo, and
// a stop would cost something. A head's first lapse is on record in its notice.
func (s *State) lapseNeedsComment(v queue.Verdict) bool {
	in := s.inputs[v.Pull.Number].Gate
	added := in.LastEvent(queue.Labeled, v.Label).At
	_, edits := in.OwnComment(stored.StatusComment)
	return edits && (in.AutoQueue || !s.Repo.Self.Bot() && len(in.ForStack(nil)) > 0) &&
		!slices.ContainsFunc(in.OwnComments(), func(own command.OwnComment) bool { return own.Marker.Lapsed.Equal(added) })
}
