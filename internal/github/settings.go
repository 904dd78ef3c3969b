package github

import (
	"context"
	"encoding/json"
	"net/http"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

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
	if _, err := c.get(ctx, "read "+c.Repository(), "contents: read", "repos/"+c.Repository(), &repo); err != nil {
		return Settings{}, err
	}
	// An App's token is shown no permissions at all.
	s := Settings{Private: repo.GetPrivate(), DefaultBranch: queue.Branch(repo.GetDefaultBranch()), ReadOnly: repo.Permissions["pull"] && !repo.Permissions["push"]}
	for i, allowed := range []bool{repo.GetAllowMergeCommit(), repo.GetAllowSquashMerge(), repo.GetAllowRebaseMerge()} {
		if allowed {
			s.Methods = append(s.Methods, []queue.Method{queue.Merge, queue.Squash, queue.Rebase}[i])
		}
	}
	return s, nil
}

// Granted gives the permissions of the App's installation, by the API's names for them. It is nil without an App.
func (c *Client) Granted() (granted map[string]string, err error) {
	token, err := c.transport.tokens.token()
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(token.Extra(permissionsKey))
	if err != nil {
		return nil, err
	}
	return granted, json.Unmarshal(text, &granted)
}

const folderQuery = `query Folder($owner: String!, $name: String!, $folder: String!) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) {
    object(expression: $folder) { ... on Tree { entries { name object { ... on Blob { text } } } } }
  }
}`

// Folder reads the text files that lie directly in a folder of a branch, by name.
func (c *Client) Folder(ctx context.Context, branch queue.Branch, folder string) (map[string][]byte, error) {
	var data struct {
		Repository struct {
			Object struct {
				Entries []struct {
					Name   string
					Object struct{ Text *string }
				}
			}
		}
	}
	err := c.query(ctx, "read "+folder, folderQuery, variables{"folder": string(branch) + ":" + folder}, &data)
	files := map[string][]byte{}
	for _, entry := range data.Repository.Object.Entries {
		if entry.Object.Text != nil {
			files[entry.Name] = []byte(*entry.Object.Text)
		}
	}
	return files, err
}

// WorkflowStates gives the state of each workflow that GitHub knows, such as active or disabled_manually, by path.
// It is empty if the token may not list them.
func (c *Client) WorkflowStates(ctx context.Context) (map[string]string, error) {
	states := map[string]string{}
	for page, more := 1, true; more && page <= maxPages; page++ {
		var answer gh.Workflows
		var err error
		more, err = c.get(ctx, "list the workflows", "actions: write", c.path("actions/workflows?per_page=100&page=%d", page), &answer)
		if err != nil && !queue.Refused(err, http.StatusForbidden, http.StatusNotFound) {
			return nil, err
		}
		for _, w := range answer.Workflows {
			states[w.GetPath()] = w.GetState()
		}
	}
	return states, nil
}

// BranchNames lists the first thousand branches.
func (c *Client) BranchNames(ctx context.Context) ([]queue.Branch, error) {
	branches, _, err := list[struct{ Name queue.Branch }](ctx, c, "list the branches", "contents: read", c.path("branches?per_page=100"), 10)
	names := make([]queue.Branch, len(branches))
	for i, b := range branches {
		names[i] = b.Name
	}
	return names, err
}

// RecentHeads lists the heads of the ten newest pull requests.
func (c *Client) RecentHeads(ctx context.Context) ([]queue.SHA, error) {
	pulls, _, err := list[struct{ Head struct{ SHA queue.SHA } }](ctx, c, "list pull requests", "pull-requests: write", c.path("pulls?state=all&per_page=10"), 1)
	heads := make([]queue.SHA, len(pulls))
	for i, pr := range pulls {
		heads[i] = pr.Head.SHA
	}
	return heads, err
}
