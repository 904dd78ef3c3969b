package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/report"
)

const didOpenDashboard queue.LogKind = "opened-dashboard"

// keepDashboard opens the dashboard issue, or edits it if there is news. It is the last of the courtesies.
// A run that serves another base alone leaves it be, since it would erase the rest.
func (c *cycle) keepDashboard(ctx context.Context, view queue.View) error {
	if first := c.lanes[0]; c.DryRun || !first.isDefault || !first.settings.Dashboard {
		return nil
	}
	issues, err := c.gh.LabelledIssues(ctx, stored.DashboardLabel)
	if err != nil {
		return c.tolerate(err)
	}
	text, gist := report.Dashboard(view)
	line := stored.DashboardLine(gist)
	i := slices.IndexFunc(issues, func(issue github.KeptIssue) bool {
		m, _ := stored.ReadCommentMarker(issue.Body)
		return m.Kind == stored.DashboardIssue
	})
	if i >= 0 {
		if issues[i].Closed || strings.HasPrefix(issues[i].Body, line) || !c.afford(1) {
			return nil
		}
		return c.tolerate(c.gh.EditIssue(ctx, issues[i].Number, line+"\n"+text))
	}
	// A list by label can lag, and must not make this run open a second.
	if slices.ContainsFunc(c.result.Log, func(d queue.LogEntry) bool { return d.Kind == didOpenDashboard }) || !c.afford(1) {
		return nil
	}
	n, err := c.gh.OpenIssue(ctx, report.DashboardTitle, line+"\n"+text, stored.DashboardLabel)
	if err == nil {
		c.tell(queue.LogEntry{Kind: didOpenDashboard, Detail: "opened the dashboard issue, " + n.String()})
	}
	return c.tolerate(err)
}
