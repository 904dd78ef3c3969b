package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// lastTrialPages bounds the search for a base's last trial, in a repository with many other branches.
const lastTrialPages = 3

// activity shows visit the pages of a repository's activity log, newest first. A server that is older than the log
// answers 404.
func (c *Client) activity(
	ctx context.Context, repository, filter string, limit int, visit func([]queue.Activity) (enough bool),
) (more bool, err error) {
	type entry struct {
		Ref       string
		After     queue.SHA
		Timestamp time.Time
		Actor     actor
	}
	convert := func(e entry) queue.Activity {
		branch := queue.Branch(strings.TrimPrefix(e.Ref, "refs/heads/"))
		return queue.Activity{Branch: branch, Push: queue.Push{Actor: e.Actor.login(), After: e.After, At: e.Timestamp}}
	}
	path := "repos/" + repository + "/activity?per_page=100" + filter
	return pages(ctx, c, "read the activity log of "+repository, "contents: read", path, limit,
		func(page []entry) bool { return visit(queue.Map(page, convert)) })
}

func onBranch(branch queue.Branch) string { return "&ref=" + url.QueryEscape(string(branch.Ref())) }

// Pushes reads the newest entries of a repository's activity log for one branch, newest first.
func (c *Client) Pushes(ctx context.Context, repository string, branch queue.Branch) ([]queue.Push, error) {
	pushes, _, err := c.pushes(ctx, repository, onBranch(branch), []queue.Branch{branch}, 1)
	return pushes[branch], err
}

// RecentPushes reads this repository's activity log, newest first, until it has met each of the branches or
// has read limit pages. It says how many it read.
func (c *Client) RecentPushes(
	ctx context.Context, branches []queue.Branch, limit int,
) (pushes map[queue.Branch][]queue.Push, read int, err error) {
	return c.pushes(ctx, c.Repository(), "", branches, limit)
}

func (c *Client) pushes(
	ctx context.Context, repository, filter string, branches []queue.Branch, limit int,
) (pushes map[queue.Branch][]queue.Push, read int, err error) {
	pushes = map[queue.Branch][]queue.Push{}
	_, err = c.activity(ctx, repository, filter, limit, func(page []queue.Activity) bool {
		read++
		for _, a := range page {
			pushes[a.Branch] = append(pushes[a.Branch], a.Push)
		}
		return !slices.ContainsFunc(branches, func(b queue.Branch) bool { return pushes[b] == nil })
	})
	if queue.Refused(err) && !queue.Refused(err, http.StatusUnauthorized) {
		return pushes, read + 1, nil // a log that the token may not see, as on a private fork, counts as empty
	}
	return pushes, read, err
}

// TipBefore is where a branch stood just before a moment. It is empty if the activity log does not say.
func (c *Client) TipBefore(ctx context.Context, branch queue.Branch, moment time.Time) (tip queue.SHA, err error) {
	_, err = c.activity(ctx, c.Repository(), onBranch(branch), reportPages, func(page []queue.Activity) bool {
		if i := firstBefore(page, moment); i < len(page) {
			tip = page[i].After
		}
		return tip != ""
	})
	return tip, except(err, http.StatusNotFound)
}

// TipUnder is where a branch stood before it moved to a commit. It is empty if the activity log does not say.
func (c *Client) TipUnder(ctx context.Context, branch queue.Branch, commit queue.SHA) (tip queue.SHA, err error) {
	var newer queue.SHA
	_, err = c.activity(ctx, c.Repository(), onBranch(branch), reportPages, func(page []queue.Activity) bool {
		for _, a := range page {
			if newer == commit {
				tip = a.After
				return true
			}
			newer = a.After
		}
		return false
	})
	return tip, except(err, http.StatusNotFound)
}

// LastDeleted lists the branches that were deleted last under a prefix, newest first.
func (c *Client) LastDeleted(ctx context.Context, prefix string) ([]queue.Branch, error) {
	deleted, err := c.lastUnder(ctx, prefix, "branch_deletion")
	return queue.Map(deleted, func(a queue.Activity) queue.Branch { return a.Branch }), err
}

// LastCreated lists the last creations of branches under a prefix, newest first.
func (c *Client) LastCreated(ctx context.Context, prefix string) ([]queue.Activity, error) {
	return c.lastUnder(ctx, prefix, "branch_creation")
}

func (c *Client) lastUnder(ctx context.Context, prefix, activityType string) (found []queue.Activity, err error) {
	under := func(a queue.Activity) bool { return strings.HasPrefix(string(a.Branch), prefix) }
	filter := "&activity_type=" + activityType
	_, err = c.activity(ctx, c.Repository(), filter, lastTrialPages, func(page []queue.Activity) bool {
		found = queue.Filter(page, under)
		return len(found) > 0
	})
	return found, except(err, http.StatusNotFound)
}

// Moves reads what happened to a branch, newest first, back to since.
func (c *Client) Moves(ctx context.Context, branch queue.Branch, since time.Time) ([]queue.Activity, error) {
	moves, _, err := c.activitySince(ctx, onBranch(branch), since)
	return moves, err
}

// Creations is Moves for the making of every branch. It is the only record of those deleted since.
// If more is true, it stopped short.
func (c *Client) Creations(ctx context.Context, since time.Time) (created []queue.Activity, more bool, err error) {
	return c.activitySince(ctx, "&activity_type=branch_creation", since)
}

func (c *Client) activitySince(ctx context.Context, filter string, since time.Time) ([]queue.Activity, bool, error) {
	var all []queue.Activity
	more, err := c.activity(ctx, c.Repository(), filter, reportPages, func(page []queue.Activity) bool {
		old := firstBefore(page, since)
		all = append(all, page[:old]...)
		return old < len(page)
	})
	return all, more || err != nil, except(err, http.StatusNotFound)
}

// firstBefore is the index of the first entry that is older than a moment, or the page's length.
func firstBefore(page []queue.Activity, moment time.Time) int {
	if i := slices.IndexFunc(page, func(a queue.Activity) bool { return a.At.Before(moment) }); i >= 0 {
		return i
	}
	return len(page)
}
