package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Writers says, by Login.Key, which of these people can push. A comment's author_association does not.
func (c *Client) Writers(ctx context.Context, logins []queue.Login) (map[queue.Login]bool, error) {
	writers := map[queue.Login]bool{}
	// The list can only say yes: GITHUB_TOKEN is reported not to see those who write through a team.
	if len(logins) > 2 {
		users, _, err := list[gh.User](ctx, c, "list collaborators", "", c.path("collaborators?permission=push&per_page=100"), min(len(logins)/2, 10))
		if err != nil && !queue.Refused(err, http.StatusForbidden, http.StatusNotFound) {
			return nil, err
		}
		for _, user := range users {
			if user.Permissions["push"] {
				writers[queue.Login(user.GetLogin()).Key()] = true
			}
		}
	}
	for _, login := range logins {
		if writers[login.Key()] {
			continue
		}
		var level struct{ Permission string }
		_, err := c.get(ctx, "read the permission of "+string(login), "contents: write", c.path("collaborators/%s/permission", url.PathEscape(string(login))), &level)
		if err != nil && !queue.Refused(err, http.StatusNotFound) {
			return nil, err
		}
		writers[login.Key()] = level.Permission == "admin" || level.Permission == "write"
	}
	return writers, nil
}

// Pushes reads the newest entries of a repository's activity log for one branch, newest first.
// A log that the token may not see, as on a private fork, is empty.
func (c *Client) Pushes(ctx context.Context, repository string, branch queue.Branch) ([]queue.Push, error) {
	pushes := map[queue.Branch][]queue.Push{}
	_, err := c.pushPage(ctx, repository, "&ref="+url.QueryEscape("refs/heads/"+string(branch)), pushes)
	return pushes[branch], err
}

// RecentPushes reads this repository's activity log, newest first, until it has met each of the branches or
// has read `pages` pages. It says how many it read.
func (c *Client) RecentPushes(ctx context.Context, branches []queue.Branch, pages int) (pushes map[queue.Branch][]queue.Push, read int, err error) {
	pushes = map[queue.Branch][]queue.Push{}
	for query := ""; read < pages && slices.ContainsFunc(branches, func(b queue.Branch) bool { return pushes[b] == nil }); {
		after, err := c.pushPage(ctx, c.Repository(), query, pushes)
		if read++; err != nil || after == "" {
			return pushes, read, err
		}
		query = "&after=" + url.QueryEscape(after)
	}
	return pushes, read, nil
}

// pushPage adds a page of the log to pushes, and returns the cursor of the next, if there is one.
func (c *Client) pushPage(ctx context.Context, repository, query string, pushes map[queue.Branch][]queue.Push) (after string, err error) {
	req, err := c.rest.NewRequest(http.MethodGet, "repos/"+repository+"/activity?per_page=100"+query, nil)
	if err != nil {
		return "", err
	}
	var entries []struct {
		Ref       string
		After     queue.SHA
		Timestamp gh.Timestamp
		Actor     struct{ Login queue.Login }
	}
	resp, err := c.rest.Do(ctx, req, &entries)
	if err = sorted(err, "read the pushes to "+repository, "contents: read"); queue.Refused(err) && !queue.Refused(err, http.StatusUnauthorized) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	for _, e := range entries {
		if name, ok := strings.CutPrefix(e.Ref, "refs/heads/"); ok {
			pushes[queue.Branch(name)] = append(pushes[queue.Branch(name)], queue.Push{Actor: e.Actor.Login, After: e.After, At: e.Timestamp.Time})
		}
	}
	return resp.After, nil
}
