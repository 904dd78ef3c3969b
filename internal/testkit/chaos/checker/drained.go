package checker

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// Outstanding lists what the queue has yet to do. Once faults stop, it must come to be empty.
func (c *Checker) Outstanding() (left []error) {
	now := c.Now()
	owe := func(g Guarantee, format string, args ...any) {
		left = append(left, breach(g, format, args...))
	}
	for _, p := range c.pulls(now) {
		if c.waiting(p, now) {
			owe(Progress, "#%d is still waiting", p.pull)
		}
		if k, found := c.unheeded(p, now); found {
			owe(Stateless, "%s on #%d came to nothing", k.way, p.pull)
		}
		for _, try := range p.tries {
			if p.open && !c.answered(try, now) {
				owe(Stateless, "a writer's /try on #%d has no answer", p.pull)
			}
		}
		if label := c.mislabelled(p, now); label != "" {
			owe(Truthful, "the label %s does not show how #%d stands", label, p.pull)
		}
		if what := c.owedPick(p, now); what != "" {
			owe(Stateless, "#%d has landed, and %s", p.pull, what)
		}
		for _, command := range []string{"/try", "/help", "/status"} {
			asked := c.last(now, func(e sandbox.Event) bool {
				return e.Kind == "comment" && e.Number == p.pull && e.Body == command
			})
			if p.open && asked.Seq != 0 && !c.answered(asked, now) {
				owe(Stateless, "a %s on #%d has no answer", command, p.pull)
			}
		}
		if c.buttonOutlived(p, now) {
			owe(Consented, "#%d has auto-merge on, though a push has voided that", p.pull)
		}
		if what := c.untold(p, now); what != "" {
			owe(Truthful, "nobody was told of #%d that %s", p.pull, what)
		}
		for _, what := range c.untidy(p, now) {
			owe(Stateless, "#%d has landed, and %s", p.pull, what)
		}
		if c.closedUnlanded(p, now) {
			owe(Truthful, "#%d was closed as merged with a head or a base that had not landed", p.pull)
		}
		if p.open && c.restsAside(p, now) && c.ownsStatus(p) && !c.toldOfImpasse(p, now) {
			owe(Truthful, "#%d is set aside for failing, and its author has not been told", p.pull)
		}
		// Two pull requests can share a head, and its one status. A run need not look for one that has lost its label.
		if p.open && p.ejected && c.status(p.head).State != "failure" && (p.labels[c.Label] || !c.lostStatus(p)) {
			owe(Stateless, "#%d was ejected, and its status does not say so", p.pull)
		}
	}
	shown := map[string]bool{} // the bases whose fault a control shows
	for _, t := range c.trials {
		switch {
		case c.tip(t.branch, now) != t.tip, c.explainsSetAside(t, now):
		case !shown[t.base] && c.showsFault(t, now):
			shown[t.base] = true
		default:
			owe(Progress, "%s is still there", t.branch)
		}
	}
	refs, _ := c.git.Refs()
	for ref := range refs {
		if e := (sandbox.Event{Ref: ref}); isOwedRef(e) || isExactRef(e) && refs[heads+branchBeside(e)] == "" && !c.unnoticed(e, now) {
			owe(Progress, "%s is still there", ref)
		}
	}
	for _, base := range c.Bases {
		if c.owesDeploy(base.Name, now) {
			owe(Stateless, "%s has not run on %s since the last landing", c.Deploy, base.Name)
		}
	}
	return left
}

// unnoticed reports whether someone else parted an exact ref from its branch, and no run has had cause to list the refs
// since. An idle queue spends no request on that.
func (c *Checker) unnoticed(ref sandbox.Event, now Moment) bool {
	branch := branchBeside(ref)
	meddled := c.last(now, func(e sandbox.Event) bool { return e.Actor != c.Queue && (e.Ref == ref.Ref || moves(branch)(e)) })
	owed := strings.Replace(branch, "submit-queue/", "refs/submit-queue-owed/", 1) // which stands in for the branch
	gone := c.last(now, func(e sandbox.Event) bool { return moves(branch)(e) || e.Ref == owed })
	listed := c.last(now, func(e sandbox.Event) bool {
		run := c.authors[e.Seq]
		return e.Kind == "ref" && isTrial(e) && e.Old == gitstore.Zero && path.Dir(branchOf(e)) == path.Dir(branch) &&
			run != nil && run.undisturbed && run.began > before(gone)
	})
	return meddled.Seq != 0 && listed.Seq == 0
}

// showsFault reports whether t is a control of its base's present tip that CI did not pass, nor any control since.
func (c *Checker) showsFault(t *trial, now Moment) bool {
	disproves := func(later *trial) bool {
		return later.purpose == "control" && later.base == t.base && later.root == t.root && byStart(t, later) < 0 &&
			c.verdict(later, now) == success
	}
	withdrawn := c.last(now, func(e sandbox.Event) bool {
		return e.Kind == "status" && e.SHA == t.tip && e.Name == "submit-queue/trial" &&
			strings.HasPrefix(e.Body, "Cancelled")
	})
	verdict := c.verdict(t, now)
	ended := verdict == failure || verdict == cancelled || !c.server.Now().Before(t.started.Add(c.Timeout))
	return t.purpose == "control" && t.root == c.tip(t.base, now) && ended && verdict != success &&
		withdrawn.Seq == 0 && !slices.ContainsFunc(c.trials, disproves)
}

// waiting reports whether a pull request asks to be merged and nothing explains why it is not.
func (c *Checker) waiting(p pull, now Moment) bool {
	if c.hindrance(p, now) != "" || !p.labels[c.Label] || !c.surelyApproved(p, now) || c.mayWait(p, now) {
		return false
	}
	trunk := c.trunk(p, now)
	tip := c.tip(trunk, now)
	if c.has(tip, p.member) {
		return true
	}
	merged, clean := c.union(tip, p.member)
	undone := c.undoing(trunk, p.member, now)
	unasked := undone.Seq != 0 && (!p.agreed.Time.After(undone.Time) || !c.stands(p, now) || c.onPartOfALanding(p, now))
	// A revert that a rewind has dropped comes back inside any pull request that had started from it.
	unasked = unasked || c.removal(trunk, p.member, now, c.ours).Time.After(p.agreed.Time)
	if !clean || c.stacked(p, now) || unasked || maps.Equal(merged, c.Files(tip)) ||
		c.on(trunk).API && c.appliesAgain(p, tip) {
		return c.status(p.head).State != "pending"
	}
	if c.restsAside(p, now) {
		return false
	}
	// A /retry in the second of an ejection does not lift it.
	status := c.status(p.head)
	return status.State != "failure" || p.surelyAdmitted().After(status.Time)
}

// appliesAgain reports whether GitHub's merge would bring back a file from a commit that has landed as a copy, inside a
// pull request that went on to remove it.
func (c *Checker) appliesAgain(p pull, tip string) bool {
	for landed := range c.landings {
		shared := c.git.MergeBase(p.head, landed.head)
		if shared == "" || !c.holds(tip, landed) || c.git.Contains(tip, shared) {
			continue
		}
		for file := range c.Files(shared) {
			if c.Files(p.head)[file] != "" && c.Files(landed.head)[file] == "" && c.Files(tip)[file] == "" {
				return true
			}
		}
	}
	return false
}

// stacked reports whether a pull request contains the head of another that is yet to land.
func (c *Checker) stacked(p pull, at Moment) bool {
	trunk := c.trunk(p, at)
	return slices.ContainsFunc(c.pulls(at), func(other pull) bool {
		return other.pull != p.pull && other.open && c.trunk(other, at) == trunk &&
			c.git.Contains(p.head, other.head) && !c.absorbed(c.tip(trunk, at), other.member)
	})
}

// stands reports whether a pull request's last consent has not been taken back.
func (c *Checker) stands(p pull, now Moment) bool {
	return slices.ContainsFunc(c.standing(p, now), func(k consent) bool { return k.Seq == p.agreed.Seq })
}

// unheeded finds a request to merge that has had neither the label nor an answer.
func (c *Checker) unheeded(p pull, now Moment) (k consent, found bool) {
	asks := slices.DeleteFunc(c.certain(p, now), func(k consent) bool { return !k.asks() })
	if !p.open || p.labels[c.Label] || len(asks) == 0 {
		return k, false
	}
	if k = asks[len(asks)-1]; k.Kind == "comment" && k.way != byStack && k.way != byDelegate {
		return k, !c.answered(k.Event, now)
	}
	return k, !c.answered(k.Event, now) && !c.hidden(p) && c.hindrance(p, now) == "" && c.surelyApproved(p, now)
}

func (c *Checker) status(head string) sandbox.Event {
	return c.last(Moment(len(c.events)), func(e sandbox.Event) bool { return e.Kind == "status" && e.Name == "submit-queue" && e.SHA == head })
}

// ownsStatus reports whether the status on a pull request's head is about it, since two can share a head.
func (c *Checker) ownsStatus(p pull) bool {
	return c.markers[c.status(p.head).Seq].Get("pr") == strconv.Itoa(p.pull)
}

// lostStatus reports whether the status on a pull request's head is about another.
func (c *Checker) lostStatus(p pull) bool { return c.status(p.head).Seq != 0 && !c.ownsStatus(p) }

// answered reports whether a command has an answer, or is owed none.
func (c *Checker) answered(asked sandbox.Event, now Moment) bool {
	return c.answer(asked, now).Seq != 0 || c.outsiderHeard(asked, now)
}

// answer is zero for a command that has none.
func (c *Checker) answer(asked sandbox.Event, at Moment) sandbox.Event {
	return c.last(at, func(e sandbox.Event) bool {
		return e.Kind == "comment" && markOf(e).Get("to") == strconv.FormatInt(asked.ID, 10)
	})
}

// owesDeploy excuses only a landing that is not on the base.
func (c *Checker) owesDeploy(base string, now Moment) bool {
	landing := c.last(now, c.deploys(base))
	return landing.Seq != 0 && !c.astray[landing.Seq] && c.git.Contains(c.tip(base, now), landing.New) &&
		c.last(now, c.deployOf(landing)).Seq == 0
}
