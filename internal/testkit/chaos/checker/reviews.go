package checker

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

// review is a writer's approval, or request for changes.
type review struct {
	sandbox.Event
	approves  bool
	current   bool // it is of the present head
	voided    bool // by a change of base
	dropped   bool // it is from before a force-push below, of which the head holds a dropped commit
	dismissed bool // by GitHub, for its own retarget or the queue's, where the queue fast-forwards
	certain   bool
}

func (r review) counts() bool { return r.countsForRule() && r.current }

// countsForRule takes an approval of an earlier head too, for as long as GitHub does.
func (r review) countsForRule() bool {
	return r.approves && !r.voided && !r.dropped && (r.current || !r.dismissed)
}

func (r review) surelyCounts() bool { return r.counts() && r.certain && !r.dismissed }

func (c *Checker) review(p *pull, e sandbox.Event) {
	if c.kubernetes() && e.State != "COMMENTED" {
		p.vote(e, e.State == "APPROVED")
	}
	if c.writes(e.Actor, before(e)) && e.State != "COMMENTED" {
		r := review{Event: e, approves: e.State == "APPROVED", current: e.SHA == p.head}
		r.certain = e.Time.After(p.changed)
		if p.reviews[e.Actor] = r; r.counts() && !c.kubernetes() {
			p.agreed = e
		}
		if r.counts() && c.AutoQueue && !p.held {
			if p.ejected = false; !p.mayBeHeld {
				p.admit(e)
			}
		}
	}
	if c.kubernetes() {
		c.hearProw(p, e)
	} else if e.SHA == p.head {
		c.hearMerge(p, e, byReview)
	} else if e.Body == "/merge stack" && c.writes(e.Actor, before(e)) {
		for _, link := range c.below(*p, before(e)) {
			c.amend(link.pull, e, func(link *pull) { link.askedInVain = append(slices.Clip(link.askedInVain), p.pull) })
		}
	}
}

func (c *Checker) dismiss(p *pull, e sandbox.Event) {
	cause := c.last(before(e), func(old sandbox.Event) bool {
		return old.Number == e.Number && (old.Kind == "head" || old.Kind == "retargeted")
	})
	if vote := p.approvals[e.Name]; vote.ID == e.ID {
		p.vote(vote, false)
	}
	if byGitHub := e.Actor == cause.Actor && e.Time.Equal(cause.Time); !byGitHub { // a person takes its /merge back too
		c.withdrawEverywhere(p, e)
	}
	switch r := p.reviews[e.Name]; {
	case r.ID != e.ID:
	case cause.Kind == "retargeted" && (c.ours(cause) || c.reactions[cause.Seq]) && !c.on(cause.New).API:
		r.dismissed = true
		p.reviews[e.Name] = r
	default:
		delete(p.reviews, e.Name)
	}
}

func (p *pull) amendReviews(change func(*review)) {
	for who, r := range p.reviews {
		change(&r)
		p.reviews[who] = r
	}
}

func (p pull) count(like func(review) bool) (n int) {
	for _, r := range p.reviews {
		if like(r) {
			n++
		}
	}
	return n
}

// surelyApproved reports whether the queue has no ground to want more approvals.
func (c *Checker) surelyApproved(p pull, now Moment) bool {
	ch := c.chain(p, now)
	sure := func(r review) bool { return r.surelyCounts() && r.Time.After(ch.stirred) && !ch.murky }
	// GitHub has a review decision only for a pull request whose own base has the rule.
	kept := func(r review) bool {
		unchained := p.base == ch.trunk && len(p.carried) == 0 && !ch.murky && !c.NoDecision
		return sure(r) || r.countsForRule() && r.certain && !r.current && unchained
	}
	return p.count(sure) >= c.on(ch.trunk).Approvals && c.surelyMeets(p, sure, kept, now) &&
		(!c.kubernetes() || c.surelyMeetsProw(p, now))
}
