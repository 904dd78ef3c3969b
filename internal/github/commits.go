package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

const commitFields = `oid message committedDate tree { oid } parents(first: 1) { nodes { oid } }`

type commitNode struct {
	OID           queue.SHA
	Message       string
	CommittedDate time.Time
	Tree          object
	Parents       connection[object]
	History       connection[commitNode]
}

func (n commitNode) commit() queue.Commit {
	parents := queue.Map(n.Parents.Nodes, func(parent object) queue.SHA { return parent.OID })
	return queue.Commit{SHA: n.OID, Tree: n.Tree.OID, Parents: parents, Message: n.Message, At: n.CommittedDate}
}

// firstParents leaves out the commits that pull requests brought, whose messages anyone can write.
func firstParents(tip queue.SHA, commits []queue.Commit) (line []queue.Commit) {
	for next := tip; ; next = line[len(line)-1].Parents[0] {
		i := slices.IndexFunc(commits, func(c queue.Commit) bool { return c.SHA == next })
		if i < 0 {
			return line
		}
		if line = append(line, commits[i]); len(commits[i].Parents) == 0 {
			return line
		}
	}
}

// Commits reads commits, each with only its first parent. It leaves out those that GitHub has garbage-collected.
func (c *Client) Commits(ctx context.Context, shas []queue.SHA) (map[queue.SHA]queue.Commit, error) {
	const field = `object(oid: "%s") { ... on Commit { ` + commitFields + ` } }`
	commits := map[queue.SHA]queue.Commit{}
	valid := slices.DeleteFunc(slices.Clone(shas), func(sha queue.SHA) bool { return !sha.Valid() })
	err := each(ctx, c, "read commits", valid, field, func(n commitNode) { commits[n.OID] = n.commit() })
	return commits, err
}

var ancestorsQuery = operation("Ancestors", "$tip: GitObjectID!, $since: GitTimestamp!, $after: String", `
    object(oid: $tip) {
      ... on Commit {
        history(first: 100, since: $since, after: $after) {
          pageInfo { hasNextPage endCursor }
          nodes { `+commitFields+` }
        }
      }
    }`)

// Ancestors reads the commits that tip reaches, newest first, back to since, each with its first parent only.
// It also reports whether it stopped short.
func (c *Client) Ancestors(ctx context.Context, tip queue.SHA, since time.Time) ([]queue.Commit, bool, error) {
	var commits []queue.Commit
	more, err := paginate(reportPages, func(after *string) (*string, error) {
		vars := variables{"tip": tip, "since": timestamp(since), "after": after}
		repo, err := query[struct{ Object commitNode }](ctx, c, "read the history", ancestorsQuery, vars)
		commits = append(commits, queue.Map(repo.Object.History.Nodes, commitNode.commit)...)
		return repo.Object.History.PageInfo.next(), err
	})
	return commits, more, err
}

// ErrNoRevision means that the repository has no such branch, tag or commit.
var ErrNoRevision = errors.New("no such branch, tag or commit")

// Resolve gives the commit that a branch, a tag or an id names.
func (c *Client) Resolve(ctx context.Context, revision string) (queue.SHA, error) {
	var commit struct{ SHA queue.SHA }
	path := c.path("commits/%s?per_page=1", url.PathEscape(revision))
	err := c.get(ctx, "read "+revision, "contents: read", path, &commit)
	if queue.Refused(err, http.StatusNotFound, http.StatusUnprocessableEntity) {
		return "", fmt.Errorf("%q in %s: %w", revision, c.Repository(), ErrNoRevision)
	}
	return commit.SHA, err
}

// Between lists the commits that to reaches and from does not, and those of them on to's first-parent line.
func (c *Client) Between(ctx context.Context, from, to queue.SHA) (all, line []queue.Commit, err error) {
	_, err = paginate(maxPages, func(read int) (int, error) {
		var page gh.CommitsComparison
		path := c.path("compare/%s...%s?per_page=100&page=%d", from, to, read+1)
		err := c.get(ctx, "compare two commits", "contents: read", path, &page)
		all = append(all, queue.Map(page.Commits, restCommit)...)
		switch total := page.GetTotalCommits(); {
		case total > 100*maxPages:
			return 0, fmt.Errorf("the range has %d commits, and at most %d are read; split it", total, 100*maxPages)
		case err != nil || len(all) >= total:
			return 0, err
		case len(page.Commits) == 0 || read+1 == maxPages:
			return 0, fmt.Errorf("%w: it listed %d of the range's %d commits", queue.ErrTransient, len(all), total)
		}
		return read + 1, nil
	})
	return all, firstParents(to, all), err
}

func restCommit(c *gh.RepositoryCommit) queue.Commit {
	parents := queue.Map(c.Parents, func(parent *gh.Commit) queue.SHA { return queue.SHA(parent.GetSHA()) })
	return queue.Commit{SHA: queue.SHA(c.GetSHA()), Parents: parents, Message: c.GetCommit().GetMessage()}
}

// Unsigned reports whether a commit carries no signature at all, valid or not.
func (c *Client) Unsigned(ctx context.Context, sha queue.SHA) (bool, error) {
	var commit struct{ Verification struct{ Reason string } }
	err := c.get(ctx, "read a commit's signature", "contents: read", c.path("git/commits/%s", sha), &commit)
	return commit.Verification.Reason == "unsigned", err
}
