package decide

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/decide/depend"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// This file follows the chains of what has been read, and asks git what they do to a consent.

// FollowChains gives each pull request its chain, as far as that is known, and passes each /merge stack down.
func (r *Repo) FollowChains() {
	known := r.known()
	r.related.relayed = map[queue.Number][]queue.Command{}
	labelledFor := map[queue.Number][]queue.Number{}
	for _, pr := range r.byNumber() {
		for _, top := range r.above(pr) {
			labelledFor[top] = append(labelledFor[top], pr.Number)
		}
	}
	for _, pr := range r.byNumber() {
		pr.Chain = known.ChainOf(pr, &depend.Wanted{})
		links := queue.Map(pr.Chain.Links, func(l queue.Link) queue.Number { return l.Pull })
		labelled := labelledFor[pr.Number]
		if len(links)+len(labelled) == 0 {
			continue
		}
		judged := depend.AsJudged(*pr, depend.Circumstances{Self: r.Self, Confirmed: r.confirmed[pr.Number]})
		said := command.Read(judged, time.Time{}, command.Rights{Self: r.Self, Writers: r.Writers}, command.Dialect{})
		standing, changed := said.ForStack(r.queueLabels(), time.Time{}), said.ChainChanged()
		for _, n := range queue.Unique(slices.Concat(links, labelled)) {
			forStack := standing
			if gone := r.goneSince(n, pr.Number, standing); !gone.IsZero() {
				forStack = said.ForStack(r.queueLabels(), gone)
			}
			for _, c := range forStack {
				leads := slices.Contains(links, n) && c.At.After(changed) && !cutOff(pr.Chain.Links, n, c.At)
				if c.Name == command.Merge && !leads {
					c.Void, c.Astray = true, !slices.Contains(labelled, n)
				}
				r.related.relayed[n] = append(r.related.relayed[n], c)
			}
		}
	}
}

// goneSince is when the first /merge stack was given that queued a link, and is no longer on the one above. A stop
// there still reaches the link, whose label and approval would otherwise land it.
func (r *Repo) goneSince(link, top queue.Number, standing []queue.Command) (given time.Time) {
	if pr := r.Pulls[link]; pr != nil {
		for _, c := range r.relays(pr) {
			stands := func(cmd queue.Command) bool { return cmd.Name == command.Merge && cmd.Comment == c.Marker.To }
			if c.Marker.Above == top && !slices.ContainsFunc(standing, stands) {
				given = queue.Earliest(given, c.Marker.Given)
			}
		}
	}
	return given
}

// speaksForStack reports whether a stop on a pull request reaches any below it. Its /merge stack may have been deleted,
// and one that is closed shows no sign of it until it is reopened.
func (s *State) speaksForStack(n queue.Number) bool {
	below := func(pr *queue.PullRequest) bool { return slices.Contains(s.Repo.above(pr), n) }
	closed := func(l queue.Link) bool { return !l.Closed.IsZero() && !l.Merged && !s.linkLanded(l) }
	in := s.inputs[n].Gate
	return in.SpeaksForStack() || slices.ContainsFunc(in.Pull.Chain.Links, closed) ||
		slices.ContainsFunc(s.Repo.byNumber(), below)
}

// cutOff reports whether a link above some pull request had been closed by then, which ends the stack there.
func cutOff(links []queue.Link, n queue.Number, at time.Time) bool {
	above := links[slices.IndexFunc(links, func(l queue.Link) bool { return l.Pull == n })+1:]
	return slices.ContainsFunc(above, func(l queue.Link) bool {
		return !l.Closed.IsZero() && !l.Merged && !l.Closed.After(at)
	})
}

// ToReread adds to some pull requests those where their /merge stack was given, and may have been taken back. It adds
// the rest of their native stacks too: GitHub rebases those together, and an old head on a new one would look left behind.
func (r *Repo) ToReread(pulls []queue.Number) []queue.Number {
	all, stacks := slices.Clone(pulls), map[int]bool{}
	for _, n := range pulls {
		all = append(all, queue.Filter(r.above(r.Pulls[n]), func(n queue.Number) bool { return r.Pulls[n] != nil })...)
	}
	for _, n := range all {
		stacks[r.Pulls[n].Stack.Number] = true
	}
	for _, pr := range r.byNumber() {
		if pr.Stack.Number != 0 && stacks[pr.Stack.Number] && pr.State == queue.PullOpen {
			all = append(all, pr.Number)
		}
	}
	return queue.Unique(all)
}

// Comparison is a question to git about one pull request.
type Comparison struct {
	queue.Comparison
	pull  queue.Number
	Below []queue.Link
}

// Comparisons lists those on which a consent depends, and that have no answer yet.
func (f *Facts) Comparisons() (all []Comparison) {
	for _, pr := range f.Open() {
		asked := depend.Comparisons(*pr)
		if slices.ContainsFunc(command.In(*pr, false), func(c queue.Command) bool { return c.Name == command.Delegate }) {
			asked = append(asked, f.Input(pr).Gate.Comparisons()...)
		}
		for _, c := range asked {
			if _, answered := f.Repo.confirmed[pr.Number][c]; !answered {
				all = append(all, Comparison{c, pr.Number, pr.Chain.Links})
			}
		}
	}
	return all
}

// TakeAnswers takes git's, one for each comparison.
func (r *Repo) TakeAnswers(asked []Comparison, confirmed []bool) {
	if r.confirmed == nil {
		r.confirmed = map[queue.Number]depend.Confirmed{}
	}
	rebased := false
	for i, c := range asked {
		if r.confirmed[c.pull] == nil {
			r.confirmed[c.pull] = depend.Confirmed{}
		}
		r.confirmed[c.pull][c.Comparison] = confirmed[i]
		rebased = rebased || confirmed[i] && c.Claim == queue.SameChange
	}
	if rebased {
		r.FollowChains() // a /merge stack that named the old head holds again
	}
}

// Unlanded lists the links below a pull request that have yet to land.
func (f *Facts) Unlanded(pr *queue.PullRequest) []queue.Link {
	return queue.Filter(f.neededLinks(pr), func(l queue.Link) bool {
		below := f.Repo.Pulls[l.Pull]
		return below == nil || below.State == queue.PullOpen && !f.linkLanded(l)
	})
}

func (f *Facts) linkLanded(l queue.Link) bool {
	below := f.Repo.Pulls[l.Pull]
	return below != nil && f.hasLanded(queue.Member{Pull: l.Pull, Head: below.Head})
}

// neededLinks leaves out the links that were pushed to under one that has landed, whether or not they were then closed.
// That one had all that the pull request holds of them, so the push is not its concern.
func (f *Facts) neededLinks(pr *queue.PullRequest) []queue.Link {
	links := pr.Chain.Links
	for i, l := range slices.Backward(links) {
		if below := f.Repo.Pulls[l.Pull]; below != nil && below.Base == pr.Trunk() &&
			(below.State == queue.PullMerged || f.linkLanded(l)) {
			pushedTo := func(l queue.Link) bool { return !l.Merged && !f.linkLanded(l) }
			return append(slices.DeleteFunc(slices.Clone(links[:i]), pushedTo), links[i:]...)
		}
	}
	return links
}

// HeadsBelow lists their heads, nearest first.
func (f *Facts) HeadsBelow(pr *queue.PullRequest) []queue.SHA {
	heads := queue.Map(f.Unlanded(pr), func(l queue.Link) queue.SHA { return l.Heads[0] })
	slices.Reverse(heads)
	return heads
}

// ListedByGitHub reports whether the files that GitHub lists for a pull request are its own. They are not while it is
// retargeted for a landing.
func (f *Facts) ListedByGitHub(pr *queue.PullRequest) bool {
	return pr.Base != pr.Trunk() || len(f.Unlanded(pr)) == 0
}
