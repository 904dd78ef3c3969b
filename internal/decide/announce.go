package decide

import (
	"cmp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/report"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// announce writes what a pull request's author must know.
func (s *State) announce(step *Step) {
	view := s.view()
	for _, v := range s.Verdicts {
		switch {
		case s.inputs[v.Pull.Number].Gate.ClosedTooSoon():
			step.once(s.reopen(v.Pull.Number)...)
		case !s.Served && !s.hasPosted(v) && !v.TooLong:
		case v.State == queue.Merged:
			s.finishMerged(step, view, v)
		case v.State == queue.SetAside, v.State == queue.Ejected,
			v.State == queue.Blocked && s.notices()[v.Pull.Number].Cause != "":
			s.updateBoth(step, view, v, true)
		case v.State == queue.Unconsented && v.Label.In(v.Pull.Labels):
			s.dropLapsedLabel(step, view, v)
		case v.State == queue.Unconsented, v.State == queue.NotQueued, v.State == queue.Closed, misleads(v):
			s.updateBoth(step, view, v, false)
		}
	}
}

// misleads reports whether a head's status says that it is on its way, or is set aside, and that is no longer so.
func misleads(v queue.Verdict) bool {
	said := stored.MarkerOf(v.Pull).State
	return said == queue.Waiting && v.State == queue.Blocked || said == queue.SetAside
}

// nonUrgent lists the verdicts whose status and comment are written only while the quota lasts. In a queue that was
// read in part, no place in line is known.
func (s *State) nonUrgent() []queue.Verdict {
	if s.Repo.Partial {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Verdicts), func(v queue.Verdict) bool {
		return !v.State.InQueue() && v.State != queue.Blocked || !s.Served && !s.hasPosted(v)
	})
}

func (s *State) updateStatuses(step *Step) {
	for _, v := range s.nonUrgent() {
		if stale, exists := s.statusStale(v); stale {
			step.spend(Informing, costOf(exists), s.putStatus(step, v)...)
		}
	}
}

func (s *State) updateComments(step *Step) {
	view := s.view()
	// Only a status lets a later run find the comment again, should the pull request leave the queue.
	for _, v := range queue.Filter(s.nonUrgent(), s.hasPosted) {
		put, exists := s.putComment(v, wording.Comment(s.Repo.URL, view, v))
		step.spend(Informing, costOf(exists), put...)
	}
}

// retireDoubles empties each status comment but the newest, which alone is kept up to date. Two runs at once can each
// post one. A notice that it gave, and the times that it noted, stay on record.
func (s *State) retireDoubles(step *Step) {
	for _, pr := range s.Pulls() {
		in := s.inputs[pr.Number].Gate
		newest, _ := in.OwnComment(stored.StatusComment)
		for _, c := range in.OwnComments() {
			kept := stored.CommentMarker{Kind: stored.StatusComment, Notice: c.Marker.Notice,
				Notes: stored.Notes{Lapsed: c.Marker.Lapsed, Noted: c.Marker.Noted, Stopped: c.Marker.Stopped}}
			retired := kept.On(wording.Superseded)
			double := c.Marker.Kind == stored.StatusComment && c.ID != newest.ID && c.Author.Is(s.Repo.Self)
			if double && strings.TrimSpace(c.Body) != retired {
				step.once(queue.EditComment{Pull: pr.Number, ID: c.ID, Body: retired})
			}
		}
	}
}

// hasPosted reports whether the queue has said anything of its own accord on a pull request.
func (s *State) hasPosted(v queue.Verdict) bool {
	_, commented := s.inputs[v.Pull.Number].Gate.OwnComment(stored.StatusComment)
	return commented || stored.ReadHeadMarker(v.Pull.Signals).Pull != 0
}

// updateBoth updates the status comment and the status. Without create, it only updates those that are there.
func (s *State) updateBoth(
	step *Step, view queue.BaseQueue, v queue.Verdict, create bool, notes ...func(*stored.Notes),
) {
	// An ejection has a comment of its own.
	put, exists := s.putComment(v, wording.Comment(s.Repo.URL, view, v), notes...)
	if put != nil && (exists || create && v.State != queue.Ejected) {
		if step.once(put...) && v.State == queue.SetAside {
			step.once(queue.LogEntry{Kind: queue.DidSetAside, Pulls: []queue.Number{v.Pull.Number},
				Obstacle: v.Obstacle})
		}
	}
	staysEjected := v.State == queue.Closed && stored.MarkerOf(v.Pull).State == queue.Ejected
	if stale, exists := s.statusStale(v); stale && (exists || create) && !staysEjected {
		step.once(s.putStatus(step, v)...)
	}
}

func (s *State) headStatus(v queue.Verdict) queue.Signal { return statusWith(v, s.backoff(v.Pull)) }

func statusWith(v queue.Verdict, backoff stored.Backoff) queue.Signal {
	m := stored.HeadMarker{Pull: v.Pull.Number, State: v.State, PushedAt: v.PushedAt, Backoff: backoff}
	if v.State.InQueue() {
		m.State = queue.Waiting
	}
	switch was := stored.MarkerOf(v.Pull); {
	case m.State == queue.Waiting, m.State == queue.SetAside:
		m.Ready = v.Ready
	case m.State == queue.Merged && was.State == queue.Merged:
		m.Ready = was.Ready
	case m.State == queue.Merged: // a report cannot work out afterwards when its wait began
		m.Ready = cmp.Or(v.Ready, was.Ready)
	}
	outcome, words := wording.Status(v)
	return queue.Signal{Source: queue.FromStatus, Name: stored.HeadContext, Outcome: outcome, Text: words,
		URL: m.Link(v.Pull.URL)}
}

// statusStale compares a head's status with the verdict. When two pull requests share a head, the one that has the
// status keeps it unless the other needs it more, so that they do not overwrite each other for ever.
func (s *State) statusStale(v queue.Verdict) (stale, exists bool) {
	have := stored.ReadHeadMarker(v.Pull.Signals)
	owner, own := s.Repo.Pulls[have.Pull], have.Pull == v.Pull.Number
	shared := !own && owner != nil && owner.Head == v.Pull.Head && owner.State == queue.PullOpen
	switch {
	case shared && claimOf(have.State) >= max(1, claimOf(v.State)):
		return false, false
	case own && have.State == queue.Ejected && v.State == queue.Ejected: // its time is the ejection's
		return false, true
	case own && v.PushedAt.IsZero(): // a record that is too close to a force-push to be believed does no harm
		v.PushedAt = have.PushedAt
	}
	return !hasStatus(v.Pull.Signals, s.headStatus(v)), own
}

// claimOf ranks how much a state needs the head's status. Anyone can open a copy, which then is blocked at best.
func claimOf(state queue.State) int {
	switch {
	case state == queue.NotQueued:
		return 0
	case state == queue.Ejected:
		return 3
	case state.InQueue(), state == queue.SetAside, state == queue.Merged:
		return 2
	}
	return 1
}

// putStatus is nothing if this step has a status for that commit already.
func (s *State) putStatus(step *Step, v queue.Verdict) []queue.Effect {
	if !step.claim(v.Pull.Head) {
		return nil
	}
	put := queue.SetStatus{Commit: v.Pull.Head, Status: s.headStatus(v), Optional: true}
	if put.Status.Outcome == queue.OutcomeSuccess {
		return append(s.beforeGreen(v.Pull.Head), put)
	}
	return []queue.Effect{put}
}

// KeepsDashboard reports whether a cycle with these errors writes the dashboard, which must not stay green over one
// that will come back in every run. A run that serves another base alone would erase the rest.
func (f *Facts) KeepsDashboard(err error) bool {
	return f.IsDefault() && f.Settings.Dashboard && !f.Repo.Partial && !f.Run.DryRun && (err == nil || IsPermanent(err))
}

// Dashboard is Next for the dashboard issue, once every base has had its cycle. s is the default branch's state.
func Dashboard(s *State, view queue.View) Step {
	step := newStep(s.Facts, Informing)
	if s.issues == nil {
		step.once(queue.ReadIssues{Label: stored.DashboardLabel})
		return step
	}
	words, gist := report.Dashboard(view)
	line := stored.DashboardLine(gist)
	put := queue.PutIssue{Title: report.DashboardTitle, Body: line + "\n" + words, Label: stored.DashboardLabel}
	due := !s.Run.openedDashboard // a list by label can lag, and must not make this run open a second
	for _, issue := range slices.Backward(s.issues) {
		if m, _ := stored.ReadCommentMarker(issue.Body); m.Kind == stored.DashboardIssue {
			put.Number, due = issue.Number, !issue.Closed && !strings.HasPrefix(issue.Body, line)
		}
	}
	if due {
		step.spend(Informing, 1, put)
	}
	return step
}
