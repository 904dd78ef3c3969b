package github

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// StatusHistory lists every status that was ever posted on a commit, newest first. GraphQL shows only the last of each name.
func (c *Client) StatusHistory(ctx context.Context, sha queue.SHA) ([]queue.Signal, error) {
	statuses, more, err := list[gh.RepoStatus](ctx, c, "read statuses", "statuses: write",
		c.path("commits/%s/statuses?per_page=100", sha), maxPages)
	if more {
		return nil, tooMany("statuses")
	}
	var all []queue.Signal
	for _, s := range statuses {
		all = append(all, queue.Signal{Source: queue.FromStatus, Name: s.GetContext(),
			Outcome: outcome("completed", s.GetState()), Creator: queue.Login(s.GetCreator().GetLogin()),
			Text: s.GetDescription(), URL: s.GetTargetURL(), Started: s.GetCreatedAt().Time, At: s.GetCreatedAt().Time})
	}
	return all, err
}

// AppOf gives the id of the App behind a bot's account. It is 0 for a private App, which GitHub does not show.
func (c *Client) AppOf(ctx context.Context, bot queue.Login) (int64, error) {
	var app struct{ ID int64 }
	_, err := c.get(ctx, "read the App of "+string(bot), "", "apps/"+url.PathEscape(strings.TrimSuffix(string(bot), "[bot]")), &app)
	if queue.Refused(err, http.StatusForbidden, http.StatusNotFound) {
		return 0, nil
	}
	return app.ID, err
}
