package checker

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// place is what a pull request's past means for a chain that it is in.
type place struct {
	floor    int       // no earlier event is consent to this one, or to one above
	reopened time.Time // when it was last reopened, or closed without having landed
	// A retarget along the chain takes links out from under it, but an earlier consent was given with them there.
	carried   []int
	carriedAt int
	dropped   string    // the commit that it holds, and that a force-push below has dropped
	murky     bool      // those links were in doubt
	settled   time.Time // since when they had been undisturbed
}

// chain is the way from a pull request down to a served base.
type chain struct {
	links []pull // highest first
	trunk string
	flaw  string // why there is no such way
	floor int

	// The queue may doubt any consent if a branch has had several pull requests, and one from before a link was stirred.
	murky   bool
	stirred time.Time
}

func (c *Checker) chain(p pull, at Moment) chain {
	ch := chain{trunk: p.base, floor: p.floor, murky: p.murky, stirred: p.settled}
	for above := p; !c.serves(ch.trunk); {
		link, flaw := c.link(above, ch.trunk, at)
		if flaw == "" && (link.pull == p.pull || len(ch.links) > len(c.versions)) {
			flaw = "its chain is a cycle"
		}
		if ch.flaw = flaw; flaw != "" {
			break
		}
		ch.murky = ch.murky || link.murky || len(c.from(ch.trunk, at)) > 1
		ch.links, ch.floor = append(ch.links, link), max(ch.floor, link.floor)
		ch.stirred = latest(ch.stirred, c.events[link.floor-1].Time, link.reopened, link.settled)
		above, ch.trunk = link, link.base
		mergedThere := link.merged && c.serves(link.base) // its head may since have landed elsewhere too
		if landing := c.landing(link.member, at); !link.open && landing.Seq != 0 && !mergedThere {
			ch.trunk = branchOf(landing)
		}
	}
	return ch
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

// link finds the pull request that makes a branch part of a chain, or says why there is none.
func (c *Checker) link(above pull, branch string, at Moment) (link pull, flaw string) {
	all := c.from(branch, at)
	// GitHub says who is below a member of its own stacks. One that was merged into the next goes with that.
	vouched := func(p pull) bool { return p.stack != 0 && (p.stack == above.stack || p.merged && len(all) == 1) }
	if i := slices.IndexFunc(all, vouched); i >= 0 {
		link = all[i]
		done := link.merged || c.landing(link.member, at).Seq != 0
		tidied := link.merged && c.tip(branch, at) == gitstore.Zero
		if all = all[i : i+1]; link.open || done && c.leftAtHead(link, at) || tidied {
			return link, ""
		}
	}
	// Anyone can open a pull request from a branch, and that neither makes it a link nor keeps it from being one.
	all = slices.DeleteFunc(all, func(p pull) bool { return !slices.Contains(c.Writers, p.author) })
	found := slices.DeleteFunc(slices.Clone(all), func(p pull) bool { return !p.open })
	if len(found) > 1 {
		return link, fmt.Sprintf("its base %s has two open pull requests", branch)
	}
	if len(found) == 0 {
		found = slices.DeleteFunc(all, func(p pull) bool {
			return c.landing(p.member, at).Seq == 0 || !c.leftAtHead(p, at) && c.tip(branch, at) != gitstore.Zero
		})
	}
	mergedInto := func(p pull) bool {
		landing := c.landing(p.member, at)
		return p.merged && p.base == branch && (landing.Seq == 0 || c.pull(p.pull, before(landing)).merged)
	}
	switch {
	case len(found) == 0:
		return link, fmt.Sprintf("its base %s has no queue, and is no link", branch)
	case slices.ContainsFunc(c.pulls(at), mergedInto):
		return link, fmt.Sprintf("its base %s has had a pull request merged into it", branch)
	}
	return found[len(found)-1], ""
}

// leftAtHead reports whether a closed pull request's branch has not moved on, as far as a run must know.
func (c *Checker) leftAtHead(p pull, at Moment) bool {
	return c.tip(p.branch, at) == p.head || c.linksRead != 0 && c.tip(p.branch, c.linksRead) == p.head
}

// from lists the pull requests that a branch of the repository has had.
func (c *Checker) from(branch string, at Moment) []pull {
	return slices.DeleteFunc(c.pulls(at), func(p pull) bool { return p.branch != branch })
}

// under lists the branches beneath one, by any pull requests at all: also closed ones, and those that are no links.
func (c *Checker) under(branch string, at Moment) []string {
	found := []string{branch}
	for i := 0; i < len(found); i++ {
		for _, p := range c.from(found[i], at) {
			for _, base := range []string{p.base, branchOf(c.landing(p.member, at))} {
				if base != "" && !slices.Contains(found, base) {
					found = append(found, base)
				}
			}
		}
	}
	return found
}

// trunk is the served base that a pull request is bound for, even if its chain has a flaw. With none, it is its base.
func (c *Checker) trunk(p pull, at Moment) string {
	if ch := c.chain(p, at); ch.flaw == "" {
		return ch.trunk
	}
	under := c.under(p.base, at)
	return under[max(0, slices.IndexFunc(under, c.serves))]
}

// below lists the open pull requests that are under one, or were until a retarget along the chain.
func (c *Checker) below(p pull, at Moment) []pull {
	links := c.chain(p, at).links
	for _, number := range p.carried {
		if !slices.ContainsFunc(links, func(link pull) bool { return link.pull == number }) {
			links = append(links, c.pull(number, at))
		}
	}
	return slices.DeleteFunc(links, func(link pull) bool { return !link.open || link.pull == p.pull })
}

func (c *Checker) retarget(p *pull, e sandbox.Event) {
	ch, along := c.chain(*p, before(e)), slices.Contains(c.under(e.Old, before(e)), e.New) && !c.serves(e.Old)
	switch p.base = e.New; {
	case c.undoesOwnRetarget(e):
		p.doubtDelegations()
	case along && (e.Actor == c.Queue || c.reactions[e.Seq]):
		// A landing goes on though someone opens another pull request from the branch of a link that it has merged.
		for at := before(e); c.ours(e) && c.serves(e.New) && ch.trunk != e.New && at > c.sender.cycle; at-- {
			ch = c.chain(*p, at-1)
			ch.murky = true
		}
		p.floor, p.carriedAt, p.settled = ch.floor, e.Seq, ch.stirred
		p.murky = ch.murky || ch.flaw != ""
		for _, link := range ch.links {
			p.carried = append(slices.Clone(p.carried), link.pull)
		}
		p.doubtDelegations()
	default:
		p.place, p.delegations = place{floor: e.Seq, reopened: p.reopened, dropped: p.dropped}, nil
		p.void(e)
		p.approvals = nil
		p.amendReviews(func(r *review) { r.voided = true })
		p.admit(e)
		if c.landing(p.member, before(e)).Seq == 0 {
			c.doubtCarried(p.branch, e)
		}
	}
}

// doubtCarried is for those that were retargeted off a link along its chain. After a merge into its branch it is no link,
// and GitHub does not say since when. After a person's retarget of it, its commits are bound for somewhere else.
func (c *Checker) doubtCarried(branch string, e sandbox.Event) {
	wasOnIt := func(link int) bool { return c.pull(link, before(e)).branch == branch }
	for _, p := range c.pulls(before(e)) {
		if p.pull != e.Number && slices.ContainsFunc(p.carried, wasOnIt) {
			c.amend(p.pull, e, func(p *pull) { p.doubt(e) })
		}
	}
}

// undoesOwnRetarget reports whether the queue puts a base back that it had changed itself.
func (c *Checker) undoesOwnRetarget(e sandbox.Event) bool {
	return c.ours(e) && !c.serves(e.New) && c.last(before(e), func(old sandbox.Event) bool {
		return old.Kind == "retargeted" && old.Number == e.Number && c.ours(old) && old.Old == e.New && old.New == e.Old
	}).Seq != 0
}

func (p *pull) doubt(e sandbox.Event) {
	p.change(e)
	p.amendReviews(func(r *review) { r.certain = false })
}

// voidAbove is what a force-push does to those above its branch. GitHub's own rebase takes them along, if it can.
func (c *Checker) voidAbove(e sandbox.Event) {
	if e.State != "force_push" {
		return
	}
	for _, p := range c.pulls(before(e)) {
		if c.serves(branchOf(e)) {
			// If the trunk loses what GitHub rebased a member on, that shows in the member's diff.
			if c.last(before(e), moves(p.branch)).Name == sandbox.Restacked {
				c.amend(p.pull, e, func(p *pull) { p.doubt(e) })
			}
			continue
		}
		isIt := func(link pull) bool { return link.branch == branchOf(e) }
		if !slices.Contains(c.under(p.base, before(e)), branchOf(e)) &&
			!slices.ContainsFunc(c.below(p, before(e)), isIt) {
			continue
		}
		rebased := c.reactions[e.Seq] && slices.ContainsFunc(c.events[e.Seq:], func(next sandbox.Event) bool {
			return moves(p.branch)(next) && next.Name == sandbox.Restacked
		})
		shared, trunk := c.git.MergeBase(p.head, e.Old), c.tip(c.trunk(p, before(e)), before(e))
		folded := func(link int) bool { l := c.pull(link, before(e)); return l.merged && l.base == branchOf(e) }
		switch {
		case !rebased && c.git.Contains(e.New, shared) && slices.ContainsFunc(p.carried, folded):
			c.amend(p.pull, e, func(p *pull) { p.doubt(e) }) // a branch that was merged into need not stay a link
		case rebased || c.git.Contains(e.New, shared):
		case c.git.Contains(trunk, shared): // what was dropped is in the trunk anyway
			c.amend(p.pull, e, func(p *pull) { p.doubt(e) })
		default:
			c.amend(p.pull, e, func(p *pull) {
				p.consents, p.dropped, p.everDropped = nil, shared, append(slices.Clip(p.everDropped), shared)
				p.change(e)
				p.amendReviews(func(r *review) { r.dropped = true })
			})
		}
	}
}

// restackedAlike reports whether a new head is GitHub's own rebase of a native stack, with the change that it had.
// The queue may doubt that if the diff has lost a file that the new base has alike or has had from the same commit, or
// a dropped commit was copied.
func (c *Checker) restackedAlike(p *pull, e sandbox.Event) bool {
	if c.last(before(e), moves(p.branch)).Name != sandbox.Restacked {
		return false
	}
	then := before(c.last(before(e), func(old sandbox.Event) bool { return old.Kind == "merged" }))
	was, is := c.ownChange(c.pull(p.pull, then), then), c.ownChange(*p, before(e))
	base := c.Files(c.tip(p.base, before(e)))
	copied := func(dropped string) bool { return c.git.Contains(c.pull(p.pull, then).head, dropped) }
	if !maps.Equal(was, is) || slices.ContainsFunc(p.everDropped, copied) {
		p.doubt(e)
		unrebased := c.ownChange(pull{member: c.pull(p.pull, then).member, base: p.base}, before(e))
		maps.DeleteFunc(was, func(file, blob string) bool { return base[file] == blob || unrebased[file] == "" })
	}
	return maps.Equal(was, is)
}

// ownChange is the diff that GitHub shows for a pull request.
func (c *Checker) ownChange(p pull, at Moment) Files {
	files := Files{}
	for _, change := range c.git.Touched(c.git.MergeBase(c.tip(p.base, at), p.head), p.head, "") {
		files[change.Path] = cmp.Or(change.New, gitstore.Zero)
	}
	return files
}
