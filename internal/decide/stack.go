package decide

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file tells a stack from a copy. A pull request that contains another's head must not land that one's work
// without its consent. But anyone can open a pull request on someone else's commits, and that must hold nothing back.

// These bound what copies cost a cycle: ten points for the outlines, and two for the labels and reviews.
const maxOutlines, maxAttention = 2000, 50

// contained is what the cycle has read of the pull requests whose heads lie inside queued ones, and of their commits.
// An entry is made when it is asked for, so that nothing is asked twice.
type contained struct {
	outlines  map[queue.Number]queue.Outline
	attention map[queue.Number]queue.PullRequest
	authors   map[queue.SHA]queue.Authorship
	pushes    map[queue.Number][]queue.Push // to the branches of the queued ones
}

func newContained() contained {
	return contained{map[queue.Number]queue.Outline{}, map[queue.Number]queue.PullRequest{},
		map[queue.SHA]queue.Authorship{}, map[queue.Number][]queue.Push{}}
}

// overlap is an open pull request whose head lies inside that of a queued one, for the same base.
type overlap struct {
	Outer     queue.Verdict
	Inner     queue.Outline
	Consented bool // the inner one is, at its present head
	Shared    queue.Shared
	Authors   map[queue.SHA]queue.Authorship
	Pushes    []queue.Push // to the outer one's branch
	Blocks    func(queue.Label) bool
	Self      queue.Login
}

// isStack reports whether the shared commits are the inner pull request's own. Only what an outsider cannot change
// counts: who wrote a commit, what maintainers have done, and GitHub's times.
func (o overlap) isStack() bool {
	inner := o.Inner.Pull
	arrived := lastRewritten(inner)
	switch {
	case o.Consented, o.takenUp(arrived):
		return true
	case inner.Created.After(o.Outer.Asked): // the consent was to commits that nobody else had laid claim to
		return false
	case o.byInsider():
		return true
	case arrived.After(o.Outer.Asked):
		return false
	}
	return slices.ContainsFunc(o.Shared.Samples, func(s queue.Sample) bool {
		by := o.Authors[s.Commit]
		return by.Author.Is(inner.Author) || by.Committer.Is(inner.Author)
	}) || o.hadUnlinkedFirst()
}

// hadUnlinkedFirst reports whether the inner one was the first to have a commit that is linked to no account, and whose
// author did not go on to write the outer one's latest. A copy is made from the outer one's branch, whose log shows
// that it had the commit before. A copy can follow that branch with no force-push, so the commit is its author's first.
func (o overlap) hadUnlinkedFirst() bool {
	arrived := lastRewritten(o.Inner.Pull)
	outerHad := func(tips []queue.SHA, before time.Time) bool {
		return slices.ContainsFunc(o.Pushes, func(p queue.Push) bool {
			return p.At.Before(before) && slices.Contains(tips, p.After)
		})
	}
	unlinked := func(s queue.Sample) bool {
		return s.ByAnother && o.Authors[s.Commit].Author == "" &&
			!outerHad(o.Shared.Containing[s.Commit], o.Inner.Pull.Created)
	}
	return slices.ContainsFunc(o.Shared.Samples, unlinked) && !outerHad(o.Shared.Within, arrived) &&
		(o.Shared.MergedIn || arrived.Before(lastRewritten(o.Outer.Pull)))
}

// byInsider reports whether the inner one is by the same author, or by a member or an App on a branch of the
// repository. The branch alone shows nothing, since anyone can open a pull request from it.
func (o overlap) byInsider() bool {
	inner := o.Inner.Pull
	return inner.Author.Is(o.Outer.Pull.Author) || !inner.Fork && (o.Inner.ByMember || inner.Author.Bot())
}

// takenUp reports whether a maintainer has reviewed the inner one, queued it or blocked it, since it got these commits.
// Other labels do not count: bots that act as a person add them to everything, and a copy may well be called one.
func (o overlap) takenUp(since time.Time) bool {
	inner := o.Inner.Pull
	return slices.ContainsFunc(inner.Reviews, func(r queue.Review) bool { return r.Writer && r.At.After(since) }) ||
		slices.ContainsFunc(inner.Events, func(e queue.Event) bool {
			byHand := !e.Actor.Bot() && !e.Actor.Is(o.Self)
			return e.Kind == queue.Labeled && !e.At.Before(since) && e.Label.In(inner.Labels) &&
				(e.Label.Is(o.Outer.Label) || byHand && o.Blocks(e.Label))
		})
}

// lastRewritten is when a pull request was last force-pushed, or else opened.
func lastRewritten(pr queue.PullRequest) time.Time {
	at := pr.Created
	for _, e := range pr.Events {
		if e.Kind == queue.ForcePushed && e.At.After(at) {
			at = e.At
		}
	}
	return at
}

// overlaps lists those that are known so far, and the pull requests that have yet to be read in outline.
// Each commit's oldest comes before any commit's second, so that a crowd on one commit hides nothing on another.
func (s *State) overlaps() (known []overlap, unread []queue.Number) {
	type pair struct {
		outer, inner queue.Number
		rank         int
	}
	var pairs []pair
	for outer, found := range s.findings.byPull {
		older := map[queue.SHA]int{}
		for _, inner := range slices.Sorted(maps.Keys(found.Contains)) {
			pairs = append(pairs, pair{outer, inner, older[found.Contains[inner]]})
			older[found.Contains[inner]]++
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.inner, b.inner), cmp.Compare(a.outer, b.outer))
	})
	for _, p := range pairs {
		found, inner := s.findings.byPull[p.outer], s.Verdict(p.inner)
		outline, asked := s.contained.outlines[p.inner]
		if whole := s.Repo.Pulls[p.inner]; whole != nil {
			outline.Pull = *whole
		} else {
			more := s.contained.attention[p.inner]
			outline.Pull.Labels, outline.Pull.Reviews, outline.Pull.Events = more.Labels, more.Reviews, more.Events
		}
		o := overlap{Outer: *s.Verdict(p.outer), Inner: outline, Consented: inner != nil && !inner.Asked.IsZero(),
			Shared: found.Shared[found.Contains[p.inner]], Authors: s.contained.authors,
			Pushes: s.contained.pushes[p.outer], Blocks: s.inputs[p.outer].Gate.Blocks, Self: s.Repo.Self}
		open := outline.Pull.State == queue.PullOpen && outline.Pull.Trunk() == s.Base
		if open {
			known = append(known, o)
		}
		if !asked && (s.Repo.Pulls[p.inner] == nil || open && !o.Consented && !o.byInsider()) {
			unread = append(unread, p.inner)
		}
	}
	return known, queue.Unique(unread)
}

// findStacks asks for the next thing that it takes to tell stacks from copies or, once nothing is left, notes them.
func (f *Facts) findStacks() {
	c := f.contained
	known, unread := Judge(f).overlaps()
	var commits []queue.SHA
	var likely, unlikely, unlogged []queue.Number
	for _, o := range known {
		n, settled := o.Inner.Pull.Number, o.Consented || o.byInsider() && o.isStack()
		for _, s := range o.Shared.Samples {
			if _, asked := c.authors[s.Commit]; !asked && !settled {
				commits = append(commits, s.Commit)
			}
		}
		outer := o.Outer.Pull
		if _, asked := c.pushes[outer.Number]; !asked && !settled && outer.HeadRepo != "" && o.hadUnlinkedFirst() {
			unlogged = append(unlogged, outer.Number)
		}
		switch _, asked := c.attention[n]; {
		case asked, settled, f.Repo.Pulls[n] != nil:
		case o.isStack():
			likely = append(likely, n)
		default:
			unlikely = append(unlikely, n)
		}
	}
	unread = atMost(maxOutlines-len(c.outlines), unread)
	doubtful := atMost(maxAttention-len(c.attention), queue.Unique(append(likely, unlikely...)))
	switch {
	case len(unread) > 0:
		f.addFollowUp(queue.ReadOutlines{Pulls: unread})
	case len(commits) > 0:
		f.addFollowUp(queue.ReadAuthorship{Commits: queue.Unique(commits)})
	case len(unlogged) > 0:
		f.addFollowUp(queue.ReadPushes{Pull: unlogged[0]})
	case len(doubtful) > 0:
		f.addFollowUp(queue.ReadAttention{Pulls: doubtful})
	default:
		clear(f.findings.contains)
		for _, o := range queue.Filter(known, overlap.isStack) {
			head := HeadOf(&o.Outer.Pull)
			f.findings.contains[head] = append(f.findings.contains[head], o.Inner.Pull.Number)
			slices.Sort(f.findings.contains[head])
		}
	}
}

// testNewlyStacked looks for a conflict in those that are about to be set aside. The next cycle would, and would then
// give another reason though nothing had changed.
func (s *State) testNewlyStacked(step *Step) {
	for _, v := range s.Verdicts {
		if o := v.Obstacle; o != nil && o.Kind == queue.ContainsUnlanded &&
			stored.MarkerOf(v.Pull).State != queue.SetAside {
			step.once(queue.TestMerge{Pull: v.Pull.Number, Onto: s.Tip().SHA})
		}
	}
}

func atMost[T any](n int, all []T) []T { return all[:min(n, len(all))] }

// afterReadContained takes in the answer to a question of findStacks.
func (f *Facts) afterReadContained(r queue.Applied) {
	c := f.contained
	switch e := r.Effect.(type) {
	case queue.ReadOutlines:
		for _, n := range e.Pulls {
			c.outlines[n] = queue.Outline{}
		}
		for _, outline := range r.Value.([]queue.Outline) {
			c.outlines[outline.Pull.Number] = outline
		}
	case queue.ReadAuthorship:
		for _, commit := range e.Commits {
			c.authors[commit] = r.Value.(map[queue.SHA]queue.Authorship)[commit]
		}
	case queue.ReadPushes:
		c.pushes[e.Pull] = r.Value.([]queue.Push)
	case queue.ReadAttention:
		for _, n := range e.Pulls {
			c.attention[n] = queue.PullRequest{}
		}
		for _, pr := range r.Value.([]queue.PullRequest) {
			c.attention[pr.Number] = pr
		}
	}
	f.findStacks()
}
