package checker

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

var (
	dependsOn  = regexp.MustCompile(`(?m)^Depends-On: (?:#|\S+/([^/\s]+/[^/\s]+)/pull/)(\d+)$`)
	mergeAfter = regexp.MustCompile(`(?m)^Merge-After: (.+)$`)
)

// dependencies reads a description. It is blocked if it names what has not merged in another repository.
func (c *Checker) dependencies(p pull) (numbers []int, blocked bool) {
	for _, match := range dependsOn.FindAllStringSubmatch(p.body, -1) {
		if match[1] != "" && match[1] != c.server.URLs().Repository {
			blocked = blocked || match[1]+"#"+match[2] != c.MergedElsewhere
			continue
		}
		number, _ := strconv.Atoi(match[2])
		numbers = append(numbers, number)
	}
	return numbers, blocked
}

// notBefore is zero for a pull request that may merge at any time.
func (c *Checker) notBefore(p pull) (at time.Time) {
	for _, match := range mergeAfter.FindAllStringSubmatch(p.body, -1) {
		for _, layout := range []string{"2006-01-02T15:04Z07:00", "2006-01-02 15:04", time.DateOnly} {
			if t, err := time.ParseInLocation(layout, match[1], c.Zone); err == nil {
				at = latest(at, t)
			}
		}
	}
	return at
}

// awaited says what an entry should have waited for. It is "" if there is nothing. A run knows of its own landings
// without a read, so all count that came before the entry.
func (c *Checker) awaited(p pull, in entry, at Moment) string {
	links := c.chain(p, at).links
	// A consent that came after a retarget was given to a diff that held the links' commits.
	if given := c.standing(p, at); given[len(given)-1].Seq < p.carriedAt {
		for _, number := range p.carried {
			links = append(links, c.pull(number, at))
		}
	}
	for _, link := range links {
		if !slices.Contains(in.ahead, link.member) && !c.satisfied(link, p, in, at) {
			return fmt.Sprintf("#%d below it has not landed, and is not ahead of it", link.pull)
		}
	}
	numbers, blocked := c.dependencies(p)
	for _, number := range numbers {
		if !c.precedes(c.pull(number, at), in) {
			return fmt.Sprintf("it depends on #%d, which has not landed, and is not ahead of it", number)
		}
	}
	switch {
	case blocked:
		return "it depends on what has not merged in another repository"
	case in.Time.Before(c.notBefore(p)):
		return "its Merge-After has not come"
	}
	return ""
}

// precedes reports whether a dependency has landed or is ahead of an entry. One that was merged into a branch goes
// with whatever holds its head. If that was the entry's own branch, or one that no writer has a pull request from, there
// is nothing left to wait for.
func (c *Checker) precedes(other pull, in entry) bool {
	first := slices.Clone(in.ahead)
	for m := range c.landings {
		if c.landing(m, before(in.Event)).Seq != 0 {
			first = append(first, m)
		}
	}
	carries := func(m member) bool { return other.merged && c.git.Contains(m.head, other.head) }
	own := other.base == c.pull(in.pull, before(in.Event)).branch
	carried := slices.ContainsFunc(c.from(other.base, min(before(in.Event), c.sender.cycle)), func(p pull) bool {
		return slices.Contains(c.Writers, p.author)
	})
	return slices.Contains(first, other.member) || other.merged && (c.serves(other.base) || own || !carried) ||
		slices.ContainsFunc(append(first, in.member), carries)
}

// satisfied reports whether a link has landed on a base. Once p is off its branch, a later push to that is no matter.
func (c *Checker) satisfied(link, p pull, in entry, at Moment) bool {
	onIt := slices.Contains(c.under(p.base, at), link.branch)
	return c.hasHead(in.base, link.head, before(in.Event)) || slices.ContainsFunc(c.versions[link.pull], func(v version) bool {
		landing := c.landing(v.member, before(in.Event))
		return v.from <= at && (v.member == link.member || !onIt) &&
			(branchOf(landing) == in.base || v.merged && (v.base == in.base || !c.serves(v.base) && v.stack != 0))
	})
}

// mayWait reports whether the queue has a ground, that time will not soon take away, to keep a pull request waiting.
func (c *Checker) mayWait(p pull, now Moment) bool {
	numbers, blocked := c.dependencies(p)
	for _, link := range c.chain(p, now).links {
		numbers = append(numbers, link.pull)
		// One from the same branch that outlasted a landed link had taken its place, and a consent was for that one's trunk.
		for _, other := range c.from(link.branch, now) {
			if !link.open && slices.Contains(c.Writers, other.author) && !other.reopened.Before(c.landing(link.member, now).Time) {
				numbers = append(numbers, other.pull)
			}
		}
	}
	unsettled := func(number int) bool {
		other := c.pull(number, now)
		return !c.surelyLanded(other, now) || c.blocksStack(other, p)
	}
	// The checker's chain ends at a link that has landed. The design's goes on, down to a served base.
	cutOff := func(other pull) bool {
		return other.open && !c.serves(other.branch) && slices.Contains(c.under(p.base, now), other.branch) &&
			c.landing(other.member, now).Seq != 0 && c.chain(other, now).flaw != ""
	}
	return blocked || slices.ContainsFunc(append(numbers, p.carried...), unsettled) ||
		slices.ContainsFunc(c.pulls(now), cutOff) ||
		c.notBefore(p).Sub(c.clock) > 24*time.Hour
}

// blocksStack reports whether a closed member of a native stack holds another. GitHub merges nothing above one, even if
// its commits have landed inside another.
func (c *Checker) blocksStack(closed, above pull) bool {
	tried := func(t *trial) bool { return slices.Contains(t.members, closed.member) }
	return above.stack != 0 && closed.stack == above.stack && !closed.merged && !slices.ContainsFunc(c.trials, tried)
}

// surelyLanded reports whether a pull request was closed for having landed, and nothing of that has been undone.
func (c *Checker) surelyLanded(p pull, now Moment) bool {
	landing := c.landing(p.member, now)
	if p.open || landing.Seq == 0 || !p.reopened.Before(landing.Time) {
		return false
	}
	closed := c.last(now, func(e sandbox.Event) bool { return e.Kind == "closed" && e.Number == p.pull })
	tip := c.tip(branchOf(landing), now)
	with, _ := c.union(tip, p.member)
	return closed.Seq > landing.Seq && c.git.Contains(tip, landing.New) && maps.Equal(with, c.Files(tip))
}

// judgeTime lets nothing but a hotfix land in a freeze or outside a window.
func (c *Checker) judgeTime(m member, e sandbox.Event) {
	base := c.on(branchOf(e))
	if !base.Closed(e.Time) {
		return
	}
	switch {
	case sometime(c.sender.members, e, func(at Moment) bool { return c.pull(m.pull, at).labels[c.Hotfix] }):
		c.Landed["as a hotfix, while nothing else may"]++
	case !base.Closed(c.sender.looked), base.API && c.landingBegun(m, e):
	default:
		c.breach(Consented, "#%d landed at %s, when only a hotfix may", m.pull, e.Time.Format(time.TimeOnly))
	}
}

// landingBegun reports whether the queue has merged another that was to land with a member, and is no hotfix.
func (c *Checker) landingBegun(m member, e sandbox.Event) bool {
	return slices.ContainsFunc(c.trials, func(t *trial) bool {
		return slices.Contains(t.members, m) && slices.ContainsFunc(t.mates(m), func(mate member) bool {
			landing := c.landing(mate, before(e))
			together := slices.Contains(t.added, mate) || before(landing) >= c.sender.opened
			return landing.Seq != 0 && !landing.Time.Before(t.started) && together
		})
	})
}
