package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// maxItems bounds every list. Past it the queue stops, since a partial list would be taken for the whole.
const maxItems = 10_000

// maxPages is that, for a list whose pages always hold a hundred.
const maxPages = maxItems / 100

// reportPages bounds each list that a report reads. A report says where its figures stop; it does not fail.
const reportPages = 10

func tooMany(what string) error {
	return fmt.Errorf("there are over %d %s, which is %w", maxItems, what, queue.ErrTooMany)
}

// paginate calls page with the cursor that it returned last, from the zero cursor until it returns that again.
// If more is true, it stopped at the limit instead.
func paginate[Cursor comparable](limit int, page func(Cursor) (next Cursor, err error)) (more bool, err error) {
	var cursor, none Cursor
	for range limit {
		if cursor, err = page(cursor); err != nil || cursor == none {
			return false, err
		}
	}
	return true, nil
}

// get reads a REST path into out.
func (c *Client) get(ctx context.Context, doing, permission, path string, out any) error {
	_, err := c.do(ctx, http.MethodGet, path, nil, out)
	return classify(err, doing, permission)
}

func (c *Client) do(ctx context.Context, method, path string, body, out any) (*gh.Response, error) {
	req, err := c.rest.NewRequest(method, path, body)
	if err != nil {
		return nil, err
	}
	return c.rest.Do(ctx, req, out)
}

// pages shows visit the pages of a REST list, whose path must have a query already.
func pages[Page any](
	ctx context.Context, c *Client, doing, permission, path string, limit int, visit func(Page) (enough bool),
) (more bool, err error) {
	return paginate(limit, func(cursor string) (next string, err error) {
		var page Page
		resp, err := c.do(ctx, http.MethodGet, path+cursor, nil, &page)
		switch {
		case err != nil || visit(page):
		case resp.NextPage != 0:
			next = "&page=" + strconv.Itoa(resp.NextPage)
		case resp.After != "": // the activity log has cursors in place of page numbers
			next = "&after=" + url.QueryEscape(resp.After)
		}
		return next, classify(err, doing, permission)
	})
}

// list collects the pages of a REST list that is a plain array.
func list[T any](ctx context.Context, c *Client, doing, permission, path string, limit int) ([]T, bool, error) {
	var all []T
	more, err := pages(ctx, c, doing, permission, path, limit, func(page []T) bool {
		all = append(all, page...)
		return false
	})
	if err != nil {
		return nil, false, err
	}
	return all, more, nil
}
