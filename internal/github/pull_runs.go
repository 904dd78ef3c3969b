package github

import (
	"context"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// pullRunPages bounds what a crowd of copies costs.
const pullRunPages = 3

// PullRuns lists the newest workflow runs that pull requests have started on a commit. GraphQL does not say which fork
// a run is for.
func (c *Client) PullRuns(ctx context.Context, commit queue.SHA) (runs []queue.PullRun, err error) {
	add := func(page gh.WorkflowRuns) bool {
		for _, run := range page.WorkflowRuns {
			if queue.StartedByPull(run.GetEvent()) {
				runs = append(runs, queue.PullRun{ID: run.GetID(), HeadRepo: run.GetHeadRepository().GetFullName(),
					HeadBranch: queue.Branch(run.GetHeadBranch()), Actor: queue.Login(run.GetActor().GetLogin())})
			}
		}
		return false
	}
	path := c.path("actions/runs?per_page=100&head_sha=%s", commit)
	_, err = pages(ctx, c, "list the runs on "+commit.Short(), "actions: read", path, pullRunPages, add)
	return runs, except(err, hidden...)
}
