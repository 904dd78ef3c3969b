package graph

import (
	"cmp"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

func (r *run) pull(p *forge.Issue) *object {
	shared := r.issue(p)
	return &object{"PullRequest", func(field string, a args) any {
		switch field {
		case "isDraft":
			return p.Draft
		case "merged":
			return !p.Merged.IsZero()
		case "mergedAt":
			return p.Merged
		case "mergedBy":
			return r.actor(p.MergedBy)
		case "mergeCommit":
			return r.commit(p.MergeCommit)
		case "baseRefName":
			return p.Base
		case "baseRefOid":
			return p.BaseSHA
		case "baseRef":
			return r.refNamed(r.Main, forge.Heads+p.Base)
		case "headRefName":
			return p.Head
		case "headRefOid":
			return p.HeadSHA
		case "headRef":
			return r.refNamed(p.HeadRepo, forge.Heads+p.Head)
		case "headRepository":
			if p.HeadRepo.Owner.Deleted {
				return nil
			}
			return r.repository(p.HeadRepo)
		case "headRepositoryOwner":
			return r.user(p.HeadRepo.Owner)
		case "isCrossRepository", "maintainerCanModify":
			return p.HeadRepo.Fork
		case "mergeable":
			if clean, known := r.Mergeable(p); known {
				return map[bool]string{true: "MERGEABLE", false: "CONFLICTING"}[clean]
			}
			return "UNKNOWN"
		case "mergeStateStatus":
			return strings.ToUpper(r.MergeState(p))
		case "reviewDecision":
			return r.ReviewDecision(p)
		case "statusCheckRollup":
			return r.rollup(p.HeadSHA)
		case "changedFiles":
			return len(r.Files(p))
		case "additions", "deletions":
			additions, deletions := forge.Lines(r.Files(p))
			return map[string]int{"additions": additions, "deletions": deletions}[field]
		case "files":
			files := r.Files(p)
			return connect("PullRequestChangedFile", a, files[:min(len(files), 3000)], changedFile)
		case "commits":
			return connect("PullRequestCommit", a, r.Commits(p), r.pullCommit)
		case "reviewRequests":
			return connect("ReviewRequest", a, p.Requested, r.reviewRequest)
		case "reviews":
			return connect("PullRequestReview", a, forge.Filter(forge.VisibleReviews(p, r.token.User), func(v *forge.Review) bool {
				return a.admits("states", v.State) && a.admits("author", v.Author.Login)
			}), r.review)
		case "latestOpinionatedReviews":
			return connect("PullRequestReview", a, r.Opinions(p, a["writersOnly"] == true), r.review)
		case "reviewThreads":
			return connect("PullRequestReviewThread", a, p.Threads, r.thread)
		}
		return shared.resolve(field, a)
	}}
}

func changedFile(c gitstore.Change) *object {
	kind := cmp.Or(map[string]string{"removed": "deleted"}[c.Status()], c.Status())
	return plain("PullRequestChangedFile", map[string]any{"path": c.Path, "additions": c.Additions, "deletions": c.Deletions, "changeType": strings.ToUpper(kind)})
}

func (r *run) pullCommit(sha string) *object {
	return plain("PullRequestCommit", map[string]any{"id": forge.NodeID("PURC", sha), "commit": r.commit(sha)})
}

func (r *run) reviewRequest(u *forge.User) *object {
	return plain("ReviewRequest", map[string]any{"requestedReviewer": r.actor(u), "asCodeOwner": false})
}

func (r *run) review(v *forge.Review) *object {
	if v == nil {
		return nil
	}
	return plain("PullRequestReview", map[string]any{
		"id": forge.NodeID("PRR", v.ID), "databaseId": v.ID, "fullDatabaseId": v.ID, "url": r.URL("/pull/%d#pullrequestreview-%d", v.Pull.Number, v.ID),
		"author": r.actor(v.Author), "authorAssociation": r.Association(v.Author), "authorCanPushToRepository": r.RoleOf(v.Author) >= forge.Write,
		"state": v.State, "body": v.Body, "commit": r.commit(v.Commit), "viewerDidAuthor": v.Author == r.token.User,
		"createdAt": v.Created, "updatedAt": cmp.Or(v.Edited, v.Created), "submittedAt": v.Submitted, "lastEditedAt": v.Edited,
	})
}

func (r *run) thread(t *forge.Thread) *object {
	if t == nil {
		return nil
	}
	return plain("PullRequestReviewThread", map[string]any{
		"id": forge.NodeID("PRRT", t.ID), "isResolved": t.Resolved, "isOutdated": t.Commit != t.Review.Pull.HeadSHA, "path": t.Path,
	})
}
