package github

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Overview is what a cycle reads before it knows the config.
type Overview struct {
	Viewer        queue.Login
	DefaultBranch queue.Branch
	DefaultTip    queue.SHA
	Config        []byte // empty without the file
	Branches      map[queue.Branch]queue.Commit
	// Recent holds the 100 pull requests updated last, in any state, with only their number, state,
	// base, head, time of update, last few comments and statuses.
	Recent []queue.PullRequest
}

const overviewQuery = `query Overview($owner: String!, $name: String!, $config: String!, $prefix: String!, $after: String, $first: Boolean!) {
  rateLimit { cost }
  viewer { login }
  repository(owner: $owner, name: $name) {
    defaultBranchRef { name target { oid } }
    config: object(expression: $config) { __typename ... on Blob { text isBinary isTruncated } }
    refs(refPrefix: $prefix, first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { name target { oid ... on Commit { message } } }
    }
    recent: pullRequests(first: 100, orderBy: {field: UPDATED_AT, direction: DESC}) @include(if: $first) {
      nodes {
        number state updatedAt baseRefName headRefOid
        comments(last: 10) { nodes { body createdAt } }
        commits(last: 1) { nodes { commit { ...statuses } } }
      }
    }
  }
}` + statusesFragment

// Overview reads the default branch, the file at configPath there, and the branches under prefix.
func (c *Client) Overview(ctx context.Context, configPath, prefix string) (Overview, error) {
	view := Overview{Branches: map[queue.Branch]queue.Commit{}}
	vars := variables{"config": "HEAD:" + configPath, "prefix": "refs/heads/" + prefix, "first": true}
	for range maxPages {
		var data struct {
			Viewer     struct{ Login queue.Login }
			Repository struct {
				DefaultBranchRef *refNode
				Config           *struct {
					Type                  string `json:"__typename"`
					Text                  string
					IsBinary, IsTruncated bool
				}
				Refs   connection[refNode]
				Recent connection[pullNode]
			}
		}
		if err := c.query(ctx, "read the repository", overviewQuery, vars, &data); err != nil {
			return view, err
		}
		repo := data.Repository
		if repo.DefaultBranchRef == nil {
			return view, errors.New(c.Repository() + " has no commits yet")
		}
		view.Viewer, view.DefaultBranch, view.DefaultTip = data.Viewer.Login, queue.Branch(repo.DefaultBranchRef.Name), repo.DefaultBranchRef.Target.OID
		for _, node := range repo.Recent.Nodes {
			view.Recent = append(view.Recent, node.pull())
		}
		for _, ref := range repo.Refs.Nodes {
			// GitHub names each ref from the end of the prefix that was asked for.
			view.Branches[queue.Branch(prefix+strings.TrimPrefix(ref.Name, prefix))] = ref.Target.commit()
		}
		if repo.Refs.PageInfo.HasNextPage {
			vars["after"], vars["first"] = repo.Refs.PageInfo.EndCursor, false
			continue
		}
		var err error
		switch file := repo.Config; {
		case file == nil:
		case file.Type != "Blob":
			err = fmt.Errorf("%s is not a file", configPath)
		case file.IsBinary || file.IsTruncated:
			view.Config, err = c.bytesOf(ctx, configPath, view.DefaultTip)
		default:
			view.Config = []byte(file.Text)
		}
		return view, err
	}
	return view, tooMany("trial branches")
}

// bytesOf reads a file that GraphQL will not give as text, such as one in UTF-16.
func (c *Client) bytesOf(ctx context.Context, file string, at queue.SHA) ([]byte, error) {
	var content gh.RepositoryContent
	if _, err := c.get(ctx, "read "+file, "contents: read", c.path("contents/%s?ref=%s", file, at), &content); err != nil {
		return nil, err
	}
	text, err := content.GetContent()
	if err != nil {
		return nil, fmt.Errorf("%s is too large to read: %w", file, err)
	}
	return []byte(text), nil
}

// commentPages bounds the search for commands, so that an idle run stays cheap however much people talk.
const commentPages = 2

// RecentComments reads the repository's newest comments on pull requests, back to since.
func (c *Client) RecentComments(ctx context.Context, since time.Time) (map[queue.Number][]queue.Comment, error) {
	comments, _, err := list[gh.IssueComment](ctx, c, "read recent comments", "issues: write",
		c.path("issues/comments?sort=created&direction=desc&per_page=100&since=%s", since.UTC().Format(time.RFC3339)), commentPages)
	found := map[queue.Number][]queue.Comment{}
	for _, comment := range comments {
		n, notNumber := strconv.Atoi(path.Base(comment.GetIssueURL()))
		if notNumber == nil && strings.Contains(comment.GetHTMLURL(), "/pull/") {
			found[queue.Number(n)] = append(found[queue.Number(n)], restComment(&comment))
		}
	}
	return found, err
}

func restComment(c *gh.IssueComment) queue.Comment {
	return queue.Comment{ID: queue.CommentID(c.GetID()), URL: c.GetHTMLURL(), Author: queue.Login(c.GetUser().GetLogin()),
		Body: c.GetBody(), At: c.GetCreatedAt().Time}
}
