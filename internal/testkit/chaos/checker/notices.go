package checker

import (
	"fmt"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

// noticeIn gives the head and the cause of which a new comment tells someone. They are "" for any other event.
func (c *Checker) noticeIn(e sandbox.Event) (head, cause string) {
	_, words, _ := strings.Cut(e.Body, "\n")
	if e.Kind != "comment" || e.Actor != c.Queue || !strings.HasPrefix(words, "@") {
		return "", ""
	}
	return markOf(e).Get("for"), markOf(e).Get("cause")
}

// judgeNotice wants one for each head and cause, whether it is a comment of its own or the first status comment.
func (c *Checker) judgeNotice(e sandbox.Event) {
	head, cause := c.noticeIn(e)
	if markOf(e).Get("kind") == "notice" && cause == "" {
		c.breach(Truthful, "a notice on #%d mentions nobody, or has no cause", e.Number)
	}
	twin := c.last(before(e), func(old sandbox.Event) bool {
		oldHead, oldCause := c.noticeIn(old)
		return old.Number == e.Number && oldHead == head && oldCause == cause
	})
	if cause != "" && c.repeats(twin) {
		c.breach(Quiet, "#%d got a second notice of %s for %.7s", e.Number, cause, head)
	}
}

// untold says what has happened to a pull request that needs someone to act, and of which nobody has had word.
func (c *Checker) untold(p pull, now Moment) string {
	told := c.last(now, func(e sandbox.Event) bool {
		head, _ := c.noticeIn(e)
		return e.Number == p.pull && head == p.head
	})
	if !p.open || told.Seq != 0 {
		return ""
	}
	_, clean := c.union(c.tip(c.trunk(p, now), now), p.member)
	marker := c.markers[c.status(p.head).Seq]
	if !clean && marker.Get("state") == "set-aside" && c.ownsStatus(p) && !marker.Has("refused") {
		return "it conflicts with its base"
	}
	last := func(kind string) sandbox.Event {
		return c.last(now, func(e sandbox.Event) bool {
			return e.Number == p.pull && e.Kind == kind && (kind == "head" || e.Name == c.Label)
		})
	}
	labelled, pushed, removed := last("labeled"), last("head"), last("unlabeled")
	if removed.Seq == 0 || !c.serves(c.trunk(c.pull(p.pull, before(removed)), before(removed))) {
		return ""
	}
	stopped := sometime(c.readBefore[removed.Seq], removed, func(at Moment) bool {
		then := c.pull(p.pull, at)
		unseen := func(k consent) bool { return k.unheld && k.way == byStack && !c.passesDown(k, then, at) }
		return then.cancelled || then.mayBeHeld || slices.ContainsFunc(then.consents, unseen)
	})
	// A /merge that had lifted a stop may have been refused for that push instead.
	refused := c.last(now, func(e sandbox.Event) bool {
		return e.Kind == "comment" && e.Number == p.pull && markOf(e).Get("command") == "merge"
	})
	stopped = stopped || refused.Seq > pushed.Seq &&
		sometime(Moment(labelled.Seq), removed, func(at Moment) bool { return c.pull(p.pull, at).cancelled })
	if removed.Actor == c.Queue && labelled.Seq < pushed.Seq && before(pushed) < c.readBefore[removed.Seq] &&
		!stopped && c.writes(p.author, now) && !c.pull(p.pull, before(removed)).unlabelled {
		return "a push has cost it the label"
	}
	return ""
}

// judgeRelay wants a pull request to show who queued it, if that was said on another.
func (c *Checker) judgeRelay(labelled sandbox.Event) {
	shown := func(at Moment) bool {
		asks := c.standing(c.pull(labelled.Number, at), at)
		asks = slices.DeleteFunc(asks, func(k consent) bool { return !k.asks() })
		return len(asks) == 0 || slices.ContainsFunc(asks, func(k consent) bool {
			return k.way != byStack || c.last(before(labelled), func(e sandbox.Event) bool {
				return e.Kind == "comment" && e.Actor == c.Queue && e.Number == labelled.Number &&
					strings.Contains(e.Body, fmt.Sprint("#", k.Number))
			}).Seq != 0
		})
	}
	if !sometime(c.sender.cycle, labelled, shown) {
		c.breach(Truthful, "#%d was queued from above, and has no comment that says so", labelled.Number)
	}
}
