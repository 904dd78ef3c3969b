package checker

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

// judgeTry wants a try to hold one head, for which a writer's /try has no answer yet.
func (c *Checker) judgeTry(t *trial, e sandbox.Event) {
	if len(t.members) != 1 {
		c.breach(Consented, "the try %s holds %d pull requests", t.branch, len(t.members))
		return
	}
	m := t.members[0]
	asked := func(at Moment) bool {
		p := c.pull(m.pull, at)
		unanswered := func(try sandbox.Event) bool { return c.answer(try, at).Seq == 0 }
		return p.head == m.head && c.trunk(p, at) == t.base && slices.ContainsFunc(p.tries, unanswered)
	}
	if !sometime(c.sender.cycle, e, asked) {
		c.breach(Consented, "#%d at %.7s entered %s, and no writer was waiting for a try of that head",
			m.pull, m.head, t.branch)
	}
}

var (
	commitLink = regexp.MustCompile(`/commit/([0-9a-f]{40})`)
	headline   = regexp.MustCompile(`\*\*.*?\*\*`)
)

// judgeTryAnswer wants a result to be that of a try of the head that was meant, and a refusal to have a cause.
func (c *Checker) judgeTryAnswer(e sandbox.Event) {
	asked := c.last(before(e), func(old sandbox.Event) bool {
		return old.Kind == "comment" && strconv.FormatInt(old.ID, 10) == markOf(e).Get("to")
	})
	var t *trial
	if link := commitLink.FindStringSubmatch(e.Body); link != nil {
		t = c.trialAt(link[1])
	}
	if t == nil {
		if !sometime(max(c.sender.cycle, Moment(asked.Seq)), e, func(at Moment) bool { return !c.triable(asked, at) }) {
			c.breach(Truthful, "the /try on #%d got no trial, though nothing was in its way", e.Number)
		}
		return
	}
	// GitHub's own rebase of a native stack gives it another head, for which the command still stands.
	meant := func(v version) bool { return v.awaitsTry(asked) && slices.Equal(t.members, []member{v.member}) }
	if t.purpose != "try" || !slices.ContainsFunc(c.versions[e.Number], meant) || t.started.Before(asked.Time) {
		c.breach(Truthful, "the /try on #%d was answered with %s, which is not its trial", e.Number, t.branch)
		return
	}
	said, is := headline.FindString(e.Body), func(verdict string) bool {
		return sometime(c.sender.cycle, e, func(at Moment) bool { return c.verdict(t, at) == verdict })
	}
	outcome, truly := "gave no result", !is(success) || !c.passedAny(t, e) || is(running) || is("")
	switch {
	case strings.Contains(said, "passed"):
		outcome, truly = "passed", is(success) && c.passedAny(t, e) && c.lacksRuleCheck(t, e) == ""
	case strings.Contains(said, "failed"):
		outcome, truly = "failed", c.failed(t, e)
	case is(failure) && !is(cancelled) && !is(running) && !is(""):
		truly = false
	case c.lacksRuleCheck(t, e) != "":
		truly = true
	}
	if c.Tries[outcome]++; !truly && t.ours {
		c.breach(Truthful, "#%d was told that its try %s, and CI says %q of %s",
			e.Number, outcome, c.verdict(t, before(e)), t.branch)
	}
}

func (p pull) awaitsTry(asked sandbox.Event) bool {
	return slices.ContainsFunc(p.tries, func(try sandbox.Event) bool { return try.Seq == asked.Seq })
}

// triable reports whether the queue has no ground to refuse a /try.
func (c *Checker) triable(asked sandbox.Event, at Moment) bool {
	p := c.pull(asked.Number, at)
	if !p.awaitsTry(asked) || !c.writes(asked.Actor, at) || !asked.Time.After(p.changed) || !c.serves(p.base) ||
		len(p.carried) > 0 || c.hidden(p) {
		return false
	}
	tip := c.tip(p.base, at)
	merged, clean := c.union(tip, p.member)
	refused := c.last(at, func(e sandbox.Event) bool { return e.Kind == "push_refused" })
	return clean && !maps.Equal(merged, c.Files(tip)) && refused.Seq == 0 &&
		c.undoing(p.base, p.member, at).Seq == 0 && !c.stacked(p, at)
}
