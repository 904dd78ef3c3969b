package checker

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

// The labels of the Kubernetes preset that only show something.
const (
	approvedLabel = "approved"
	noteLabel     = "release-note"
	noNoteLabel   = "release-note-none"
	noteNeeded    = "do-not-merge/release-note-label-needed"
)

// prow is what the Kubernetes preset adds to a pull request.
type prow struct {
	title     string
	approvals map[string]sandbox.Event // by login, where that is their last word since the base changed
	holds     []sandbox.Event          // each /hold and /hold cancel, and each change of the label by a person
	noNotes   []sandbox.Event          // each /release-note-none
	picks     []sandbox.Event          // each /cherry-pick
}

func (c *Checker) kubernetes() bool { return c.Owners != nil }

// hearProw reads a comment, a review or the first description, a line at a time.
func (c *Checker) hearProw(p *pull, e sandbox.Event) {
	for e.Body = range strings.SplitSeq(e.Body, "\n") {
		mayReview, reviews := c.byReviewer(e, before(e))
		switch command, _, _ := strings.Cut(e.Body, " "); {
		case e.Body == "/lgtm cancel", e.Body == "/cancel":
			if reviews || e.Actor == p.author {
				c.cancel(p, e)
			}
			if c.namedInOwners(e.Actor) { // whether it counts may change with the diff
				p.change(e)
				p.mayBeHeld = true
			}
		case command == "/lgtm", command == "/merge":
			c.hearLGTM(p, e, mayReview)
		case command == "/approve":
			p.vote(e, e.Body == command)
		case command == "/hold":
			p.holds = append(slices.Clip(p.holds), e)
		case command == "/release-note-none":
			p.noNotes = append(slices.Clip(p.noNotes), e)
		case command == "/cherry-pick":
			p.picks = append(slices.Clip(p.picks), e)
		default:
			c.hearWriter(p, e)
		}
	}
}

func (c *Checker) hearLGTM(p *pull, e sandbox.Event, reviewer bool) {
	k := consent{Event: e, way: byLGTM}
	if !c.writes(e.Actor, before(e)) {
		k.way = byOwnersLGTM
	}
	switch {
	case e.Actor == p.author, e.Kind == "review" && e.SHA != p.head:
	case reviewer:
		p.merge(k)
	default: // a move of the base may yet bring one of their files into the diff
		p.consents = append(p.consents, k)
	}
}

var (
	noteBlock = regexp.MustCompile("(?s)```release-note\n(.+?)\n```")
	wipTitle  = regexp.MustCompile(`(?i)^\[?wip\b`)
)

// noteLabelOf is the label that a pull request's release note calls for.
func noteLabelOf(p pull) string {
	switch block := noteBlock.FindStringSubmatch(p.body); {
	case block != nil && block[1] != "NONE":
		return noteLabel
	case block != nil, p.labels[noNoteLabel]:
		return noNoteLabel
	}
	return noteNeeded
}

// waived reports whether someone with the right has said /release-note-none.
func (c *Checker) waived(p pull, at Moment) bool {
	return slices.ContainsFunc(p.noNotes, func(said sandbox.Event) bool {
		may, _ := c.byReviewer(said, at)
		return may || said.Actor == p.author
	})
}

// prowHindrance is hindrance for the conditions of the preset. A command counts before its label has followed, since a
// run that changes the label goes on by what it had read.
func (c *Checker) prowHindrance(p pull, at Moment) string {
	mustHold, mayHold := c.held(p, at)
	switch file := c.unapproved(p, c.brought(p, at), anyApproval); {
	case mustHold, mayHold && p.labels[HoldLabel]:
		return "it is on hold"
	case wipTitle.MatchString(p.title):
		return "its title says that it is work in progress"
	case noteLabelOf(p) == noteNeeded && !c.waived(p, at):
		return "it has no release note"
	case file != "":
		return fmt.Sprintf("no approver of %s has approved it", file)
	}
	return ""
}

// surelyMeetsProw reports whether the queue has no ground to doubt the conditions of the preset.
func (c *Checker) surelyMeetsProw(p pull, now Moment) bool {
	return !p.labels[HoldLabel] && noteLabelOf(p) != noteNeeded && c.ownersSurelyApprove(p, now) &&
		!c.reachesPastDiff(p, now)
}

// judgeProwLabel judges the queue's adding or removing another label than its own.
func (c *Checker) judgeProwLabel(e sandbox.Event) {
	truthful := func(at Moment) bool {
		switch p := c.pull(e.Number, at); e.Name {
		case approvedLabel:
			return c.unapproved(p, c.surelyChanges(p, at), anyApproval) == ""
		case noNoteLabel:
			return noteLabelOf(p) == e.Name || c.waived(p, at)
		case pickLabel:
			return len(p.picks) > 0
		default:
			return noteLabelOf(p) == e.Name
		}
	}
	switch {
	case !c.kubernetes():
		c.breach(Contained, "the queue changed the label %s of #%d", e.Name, e.Number)
	case e.Name == HoldLabel:
		c.judgeHold(e)
	case e.Kind == "labeled" && !sometime(c.sender.cycle, e, truthful):
		c.breach(Truthful, "the queue labelled #%d %s, which is not so", e.Number, e.Name)
	}
}

// heldLate reports whether a run put the label back, not knowing that another had taken it off, and nobody has spoken
// since. That looks the same as a new /hold whose comment was deleted, so the queue must not lift it unasked.
func (c *Checker) heldLate(p pull, now Moment) bool {
	last := func(kind string) sandbox.Event {
		return c.last(now, func(e sandbox.Event) bool { return e.Kind == kind && e.Number == p.pull && e.Name == HoldLabel })
	}
	added := last("labeled")
	return added.Actor == c.Queue && before(last("unlabeled")) >= c.readBefore[added.Seq] &&
		!slices.ContainsFunc(p.holds, func(e sandbox.Event) bool { return e.Seq > added.Seq })
}

// mislabelled names a label of the preset that does not show how an open pull request stands. It is "" if all do.
func (c *Checker) mislabelled(p pull, now Moment) string {
	if !c.kubernetes() || !p.open || !c.serves(p.base) || c.landing(p.member, now).Seq != 0 {
		return ""
	}
	mustHold, mayHold := c.held(p, now)
	switch has := p.labels; {
	case mustHold && !has[HoldLabel], !mayHold && has[HoldLabel] && !c.heldLate(p, now):
		return HoldLabel
	case has[approvedLabel] && c.unapproved(p, c.surelyChanges(p, now), anyApproval) != "",
		!has[approvedLabel] && c.ownersSurelyApprove(p, now):
		return approvedLabel
	}
	for _, label := range []string{noteLabel, noNoteLabel, noteNeeded} {
		if p.labels[label] != (label == noteLabelOf(p)) {
			return label
		}
	}
	return ""
}
