package checker

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

// way is how a consent was given.
type way string

const (
	byLabel      way = "a label"
	byApproval   way = "an approval"
	byAutoQueue  way = "auto-queue"
	byComment    way = "/merge"
	byReview     way = "/merge in a review"
	byButton     way = "the auto-merge button"
	byStack      way = "/merge stack from above"
	byDelegate   way = "a delegate's /merge"
	byLGTM       way = "a writer's /lgtm"
	byOwnersLGTM way = "the /lgtm of someone in OWNERS"
)

// week is for how long an approval queues a pull request, and a delegation lasts.
const week = 7 * 24 * time.Hour

// consent is an act that lets a head land. With byStack it happened on another pull request.
type consent struct {
	sandbox.Event
	way
	certain  bool     // the queue has no ground to doubt it
	unheld   bool     // it ended a hold against auto-queue
	grantors []string // whose delegations it rests on
}

// asks reports whether the queue is to add the label for it.
func (k consent) asks() bool { return k.way != byLabel && k.way != byApproval }

// standing lists the consents that cover a pull request's head, oldest first.
func (c *Checker) standing(p pull, at Moment) []consent {
	all := slices.Clone(p.consents)
	for _, r := range p.reviews {
		if !r.counts() || c.kubernetes() {
			continue
		}
		k := consent{Event: r.Event, way: byApproval}
		if c.AutoQueue && !p.held && c.clock.Sub(r.Time) <= week {
			k.way, k.certain = byAutoQueue, r.surelyCounts() && r.Time.After(p.changed) && !p.mayBeHeld
		}
		all = append(all, k)
	}
	slices.SortStableFunc(all, func(a, b consent) int { return a.Seq - b.Seq })
	floor := c.chain(p, at).floor
	return slices.DeleteFunc(all, func(k consent) bool {
		writes := func(login string) bool { return c.writes(login, at) }
		if k.way == byOwnersLGTM {
			may, _ := c.byReviewer(k.Event, at)
			return k.Seq < floor || !may
		}
		return k.Seq < floor || k.way == byDelegate && !slices.ContainsFunc(k.grantors, writes)
	})
}

// certain lists those of them that the queue must honour.
func (c *Checker) certain(p pull, at Moment) []consent {
	ch := c.chain(p, at)
	return slices.DeleteFunc(c.standing(p, at), func(k consent) bool {
		gone := func(login string) bool { return !c.writes(login, at) }
		if k.way == byOwnersLGTM {
			_, must := c.byReviewer(k.Event, at)
			k.certain = k.certain && must
		}
		return !k.certain || ch.flaw != "" || ch.murky || !k.Time.After(ch.stirred) ||
			slices.ContainsFunc(k.grantors, gone) || k.way == byStack && !c.passesDown(k, p, at)
	})
}

func (c *Checker) label(p *pull, e sandbox.Event) {
	p.admit(e)
	p.unheldBy = 0
	approved := slices.ContainsFunc(c.standing(*p, before(e)), func(k consent) bool { return k.way == byAutoQueue })
	late := p.unlabelled && e.Time.Sub(p.lastLabel) <= lateLabel && !approved
	p.cancelled, p.lastLabel, p.cancelledFrom = (p.cancelled || late) && e.Actor == c.Queue, e.Time, 0
	if c.writes(e.Actor, before(e)) && (!c.kubernetes() || e.Actor != p.author) {
		p.give(consent{Event: e, way: byLabel})
		p.held, p.mayBeHeld = false, false
	} else if e.Actor != c.Queue {
		p.held, p.mayBeHeld = false, p.mayBeHeld || p.held
	}
}

func (c *Checker) hear(p *pull, e sandbox.Event) {
	switch m := markOf(e); {
	case e.Actor == c.Queue:
		p.ejected = p.ejected || m.Get("kind") == "ejection" && m.Get("head") == p.head
		// A /merge that the queue has said it did not carry out need not end a hold either.
		refused := m.Get("command") == "merge" && m.Get("to") == strconv.FormatInt(p.unheldBy, 10)
		p.mayBeHeld = p.mayBeHeld || refused
	case c.kubernetes():
		c.hearProw(p, e)
	case e.Body == "/cancel" && (c.writes(e.Actor, before(e)) || e.Actor == p.author):
		c.cancel(p, e)
	default:
		c.hearWriter(p, e)
		c.hearDelegation(p, e)
		c.hearMerge(p, e, byComment)
	}
}

// hearWriter reads the commands that are for writers alone, with or without the Kubernetes preset.
func (c *Checker) hearWriter(p *pull, e sandbox.Event) {
	switch writer := c.writes(e.Actor, before(e)); {
	case e.Body == "/retry" && writer:
		p.admit(e)
	case e.Body == "/try" && writer:
		p.tries = append(slices.Clip(p.tries), e)
	}
}

// hearMerge reads a comment, or a review of the present head.
func (c *Checker) hearMerge(p *pull, e sandbox.Event, how way) {
	switch writer := c.writes(e.Actor, before(e)); {
	case e.Body == "/merge stack" && writer:
		p.merge(consent{Event: e, way: how})
		for _, link := range c.below(*p, before(e)) {
			c.amend(link.pull, e, func(link *pull) { link.merge(consent{Event: e, way: byStack}) })
		}
	case e.Body != "/merge" && e.Body != "/merge alone":
	case writer:
		p.merge(consent{Event: e, way: how})
	case e.Actor == p.author:
		c.mergeAsDelegate(p, e)
	}
}

func (p *pull) give(k consent) {
	k.certain = k.Time.After(p.changed)
	p.consents, p.agreed = append(p.consents, k), k.Event
}

// merge is what /merge does, in any of its forms.
func (p *pull) merge(k consent) {
	if k.unheld = p.held || p.mayBeHeld; k.unheld || p.unheldBy != 0 {
		p.unheldBy = k.ID
	}
	p.give(k)
	p.cancelled, p.unlabelled, p.held, p.mayBeHeld, p.cancelledFrom = false, false, false, false, 0
	p.admit(k.Event)
}

func (p *pull) withdraw(like func(consent) bool) { p.consents = slices.DeleteFunc(p.consents, like) }

// withdrawEverywhere takes back what was said in a text that is edited, deleted or dismissed, also for those below.
func (c *Checker) withdrawEverywhere(p *pull, edit sandbox.Event) {
	said := func(e sandbox.Event) bool { return e.ID == edit.ID }
	takeBack := func(p *pull) {
		unheld := func(k consent) bool { return said(k.Event) && k.unheld }
		p.mayBeHeld = p.mayBeHeld || slices.ContainsFunc(p.consents, unheld)
		p.withdraw(func(k consent) bool { return said(k.Event) })
		p.admissions = slices.DeleteFunc(slices.Clone(p.admissions), said)
	}
	takeBack(p)
	for _, link := range c.below(*p, before(edit)) {
		c.amend(link.pull, edit, takeBack)
	}
}

func (p *pull) cancel(e sandbox.Event) {
	p.consents, p.cancelled, p.held, p.cancelledFrom = nil, true, true, 0
	p.change(e)
}

func (c *Checker) cancel(p *pull, e sandbox.Event) {
	p.cancel(e)
	c.cancelBelow(*p, e)
}

// passedDown reports whether a consent is a /merge stack that was given on this pull request.
func (p *pull) passedDown(k consent) bool { return k.way == byStack && k.Number == p.pull }

// spokenFor lists those for which a /merge stack on a pull request has ever been given.
func (c *Checker) spokenFor(p pull, at Moment) []pull {
	heard := func(v version) bool { return slices.ContainsFunc(v.consents, p.passedDown) }
	return slices.DeleteFunc(c.pulls(at), func(other pull) bool {
		return !slices.Contains(other.askedInVain, p.pull) && !slices.ContainsFunc(c.versions[other.pull], heard)
	})
}

// doubtLateRemoval is for a run that meant to take off an earlier label. Nothing tells that from a stop by the person
// whose token it has.
func (c *Checker) doubtLateRemoval(p pull, e sandbox.Event) {
	added := c.last(before(e), func(old sandbox.Event) bool {
		return old.Kind == "labeled" && old.Number == p.pull && old.Name == c.Label
	})
	if strings.HasSuffix(c.Queue, "[bot]") || added.Actor == c.Queue || !c.unseen(added) {
		return
	}
	for _, other := range c.spokenFor(p, before(e)) {
		c.amend(other.pull, e, func(link *pull) {
			link.change(e)
			link.mayBeHeld = true
		})
	}
}

// cancelBelow takes back what was said on a pull request for those below it. One that was queued in another way too
// may stay.
func (c *Checker) cancelBelow(p pull, e sandbox.Event) {
	fromHere := p.passedDown
	for _, other := range c.spokenFor(p, before(e)) {
		c.amend(other.pull, e, func(link *pull) {
			link.change(e)
			if link.mayBeHeld = true; !c.writes(e.Actor, before(e)) || !slices.ContainsFunc(link.consents, fromHere) {
				return
			}
			asked := link.consents[slices.IndexFunc(link.consents, fromHere)]
			link.withdraw(fromHere)
			labelled := c.last(before(e), func(old sandbox.Event) bool {
				return old.Kind == "labeled" && old.Number == link.pull && old.Name == c.Label
			})
			alsoQueued := func(k consent) bool { return k.way != byApproval }
			byHand := link.labels[c.Label] && labelled.Actor != c.Queue
			// Nothing records the stop on one that the queue had yet to label, so its own approval may still queue it.
			unrecorded := c.AutoQueue && labelled.Seq == 0
			if !byHand && !unrecorded && !slices.ContainsFunc(c.standing(*link, before(e)), alsoQueued) {
				earlier := link.cancelled
				if link.cancel(e); !earlier && link.labels[c.Label] && labelled.Seq < asked.Seq {
					link.cancelledFrom = p.pull
				}
			}
		})
	}
}

// hidden reports whether GitHub hides when a head arrived, so that a command counts only if it names the head.
func (c *Checker) hidden(p pull) bool { return c.HiddenForks && p.branch == "" }

// passesDown reports whether the queue can still find a /merge stack, and see that it reaches a link.
func (c *Checker) passesDown(k consent, link pull, at Moment) bool {
	top := c.pull(k.Number, at)
	ch := c.chain(top, at)
	return top.open && !c.hidden(top) && k.Time.After(top.changed) && ch.flaw == "" && !ch.murky && k.Time.After(ch.stirred) &&
		slices.ContainsFunc(ch.links, func(p pull) bool { return p.pull == link.pull })
}

// judgeLabel wants someone to have asked. With an approval, the queue's own label would be enough to land on.
func (c *Checker) judgeLabel(e sandbox.Event) {
	asked := func(at Moment) bool { return slices.ContainsFunc(c.standing(c.pull(e.Number, at), at), consent.asks) }
	if !sometime(c.sender.cycle, e, asked) {
		c.breach(Consented, "the queue labelled #%d, though nothing that asks for that was standing", e.Number)
	}
}

// judgeAlone keeps others out of what a trial adds with one that asked to be alone.
func (c *Checker) judgeAlone(t *trial, e sandbox.Event) {
	for _, m := range t.added {
		shares := func(at Moment) bool {
			p := c.pull(m.pull, at)
			return c.hidden(p) || !slices.ContainsFunc(c.certain(p, at), func(k consent) bool {
				return k.Body == "/merge alone" && k.way != byAutoQueue && k.Seq == p.consents[len(p.consents)-1].Seq
			})
		}
		if len(t.added) > 1 && !sometime(c.sender.cycle, e, shares) {
			c.breach(Consented, "#%d was to be tested alone, and shares %s", m.pull, t.branch)
		}
	}
}
