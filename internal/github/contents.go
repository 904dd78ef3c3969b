package github

import (
	"context"
	"fmt"
	"slices"
	"unicode/utf8"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

const blobFields = `__typename ... on Blob { text isBinary isTruncated }`

type blobNode struct {
	Type                  string `json:"__typename"`
	Text                  *string
	IsBinary, IsTruncated bool
}

func (b blobNode) whole() bool { return b.Text != nil && !b.IsBinary && !b.IsTruncated }

// Texts reads those of some paths that are files of a commit. If it returns false it gives none, since
// GraphQL could not give them all as text.
func (c *Client) Texts(ctx context.Context, at queue.SHA, paths []string) (map[string][]byte, bool, error) {
	if slices.ContainsFunc(paths, func(path string) bool { return !utf8.ValidString(path) }) {
		return nil, false, nil
	}
	files := map[string][]byte{}
	for some := range slices.Chunk(paths, 250) {
		expressions := queue.Map(some, func(path string) string { return literal(string(at) + ":" + path) })
		fields := aliases("object(expression: %s) { "+blobFields+" }", expressions)
		text := operation("Texts", "$at: GitObjectID!", "commit: object(oid: $at) { __typename }\n"+fields)
		objects, err := query[map[string]*blobNode](ctx, c, "read files", text, variables{"at": at})
		// In a commit that GitHub cannot see yet, every file is null, just like one that does not exist.
		if err != nil || objects["commit"] == nil {
			return nil, false, err
		}
		for i, path := range some {
			switch file, answered := objects[alias(i)]; {
			case answered && (file == nil || file.Type != "Blob"):
			case !answered || !file.whole():
				return nil, false, nil
			default:
				files[path] = []byte(*file.Text)
			}
		}
	}
	return files, true, nil
}

// contentOf gives a file's bytes, or none if it does not exist. It asks REST for one that GraphQL would not give as
// text, such as one in UTF-16.
func (c *Client) contentOf(ctx context.Context, blob *blobNode, file string, at queue.SHA) ([]byte, error) {
	switch {
	case blob == nil:
		return nil, nil
	case blob.Type != "Blob":
		return nil, fmt.Errorf("%s is not a file", file)
	case blob.whole():
		return []byte(*blob.Text), nil
	}
	var content gh.RepositoryContent
	if err := c.get(ctx, "read "+file, "contents: read", c.path("contents/%s?ref=%s", file, at), &content); err != nil {
		return nil, err
	}
	text, err := content.GetContent()
	if err != nil {
		return nil, fmt.Errorf("%s is too large to read: %w", file, err)
	}
	return []byte(text), nil
}

var folderQuery = operation("Folder", "$folder: String!",
	`object(expression: $folder) { ... on Tree { entries { name object { ... on Blob { text } } } } }`)

// Folder reads the text files that lie directly in a folder of a branch, a commit or HEAD, by name.
func (c *Client) Folder(ctx context.Context, branch queue.Branch, folder string) (map[string][]byte, error) {
	type entry struct {
		Name   string
		Object blobNode
	}
	revision := string(branch)
	if branch != "HEAD" && !queue.SHA(branch).Valid() { // a short name may mean a tag first
		revision = string(branch.Ref())
	}
	vars := variables{"folder": revision + ":" + folder}
	repo, err := query[struct{ Object struct{ Entries []entry } }](ctx, c, "read "+folder, folderQuery, vars)
	files := map[string][]byte{}
	for _, e := range repo.Object.Entries {
		if e.Object.whole() {
			files[e.Name] = []byte(*e.Object.Text)
		}
	}
	return files, err
}
