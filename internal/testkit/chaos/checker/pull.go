package checker

import (
	"net/url"
	"regexp"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

// pull is a pull request at one moment.
type pull struct {
	member
	author, base        string
	open, merged, draft bool
	labels              map[string]bool
	reviews             map[string]review // each writer's latest

	// What writers have done since the head arrived on this base.
	labelled, commanded, tried bool
	// GitHub's times are whole seconds, so the queue must doubt consent that is given in the second of a change.
	certain bool
	changed time.Time

	agreed sandbox.Event // the last act of a writer that is consent

	cancelled, ejected bool
	admitted           time.Time

	unlabelled bool      // since the last /merge
	lastLabel  time.Time // when the queue's label was last added
}

// lateLabel is for how long docs/security.md promises that the queue will see through a label of its own that came twice.
const lateLabel = 10 * time.Minute

type review struct{ approves, current, certain bool }

// pull replays a pull request's events.
func (c *Checker) pull(number int, m Moment) pull {
	p := pull{member: member{pull: number}, labels: map[string]bool{}, reviews: map[string]review{}}
	for _, e := range c.events[:m] {
		if e.Number == number {
			c.apply(&p, e)
		}
	}
	return p
}

func (c *Checker) pulls(m Moment) (all []pull) {
	for _, e := range c.events[:m] {
		if e.Kind == "opened" {
			all = append(all, c.pull(e.Number, m))
		}
	}
	return all
}

func (c *Checker) apply(p *pull, e sandbox.Event) {
	writer := slices.Contains(c.Writers, e.Actor)
	if writer && (e.Kind == "labeled" && e.Name == c.Label || e.Kind == "comment" && e.Body == "/merge" ||
		e.Kind == "review" && e.State == "APPROVED" && e.Actor != p.author) {
		p.agreed = e
	}
	switch e.Kind {
	case "opened":
		p.author, p.base, p.head, p.open, p.draft, p.changed = e.Actor, branchOf(e), e.SHA, true, e.State == "draft", e.Time
	case "head":
		p.head, p.ejected = e.New, false
		p.void(e)
	case "retargeted":
		p.base = e.New
		p.void(e)
		p.admit(e)
	case "closed", "reopened":
		p.open = e.Kind == "reopened"
		p.change(e)
	case "merged":
		p.merged = true
	case "draft", "ready":
		p.draft = e.Kind == "draft"
	case "labeled":
		if p.labels[e.Name] = true; e.Name == c.Label {
			p.admit(e)
			late := p.unlabelled && e.Time.Sub(p.lastLabel) <= lateLabel
			p.cancelled, p.lastLabel = (p.cancelled || late) && e.Actor == c.Queue, e.Time
			p.labelled, p.certain = writer, p.certain || writer && e.Time.After(p.changed)
		}
	case "unlabeled":
		if delete(p.labels, e.Name); e.Name == c.Label {
			p.labelled, p.commanded, p.unlabelled = false, false, true
			p.change(e)
		}
	case "review":
		if writer && e.State != "COMMENTED" {
			p.reviews[e.Actor] = review{e.State == "APPROVED", e.SHA == p.head, e.Time.After(p.changed)}
		}
	case "comment":
		c.hear(p, e, writer)
	}
}

func (c *Checker) hear(p *pull, e sandbox.Event, writer bool) {
	switch m := markOf(e); {
	case e.Actor == c.Queue:
		p.ejected = p.ejected || m.Get("kind") == "ejection" && m.Get("head") == p.head
	case e.Body == "/cancel" && (writer || e.Actor == p.author):
		p.labelled, p.commanded, p.cancelled = false, false, true
		p.change(e)
	case !writer:
	case e.Body == "/merge":
		p.commanded, p.cancelled, p.unlabelled = true, false, false
		p.certain = p.certain || e.Time.After(p.changed)
		p.admit(e)
	case e.Body == "/retry":
		p.admit(e)
	case e.Body == "/try":
		p.tried = true
	}
}

func (p *pull) admit(e sandbox.Event)  { p.ejected, p.admitted = false, e.Time }
func (p *pull) change(e sandbox.Event) { p.certain, p.changed = false, e.Time }

func (p *pull) void(e sandbox.Event) {
	p.labelled, p.commanded, p.tried = false, false, false
	p.change(e)
	for who, r := range p.reviews {
		p.reviews[who] = review{approves: r.approves}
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

func (p pull) approvals() int { return p.count(func(r review) bool { return r.approves && r.current }) }

// hindrance says what, apart from consent, keeps a pull request out of the queue. It is "" if nothing does.
func (c *Checker) hindrance(p pull) string {
	switch {
	case !p.open:
		return "it is closed"
	case p.draft:
		return "it is a draft"
	case !slices.Contains(c.Bases, p.base):
		return "its base has no queue"
	case !p.labels[c.Label] && !p.commanded:
		return "it lacks the label"
	case p.labels[c.Hold]:
		return "it is on hold"
	case p.ejected:
		return "it was ejected"
	case p.count(func(r review) bool { return !r.approves }) > 0:
		return "a writer wants changes"
	case p.approvals() < c.Approvals:
		return "it lacks approvals"
	}
	return ""
}

// objection says why a head may not enter a trial for a base, or land there. It is "" if it may.
func (c *Checker) objection(m member, base string, at Moment) string {
	switch p := c.pull(m.pull, at); {
	case p.head != m.head:
		return "its head is another"
	case p.base != base:
		return "its base is " + p.base
	case p.cancelled:
		return "it was cancelled"
	case !p.labelled && !p.commanded && p.approvals() == 0:
		return "no writer consented to this head"
	default:
		return c.hindrance(p)
	}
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
