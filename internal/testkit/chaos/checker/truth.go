package checker

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// has reports whether a member has landed by a commit, and all the files that it brought are still there.
func (c *Checker) has(tip string, m member) bool {
	if !c.holds(tip, m) {
		return false
	}
	_, gone := c.fate(tip, m)
	return gone == 0
}

// fate counts the files that a member has brought to a commit's history, by whether they are still there.
func (c *Checker) fate(tip string, m member) (kept, gone int) {
	line := c.line(tip, "")
	i := slices.IndexFunc(line, func(commit *gitstore.Commit) bool { return c.holds(commit.SHA, m) })
	if i < 1 {
		return 0, 0
	}
	files, brought := c.Files(tip), c.Files(m.head)
	for _, change := range c.git.Touched(c.git.MergeBase(line[i-1].SHA, m.head), m.head, "") {
		switch {
		case brought[change.Path] == "":
		case files[change.Path] == "":
			gone++
		default:
			kept++
		}
	}
	return kept, gone
}

// onPartOfALanding reports whether a pull request is stacked on one of which the base has kept some files and not others.
// No consent lets it bring those back: it must be rebased.
func (c *Checker) onPartOfALanding(p pull, now Moment) bool {
	return slices.ContainsFunc(c.pulls(now), func(other pull) bool {
		if other.head == p.head || !c.git.Contains(p.head, other.head) {
			return false
		}
		kept, gone := c.fate(c.tip(c.trunk(p, now), now), other.member)
		return kept > 0 && gone > 0
	})
}

// absorbed reports whether a member's commits would bring nothing new to a commit.
func (c *Checker) absorbed(tip string, m member) bool {
	for outer := range c.landings { // a squash leaves no trace of what was inside
		if c.git.Contains(outer.head, m.head) && c.has(tip, outer) {
			return true
		}
	}
	return c.git.Contains(tip, m.head) || c.has(tip, m)
}

// undoing finds the last push to a base that took away a file which merging a member into its tip would bring back.
// Only a file of one commit's own counts: two people may each add one with a shared name.
func (c *Checker) undoing(base string, m member, at Moment) sandbox.Event {
	return c.removal(base, m, at, func(e sandbox.Event) bool { return e.State == "push" && e.Actor != c.Queue })
}

// removal is undoing for the moves of some kind.
func (c *Checker) removal(base string, m member, at Moment, like func(sandbox.Event) bool) sandbox.Event {
	tip := c.tip(base, at)
	now := c.Files(tip)
	merged, _ := c.union(tip, m)
	return c.last(at, func(e sandbox.Event) bool {
		return moves(base)(e) && like(e) && c.git.Contains(tip, e.New) &&
			slices.ContainsFunc(c.git.Touched(e.Old, e.New, ""), func(change gitstore.Change) bool {
				path := change.Path
				return c.Files(e.New)[path] == "" && now[path] == "" && merged[path] != "" && c.Unique(path)
			})
	})
}

func callsMerged(e sandbox.Event) bool {
	if e.Kind == "status" {
		return e.Name == "submit-queue" && strings.HasSuffix(e.Body, " is merged")
	}
	return (e.Kind == "comment" || e.Kind == "comment_edited") && strings.Contains(e.Body, "**Merged**")
}

// judgeCalledMerged wants the change in the base. Like GitHub's own word, the queue's stands once the pull request is closed.
func (c *Checker) judgeCalledMerged(e sandbox.Event) {
	number := numberIn(e)
	said := c.last(before(e), func(old sandbox.Event) bool {
		return old.Actor == c.Queue && callsMerged(old) && numberIn(old) == number
	})
	if !c.wasIn(number, e) && (said.Seq == 0 || !sometime(c.sender.cycle, e, func(at Moment) bool { return !c.pull(number, at).open })) {
		c.breach(Truthful, "#%d was called merged, and its change is not in its base", number)
	}
}

// numberIn is the pull request that a comment or a status is about.
func numberIn(e sandbox.Event) int {
	number, _ := strconv.Atoi(strings.TrimPrefix(strings.TrimSuffix(e.Body, " is merged"), "#")) // 0 for a comment
	return cmp.Or(e.Number, number)
}

// wasIn reports whether the writer may have seen a pull request's change in its base.
func (c *Checker) wasIn(number int, e sandbox.Event) bool {
	return sometime(c.sender.cycle, e, func(at Moment) bool {
		p := c.pull(number, at)
		// It may have been retargeted or pushed to between the run's last look at it and the run's own landing.
		trunk := c.trunk(p, at)
		return p.merged || sometime(at, e, func(later Moment) bool {
			return c.hasHead(trunk, p.head, later) || c.keepsOwn(trunk, p.member, later)
		})
	})
}

// keepsOwn reports whether a base has each file as a member's landing left it. One that it had already, from a squash
// of commits that the member holds too, is not the member's change.
func (c *Checker) keepsOwn(base string, m member, at Moment) bool {
	landing, tip := c.landing(m, at), c.tip(base, at)
	if landing.Seq == 0 || !c.holds(tip, m) {
		return false
	}
	had, has, head := c.Files(landing.Old), c.Files(tip), c.Files(m.head)
	touched := c.git.Touched(c.git.MergeBase(landing.Old, m.head), m.head, "")
	own := slices.DeleteFunc(touched, func(change gitstore.Change) bool { return head[change.Path] == had[change.Path] })
	differs := func(change gitstore.Change) bool { return has[change.Path] != head[change.Path] }
	return len(own) > 0 && !slices.ContainsFunc(own, differs)
}

// hasHead reports whether a head is in a base, whichever pull request brought it.
func (c *Checker) hasHead(base, head string, at Moment) bool {
	tip := c.tip(base, at)
	return slices.ContainsFunc(c.pulls(at), func(p pull) bool {
		// GitHub's own rebase leaves no trailer.
		landing := c.landing(member{p.pull, head}, at)
		return c.has(tip, member{p.pull, head}) ||
			landing.State == "pr_merge" && !c.holds(tip, member{p.pull, head}) && c.git.Contains(tip, landing.New)
	})
}

// closedUnlanded reports whether the queue closed a pull request that had been pushed to or retargeted, and left it so.
// GitHub reopens none whose branch is force-pushed meanwhile, and then the log must say so.
func (c *Checker) closedUnlanded(p pull, now Moment) bool {
	closed := c.last(now, func(e sandbox.Event) bool { return e.Kind == "closed" && e.Number == p.pull })
	if p.open || p.merged || !c.ours(closed) {
		return false
	}
	then := c.pull(p.pull, before(closed))
	refusal := regexp.MustCompile(fmt.Sprintf("refused to reopen #%d,.*force-pushed", p.pull))
	trunk := c.trunk(then, before(closed))
	return !c.everLanded(then.member, trunk, closed) && !c.hasHead(trunk, then.head, before(closed)) &&
		!refusal.MatchString(c.authors[closed.Seq].log)
}

// Logs notes a line of a run's log.
func (r *Run) Logs(line string) { r.log += line + "\n" }

// Meets notes a fault, by some words that any report of it holds.
func (r *Run) Meets(words string) { r.owed = append(r.owed, words) }

// Rests notes that a run sleeps or ends. By then, every fault that it has met must be in its log.
func (c *Checker) Rests(r *Run) {
	c.Now()
	for _, words := range r.owed {
		if !strings.Contains(r.log, words) {
			c.breach(Truthful, "a run met a fault, and its log does not say %q", words)
		}
	}
	r.owed = nil
}
