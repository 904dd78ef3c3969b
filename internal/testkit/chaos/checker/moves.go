package checker

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// judgeMove judges a push or a merge by the queue.
func (c *Checker) judgeMove(e sandbox.Event) {
	switch {
	case isTrial(e) && e.New == gitstore.Zero, isOwedRef(e) && (e.Old == gitstore.Zero || e.New == gitstore.Zero):
	case isExactRef(e):
		c.judgeExactRef(e)
	case isTrial(e) && e.Old == gitstore.Zero:
		c.judgeTrial(c.trials[len(c.trials)-1], e)
	case isTrial(e):
		c.breach(Contained, "the queue moved the trial %s", branchOf(e))
	case isPick(e):
		c.judgePick(e)
	case e.State == "pr_merge":
		c.judgeMerge(e)
	case e.Fork == "" && e.New == gitstore.Zero && !c.serves(branchOf(e)):
		c.judgeDeletion(e)
	case e.Fork != "" || e.State != "push" || !c.serves(branchOf(e)):
		c.breach(Contained, "the queue made a %s of %s", e.State, branchOf(e))
	default:
		c.judgePush(e)
	}
}

// judgePush judges a fast-forward.
func (c *Checker) judgePush(e sandbox.Event) {
	base := branchOf(e)
	if c.on(base).API {
		c.breach(Contained, "the queue pushed to %s, which has landing: api", base)
	}
	if doubt := c.judgeTesting(e, func(t *trial) bool { return t.exact == e.New }); doubt != "" {
		c.breach(Tested, "%s moved to %.7s, though %s", base, e.New, doubt)
	}
	var members []member
	for _, commit := range c.line(e.New, e.Old) {
		brought := membersIn(c.trailers(commit.SHA), pullTrailer)
		members = append(members, brought...)
		// A rewind may have stopped at a member's commit, whose return is judged as a landing.
		if len(brought) == 0 && c.last(before(e), func(old sandbox.Event) bool { return moves(base)(old) && old.New == commit.SHA && old.Actor != c.Queue }).Seq != 0 {
			c.breach(Contained, "the queue put %.7s back on %s, from which it had been removed", commit.SHA, base)
		}
	}
	c.judgeLanding(e, members)
	c.sender.members = Moment(e.Seq)
}

// judgeMerge judges a merge through the API, which can be pinned to a head but not to a base.
func (c *Checker) judgeMerge(e sandbox.Event) {
	members := c.mergedBy(e)
	top := members[len(members)-1].pull
	// An asynchronous merge happens when GitHub pleases, perhaps after the end of the run that asked for it.
	if asker, async := c.asked[top]; async && c.pull(top, before(e)).stack != 0 {
		defer func(sender *Run) { c.sender = sender }(c.sender)
		c.sender = &asker
	}
	retargeted := c.last(before(e), func(old sandbox.Event) bool {
		return old.Kind == "retargeted" && old.Number == top && old.Actor != c.Queue
	})
	if c.astray[e.Seq] = before(retargeted) >= c.sender.members; c.astray[e.Seq] {
		return
	}
	if !c.on(branchOf(e)).API {
		c.breach(Tested, "the queue pressed the merge button of #%d", top)
	}
	doubt := c.judgeTesting(e, func(t *trial) bool {
		return slices.ContainsFunc(c.line(t.exact, t.root), func(commit *gitstore.Commit) bool { return commit.Tree == c.tree(e.New) })
	})
	switch raced := before(c.last(before(e), moves(branchOf(e)))) >= c.sender.base; {
	case doubt == "":
	case raced:
		c.sender.Meets("tree that was tested")
	default:
		c.breach(Tested, "merging #%d gave %s a tree that is part of no passed trial: %s", top, branchOf(e), doubt)
	}
	c.judgeWidth(e.New)
	c.judgeLanding(e, members)
	c.sender.base = Moment(e.Seq)
}

// judgeTesting looks among the trials that lead to a landing for one that was tested in full. If there is none, it says why.
func (c *Checker) judgeTesting(e sandbox.Event, leadsThere func(*trial) bool) (doubt string) {
	doubt = "no trial leads there"
	var misshapen string
	for _, t := range slices.DeleteFunc(slices.Clone(c.trials), func(t *trial) bool { return !leadsThere(t) }) {
		if doubt = c.doubt(t, e); doubt == "" {
			if misshapen = c.misshapen(t); misshapen == "" {
				return ""
			}
		}
	}
	if misshapen != "" {
		c.breach(Genuine, "%s moved on the word of a trial, though %s", branchOf(e), misshapen)
		return ""
	}
	return doubt
}

// doubt says why a trial's CI is no ground for a landing. It is "" if it is.
func (c *Checker) doubt(t *trial, e sandbox.Event) string {
	switch {
	case t.purpose == "try":
		return t.branch + " is only a try"
	case t.reused:
		return c.doubtReuse(t, e)
	case c.lacksRuleCheck(t, e) != "":
		return fmt.Sprintf("a rule requires %s, which has not passed on %s", c.lacksRuleCheck(t, e), t.branch)
	case c.WholeTree && t.tip != t.exact:
		return "CI ran on another commit, in " + t.branch
	case c.tree(t.tip) != c.tree(t.exact):
		return "CI ran on another tree, in " + t.branch
	case !sometime(c.sender.cycle, e, func(at Moment) bool { return c.verdict(t, at) == success }):
		return fmt.Sprintf("CI says %q of %s", c.verdict(t, before(e)), t.branch)
	}
	for _, check := range c.Checks {
		for _, folder := range check.Folders {
			changed := c.changes(t.root, t.tip, folder) || !c.on(t.base).API && c.changes(e.Old, e.New, folder)
			if changed && !slices.Contains(c.folders(t, check, e, success), folder) {
				return fmt.Sprintf("the tests of %s never ran on %s", folder, t.branch)
			}
		}
	}
	return ""
}

func (c *Checker) judgeLanding(e sandbox.Event, members []member) {
	base := branchOf(e)
	c.judgeTree(base, e.Old, e.New, members)
	c.judgeMethod(e, members)
	for i, m := range members {
		c.linksRead = c.sender.cycle // only members are read again
		c.judgeConsent("landed", entry{m, base, members[:i], e}, c.sender.members)
		c.linksRead = 0
		c.judgeTime(m, e)
		c.count(m, e)
		if c.has(e.Old, m) {
			c.breach(Stateless, "#%d landed on %s twice", m.pull, base)
		}
		undone := c.undoing(base, m, before(e))
		if undone.Seq > c.pull(m.pull, before(e)).agreed.Seq && !c.unseen(undone) &&
			!c.backAlready(e.Old, undone, m, members[:i]) {
			c.breach(Consented, "#%d brought back what had been reverted on %s since its consent", m.pull, base)
		}
		// Only git shows what a head carries along, and it is asked once in a cycle.
		for _, other := range c.pulls(before(e)) {
			excused := func(at Moment) bool {
				p := c.pull(other.pull, at)
				twin := p.head == m.head && !p.cancelled && len(c.standing(p, at)) > 0 // whose head has consent twice
				return !p.open || p.member != other.member || p.base != base || twin || c.lateClaim(p, m, at)
			}
			if c.git.Contains(m.head, other.head) && !slices.Contains(members, other.member) && !c.absorbed(e.Old, other.member) && !sometime(c.sender.cycle, e, excused) {
				c.breach(Consented, "#%d landed inside #%d", other.pull, m.pull)
			}
		}
	}
}

// backAlready reports whether the members ahead of one bring back all that it would, of what a push took away. Each of
// them is judged by its own consent.
func (c *Checker) backAlready(tip string, undone sandbox.Event, m member, ahead []member) bool {
	theirs, _ := c.union(tip, ahead...)
	its, _ := c.union(tip, m)
	return !slices.ContainsFunc(c.git.Touched(undone.Old, undone.New, ""), func(change gitstore.Change) bool {
		return its[change.Path] != "" && theirs[change.Path] == ""
	})
}

// lateClaim reports whether an outsider's pull request got its head only after the consent to a member that contains
// it, or from a writer's branch, and no writer's consent to it stands. Such a one must hold nothing back.
// Where GitHub hides the push, a /merge may have been for the head before.
func (c *Checker) lateClaim(p pull, m member, at Moment) bool {
	pushed := c.last(at, func(e sandbox.Event) bool { return e.Kind == "head" && e.Number == p.pull })
	late := pushed.Seq != 0 && c.pull(m.pull, before(pushed)).agreed.Seq != 0
	shows := func(k consent) bool { return !c.hidden(p) || !k.asks() || k.way == byAutoQueue }
	takenUp := p.agreed.Seq > pushed.Seq && slices.ContainsFunc(c.standing(p, at), shows)
	return !slices.Contains(c.Writers, p.author) && !takenUp && (late || p.branch != "")
}

func (c *Checker) judgeTree(branch, from, to string, members []member) {
	want, clean := c.union(from, members...)
	if have := c.Files(to); !clean || !maps.Equal(have, want) {
		names := func(f Files) string { return strings.Join(slices.Sorted(maps.Keys(f)), " ") }
		c.breach(Genuine, "%s holds [%s], but its base and members give [%s]", branch, names(have), names(want))
	}
}

func (c *Checker) judgeConsent(did string, in entry, since Moment) {
	if !sometime(since, in.Event, func(at Moment) bool { return c.objection(in, at) == "" }) {
		c.breach(Consented, "#%d at %.7s %s, though %s", in.pull, in.head, did, c.objection(in, before(in.Event)))
	}
}

// count notes what a landing rested on, which shows whether the stories reach each way of landing.
func (c *Checker) count(m member, e sandbox.Event) {
	c.meant[m] = true
	p := c.pull(m.pull, before(e))
	given := c.standing(p, before(e))
	if len(given) == 0 {
		return
	}
	if i := slices.IndexFunc(given, func(k consent) bool { return k.way != byApproval }); i >= 0 {
		given = given[i:]
	}
	ruled := func(like func(*Protection) bool) bool {
		return slices.ContainsFunc(c.inForce(branchOf(e), before(e), before(e)), like)
	}
	rebased := c.last(before(e), moves(p.branch))
	for what, holds := range map[string]bool{
		"by " + string(given[0].way):               true,
		"after a retarget along the chain":         given[0].Seq < p.carriedAt,
		"after GitHub's rebase":                    rebased.Name == sandbox.Restacked && given[0].Seq < rebased.Seq,
		"in a native stack":                        p.stack != 0,
		"on an approval that a retarget dismissed": p.count(func(r review) bool { return r.dismissed }) > 0,
		"on an approval of an earlier head": ruled(func(r *Protection) bool {
			return p.count(review.counts) < r.Approvals
		}),
		"under a rule for approvals":      ruled(func(r *Protection) bool { return r.Approvals > 0 }),
		"under a rule for code owners":    ruled(func(r *Protection) bool { return r.CodeOwners }),
		"under a rule for the last push":  ruled(func(r *Protection) bool { return r.LastPush }),
		"under a rule for conversations":  ruled(func(r *Protection) bool { return r.Threads }),
		"under a rule for a check":        ruled(func(r *Protection) bool { return r.TrialCheck != "" }),
		"on " + branchOf(e):               true,
		"in a run's fifth cycle or later": c.sender.cycles >= 5,
	} {
		if holds {
			c.Landed[what]++
		}
	}
}
