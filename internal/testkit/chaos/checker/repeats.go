package checker

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

// repeats reports whether the writer knew, or could have, that an earlier write had been made. Two runs that overlap may
// both make one, and so may a run whose read was stale.
func (c *Checker) repeats(earlier sandbox.Event) bool {
	return earlier.Seq != 0 && (!c.unseen(earlier) || c.authors[earlier.Seq] == c.sender && before(earlier) >= c.sender.opened)
}

// unlisted reports whether GitHub had yet to list the run of a dispatch when the writer's cycle began.
func (c *Checker) unlisted(dispatch sandbox.Event) bool {
	return c.sender.openedAt.Sub(dispatch.Time) < c.RunDelay
}

func (c *Checker) judgeDispatch(e sandbox.Event) {
	if e.Name == c.Self {
		c.judgeHandOver(e)
		return
	}
	// A dispatch names a branch, and the commit is whatever that branch holds by then.
	if moved := c.last(before(e), moves(branchOf(e))); moved.Actor != c.Queue && c.unseen(moved) {
		return
	}
	started := c.last(before(e), func(old sandbox.Event) bool { return old.Kind == "dispatch" && old.Name == e.Name && old.Ref == e.Ref })
	switch {
	case c.check(e.Name).Name != "" && isTrial(e):
		t, check := c.trialAt(e.SHA), c.check(e.Name)
		// It may stand in for the run that a push starts, unless that was made with GITHUB_TOKEN.
		byPush := check.OnPulls && c.Queue != "github-actions[bot]" && started.SHA != e.SHA
		if t != nil && t.ours && t.purpose != "control" && !c.applies(check, t) && !byPush {
			c.breach(Contained, "the queue dispatched %s on %s, which its filter does not match", e.Name, t.branch)
		}
		// A run that stalls for a minute after it has built a trial may dispatch just as another looks, and before GitHub
		// lists the run.
		stalled := t != nil && started.Time.Sub(t.started) > time.Minute-c.RunDelay
		unlisted := stalled && c.unlisted(started) && c.authors[started.Seq] != c.sender
		if started.SHA == e.SHA && c.repeats(started) && !unlisted {
			c.breach(Stateless, "CI was dispatched twice on %s", branchOf(e))
		}
	case e.Name == c.Deploy && c.serves(branchOf(e)):
		landings, deploys := 0, 0
		for _, old := range c.events[:before(e)] {
			switch {
			case c.deploys(branchOf(e))(old):
				landings, deploys = landings+1, min(deploys, landings)
			case old.Kind == "dispatch" && old.Name == e.Name && old.Ref == e.Ref:
				deploys++
			}
		}
		// The same goes for a dispatch that comes a minute after the landing, or after the last look at its members.
		first, landed := c.authors[started.Seq], c.last(before(e), c.deploys(branchOf(e)))
		late := max(started.Time.Sub(landed.Time), started.Time.Sub(c.lookedBefore[started.Seq])) > time.Minute-c.RunDelay
		unlisted := first != nil && first != c.sender && c.unlisted(started) && late
		if c.filteredOut(e) {
			c.breach(Contained, "the queue dispatched %s on %s for a landing that its filter does not match", e.Name, branchOf(e))
		} else if landings == 0 || deploys >= landings && c.repeats(started) && !unlisted {
			c.breach(Stateless, "%s was dispatched on %s more often than anything landed", e.Name, branchOf(e))
		}
	default:
		c.breach(Contained, "the queue dispatched %s on %s", e.Name, branchOf(e))
	}
}

// deploys picks the landings on a base that the after-merge workflow's filter matches.
func (c *Checker) deploys(base string) func(sandbox.Event) bool {
	return func(e sandbox.Event) bool {
		return moves(base)(e) && e.Actor == c.Queue && (c.Deployed == "" || c.changes(e.Old, e.New, c.Deployed))
	}
}

// deployOf picks the after-merge runs that hold a landing.
func (c *Checker) deployOf(landing sandbox.Event) func(sandbox.Event) bool {
	return func(e sandbox.Event) bool {
		return e.Kind == "run" && e.Name == c.Deploy && e.Ref == landing.Ref && c.git.Contains(e.SHA, landing.New)
	}
}

// filteredOut reports whether a dispatch can only be for a landing that the filter does not match: the last that it
// matches was seen to have had its run.
func (c *Checker) filteredOut(e sandbox.Event) bool {
	landing := c.last(before(e), func(old sandbox.Event) bool { return moves(branchOf(e))(old) && old.Actor == c.Queue })
	matching := c.last(before(e), c.deploys(branchOf(e)))
	served := func(run sandbox.Event) bool { return c.deployOf(matching)(run) && c.repeats(run) }
	return matching.Seq != landing.Seq && (matching.Seq == 0 || c.last(before(e), served).Seq != 0)
}

func (c *Checker) judgeComment(e sandbox.Event) {
	m := markOf(e)
	twin := c.last(before(e), func(old sandbox.Event) bool {
		was := markOf(old)
		return old.Kind == "comment" && old.Actor == c.Queue && old.Number == e.Number && was.Get("kind") == m.Get("kind") &&
			(m.Get("kind") == "standing" || was.Encode() == m.Encode())
	})
	if m.Get("kind") == "ejection" {
		c.judgeEjection(e, member{e.Number, m.Get("head")})
		if !c.pull(e.Number, before(e)).ejected {
			return
		}
	}
	retargeted := c.last(before(e), func(old sandbox.Event) bool {
		return old.Kind == "retargeted" && old.Number == e.Number
	})
	// This one vouches for a change of base that follows at once, so each attempt at that has its own.
	if m.Get("kind") == "retarget" && (twin.Seq < retargeted.Seq || before(twin) < c.sender.opened) {
		return
	}
	// So does this for the label's removal, and it holds for only ten minutes.
	if m.Get("kind") == "unlabel" && e.Time.Sub(twin.Time) >= 5*time.Minute {
		return
	}
	if m.Get("kind") == "" {
		c.breach(Stateless, "a comment on #%d has no mark by which a later run could know it", e.Number)
	} else if c.repeats(twin) {
		c.breach(Stateless, "#%d got the same %s comment twice", e.Number, m.Get("kind"))
	}
}

// judgeUnlabel keeps consent from being thrown away.
func (c *Checker) judgeUnlabel(e sandbox.Event) {
	doubtful := func(at Moment) bool {
		p := c.pull(e.Number, at)
		return len(c.certain(p, at)) == 0 || c.hidden(p)
	}
	if !sometime(c.sender.cycle, e, doubtful) {
		c.breach(Stateless, "#%d lost its label, though a writer had consented", e.Number)
	}
}

func (c *Checker) judgeClose(e sandbox.Event) {
	if e.Ref == "" {
		c.judgeIssueClose(e)
	} else if !c.wasIn(e.Number, e) {
		c.breach(Contained, "the queue closed #%d, which has not landed", e.Number)
	}
}

// write is a status that the queue asked for, and the event that it became if it arrived.
type write struct {
	body string
	seq  int
}

// judgeStatus needs the request, since a status's link is not in the record.
func (c *Checker) judgeStatus(call sandbox.Call) {
	_, sha, isStatus := strings.Cut(call.Path, "/statuses/")
	var status struct {
		Context string
		Link    string `json:"target_url"`
	}
	if !isStatus || json.Unmarshal(call.Body, &status) != nil {
		return
	}
	now, key := Moment(len(c.events)), sha+" "+status.Context
	standing := c.last(now, func(e sandbox.Event) bool { return e.Kind == "status" && e.SHA == sha && e.Name == status.Context })
	// A pull request's status also witnesses its head, which a force-push undoes.
	pushed := c.last(now, func(e sandbox.Event) bool { return e.Kind == "head" && e.New == sha })
	// A run that remembers a long queue cannot learn of another's status, which does not count as an update.
	remembered := c.LongQueue && c.authors[standing.Seq] != c.sender && before(standing) >= c.sender.oldest
	same := c.statuses[key] == write{string(call.Body), standing.Seq}
	if same && c.repeats(standing) && pushed.Time.Before(standing.Time) && !remembered {
		c.breach(Quiet, "the status %s on %.7s was written again unchanged", status.Context, sha)
	}
	c.statuses[key] = write{string(call.Body), int(now) + 1}
	_, fragment, _ := strings.Cut(status.Link, "#")
	c.markers[int(now)+1], _ = url.ParseQuery(fragment) // a broken marker means nothing
}

// End notes that a run has ended, and whether it did all its work with nothing in its way. After such a run that only
// commented and set statuses, another in the same second finds nothing new.
func (c *Checker) End(r *Run, undisturbed bool) {
	now := c.Now()
	informed := func(since Moment) bool {
		return !slices.ContainsFunc(c.events[since:r.began], func(e sandbox.Event) bool {
			return c.authors[e.Seq] != c.finished || !slices.Contains([]string{"status", "comment", "comment_edited"}, e.Kind)
		})
	}
	// A status from the second of a push cannot witness the head, so it is written anew.
	pushed := c.last(now, func(e sandbox.Event) bool { return e.Kind == "head" }).Time
	if was := c.finished; undisturbed && pushed.Before(r.at) && was != nil && was.began <= r.began &&
		was.at.Equal(c.server.Now()) && informed(was.began) && r.writes > 0 {
		c.breach(Quiet, "a run that found nothing new made %d writes and %d events", r.writes, now-r.began)
	}
	if c.finished, r.undisturbed = nil, undisturbed; undisturbed {
		c.finished = r
	}
}
