package github

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Overview is what a cycle reads before it knows the config.
type Overview struct {
	Viewer          queue.Login
	DefaultBranch   queue.Branch
	DefaultTip      queue.SHA
	Private         bool
	Config          []byte // empty without the file
	Branches        map[queue.Branch]queue.Commit
	Recent          queue.Outlines // in any state, and with their statuses
	Open            queue.Outlines
	Reviewed        Reviewed
	DeletesBranches bool // the setting that has the merge button delete a head branch
}

const (
	newestFirst   = "orderBy: {field: UPDATED_AT, direction: DESC}"
	outlineFields = "number state createdAt updatedAt baseRefName headRefName headRefOid isCrossRepository " +
		autoMergeField
)

// A query costs a point for each hundred connections, rounded. So the statuses of a hundred pull requests and the
// reviews of forty keep this at one point.
const overviewQuery = `query Overview(
  $owner: String!, $name: String!, $config: String!, $prefix: String!, $after: String, $first: Boolean!, $size: Int!,
  $few: Int!) {
  rateLimit { cost }
  viewer { login databaseId }
  repository(owner: $owner, name: $name) {
    isPrivate deleteBranchOnMerge
    defaultBranchRef { name target { oid } }
    config: object(expression: $config) { ` + blobFields + ` }
    refs(refPrefix: $prefix, first: $size, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { name target { oid ... on Commit { message tree { oid } } } }
    }
    recent: pullRequests(first: $size, ` + newestFirst + `) @include(if: $first) {
      pageInfo { hasNextPage }
      nodes { ` + outlineFields + ` commits(last: 1) { nodes { commit { ...statuses } } } }
    }
    open: pullRequests(first: $size, states: OPEN, ` + newestFirst + `) @include(if: $first) {
      pageInfo { hasNextPage }
      nodes { ` + outlineFields + ` }
    }
    reviewed: pullRequests(first: $few, states: OPEN, ` + newestFirst + `) @include(if: $first) ` + reviewedFields + `
  }
}` + statusesFragment

// Overview reads the default branch, the file at configPath there, and the branches under prefix.
func (c *Client) Overview(ctx context.Context, configPath, prefix string) (Overview, error) {
	view := Overview{Branches: map[queue.Branch]queue.Commit{}}
	var config *blobNode
	vars := variables{"config": "HEAD:" + configPath, "prefix": "refs/heads/" + prefix, "first": true}
	for more := true; more; vars["first"] = false {
		var data struct {
			Viewer struct {
				Login      queue.Login
				DatabaseID int64
			}
			Repository struct {
				IsPrivate           bool
				DefaultBranchRef    *refNode
				Config              *blobNode
				Refs                connection[refNode]
				Recent, Open        connection[pullNode]
				Reviewed            connection[pullNode]
				DeleteBranchOnMerge bool
			}
		}
		err := c.sized(ctx, "overview", 100, func(ctx context.Context, size int) error {
			vars["size"], vars["few"] = size, max(1, size*2/5)
			err := c.graphql(ctx, "read the repository", overviewQuery, vars, &data)
			// An outline is only a hint, so a pull request's own trouble can wait until it is read in full.
			flawed, other := flaws(err)
			for under := range flawed {
				if under.field == "refs" {
					return err
				}
			}
			return other
		})
		repo, head := data.Repository, data.Repository.DefaultBranchRef
		if err != nil || head == nil {
			return view, cmp.Or(err, errors.New(c.Repository()+" has no commits yet"))
		}
		view.Viewer, view.DefaultBranch, view.DefaultTip = data.Viewer.Login, head.Name, head.Target.OID
		if vars["first"] == true {
			view.Recent, view.Open = outlines(repo.Recent), outlines(repo.Open)
			view.Reviewed = Reviewed{}.with(repo.Reviewed)
		}
		view.DeletesBranches = repo.DeleteBranchOnMerge
		view.Private, config, c.viewerID = repo.IsPrivate, repo.Config, data.Viewer.DatabaseID
		for _, ref := range repo.Refs.Nodes {
			// GitHub names each ref from the end of the prefix that was asked for.
			view.Branches[queue.Branch(prefix+strings.TrimPrefix(string(ref.Name), prefix))] = ref.Target.commit()
		}
		vars["after"], more = repo.Refs.PageInfo.next(), repo.Refs.PageInfo.HasNextPage
		if more && len(view.Branches) >= maxItems {
			return view, tooMany("trial branches")
		}
	}
	var err error
	view.Config, err = c.contentOf(ctx, config, configPath, view.DefaultTip)
	return view, err
}

// outlines leaves out a node that an error has emptied.
func outlines(list connection[pullNode]) queue.Outlines {
	nodes := queue.Filter(list.Nodes, func(n pullNode) bool { return n.Number != 0 })
	return queue.Outlines{Pulls: queue.Map(nodes, pullNode.pull), Whole: !list.PageInfo.HasNextPage}
}

var updatedQuery = operation("Updated", "$size: Int!, $after: String", `
    pullRequests(first: $size, after: $after, `+newestFirst+`) {
      pageInfo { hasNextPage endCursor }
      nodes { `+outlineFields+` }
    }`)

// Updated outlines the pull requests that were updated last, back to since or as far as it reads any list.
func (c *Client) Updated(ctx context.Context, since time.Time) (all queue.Outlines, err error) {
	type fields struct{ PullRequests connection[pullNode] }
	vars := variables{}
	for err == nil && !all.Reach(since) && len(all.Pulls) < maxItems {
		err = c.sized(ctx, "updated", 100, func(ctx context.Context, size int) error {
			vars["size"] = size
			repo, err := query[fields](ctx, c, "list pull requests", updatedQuery, vars)
			if page := outlines(repo.PullRequests); err == nil {
				all.Pulls, all.Whole = append(all.Pulls, page.Pulls...), page.Whole
				vars["after"] = repo.PullRequests.PageInfo.next()
			}
			return err
		})
	}
	return all, err
}

// Settings are the repository's own.
type Settings struct {
	Private       bool
	DefaultBranch queue.Branch
	Methods       []queue.Method // of the merge button; nil if the token may not see them
	AutoMerge     bool           // it is allowed; false if the token may not see that
	ReadOnly      bool           // the token is a person's who cannot push
}

// Settings reads the repository's settings.
func (c *Client) Settings(ctx context.Context) (Settings, error) {
	var repo gh.Repository
	err := c.get(ctx, "read "+c.Repository(), "contents: read", "repos/"+c.Repository(), &repo)
	s := Settings{Private: repo.GetPrivate(), DefaultBranch: queue.Branch(repo.GetDefaultBranch()),
		AutoMerge: repo.GetAllowAutoMerge(),
		ReadOnly:  repo.Permissions["pull"] && !repo.Permissions["push"]} // an App's token is shown no permissions
	for i, allowed := range []bool{repo.GetAllowMergeCommit(), repo.GetAllowSquashMerge(), repo.GetAllowRebaseMerge()} {
		if allowed {
			s.Methods = append(s.Methods, []queue.Method{queue.Merge, queue.Squash, queue.Rebase}[i])
		}
	}
	return s, err
}
