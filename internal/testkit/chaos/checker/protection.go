package checker

import (
	"fmt"
	"math"
	"path"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

// Protection is what one ruleset, or classic protection, asks of what lands on a base. Whether the queue can bypass it
// makes no difference to that.
type Protection struct {
	Base                          string
	Approvals                     int
	CodeOwners, LastPush, Threads bool
	TrialCheck                    string // a required status that the config does not name

	from, until Moment
	since       time.Time
}

// rulesLast is for how long a run that waits may start trials by rules that it has read.
const rulesLast = 5 * time.Minute

// MaxLag is how old a stale answer may be.
const MaxLag = time.Minute

// Protect notes that a protection has just come into force.
func (c *Checker) Protect(p *Protection) {
	p.from, p.until, p.since = c.Now(), math.MaxInt, c.server.Now()
	c.protections = append(c.protections, p)
}

// Lift notes that a protection is about to end.
func (c *Checker) Lift(p *Protection) { p.until = c.Now() }

// inForce lists the protections that a base has had from one moment until another.
func (c *Checker) inForce(base string, from, until Moment) []*Protection {
	return slices.DeleteFunc(slices.Clone(c.protections), func(p *Protection) bool {
		return p.Base != base || p.from > from || p.until < until
	})
}

// binding lists those that the writer of an entry must have known of.
func (c *Checker) binding(in entry) []*Protection {
	return slices.DeleteFunc(c.inForce(in.base, c.sender.cycle, before(in.Event)), func(p *Protection) bool {
		return isTrial(in.Event) && c.sender.cycles > 1 && c.sender.openedAt.Before(p.since.Add(rulesLast+MaxLag))
	})
}

// violation says which of some protections a pull request does not meet. It is "" if it meets them all.
func (c *Checker) violation(p pull, protections []*Protection, at Moment) string {
	ofLastPush := func(r review) bool { return r.counts() && r.Actor != p.pusher }
	for _, rule := range protections {
		switch {
		case p.count(review.countsForRule) < rule.Approvals:
			return "it lacks the approvals that a rule asks for"
		case rule.LastPush && p.count(ofLastPush) == 0:
			return "nobody but its last pusher has approved its last push"
		case rule.Threads && len(p.threads) > 0:
			return "it has an unresolved conversation"
		case rule.CodeOwners:
			if file := c.unowned(p, c.broughtOpenly(p, at), review.countsForRule); file != "" {
				return fmt.Sprintf("no code owner of %s has approved it", file)
			}
		}
		if rule.TrialCheck != "" && c.on(rule.Base).API && !c.hasPassed(p.head, rule.TrialCheck, at) {
			return "the merge button wants " + rule.TrialCheck + " on its head"
		}
	}
	return ""
}

// surelyMeets reports whether the queue has no ground to doubt that a pull request meets the present protections.
func (c *Checker) surelyMeets(p pull, sure, kept func(review) bool, now Moment) bool {
	// The queue cannot tell which of a branch's pushers GitHub takes for the last, and cannot see a hidden fork's.
	ofLastPush := func(r review) bool {
		return sure(r) && !slices.Contains(p.pushers, r.Actor) && !c.hidden(p)
	}
	protections := c.inForce(c.trunk(p, now), now, now)
	return c.violation(p, protections, now) == "" && !slices.ContainsFunc(protections, func(rule *Protection) bool {
		// GitHub has a review decision only for a pull request whose own base has the rule.
		undecided := (rule.CodeOwners || rule.LastPush) && p.base != rule.Base
		return undecided || p.count(kept) < rule.Approvals || rule.LastPush && p.count(ofLastPush) == 0 ||
			rule.CodeOwners && c.unowned(p, c.mayChange(p, now), sure) != ""
	})
}

// unowned finds a file that has code owners, of whom none has a review like this. It is "" if there is none.
func (c *Checker) unowned(p pull, files []string, like func(review) bool) string {
	for _, file := range files {
		owners := c.CodeOwners[path.Dir(file)]
		if len(owners) > 0 && p.count(func(r review) bool { return like(r) && slices.Contains(owners, r.Actor) }) == 0 {
			return file
		}
	}
	return ""
}

// hasPassed reports whether someone else than the queue has last said of a commit that a status is green.
func (c *Checker) hasPassed(sha, status string, at Moment) bool {
	return c.last(at, func(e sandbox.Event) bool {
		return e.Kind == "status" && e.SHA == sha && e.Name == status && e.Actor != c.Queue
	}).State == success
}

// lacksRuleCheck names a status that a rule requires, and that has not passed on a trial. It is "" if there is none.
func (c *Checker) lacksRuleCheck(t *trial, e sandbox.Event) string {
	for _, rule := range c.inForce(t.base, c.sender.cycle, before(e)) {
		passed := func(at Moment) bool { return c.hasPassed(t.tip, rule.TrialCheck, at) }
		if rule.TrialCheck != "" && !sometime(c.sender.cycle, e, passed) {
			return rule.TrialCheck
		}
	}
	return ""
}

// converse follows the conversations on a pull request's lines.
func (p *pull) converse(e sandbox.Event) {
	p.threads = slices.DeleteFunc(slices.Clone(p.threads), func(id int64) bool { return id == e.ID })
	if e.Kind != "thread_resolved" {
		p.threads = append(p.threads, e.ID)
	}
}
