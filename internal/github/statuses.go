package github

import (
	"context"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

const statusesFragment = `
fragment statuses on Commit {
  status { contexts { context state description targetUrl createdAt creator { __typename login } } }
}`

type statusNode struct {
	Context, State, Description, TargetURL string
	CreatedAt                              time.Time
	Creator                                actor
}

func (s statusNode) signal() queue.Signal {
	return queue.Signal{Source: queue.FromStatus, Name: s.Context, Outcome: outcome("completed", s.State),
		Creator: s.Creator.login(), Text: s.Description, URL: s.TargetURL, Started: s.CreatedAt, At: s.CreatedAt}
}

// StatusHistory lists every status ever posted on a commit, newest first. GraphQL shows only the last of each name.
func (c *Client) StatusHistory(ctx context.Context, sha queue.SHA) ([]queue.Signal, error) {
	path := c.path("commits/%s/statuses?per_page=100", sha)
	statuses, more, err := list[gh.RepoStatus](ctx, c, "read statuses", "statuses: write", path, maxPages)
	if more {
		return nil, tooMany("statuses")
	}
	return queue.Map(statuses, func(s gh.RepoStatus) queue.Signal {
		return statusNode{s.GetContext(), s.GetState(), s.GetDescription(), s.GetTargetURL(), s.GetCreatedAt().Time,
			actor{Login: s.GetCreator().GetLogin()}}.signal()
	}), err
}

// SetStatus posts a commit status from the signal's name, outcome, text and URL, and returns it as stored.
func (c *Client) SetStatus(ctx context.Context, sha queue.SHA, s queue.Signal) (queue.Signal, error) {
	status := &gh.RepoStatus{Context: &s.Name, State: new(string(s.Outcome)), Description: &s.Text}
	if s.URL != "" {
		status.TargetURL = &s.URL
	}
	stored, _, err := c.rest.Repositories.CreateStatus(ctx, c.owner, c.name, string(sha), status)
	s.Source, s.At, s.Creator = queue.FromStatus, stored.GetCreatedAt().Time, loginOf(stored.GetCreator())
	return s, classify(err, "post a status", "statuses: write")
}
