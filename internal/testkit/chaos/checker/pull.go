package checker

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// pull is a pull request at one moment.
type pull struct {
	member
	author, base, body  string
	branch              string // "" in a fork
	open, merged, draft bool
	stack               int64 // the one of GitHub's own that it is in, if any
	labels              map[string]bool
	reviews             map[string]review // each writer's latest
	baseTip             string            // as it was at the last push or change of base
	pusher              string            // the last
	pushers             []string
	threads             []int64  // that are unresolved
	ahead               []member // of it, in the trial or landing that is being judged

	// What has been said since the head arrived on this base, and not taken back.
	consents []consent
	tries    []sandbox.Event
	// GitHub's times are whole seconds, so the queue must doubt consent that is given in the second of a change.
	changed time.Time

	agreed      sandbox.Event // the last act that is consent
	everDropped []string      // each commit that has been its dropped one, since it can go back to an old head
	button      sandbox.Event // that turned auto-merge on, while it is on
	delegations []delegation
	delegated   bool // its author has said /merge as a delegate, since it last lost the label

	cancelled, ejected bool
	held               bool  // against auto-queue
	mayBeHeld          bool  // by a stop that is in doubt: from above, from OWNERS, by the end of a delegation, or lifted by a triager
	unheldBy           int64 // the last /merge since a hold, until the label comes
	admitted           time.Time
	admissions         []sandbox.Event // without those in a review that was then edited

	// cancelledFrom is the pull request above whose /cancel reached this one, if this one had its label before the
	// /merge stack there. The queue can find that /cancel only while the one above is open.
	cancelledFrom int
	// askedInVain lists those above with a writer's /merge stack for an old commit. A stop there may be meant for this one.
	askedInVain []int

	unlabelled bool      // since the last /merge
	lastLabel  time.Time // when the queue's label was last added

	place
	prow
}

// lateLabel is for how long docs/dev/guarantees.md says that the queue sees through a label of its own that came twice.
const lateLabel = 10 * time.Minute

func (c *Checker) apply(p *pull, e sandbox.Event) {
	if e.Name == HoldLabel && e.Actor != c.Queue && (e.Kind == "labeled" || e.Kind == "unlabeled") {
		p.holds = append(slices.Clip(p.holds), e)
	}
	switch e.Kind {
	case "opened":
		p.author, p.base, p.head, p.body = e.Actor, branchOf(e), e.SHA, e.Body
		p.open, p.draft, p.changed = true, e.State == "draft", e.Time
		p.branch, p.floor, p.title = c.branchAt(e), e.Seq, e.Name
		p.pushers = []string{c.pushOf(e).Actor}
		if c.kubernetes() {
			c.hearProw(p, e)
		}
	case "renamed":
		p.title = e.Name
	case "thread_comment", "thread_resolved", "thread_unresolved":
		p.converse(e)
	case "edited":
		p.body = e.Body
	case "head":
		c.moveHead(p, e)
	case "retargeted":
		c.retarget(p, e)
	case "closed", "reopened":
		p.open = e.Kind == "reopened"
		if p.open || !p.merged && e.Actor != c.Queue {
			p.reopened = e.Time
		}
		p.change(e)
	case "merged":
		p.merged = true
		c.doubtCarried(p.base, e)
	case "stacked":
		p.stack = e.ID
	case "unstacked":
		p.stack = 0
	case "draft", "ready":
		p.draft = e.Kind == "draft"
	case "labeled":
		if p.labels[e.Name] = true; e.Name == c.Label {
			c.label(p, e)
		} else if e.Name == c.settingsOf(p.pull, before(e)).SecondLabel {
			p.admit(e)
		}
	case "unlabeled":
		if delete(p.labels, e.Name); e.Name == c.Label {
			p.mayBeHeld = p.mayBeHeld || p.delegated
			p.consents, p.unlabelled, p.held, p.delegated = nil, true, p.held || e.Actor != c.Queue, false
			if p.change(e); e.Actor != c.Queue {
				c.cancelBelow(*p, e)
			} else {
				c.doubtLateRemoval(*p, e)
			}
		}
	case "review":
		c.review(p, e)
	case "review_dismissed":
		c.dismiss(p, e)
	case "review_edited", "comment_edited", "comment_deleted":
		if e.Actor != c.Queue {
			c.withdrawEverywhere(p, e)
		}
	case "auto_merge_enabled", "auto_merge_disabled":
		c.press(p, e)
	case "comment":
		c.hear(p, e)
	}
	if slices.Contains([]string{"opened", "head", "retargeted"}, e.Kind) {
		if tip := c.tip(p.base, before(e)); tip != gitstore.Zero {
			p.baseTip = tip
		}
	}
}

// pushOf finds the push to a new pull request's branch.
func (c *Checker) pushOf(opened sandbox.Event) sandbox.Event {
	return c.last(before(opened), func(e sandbox.Event) bool {
		return e.Kind == "ref" && e.New == opened.SHA && branchOf(e) == opened.Head
	})
}

// branchAt is that branch, unless it is in a fork.
func (c *Checker) branchAt(opened sandbox.Event) string {
	pushed := c.pushOf(opened)
	if pushed.Fork != "" {
		return ""
	}
	return branchOf(pushed)
}

func (c *Checker) moveHead(p *pull, e sandbox.Event) {
	p.head, p.ejected = e.New, false
	if c.restackedAlike(p, e) {
		return
	}
	p.pusher, p.pushers = e.Actor, append(slices.Clip(p.pushers), e.Actor)
	p.void(e)
	p.amendReviews(func(r *review) { r.current = false })
	if p.dropped != "" && !c.git.Contains(p.head, p.dropped) {
		p.dropped = ""
		p.amendReviews(func(r *review) { r.dropped, r.certain = false, false })
	}
}

func (p *pull) admit(e sandbox.Event) {
	p.ejected, p.admitted, p.admissions = false, e.Time, append(slices.Clip(p.admissions), e)
}

// surelyAdmitted is from when its failures must be counted afresh. An edited review grants nothing.
func (p *pull) surelyAdmitted() (at time.Time) {
	for _, e := range p.admissions {
		at = e.Time
	}
	return at
}

// change leaves the consent standing, but lets the queue doubt it.
func (p *pull) change(e sandbox.Event) {
	p.changed = e.Time
	for i := range p.consents {
		p.consents[i].certain = false
	}
}

func (p *pull) void(e sandbox.Event) {
	p.consents, p.tries = nil, nil
	p.change(e)
}

// hindrance says what, apart from consent, branch rules and others that it waits for, keeps a pull request out of the
// queue. It is "" if nothing does.
func (c *Checker) hindrance(p pull, at Moment) string {
	ch := c.chain(p, at)
	switch base := c.on(ch.trunk); {
	case !p.open:
		return "it is closed"
	case p.draft:
		return "it is a draft"
	case ch.flaw != "":
		return ch.flaw
	case !p.labels[c.Label] && !slices.ContainsFunc(c.standing(p, at), consent.asks):
		return "it lacks the label"
	case p.labels[c.Hold]:
		return "it is on hold"
	case p.ejected:
		return "it was ejected"
	case p.count(func(r review) bool { return !r.approves }) > 0:
		return "a writer wants changes"
	case p.count(review.counts) < base.Approvals:
		return "it lacks approvals"
	case base.SecondLabel != "" && !p.labels[base.SecondLabel]:
		return "it lacks the label " + base.SecondLabel
	case c.HeadCheck != "" && !c.hasPassed(p.head, c.HeadCheck, at):
		return c.HeadCheck + " has not passed on its head"
	case c.kubernetes():
		return c.prowHindrance(p, at)
	}
	return ""
}

// entry is a head's coming into a trial for a base, or onto the base.
type entry struct {
	member
	base  string
	ahead []member
	sandbox.Event
}

// objection says why an entry may not be made. It is "" if it may.
func (c *Checker) objection(in entry, at Moment) string {
	p := c.pull(in.pull, at)
	p.ahead = in.ahead
	switch ch := c.chain(p, at); {
	case p.head != in.head:
		return "its head is another"
	case ch.flaw != "":
		return ch.flaw
	case ch.trunk != in.base:
		return "its base is " + ch.trunk
	case p.cancelled && (p.cancelledFrom == 0 || c.pull(p.cancelledFrom, at).open):
		return "it was cancelled"
	case len(c.standing(p, at)) == 0:
		return "no writer consented to this head"
	}
	if hindrance := cmp.Or(c.hindrance(p, at), c.violation(p, c.binding(in), at)); hindrance != "" {
		return hindrance
	}
	return c.awaited(p, in, at)
}

var commentMark = regexp.MustCompile(`^<!-- (submit-queue=1\S*) -->`)

// markOf reads the mark that opens one of the queue's comments.
func markOf(e sandbox.Event) url.Values {
	match := commentMark.FindStringSubmatch(e.Body)
	if match == nil {
		return nil
	}
	values, _ := url.ParseQuery(match[1]) // a broken mark has no kind, which is reported
	return values
}
