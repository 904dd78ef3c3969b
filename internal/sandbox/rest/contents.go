package rest

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// encode is base64 in lines, as GitHub sends it.
func encode(data []byte) string {
	var text strings.Builder
	for chunk := range slices.Chunk(data, 45) {
		text.WriteString(base64.StdEncoding.EncodeToString(chunk) + "\n")
	}
	return text.String()
}

func getContents(c *call) any {
	m, name := c.Resolve(c.repo, c.query.Get("ref")), strings.Trim(c.params["path"], "/")
	if m == nil {
		return forge.Refuse(404, "No commit found for the ref %s", c.query.Get("ref"))
	}
	entry := c.Git.Lookup(m.SHA, name)
	switch kind, data := c.Git.Object(entry.SHA); {
	case kind == "tree":
		child := func(e gitstore.Entry) object { return c.content(m.SHA, path.Join(name, e.Name), e) }
		return forge.Map(c.Git.Tree(entry.SHA), child)
	case kind != "blob":
		return forge.ErrNotFound
	case strings.Contains(c.accept, ".raw"):
		return data
	case len(data) > 1<<20:
		return merged(c.content(m.SHA, name, entry), object{"encoding": "none", "content": ""})
	default:
		return merged(c.content(m.SHA, name, entry), object{"encoding": "base64", "content": encode(data)})
	}
}

func (c *call) content(commit, name string, e gitstore.Entry) object {
	self, web := c.api("/contents/%s?ref=%s", name, commit), c.URL("/blob/%s/%s", commit, name)
	git := c.api("/git/%ss/%s", e.Kind(), e.SHA)
	o := object{
		"type": "dir", "size": 0, "name": e.Name, "path": name, "sha": e.SHA, "url": self, "git_url": git,
		"html_url": web, "download_url": nil, "_links": object{"self": self, "git": git, "html": web},
	}
	if e.Kind() != "tree" {
		_, data := c.Git.Object(e.SHA)
		o["type"], o["size"], o["download_url"] = "file", len(data), c.URL("/raw/%s/%s", commit, name)
	}
	return o
}

func putContents(c *call, in struct {
	Message, Branch, SHA string
	Content              []byte
}) any {
	ref, name := forge.Heads+cmp.Or(in.Branch, c.Git.Head()), c.params["path"]
	tip := c.Target(c.repo, ref)
	old := c.Git.Lookup(tip, name).SHA
	switch {
	case tip == "":
		return forge.Refuse(404, "Branch %s not found", in.Branch)
	case old != "" && in.SHA == "":
		return forge.Refuse(422, "Invalid request.\n\n\"sha\" wasn't supplied.")
	case old != in.SHA:
		return forge.Refuse(409, "%s does not match %s", name, in.SHA)
	}
	sha, err := c.Commit(c.token.User, tip, in.Message, map[string]*string{name: new(string(in.Content))})
	if err == nil {
		err = c.setRef(c.repo, ref, sha)
	}
	if err != nil {
		return err
	}
	body := object{"content": c.content(sha, name, c.Git.Lookup(sha, name)), "commit": c.gitCommit(c.Git.Commit(sha))}
	if old == "" {
		return created(body)
	}
	return body
}

func getBlob(c *call) any {
	sha := c.params["sha"]
	switch kind, data := c.Git.Object(sha); {
	case kind != "blob":
		return forge.ErrNotFound
	case strings.Contains(c.accept, ".raw"):
		return data
	default:
		return object{
			"sha": sha, "node_id": forge.NodeID("B", sha), "url": c.api("/git/blobs/%s", sha), "size": len(data),
			"encoding": "base64", "content": encode(data),
		}
	}
}

func getTree(c *call) any {
	root := c.params["ref"]
	if m := pathCommit(c); m != nil {
		root = m.Tree
	}
	if kind, _ := c.Git.Object(root); kind != "tree" {
		return forge.ErrNotFound
	}
	entries := []object{}
	var list func(tree, folder string)
	list = func(tree, folder string) {
		for _, e := range c.Git.Tree(tree) {
			mode := fmt.Sprintf("%06s", e.Mode)
			entries = append(entries, object{"path": folder + e.Name, "mode": mode, "type": e.Kind(), "sha": e.SHA})
			if e.Kind() == "tree" && c.query.Has("recursive") {
				list(e.SHA, folder+e.Name+"/")
			}
		}
	}
	list(root, "")
	shown := forge.First(entries, 100_000)
	return object{
		"sha": root, "url": c.api("/git/trees/%s", root), "tree": shown, "truncated": len(shown) < len(entries),
	}
}
