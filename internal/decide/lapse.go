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
	n, in := v.Pull.Number, s.inputs[v.Pull.Number].Gate
	added, now := in.LastEvent(queue.Labeled, v.Label).At, s.Now
	if !s.commentFailed[n] { // with a later time, a refused note would be tried as a new one
		now = queue.Latest(now, s.Repo.appliedAt)
	}
	// An overlapping run can undo an edit. A head's first lapse is on record in its notice too.
	old, edits := in.OwnComment(stored.StatusComment)
	records := func(own command.OwnComment) bool { return own.Marker.Lapsed.Equal(added) }
	if edits && s.stopOutlasts(n) && !slices.ContainsFunc(in.OwnComments(), records) {
		marker := stored.CommentMarker{Kind: stored.UnlabelComment, Notes: stored.Notes{Lapsed: added}}
		step.once(queue.PostComment{Pull: n, Body: marker.On(wording.Lapsing(v.Label))})
	}
	remove := queue.RemoveLabel{Pull: n, Label: v.Label}
	stale, _ := s.statusStale(v)
	due := !stale && !step.tried(remove)
	s.updateBoth(step, view, v, true, func(notes *stored.Notes) {
		if !notes.Lapsed.Equal(added) || due && now.Sub(notes.Noted) > command.AtWork/2 {
			notes.Lapsed, notes.Noted = added, now
		}
	})
	// GitHub may refuse to renew an old note, and the removal would then count as a stop.
	outdated := records(old) && now.Sub(old.Marker.Noted) > command.LatestRepeat/2
	if due && (!outdated || !s.stopOutlasts(n)) {
		step.once(remove)
	}
}

// stopOutlasts reports whether a removal that is taken for a stop would do more than end the last consent: it would keep
// approvals from queuing the pull request, or stop those below it.
func (s *State) stopOutlasts(n queue.Number) bool {
	return s.inputs[n].Gate.AutoQueue || !s.Repo.Self.Bot() && s.speaksForStack(n)
}

// noteFailedComment keeps on which pull requests a comment could not be written.
func (f *Facts) noteFailedComment(e queue.Effect) {
	switch e := e.(type) {
	case queue.PostComment:
		f.commentFailed[e.Pull] = true
	case queue.EditComment:
		f.commentFailed[e.Pull] = true
	}
}
