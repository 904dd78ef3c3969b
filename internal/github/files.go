package github

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// ChangedFiles lists the paths that pull requests change. It leaves out any that it cannot list for
// certain: one that has moved, shows no files or over 100, or has a rename, whose old name GraphQL does not give.
func (c *Client) ChangedFiles(ctx context.Context, pulls []*queue.PullRequest) (map[queue.Number][]string, error) {
	type file struct{ Path, ChangeType string }
	type node struct {
		pullNode
		Files connection[file]
	}
	asked := map[queue.Number]*queue.PullRequest{}
	var numbers []queue.Number
	for _, pr := range pulls {
		asked[pr.Number], numbers = pr, append(numbers, pr.Number)
	}
	changed := map[queue.Number][]string{}
	const field = `pullRequest(number: %d) { number headRefOid baseRefName changedFiles files(first: 100) { nodes { path changeType } } }`
	err := each(ctx, c, "read changed files", numbers, field, func(n node) {
		unclear := slices.ContainsFunc(n.Files.Nodes, func(f file) bool {
			return f.ChangeType == "RENAMED" || strings.ContainsRune(f.Path, utf8.RuneError)
		})
		if pr := asked[n.Number]; unclear || pr == nil || pr.Head != n.HeadRefOID || pr.Base != n.BaseRefName || len(n.Files.Nodes) != n.ChangedFiles {
			return
		}
		for _, f := range n.Files.Nodes {
			changed[n.Number] = append(changed[n.Number], f.Path)
		}
	})
	return changed, err
}

// Texts reads those of some paths that are files of a commit. If whole is false it gives none, since
// GraphQL could not give them all as text.
func (c *Client) Texts(ctx context.Context, at queue.SHA, paths []string) (files map[string][]byte, whole bool, err error) {
	if slices.ContainsFunc(paths, func(path string) bool { return !utf8.ValidString(path) }) {
		return nil, false, nil
	}
	files = map[string][]byte{}
	for some := range slices.Chunk(paths, 250) {
		var text strings.Builder
		text.WriteString("query Texts($owner: String!, $name: String!, $at: GitObjectID!) {\n  rateLimit { cost }\n" +
			"  repository(owner: $owner, name: $name) {\n    commit: object(oid: $at) { __typename }\n")
		for i, path := range some {
			fmt.Fprintf(&text, "    f%d: object(expression: %s) { __typename ... on Blob { text isBinary isTruncated } }\n", i, literal(string(at)+":"+path))
		}
		var data struct {
			Repository map[string]*struct {
				Type                  string `json:"__typename"`
				Text                  *string
				IsBinary, IsTruncated bool
			}
		}
		if err := c.query(ctx, "read files", text.String()+"  }\n}", variables{"at": at}, &data); err != nil {
			return nil, false, err
		}
		// In a commit that GitHub cannot see yet, every file is null, just like one that does not exist.
		if data.Repository["commit"] == nil {
			return nil, false, nil
		}
		for i, path := range some {
			switch file, answered := data.Repository[fmt.Sprint("f", i)]; {
			case answered && (file == nil || file.Type != "Blob"):
			case !answered, file.Text == nil, file.IsBinary, file.IsTruncated:
				return nil, false, nil
			default:
				files[path] = []byte(*file.Text)
			}
		}
	}
	return files, true, nil
}

// literal writes text as a GraphQL string, of which JSON's are a subset.
func literal(text string) string {
	quoted, _ := json.Marshal(text) // a string always marshals
	return string(quoted)
}
