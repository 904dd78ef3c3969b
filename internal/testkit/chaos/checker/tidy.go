package checker

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// judgeRetarget allows the queue three kinds: off a link that has landed, to the trunk for a fast-forward, and back.
func (c *Checker) judgeRetarget(e sandbox.Event) {
	allowed := func(at Moment) bool {
		p := c.pull(e.Number, at)
		ch := c.chain(p, at)
		landed := func(link pull) bool { return link.merged || c.landing(link.member, before(e)).Seq != 0 }
		tidies := func(link pull) bool {
			return c.DeletesBranches && landed(link) && slices.Contains(c.under(link.branch, at), e.New)
		}
		passed := func(t *trial) bool {
			return t.base == e.New && slices.Contains(t.members, p.member) && (t.reused || c.verdict(t, at) == success)
		}
		switch {
		case c.serves(p.base):
			return false
		case slices.ContainsFunc(c.from(p.base, at), tidies):
			return true
		case ch.flaw != "" || ch.trunk != e.New:
			return false
		}
		wanted := p.labels[c.Label] || slices.ContainsFunc(c.standing(p, at), consent.asks)
		missing := func(link pull) bool { return !landed(link) && !c.hasHead(ch.trunk, link.head, before(e)) }
		return wanted && !slices.ContainsFunc(ch.links, missing) ||
			!c.on(e.New).API && slices.ContainsFunc(c.trials, passed)
	}
	back := func(at Moment) bool {
		ofThis := func(old sandbox.Event) bool { return old.Kind == "retargeted" && old.Number == e.Number }
		own := c.last(at, ofThis)
		if !c.ours(own) || own.Old != e.New {
			return false
		}
		theirs := c.last(before(own), ofThis) // a person's, which the queue may have undone without having read it
		overtook := theirs.Seq != 0 && !c.ours(theirs) && before(theirs) >= c.readBefore[own.Seq]
		return !c.on(e.Old).API || overtook
	}
	if !sometime(c.sender.cycle, e, allowed) && !sometime(c.sender.cycle, e, back) {
		c.breach(Contained, "the queue retargeted #%d from %s to %s", e.Number, e.Old, e.New)
	}
}

// judgeDeletion judges the deletion of a branch that is not the queue's own.
func (c *Checker) judgeDeletion(e sandbox.Event) {
	branch := branchOf(e)
	if !sometime(c.sender.cycle, e, func(at Moment) bool { return c.keepsBranch(branch, e.Old, at) == "" }) {
		c.breach(Contained, "the queue deleted %s, though %s", branch, c.keepsBranch(branch, e.Old, before(e)))
	}
	deleted := c.last(before(e), func(old sandbox.Event) bool { return moves(branch)(old) && old.New == gitstore.Zero })
	// Curl sends a request again if the connection drops before any answer, and the queue cannot stop that.
	resent := c.authors[deleted.Seq] == c.sender && before(deleted) >= c.sender.sentBefore
	if deleted.Old == e.Old && c.knewOf(deleted) && !resent {
		c.breach(Contained, "the queue deleted %s, which had been restored", branch)
	}
}

// knewOf is repeats for what GitHub may have done in the queue's name, of which only a read tells.
func (c *Checker) knewOf(e sandbox.Event) bool { return c.repeats(e) && (c.ours(e) || !c.unseen(e)) }

// keepsBranch says why a branch at a commit may not be deleted. It is "" if it may.
func (c *Checker) keepsBranch(branch, sha string, at Moment) string {
	landed := func(p pull) bool {
		closed := c.last(at, func(e sandbox.Event) bool { return e.Kind == "closed" && e.Number == p.pull })
		byAnother := c.ours(closed) && c.hasHead(c.trunk(p, at), p.head, at) // which had the same head
		return p.head == sha && (p.merged || c.landing(p.member, at).Seq != 0 || byAnother)
	}
	switch {
	case !c.DeletesBranches:
		return "the repository does not ask for that"
	case !slices.ContainsFunc(c.from(branch, at), landed):
		return "it is not the head of a pull request that has landed"
	}
	for _, p := range c.pulls(at) {
		if p.open && (p.branch == branch || p.base == branch) {
			return fmt.Sprintf("#%d is open, and needs it", p.pull)
		}
	}
	return ""
}

// judgeIssueClose wants a landing on the default branch, with a link from before its consent.
func (c *Checker) judgeIssueClose(e sandbox.Event) {
	var landing sandbox.Event
	for m, all := range c.landings {
		var l sandbox.Event // its head may have reached another base since, inside another pull request
		for _, each := range all {
			if each.Seq < e.Seq && branchOf(each) == c.defaultBranch() {
				l = each
			}
		}
		if l.Seq > landing.Seq && slices.ContainsFunc(c.withHeadOf(m, before(e)), func(m member) bool {
			return c.linkedInTime(m, e, l)
		}) {
			landing = l
		}
	}
	closed := c.last(before(e), func(old sandbox.Event) bool { return old.Kind == "closed" && old.Number == e.Number })
	switch {
	case landing.Seq == 0:
		c.breach(Contained, "the queue closed the issue #%d, which no landing was linked to in time", e.Number)
	case closed.Seq > landing.Seq && c.knewOf(closed):
		c.breach(Contained, "the queue closed the issue #%d, which had been reopened", e.Number)
	}
}

// withHeadOf lists a member, and each other pull request that has its head, and so lands with it.
func (c *Checker) withHeadOf(m member, at Moment) []member {
	all := []member{m}
	for _, p := range c.pulls(at) {
		if p.head == m.head && p.pull != m.pull && c.trunk(p, at) == c.defaultBranch() {
			all = append(all, p.member)
		}
	}
	return all
}

// linkedInTime reports whether a landing may close an issue. A pull request that has landed can show as open for a
// while, and a consent then is still to what it is linked to.
func (c *Checker) linkedInTime(m member, closing, landing sandbox.Event) bool {
	until := cmp.Or(c.last(before(closing), func(old sandbox.Event) bool {
		return old.Kind == "closed" && old.Number == m.pull && old.Seq > landing.Seq
	}).Seq, closing.Seq)
	return c.closes(m, closing.Number, landing, before(landing)) ||
		c.closes(m, closing.Number, landing, before(sandbox.Event{Seq: until}))
}

// linked finds the event that first linked a pull request to an issue. It is zero if there is none.
func (c *Checker) linked(number, issue int) sandbox.Event {
	for _, e := range c.events {
		names := (e.Kind == "opened" || e.Kind == "edited") &&
			slices.Contains(strings.Split(e.Body, "\n"), fmt.Sprint("Fixes #", issue))
		if e.Number == number && (names || e.Kind == "connected" && e.ID == int64(issue)) {
			return e
		}
	}
	return sandbox.Event{}
}

func (c *Checker) closes(m member, issue int, landing sandbox.Event, at Moment) bool {
	link := c.linked(m.pull, issue)
	return branchOf(landing) == c.defaultBranch() && link.Seq != 0 && link.Seq < c.pull(m.pull, at).agreed.Seq
}

// needsBranch reports whether another pull request is from a landed one's branch, or cannot be retargeted off it.
func (c *Checker) needsBranch(p pull, trunk string, at Moment) bool {
	return slices.ContainsFunc(c.pulls(at), func(other pull) bool {
		// GitHub allows one pull request from a branch for each base.
		twin := slices.ContainsFunc(c.from(other.branch, at), func(q pull) bool { return q.open && q.base == trunk })
		stuck := other.stack != 0 || !other.open || other.branch != "" && twin || c.git.Contains(c.tip(p.base, at), other.head)
		return other.pull != p.pull && (other.branch == p.branch || other.base == p.branch && stuck)
	})
}

// untidy lists what the merge button would have done for a pull request, and the queue has not. Whatever people have
// touched since the landing is let be.
func (c *Checker) untidy(p pull, now Moment) (left []string) {
	landing := c.landing(p.member, now)
	if !c.surelyLanded(p, now) || !c.meant[p.member] {
		return nil
	}
	touched := func(like func(sandbox.Event) bool) bool { return c.last(now, like).Seq > landing.Seq }
	needed := func(at Moment) bool { return c.needsBranch(p, branchOf(landing), at) }
	// Tidying is done once, so what kept the branch then keeps it for good.
	neededThen := slices.ContainsFunc(c.events[landing.Seq:now], func(e sandbox.Event) bool {
		return e.Number == p.pull && c.ours(e) && markOf(e).Get("tidy") == "done" && sometime(c.readBefore[e.Seq], e, needed)
	})
	if c.DeletesBranches && p.branch != "" && c.tip(p.branch, now) == p.head && !touched(moves(p.branch)) &&
		!needed(now) && !neededThen {
		left = append(left, "its branch is still there")
	}
	given := c.pull(p.pull, before(landing))
	for _, issue := range c.events[:now] {
		if issue.Kind != "opened" || issue.Ref != "" || !c.closes(p.member, issue.Number, landing, before(landing)) {
			continue
		}
		link := c.linked(p.pull, issue.Number)
		// GitHub heeds a keyword only in a pull request for the default branch.
		unheeded := link.Kind != "connected" && p.base != c.defaultBranch()
		early := func(k consent) bool { return !k.Time.After(link.Time) }
		edited := c.last(now, func(e sandbox.Event) bool { return e.Kind == "edited" && e.Number == p.pull })
		closed := c.last(now, func(e sandbox.Event) bool { return e.Kind == "closed" && e.Number == issue.Number })
		standing := c.standing(given, before(landing))
		if closed.Seq == 0 && !unheeded && len(standing) > 0 && !slices.ContainsFunc(standing, early) &&
			edited.Seq <= link.Seq {
			left = append(left, fmt.Sprintf("the issue #%d is still open", issue.Number))
		}
	}
	return left
}
