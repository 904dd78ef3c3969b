package github

import (
	"cmp"
	"context"
	"errors"
	"strings"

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

const overviewQuery = `query Overview(
  $owner: String!, $name: String!, $config: String!, $prefix: String!, $after: String, $first: Boolean!) {
  rateLimit { cost }
  viewer { login }
  repository(owner: $owner, name: $name) {
    defaultBranchRef { name target { oid } }
    config: object(expression: $config) { ` + blobFields + ` }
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
	var config *blobNode
	more, err := paginate(maxPages, func(after *string) (*string, error) {
		var data struct {
			Viewer     struct{ Login queue.Login }
			Repository struct {
				DefaultBranchRef *refNode
				Config           *blobNode
				Refs             connection[refNode]
				Recent           connection[pullNode]
			}
		}
		vars := variables{"config": "HEAD:" + configPath, "prefix": "refs/heads/" + prefix,
			"after": after, "first": after == nil}
		err := c.graphql(ctx, "read the repository", overviewQuery, vars, &data)
		repo, head := data.Repository, data.Repository.DefaultBranchRef
		if err != nil || head == nil {
			return nil, cmp.Or(err, errors.New(c.Repository()+" has no commits yet"))
		}
		view.Viewer, view.DefaultBranch, view.DefaultTip = data.Viewer.Login, head.Name, head.Target.OID
		view.Recent, config = append(view.Recent, queue.Map(repo.Recent.Nodes, pullNode.pull)...), repo.Config
		for _, ref := range repo.Refs.Nodes {
			// GitHub names each ref from the end of the prefix that was asked for.
			view.Branches[queue.Branch(prefix+strings.TrimPrefix(string(ref.Name), prefix))] = ref.Target.commit()
		}
		return repo.Refs.PageInfo.next(), nil
	})
	if err != nil || more {
		return view, cmp.Or(err, tooMany("trial branches"))
	}
	view.Config, err = c.contentOf(ctx, config, configPath, view.DefaultTip)
	return view, err
}

// Settings are the repository's own.
type Settings struct {
	Private       bool
	DefaultBranch queue.Branch
	Methods       []queue.Method // of the merge button; nil if the token may not see them
	ReadOnly      bool           // the token is a person's who cannot push
}

// Settings reads the repository's settings.
func (c *Client) Settings(ctx context.Context) (Settings, error) {
	var repo gh.Repository
	err := c.get(ctx, "read "+c.Repository(), "contents: read", "repos/"+c.Repository(), &repo)
	s := Settings{Private: repo.GetPrivate(), DefaultBranch: queue.Branch(repo.GetDefaultBranch()),
		ReadOnly: repo.Permissions["pull"] && !repo.Permissions["push"]} // an App's token is shown no permissions
	for i, allowed := range []bool{repo.GetAllowMergeCommit(), repo.GetAllowSquashMerge(), repo.GetAllowRebaseMerge()} {
		if allowed {
			s.Methods = append(s.Methods, []queue.Method{queue.Merge, queue.Squash, queue.Rebase}[i])
		}
	}
	return s, err
}
