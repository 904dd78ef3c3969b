package checker

import (
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

// press follows the auto-merge button.
func (c *Checker) press(p *pull, e sandbox.Event) {
	on := p.button
	p.button = sandbox.Event{}
	switch {
	case e.Kind == "auto_merge_enabled":
		if p.button = e; c.RequiresQueue && p.base == c.defaultBranch() && c.writes(e.Actor, before(e)) {
			p.merge(consent{Event: e, way: byButton})
		}
	case e.Name != "manually_disabled":
		p.change(e)
	case e.Actor != c.Queue && c.RequiresQueue:
		c.cancel(p, e)
	case c.ours(e) && !strings.HasSuffix(c.Queue, "[bot]") && c.unseen(on):
		// The run meant an earlier press, so nothing tells this from a stop by the person whose token it has.
		p.mayBeHeld = true
		p.doubt(e)
	}
}

// judgeAutoMerge blames the queue when GitHub merges on the word of its status, unless the button came too late to see.
func (c *Checker) judgeAutoMerge(e sandbox.Event) {
	for _, m := range c.mergedBy(e) {
		button := c.pull(m.pull, before(e)).button
		green := c.last(before(e), func(old sandbox.Event) bool {
			return old.Kind == "status" && old.Name == "submit-queue" && old.SHA == m.head
		})
		waitsForQueue := c.RequiresQueue && branchOf(e) == c.defaultBranch()
		if waitsForQueue && button.Seq != 0 && green.Actor == c.Queue && before(button) < c.readBefore[green.Seq] {
			c.breach(Tested, "GitHub merged #%d out of turn, since the queue's status was green", m.pull)
		}
	}
}

// buttonOutlived reports whether auto-merge is still on, though a push has voided it.
func (c *Checker) buttonOutlived(p pull, now Moment) bool {
	pushed := c.last(now, func(e sandbox.Event) bool { return e.Kind == "head" && e.Number == p.pull })
	heard := c.RequiresQueue && p.base == c.defaultBranch()
	return heard && p.open && p.button.Seq != 0 && p.button.Seq < pushed.Seq && len(c.standing(p, now)) == 0
}
