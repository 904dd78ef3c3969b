package github

import (
	"context"
	"net/url"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// baseTipPages bounds the search through a busy base's moves.
const baseTipPages = 3

// OwnRuns reads what CI has said of a pull request's head, and what shows which merge it tested. A run's own list of
// pull requests does not: that holds those which are open now, as they are now.
func (c *Client) OwnRuns(ctx context.Context, pr queue.PullRequest, since time.Time) (own queue.OwnRuns, err error) {
	signals, err := c.Signals(ctx, []queue.SHA{pr.Head})
	if own.Signals = signals[pr.Head]; err != nil {
		return own, err
	}
	if own.Runs, err = c.PullRuns(ctx, pr.Head); err != nil || len(own.Runs) == 0 {
		return own, err
	}
	if own.BaseTips, err = c.tipsSince(ctx, pr.Base, since); err != nil {
		return own, err
	}
	if !pr.BaseSince().IsZero() {
		pushes, err := c.Pushes(ctx, pr.HeadRepo, pr.HeadBranch)
		if err != nil {
			return own, err
		}
		if len(pushes) > 0 && pushes[0].After == pr.Head {
			own.Pushed = pushes[0].At
		}
	}
	fromBranch, err := c.newestPulls(ctx, "per_page=100&head="+url.QueryEscape(c.owner+":"+string(pr.HeadBranch)))
	own.Shared = len(fromBranch) == 0 || len(fromBranch) == 100
	for _, other := range fromBranch {
		switch {
		case other.Number == pr.Number:
		case other.ClosedAt.IsZero():
			own.Shared = true
		case other.ClosedAt.After(own.SharedUntil):
			own.SharedUntil = other.ClosedAt
		}
	}
	return own, err
}

// tipsSince lists where a branch has stood since a moment, the latest first, or nothing if the log does not say.
func (c *Client) tipsSince(ctx context.Context, branch queue.Branch, since time.Time) (tips []queue.SHA, err error) {
	type move struct {
		Before, After queue.SHA
		Timestamp     time.Time
	}
	reached := false
	path := c.path("activity?per_page=100%s", onBranch(branch))
	more, err := pages(ctx, c, "read the activity log", "contents: read", path, baseTipPages, func(page []move) bool {
		for _, m := range page {
			tips = append(tips, m.After)
			if reached = m.Timestamp.Before(since); reached {
				break
			}
			tips = append(tips, m.Before)
		}
		return reached
	})
	if err != nil || more && !reached {
		return nil, except(err, hidden...)
	}
	const nowhere = "0000000000000000000000000000000000000000" // before its creation, or after its deletion
	return queue.Unique(queue.Filter(tips, func(tip queue.SHA) bool { return tip != nowhere })), nil
}
