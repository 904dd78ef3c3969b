package doctor

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// copyEnding ends the description of a status that the queue copied. One shows nothing of where that check runs.
const copyEnding = "; copied by submit-queue"

// ReadSeen looks where checks have reported.
func ReadSeen(ctx context.Context, c *github.Client, branch queue.Branch) (seen Seen, err error) {
	base, err := c.Base(ctx, branch, "")
	if err == nil {
		seen.OnPush, err = seenOnPush(ctx, c, base, nil)
	}
	if err == nil {
		seen.OnPulls, err = seenOnPulls(ctx, c)
	}
	return seen, err
}

func seenOnPulls(ctx context.Context, c *github.Client) ([]string, error) {
	heads, err := c.RecentHeads(ctx)
	if err != nil {
		return nil, err
	}
	return seenOn(ctx, c, heads)
}

func seenOnPush(ctx context.Context, c *github.Client, base github.Base, trials []queue.Commit) ([]string, error) {
	var commits []queue.SHA
	for _, commit := range slices.Concat(base.Line[:min(len(base.Line), 5)], trials) {
		commits = append(commits, commit.SHA)
	}
	return seenOn(ctx, c, commits[:min(len(commits), 20)])
}

// seenOn names the statuses and check runs on some commits.
func seenOn(ctx context.Context, c *github.Client, commits []queue.SHA) ([]string, error) {
	signals, err := c.Signals(ctx, commits)
	all := slices.Concat(slices.Collect(maps.Values(signals))...)
	return checks.Seen(slices.DeleteFunc(all, func(s queue.Signal) bool {
		return s.Source == queue.FromWorkflow || stored.OwnContext(s.Name) || strings.HasSuffix(s.Text, copyEnding)
	})), err
}
