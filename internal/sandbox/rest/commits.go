package rest

import (
	"cmp"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

var commitRoutes = []route{
	{"GET ~~/commits", forge.Read, "contents", listCommits},
	{"GET ~/commits/{ref}/pulls", forge.Read, readPulls, on(pathCommit, func(c *call, m *gitstore.Commit) any {
		return page(c, c.PullsWith(m.SHA), c.pull)
	})},
	{"GET ~~/commits/{ref...}", forge.Read, "contents", getCommit},
	{"GET ~~/git/commits/{ref}", forge.Read, "contents", on(pathCommit, (*call).gitCommit)},
	{"GET ~~/git/trees/{ref...}", forge.Read, "contents", getTree},
	{"GET ~~/git/blobs/{sha}", forge.Read, "contents", getBlob},
	{"GET ~/compare/{range...}", forge.Read, "contents", compare},
	{"GET ~~/contents/?{path...}", forge.Read, "contents", getContents},
	{"PUT ~~/contents/{path...}", forge.Read, "", with(putContents)},
}

func pathCommit(c *call) *gitstore.Commit { return c.Resolve(c.repo, c.params["ref"]) }

func listCommits(c *call) any {
	tip := c.Resolve(c.repo, c.query.Get("sha"))
	if tip == nil {
		return forge.ErrNotFound
	}
	return page(c, c.Log(tip.SHA, c.query.Get("path"), c.since(), forge.WholeLog), c.commit)
}

func getCommit(c *call) any {
	m := pathCommit(c)
	switch {
	case m == nil:
		return forge.Refuse(422, "No commit found for SHA: %s", c.params["ref"])
	case strings.HasSuffix(c.accept, ".sha"):
		return []byte(m.SHA)
	}
	changes := c.Git.Diff(cmp.Or(m.Parents...), m.SHA)
	return merged(c.commit(m.SHA), object{"files": forge.Map(forge.First(changes, 300), c.file(m.SHA))})
}

func compare(c *call) any {
	resolve := func(name string) *gitstore.Commit {
		if owner, branch, ok := strings.Cut(name, ":"); ok && c.Repo(owner, c.Name) != nil {
			return c.Resolve(c.Repo(owner, c.Name), branch)
		}
		return c.Resolve(c.Main, name)
	}
	from, to, ok := strings.Cut(c.params["range"], "...")
	base, head := resolve(from), resolve(to)
	if !ok || base == nil || head == nil || c.Git.MergeBase(base.SHA, head.SHA) == "" {
		return forge.ErrNotFound
	}
	fork := c.Git.MergeBase(base.SHA, head.SHA)
	ahead, behind := c.Git.Range(head.SHA, base.SHA), len(c.Git.Range(base.SHA, head.SHA))
	web := c.URL("/compare/%s...%s", base.SHA, head.SHA)
	o := object{
		"status": forge.ComparisonStatus(len(ahead), behind), "ahead_by": len(ahead), "behind_by": behind,
		"total_commits": len(ahead), "base_commit": c.commit(base.SHA), "merge_base_commit": c.commit(fork),
		"files": forge.Map(forge.First(c.Git.Diff(fork, head.SHA), 300), c.file(head.SHA)), "url": c.self(),
		"html_url": web, "permalink_url": web, "diff_url": web + ".diff", "patch_url": web + ".patch",
	}
	if c.query.Has("page") || c.query.Has("per_page") {
		o["commits"] = page(c, ahead, c.commit)
	} else {
		o["commits"] = forge.Map(ahead[max(0, len(ahead)-250):], c.commit)
	}
	return o
}

func (c *call) gitCommit(m *gitstore.Commit) object {
	person := func(p gitstore.Person) object { return object{"name": p.Name, "email": p.Email, "date": p.When} }
	return object{
		"sha": m.SHA, "node_id": forge.NodeID("C", m.SHA), "url": c.api("/git/commits/%s", m.SHA),
		"html_url": c.URL("/commit/%s", m.SHA), "author": person(m.Author), "committer": person(m.Committer),
		"message": m.Message, "tree": object{"sha": m.Tree, "url": c.api("/git/trees/%s", m.Tree)},
		"parents": forge.Map(m.Parents, func(sha string) object {
			return object{"sha": sha, "url": c.api("/commits/%s", sha), "html_url": c.URL("/commit/%s", sha)}
		}),
		"verification": object{
			"verified": forge.Verified(m), "signature": orNull(m.Signature), "payload": nil, "verified_at": nil,
			"reason": map[bool]string{true: "valid", false: "unsigned"}[forge.Verified(m)],
		},
	}
}

func (c *call) commit(sha string) object {
	m := c.Git.Commit(sha)
	inner := c.gitCommit(m)
	o := object{
		"url": c.api("/commits/%s", sha), "comments_url": c.api("/commits/%s/comments", sha),
		"commit": merged(inner, object{"comment_count": 0}), "author": c.user(c.UserByEmail(m.Author.Email)),
		"committer": c.user(c.UserByEmail(m.Committer.Email)),
	}
	for _, key := range []string{"sha", "node_id", "html_url", "parents"} {
		o[key] = inner[key]
		delete(inner, key)
	}
	return o
}

func (c *call) file(commit string) func(gitstore.Change) object {
	return func(f gitstore.Change) object {
		o := object{
			"filename": f.Path, "status": f.Status(), "sha": cmp.Or(f.New, f.Old), "additions": f.Additions,
			"deletions": f.Deletions, "changes": f.Additions + f.Deletions,
			"blob_url": c.URL("/blob/%s/%s", commit, f.Path), "raw_url": c.URL("/raw/%s/%s", commit, f.Path),
			"contents_url": c.api("/contents/%s?ref=%s", f.Path, commit),
		}
		if f.Previous != "" {
			o["previous_filename"] = f.Previous
		}
		return o
	}
}
