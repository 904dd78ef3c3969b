package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// logEntry is one move of a branch in the repository's activity log.
type logEntry struct {
	Ref   string
	After queue.SHA
	At    time.Time `json:"timestamp"`
}

const logPage = 100

// scanLog shows the activity log's entries to visit, newest first, for so many pages or until it has seen enough.
// A server that is older than the log has none.
func (c *Client) scanLog(ctx context.Context, filter url.Values, pages int, visit func(logEntry) (enough bool)) error {
	filter.Set("per_page", strconv.Itoa(logPage))
	for range pages {
		req, err := c.rest.NewRequest(http.MethodGet, c.path("activity?%s", filter.Encode()), nil)
		if err != nil {
			return err
		}
		var entries []logEntry
		resp, err := c.rest.Do(ctx, req, &entries)
		if err = sorted(err, "read the activity log", "contents: read"); queue.Refused(err, http.StatusNotFound) {
			return nil
		} else if err != nil || slices.ContainsFunc(entries, visit) || resp.After == "" {
			return err
		}
		filter.Set("after", resp.After) // this list has cursors, and ignores page numbers
	}
	return nil
}

// TipBefore is where a branch stood just before a moment. It is empty if the activity log does not say.
func (c *Client) TipBefore(ctx context.Context, branch queue.Branch, moment time.Time) (tip queue.SHA, err error) {
	err = c.scanLog(ctx, url.Values{"ref": {"refs/heads/" + string(branch)}}, pastPages, func(e logEntry) bool {
		if e.At.Before(moment) {
			tip = e.After
		}
		return tip != ""
	})
	return tip, err
}

// deletionPages bounds the search for a base's last trial, in a repository that deletes many branches.
const deletionPages = 3

// LastDeleted lists the branches that were deleted last under a prefix, newest first.
func (c *Client) LastDeleted(ctx context.Context, prefix string) (branches []queue.Branch, err error) {
	read := 0
	err = c.scanLog(ctx, url.Values{"activity_type": {"branch_deletion"}}, deletionPages, func(e logEntry) bool {
		if name := strings.TrimPrefix(e.Ref, "refs/heads/"); strings.HasPrefix(name, prefix) {
			branches = append(branches, queue.Branch(name))
		}
		read++
		return len(branches) > 0 && read%logPage == 0
	})
	return branches, err
}
