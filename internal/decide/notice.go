package decide

import (
	"slices"
	"strings"
	"sync"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// An edit notifies nobody. This file finds what needs someone to act, and gives it one new comment for each head and
// cause. A first status comment is new too, and then carries the notice. An ejection and an impasse have their own.

// notice is one of those.
type notice struct {
	stored.Notice
	to     []queue.Login
	shared bool // the cause is not the pull request's, so each person is told on only one
}

// lapsedConsent is the one cause that is not the kind of an obstacle, a condition or a stall.
const lapsedConsent = "consent"

var reviewConditions = []queue.ConditionKind{
	queue.Consented, queue.EnoughApprovals, queue.ReviewRulesMet, queue.CodeOwnersAgree, queue.CodeOwnersClear,
	queue.LastPushApproved, queue.TeamApproves, queue.OwnersApprove, queue.BaseServed,
}

// noticeOf is zero if nobody needs to act. wasQueued says that the queue's last word had the pull request in the queue.
func noticeOf(
	v queue.Verdict, stall *queue.Stall, backoff stored.Backoff, wasQueued bool, told func(stored.Notice) bool,
) notice {
	author, both := []queue.Login{v.Pull.Author}, []queue.Login{v.Pull.Author, v.QueuedBy}
	if v.Pull.Author.Bot() {
		author = both
	}
	of := func(cause string, to []queue.Login) notice {
		return notice{Notice: stored.Notice{Cause: cause, Head: v.Pull.Head}, to: queue.Unique(to)}
	}
	shared := func(cause string) notice {
		n := of(cause, []queue.Login{v.QueuedBy})
		if n.shared = true; v.QueuedBy.Bot() || v.QueuedBy == "" {
			n.to = []queue.Login{v.Pull.Author}
		}
		return n
	}
	switch o := v.Obstacle; {
	case v.State == queue.Unconsented && v.Label.In(v.Pull.Labels):
		return of(lapsedConsent, both)
	case v.State.InQueue() && stall != nil && stall.Cause != queue.RunFailed:
		return shared(string(stall.Cause))
	case v.State == queue.SetAside:
		passing := queue.WorkflowTimeout(o.Detail) && backoff.Count <= sharedRefusals
		switch {
		case o.Kind == queue.Unvouched, passing, o.Kind == queue.LandingRefused && len(o.With) > 0:
		case o.Kind.OfSetup(), o.Kind == queue.LandingRefused:
			return shared(string(o.Kind))
		case o.Kind == queue.Reverted, o.Kind == queue.PushRefused:
			return of(string(o.Kind), both)
		default:
			return of(string(o.Kind), author)
		}
	case v.State == queue.Blocked && v.Label.In(v.Pull.Labels):
		for _, c := range v.Unmet() {
			switch {
			case wasQueued && slices.Contains(reviewConditions, c.Kind) && !objectedTo(v):
				return of(lapsedConsent, both)
			case len(c.Failed)+len(c.Cancelled) > 0, len(c.Skipped) > 0 && !v.Pull.Draft, // CI often skips a draft
				c.Kind == queue.DependenciesRead, c.Kind == queue.MergeTimeCome && c.At.IsZero(),
				c.Kind == queue.DependenciesMet && v.Deadlocked(), c.Kind == queue.BaseServed && v.TooLong:
				if n := of(string(c.Kind), author); !told(n.Notice) {
					return n
				}
			}
		}
	}
	return notice{}
}

// onlyWaits reports whether a pull request lacks nothing but its dependencies, or its time.
func onlyWaits(v queue.Verdict) bool {
	return v.State == queue.Blocked && !slices.ContainsFunc(v.Unmet(), func(c queue.Condition) bool {
		return c.Kind != queue.DependenciesMet && c.Kind != queue.MergeTimeCome
	})
}

// objectedTo reports whether a reviewer has asked for changes, of which GitHub tells the author itself.
func objectedTo(v queue.Verdict) bool {
	return slices.ContainsFunc(v.Unmet(), func(c queue.Condition) bool { return c.Kind == queue.NoChangeRequest })
}

// notices gives those that are due, by pull request.
func (s *State) notices() map[queue.Number]notice {
	if s.due != nil {
		return s.due
	}
	type person struct {
		who   queue.Login
		cause string
	}
	s.due = map[queue.Number]notice{}
	ofBase, reached := s.stall(), map[person]bool{}
	var all []queue.Verdict
	for _, v := range s.Verdicts {
		in := s.inputs[v.Pull.Number].Gate
		told := func(n stored.Notice) bool {
			return slices.ContainsFunc(in.OwnComments(), func(c command.OwnComment) bool { return c.Marker.Notice == n })
		}
		var stall *queue.Stall
		if ofBase != nil && v.State.InQueue() && wording.Stalls(queue.BaseQueue{Stall: ofBase, Trials: s.Trials}) {
			stall = ofBase
		}
		switch n := noticeOf(v, stall, s.backoff(v.Pull), s.wasQueued(v), told); {
		case n.Cause == "":
		case told(n.Notice):
			reached[person{n.to[0], n.Cause}] = true
		default:
			s.due[v.Pull.Number], all = n, append(all, v)
		}
	}
	for _, v := range all {
		if n := s.due[v.Pull.Number]; n.shared && reached[person{n.to[0], n.Cause}] {
			delete(s.due, v.Pull.Number)
		} else {
			reached[person{n.to[0], n.Cause}] = true
		}
	}
	return s.due
}

// wasQueued goes by the head's status, or else by the comments, which outlast a push.
func (s *State) wasQueued(v queue.Verdict) bool {
	in, was := s.inputs[v.Pull.Number].Gate, stored.MarkerOf(v.Pull).State
	if comment, exists := in.OwnComment(stored.StatusComment); exists {
		return comment.Marker.Queued || was == queue.Waiting
	}
	_, ejected := in.OwnComment(stored.EjectionComment)
	return was == queue.Waiting || ejected || s.InTrial(v.Pull.Number)
}

// notify posts the notices of those that have a status comment, before that is changed.
func (s *State) notify(step *Step) {
	view := sync.OnceValue(s.view)
	for _, v := range s.Verdicts {
		n, due := s.notices()[v.Pull.Number]
		in := s.inputs[v.Pull.Number].Gate
		if _, exists := in.OwnComment(stored.StatusComment); !due || !exists {
			continue
		}
		words := wording.Notice(n.to, s.Repo.URL, view(), v)
		saidForAnotherCause := func(c command.OwnComment) bool {
			return c.Marker.Notice.Head == n.Head && strings.TrimSpace(c.Body) == c.Marker.On(words)
		}
		if !slices.ContainsFunc(in.OwnComments(), saidForAnotherCause) {
			marker := stored.CommentMarker{Kind: stored.NoticeComment, Notice: n.Notice}
			if v.State == queue.Unconsented { // another run may edit this out of the status comment
				marker.Lapsed = in.LastEvent(queue.Labeled, v.Label).At
			}
			step.once(queue.PostComment{Pull: v.Pull.Number, Body: marker.On(words)},
				did(queue.DidNotify, v.Pull.Number, n.Cause))
		}
	}
}
