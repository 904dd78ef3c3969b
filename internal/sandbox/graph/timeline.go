package graph

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

func (r *run) timeline(i *forge.Issue, a args) any {
	wanted := forge.Map(a.strings("itemTypes"), func(name string) string { return strings.ReplaceAll(name, "_", "") })
	admits := func(kind string) bool {
		return a["itemTypes"] == nil || slices.ContainsFunc(wanted, func(name string) bool { return strings.EqualFold(name, kind) })
	}
	name, since := "IssueTimelineItems", a.time("since")
	items := forge.Filter(i.Timeline, func(item *forge.Item) bool { return admits(item.Type) })
	if i.Pull != nil {
		name = "PullRequestTimelineItems"
	}
	if i.Pull != nil && admits("PullRequestCommit") {
		// A commit has no server time, and takes its place by the date that its maker chose.
		for n, sha := range r.Commits(i) {
			items = append(items, &forge.Item{ID: int64(n), Type: "PullRequestCommit", At: r.Git.Commit(sha).Committer.When, After: sha})
		}
		slices.SortStableFunc(items, func(a, b *forge.Item) int { return a.At.Compare(b.At) })
	}
	return connect(name, a, forge.Filter(items, func(item *forge.Item) bool { return !item.At.Before(since) }), r.item)
}

// item resolves the fields of all events, since no two use one name for different things.
func (r *run) item(item *forge.Item) *object {
	switch item.Type {
	case "IssueComment":
		return r.comment(item.Comment)
	case "PullRequestReview":
		return r.review(item.Review)
	case "PullRequestCommit":
		return r.pullCommit(item.After)
	}
	return &object{item.Type, func(field string, _ args) any {
		switch field {
		case "id":
			return forge.NodeID("E", item.ID)
		case "databaseId":
			return item.ID
		case "actor":
			return r.actor(item.Actor)
		case "createdAt":
			return item.At
		case "label":
			return r.label(item.Label)
		case "assignee", "requestedReviewer":
			return r.actor(item.Subject)
		case "review":
			return r.review(item.Review)
		case "beforeCommit":
			return r.commit(item.Before)
		case "afterCommit", "commit":
			return r.commit(item.After)
		case "previousRefName", "oldBase", "previousTitle":
			return item.Before
		case "currentRefName", "newBase", "currentTitle", "milestoneTitle":
			return item.After
		}
		return unresolved
	}}
}
