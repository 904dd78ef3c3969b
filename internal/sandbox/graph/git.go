package graph

import (
	"path"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

func (r *run) refs(repo *forge.Repo, a args) any {
	prefix := a.string("refPrefix")
	if !strings.HasSuffix(prefix, "/") {
		return problem("", "refPrefix must end with a /")
	}
	found := forge.Filter(r.Refs(repo, prefix), func(ref forge.Ref) bool {
		return visible(ref.Name) && contains(ref.Name[len(prefix):], a.string("query"))
	})
	// The name of each is what follows the prefix that was asked for.
	return connect("Ref", a, ordered(a, found, nil), func(ref forge.Ref) *object { return r.ref(repo, prefix, ref) })
}

// visible hides custom refs, as GitHub's GraphQL does.
func visible(ref string) bool {
	return strings.HasPrefix(ref, forge.Heads) || strings.HasPrefix(ref, "refs/tags/") || strings.HasPrefix(ref, "refs/pull/")
}

func (r *run) refNamed(repo *forge.Repo, name string) *object {
	sha := r.Target(repo, name)
	if sha == "" || !visible(name) {
		return nil
	}
	return r.ref(repo, "refs/"+strings.Split(name, "/")[1]+"/", forge.Ref{Name: name, SHA: sha})
}

func (r *run) ref(repo *forge.Repo, prefix string, ref forge.Ref) *object {
	branch := strings.TrimPrefix(ref.Name, forge.Heads)
	return &object{"Ref", func(field string, a args) any {
		switch field {
		case "id":
			return forge.NodeID("REF", ref.Name)
		case "name":
			return ref.Name[len(prefix):]
		case "prefix":
			return prefix
		case "target":
			return r.gitObject(r.Git.Peel(ref.SHA), "")
		case "associatedPullRequests":
			return r.pulls(a, r.Pulls(func(p *forge.Issue) bool { return p.HeadRepo == repo && p.Head == branch }))
		case "compare":
			return r.comparison(ref.SHA, r.Resolve(repo, a.string("headRef")))
		case "refUpdateRule":
			if repo.Fork || r.ProtectionOf(branch) == nil {
				return nil
			}
			if r.Quirks.AdminSeesNoUpdateRule && r.token.Role == forge.Admin && !r.ProtectionOf(branch).EnforceAdmins {
				return nil
			}
			return r.updateRule(branch, r.ProtectionOf(branch))
		}
		return unresolved
	}}
}

func (r *run) comparison(base string, head *gitstore.Commit) any {
	if head == nil {
		return problem("NOT_FOUND", "Could not resolve head ref.")
	}
	ahead, behind := r.Git.Range(head.SHA, base), len(r.Git.Range(base, head.SHA))
	return plain("Comparison", map[string]any{"aheadBy": len(ahead), "behindBy": behind, "status": strings.ToUpper(forge.Standing(len(ahead), behind))})
}

func (r *run) updateRule(branch string, c *forge.Protection) *object {
	p := c.Policy(nil)
	var count any
	if p.Has("pull_request") {
		count = p.Approvals
	}
	writer := r.MayPush(r.token, r.Main) == nil
	return plain("RefUpdateRule", map[string]any{
		"pattern": branch, "allowsDeletions": c.AllowDeletions, "allowsForcePushes": c.AllowForcePushes, "blocksCreations": c.BlockCreations,
		"requiredApprovingReviewCount": count, "requiresCodeOwnerReviews": p.CodeOwners, "requiresConversationResolution": c.Threads,
		"requiredStatusCheckContexts": forge.Map(p.Checks, func(c forge.RequiredCheck) string { return c.Context }),
		"requiresLinearHistory":       c.Linear, "requiresSignatures": c.Signatures, "viewerAllowedToDismissReviews": writer,
		"viewerCanPush": writer && !c.Policy(r.token.User).Has("update"),
	})
}

// expression resolves an object name, a revision, or revision:path.
func (r *run) expression(repo *forge.Repo, text string) *object {
	revision, name, hasPath := strings.Cut(text, ":")
	switch c := r.Resolve(repo, revision); {
	case c == nil && !hasPath:
		return r.gitObject(revision, "")
	case c == nil || revision == "":
		return nil
	case hasPath:
		return r.gitObject(r.Git.Lookup(c.SHA, name).SHA, name)
	default:
		return r.commit(c.SHA)
	}
}

func (r *run) gitObject(sha, name string) *object {
	if r.Git.Commit(sha) != nil {
		return r.commit(sha)
	}
	switch kind, data := r.Git.Object(sha); kind {
	case "tree":
		return r.tree(sha, name)
	case "blob":
		return blob(sha, data)
	}
	return nil
}

func blob(sha string, data []byte) *object {
	const limit = 512_000
	var text any
	if !gitstore.IsBinary(data) {
		text = string(data[:min(len(data), limit)])
	}
	return plain("Blob", map[string]any{
		"oid": sha, "abbreviatedOid": sha[:7], "text": text, "byteSize": len(data), "isBinary": text == nil, "isTruncated": len(data) > limit,
	})
}

func (r *run) tree(sha, folder string) *object {
	return &object{"Tree", func(field string, _ args) any {
		switch field {
		case "oid":
			return sha
		case "abbreviatedOid":
			return sha[:7]
		case "entries":
			return forge.Map(r.Git.Tree(sha), func(e gitstore.Entry) *object { return r.entry(e, path.Join(folder, e.Name)) })
		}
		return unresolved
	}}
}

func (r *run) entry(e gitstore.Entry, name string) *object {
	return &object{"TreeEntry", func(field string, _ args) any {
		switch field {
		case "name":
			return e.Name
		case "path":
			return name
		case "type":
			return e.Kind()
		case "mode":
			mode, _ := strconv.ParseInt(e.Mode, 8, 64)
			return mode
		case "oid":
			return e.SHA
		case "object":
			return r.gitObject(e.SHA, name)
		}
		return unresolved
	}}
}

func (r *run) commit(sha string) *object {
	c := r.Git.Commit(sha)
	if c == nil {
		return nil
	}
	return &object{"Commit", func(field string, a args) any {
		switch field {
		case "id":
			return forge.NodeID("C", sha)
		case "oid":
			return sha
		case "abbreviatedOid":
			return sha[:7]
		case "url":
			return r.URL("/commit/%s", sha)
		case "message":
			return c.Message
		case "messageHeadline":
			return c.Subject()
		case "messageBody":
			return strings.TrimSpace(strings.TrimPrefix(c.Message, c.Subject()))
		case "committedDate":
			return c.Committer.When
		case "authoredDate":
			return c.Author.When
		case "author":
			return r.gitActor(c.Author)
		case "committer":
			return r.gitActor(c.Committer)
		case "tree":
			return r.tree(c.Tree, "")
		case "parents":
			return connect("Commit", a, c.Parents, r.commit)
		case "history":
			return r.history(sha, a)
		case "file":
			if e := r.Git.Lookup(sha, a.string("path")); e.SHA != "" {
				return r.entry(e, a.string("path"))
			}
			return problem("NOT_FOUND", "Could not resolve file for path '%s'.", a.string("path"))
		case "signature":
			return signature(c)
		case "associatedPullRequests":
			return r.pulls(a, r.PullsWith(sha))
		case "status":
			return r.status(sha)
		case "statusCheckRollup":
			return r.rollup(sha)
		case "checkSuites":
			return r.suites(sha, a)
		}
		return unresolved
	}}
}

// history walks only as far as the page needs, unless the total is asked for.
func (r *run) history(sha string, a args) any {
	place, _, _ := parseCursor(a.string("after"))
	limit := place + a.int("first") + 2
	if a["first"] == nil || a["before"] != nil {
		limit = forge.WholeLog
	}
	result := connect("CommitHistory", a, r.Log(sha, a.string("path"), a.time("since"), limit), r.commit)
	page, ok := result.(*object)
	if !ok {
		return result
	}
	return &object{page.kind, func(field string, inner args) any {
		if field == "totalCount" {
			return len(r.Log(sha, a.string("path"), a.time("since"), forge.WholeLog))
		}
		return page.resolve(field, inner)
	}}
}

func (r *run) gitActor(p gitstore.Person) *object {
	return plain("GitActor", map[string]any{"name": p.Name, "email": p.Email, "date": p.When, "user": r.user(r.UserByEmail(p.Email))})
}

func signature(c *gitstore.Commit) *object {
	if c.Signature == "" {
		return nil
	}
	kind := "GpgSignature"
	if strings.Contains(c.Signature, "BEGIN SSH SIGNATURE") {
		kind = "SshSignature"
	}
	return plain(kind, map[string]any{
		"isValid": true, "state": "VALID", "email": c.Committer.Email, "signature": c.Signature, "wasSignedByGitHub": c.Committer.Name == "GitHub",
	})
}
