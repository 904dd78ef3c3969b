package github

import (
	"context"
	"fmt"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Annotations reads those of a check run's first fifty that tell of a failure.
func (c *Client) Annotations(ctx context.Context, check int64) (failures []queue.Annotation, err error) {
	var all []struct {
		queue.Annotation
		Level string `json:"annotation_level"`
	}
	err = c.get(ctx, "read annotations", "checks: read", c.path("check-runs/%d/annotations?per_page=50", check), &all)
	for _, a := range all {
		if a.Level == "failure" {
			failures = append(failures, a.Annotation)
		}
	}
	return failures, err
}

const runsFragment = `
fragment signals on Commit {
  checkSuites(first: 50, after: $after) {
    nodes { status conclusion workflowRun { databaseId event file { path } workflow { resourcePath } } }
  }
}`

// Runs reads the workflow runs among the first fifty suites of each commit, at one point for a hundred commits.
func (c *Client) Runs(ctx context.Context, commits []queue.SHA) (map[queue.SHA][]queue.Signal, error) {
	text, vars := pulseQuery(commits, nil, nil, nil, runsFragment)
	fields, err := query[map[string]pulseField](ctx, c, "read the runs on heads", text, vars)
	if err != nil {
		return nil, err
	}
	runs := map[queue.SHA][]queue.Signal{}
	for i, sha := range commits {
		runs[sha] = fields[fmt.Sprint("c", i)].signals()
	}
	return runs, nil
}
