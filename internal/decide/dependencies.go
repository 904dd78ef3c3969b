package decide

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/decide/depend"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file makes one list of what each pull request depends on, and holds back those that must wait.

// listDependencies draws on the chain, the description and git. A pull request is listed for its first reason.
func (s *State) listDependencies() {
	for i := range s.Verdicts {
		v := &s.Verdicts[i]
		add := func(ref queue.PullRef, kind queue.DependencyKind) {
			d := s.dependency(s.Repo.carrier(&v.Pull, ref, &depend.Wanted{}), kind)
			if d.PullRef != ref {
				d.Holds = ref.Number
			}
			if !slices.ContainsFunc(v.Dependencies, func(old queue.Dependency) bool { return old.PullRef == d.PullRef }) {
				v.Dependencies = append(v.Dependencies, d)
			}
		}
		if v.State == queue.Merged || v.State == queue.Closed {
			continue
		}
		for _, link := range s.neededLinks(&v.Pull) {
			v.Dependencies = append(v.Dependencies, s.dependency(queue.PullRef{Number: link.Pull}, queue.Chained))
		}
		if named := s.inputs[v.Pull.Number].Gate.DependsOn(); tooMany(named, s.Repo.URL) {
			v.TooLong = true
		} else {
			for _, reference := range named {
				ref, _ := reference.On(s.Repo.URL)
				add(ref, queue.Declared)
			}
		}
		for _, n := range s.findings.contains[HeadOf(&v.Pull)] {
			if other := s.Verdict(n); other == nil || !goesFirst(*v, *other) {
				add(queue.PullRef{Number: n}, queue.Contained)
			}
		}
		s.needs[v.Pull.Number] = v.Dependencies
	}
}

// goesFirst reports whether a pull request lands before another whose head it holds: the link of an empty one above it,
// or the older of two with one head.
func goesFirst(v, other queue.Verdict) bool {
	return slices.ContainsFunc(other.Pull.Chain.Links, func(l queue.Link) bool { return l.Pull == v.Pull.Number }) ||
		other.Pull.Head == v.Pull.Head && v.Pull.Number < other.Pull.Number && other.State.InQueue()
}

func (s *State) dependency(ref queue.PullRef, kind queue.DependencyKind) queue.Dependency {
	d := queue.Dependency{PullRef: ref, Kind: kind, State: queue.Verifying}
	other, asked := s.Repo.related.foreign[ref]
	if ref.Repository == "" {
		other, asked = s.Repo.Pulls[ref.Number], s.Repo.related.pulls[ref.Number]
	}
	switch v := s.Verdict(ref.Number); {
	case ref.Repository == "" && v != nil:
		d.State = v.State
	case kind == queue.Contained:
		d.State = queue.NotQueued
	case other != nil:
		if d.State, d.Elsewhere = s.Input(other).Gate.Verdict().State, true; other.State == queue.PullOpen {
			d.State = queue.NotQueued
		}
		if s.Repo.justLanded[ref.Number] && ref.Repository == "" || stored.MarkerOf(*other).State == queue.Merged {
			d.State = queue.Merged
		}
	case asked || strings.Count(ref.Repository, "/") > 1: // which is on another server
		d.State = ""
	}
	return d
}

// holdDependents keeps out of the queue whatever would land before something that it depends on, and puts the rest in
// an order in which they can land. The verdicts must be in the gate's order.
func (s *State) holdDependents() {
	if !slices.ContainsFunc(s.Verdicts, func(v queue.Verdict) bool { return len(v.Dependencies) > 0 || v.TooLong }) {
		return
	}
	outcomes, order := depend.Resolve(s.withOtherBases(queue.Map(s.Verdicts, func(v queue.Verdict) depend.Node {
		for i, d := range v.Dependencies { // which a refused landing may have set aside since they were listed
			if other := s.Verdict(d.Number); other != nil && d.Repository == "" {
				v.Dependencies[i].State = other.State
			}
		}
		return depend.Node{Pull: v.Pull.Number, Eligible: v.State.InQueue() && !v.TooLong, Needs: v.Dependencies}
	})))
	for i := range s.Verdicts {
		hold(&s.Verdicts[i], outcomes[s.Verdicts[i].Pull.Number])
	}
	queued := queue.Map(order, func(n queue.Number) queue.Verdict { return *s.Verdict(n) })
	s.Verdicts = append(queued, queue.Filter(s.Verdicts, func(v queue.Verdict) bool { return !v.State.InQueue() })...)
	s.reindex()
}

// withOtherBases adds the open pull requests for other bases that these depend on, so that a cycle through them is
// found.
func (s *State) withOtherBases(nodes []depend.Node) []depend.Node {
	listed := setOf(queue.Map(nodes, func(n depend.Node) queue.Number { return n.Pull }))
	for i := 0; i < len(nodes); i++ {
		for _, d := range nodes[i].Needs {
			if pr := s.Repo.Pulls[d.Number]; d.Repository == "" && pr != nil && pr.State == queue.PullOpen && !listed[d.Number] {
				refs := append(s.Repo.declaredBy(pr), queue.Map(pr.Chain.Links, func(l queue.Link) queue.PullRef {
					return queue.PullRef{Number: l.Pull}
				})...)
				needs := queue.Map(refs, func(ref queue.PullRef) queue.Dependency { return s.dependency(ref, queue.Declared) })
				nodes, listed[d.Number] = append(nodes, depend.Node{Pull: d.Number, Needs: needs}), true
			}
		}
	}
	return nodes
}

// hold adds to a verdict what its dependencies have come to. Only git shows whose commits a head holds, and most cycles
// do not ask it, so waiting for those alone is an obstacle and not a condition.
func hold(v *queue.Verdict, o depend.Outcome) {
	unmet := o.Unmet()
	stated := func(d queue.Dependency) bool { return d.Kind != queue.Contained }
	v.Dependencies, v.TooLong = queue.Filter(o.Needs, stated), v.TooLong || o.TooLong
	waits := v.TooLong && !v.Pull.Chain.TooLong || slices.ContainsFunc(unmet, stated)
	if waits {
		v.Cycle = o.Cycle
	}
	if waits || len(v.Dependencies) > 0 {
		v.Conditions = append(v.Conditions, queue.Condition{Kind: queue.DependenciesMet, Met: !waits})
	}
	known := func(d queue.Dependency) bool { return d.State != queue.Verifying }
	switch {
	case !v.State.InQueue():
	case waits && (v.TooLong || slices.ContainsFunc(unmet, known)):
		v.State = queue.Blocked
	case waits:
		v.State = queue.Verifying
	case len(unmet) > 0:
		with := queue.Map(unmet, func(d queue.Dependency) queue.Number { return d.Number })
		setAside(v, queue.Obstacle{Kind: queue.ContainsUnlanded, Pull: v.Pull.Number, With: with})
	}
}

// ahead lists the queued pull requests that must land before this one.
func (s *State) ahead(v queue.Verdict) (all []queue.Number) {
	for _, d := range s.needs[v.Pull.Number] {
		if other := s.Verdict(d.Number); d.Repository == "" && other != nil && other.State.InQueue() {
			all = append(all, d.Number)
		}
	}
	return all
}

// landsLater reports whether a member of a native stack cannot share a trial with those below it. A push merges only
// the lowest. The API merges several, unless one is behind the next, another would land between them, or it takes a
// bypass.
func (s *State) landsLater(v queue.Verdict) bool {
	if v.Pull.Stack.Number == 0 {
		return false
	}
	found, inspected := s.findings.byPull[v.Pull.Number]
	return slices.ContainsFunc(v.Pull.Chain.Links, func(l queue.Link) bool {
		below := s.Verdict(l.Pull)
		if below == nil || below.State == queue.Merged {
			return false
		}
		_, holds := found.Contains[l.Pull]
		return s.Settings.Landing != queue.API || inspected && !holds || s.followedByAnother(below.Pull) ||
			s.mergeRefusal(below.Pull, below.Admitted).Count > 1
	})
}

// followedByAnother reports whether a trial has a member of a native stack, and right behind it one from outside.
func (s *State) followedByAnother(pr queue.PullRequest) bool {
	return slices.ContainsFunc(s.Branches, func(b *TrialBranch) bool {
		members, extends := s.unlanded(b.record)
		i := slices.Index(numbers(members), pr.Number)
		if !extends || i < 0 || i == len(members)-1 {
			return false
		}
		next := s.Repo.Pulls[members[i+1].Pull]
		return next == nil || next.Stack != pr.Stack
	})
}
