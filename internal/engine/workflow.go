package engine

import (
	"context"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/kube/cherrypick"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// hasWorkflow reports whether a part of the Kubernetes workflow is on that acts on pull requests outside the queue.
func hasWorkflow(s config.Settings) bool {
	return s.ChatCommands || s.Owners || s.ReleaseNotes || s.CherryPicks
}

// workflowPulls names the pull requests that the Kubernetes workflow may have work on. A review, a push
// or a new description leaves no comment, so that is every one that has changed lately.
func (c *cycle) workflowPulls(ctx context.Context, since time.Time, comments map[queue.Number][]queue.Comment) (numbers []queue.Number, err error) {
	all := c.config.All()
	if !slices.ContainsFunc(all, hasWorkflow) {
		return nil, nil
	}
	picks := slices.ContainsFunc(all, func(s config.Settings) bool { return s.CherryPicks })
	if picks {
		if numbers, err = c.gh.ClosedWith(ctx, cherrypick.Pending); err != nil {
			return nil, err
		}
	}
	for _, pr := range c.overview.Recent {
		if pr.Updated.After(since) && (pr.State == queue.PullOpen || picks) {
			numbers = append(numbers, pr.Number)
		}
	}
	for n, some := range comments {
		if len(command.In(queue.PullRequest{Comments: some}, false)) > 0 {
			numbers = append(numbers, n)
		}
	}
	return numbers, nil
}

// choresPerCycle keeps a backlog of labels, as when the workflow is first turned on, from delaying the next landing.
const choresPerCycle = 50

// spend reports whether a write that does not bear on merging fits into this cycle and this hour, and counts it.
func (c *cycle) spend() bool {
	if c.chores >= choresPerCycle {
		c.wakeAt(c.gh.Now().Add(refreshEvery))
		return false
	}
	if !c.afford(1) {
		return false
	}
	c.chores++
	return true
}

// recallLabelling counts the labels that earlier runs wrote for the workflow against this hour's budget.
func (c *cycle) recallLabelling() {
	if c.recalled || !slices.ContainsFunc(c.config.All(), func(s config.Settings) bool { return s.ChatCommands || s.Owners || s.ReleaseNotes }) {
		return
	}
	c.gh.Pace().Recall(c.labelledLately())
}

// labelledLately says when, in the last hour, the queue changed the labels of the pull requests that it has read.
func (c *cycle) labelledLately() (times []time.Time) {
	for _, pr := range c.pulls {
		for _, e := range pr.Events {
			if e.Label != "" && e.Actor.Is(c.self()) && c.began.Sub(e.At) < time.Hour {
				times = append(times, e.At)
			}
		}
	}
	return times
}

// live lists the pull requests that are open and have not landed.
func (l *lane) live() []*queue.PullRequest {
	return slices.DeleteFunc(l.members(), func(pr *queue.PullRequest) bool {
		return pr.State != queue.PullOpen || l.verdict(pr.Number).State == queue.Merged
	})
}
