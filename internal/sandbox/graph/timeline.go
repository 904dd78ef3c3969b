package graph

import (
	"maps"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

func (r *run) timeline(i *forge.Issue, a args) any {
	result := r.filteredTimeline(i, a)
	if page, ok := result.(*object); ok && r.Quirks.TimelineCountsAllTypes {
		unfiltered := maps.Clone(a)
		delete(unfiltered, "itemTypes")
		whole := r.filteredTimeline(i, unfiltered).(*object)
		page.fields["totalCount"] = whole.fields["totalCount"]
		for _, name := range []string{"hasNextPage", "hasPreviousPage"} {
			page.fields["pageInfo"].(*object).fields[name] = whole.fields["pageInfo"].(*object).fields[name]
		}
	}
	return result
}

func (r *run) filteredTimeline(i *forge.Issue, a args) any {
	admits := func(kind string) bool {
		return a["itemTypes"] == nil || slices.ContainsFunc(a.strings("itemTypes"), func(name string) bool {
			return strings.EqualFold(strings.ReplaceAll(name, "_", ""), kind)
		})
	}
	name, since := "IssueTimelineItems", a.time("since")
	items := forge.Filter(i.Timeline, func(item *forge.Item) bool { return admits(item.Type) })
	if i.Pull != nil {
		name = "PullRequestTimelineItems"
	}
	if i.Pull != nil && admits("PullRequestCommit") {
		// A commit has no server time, and takes its place by the date that its maker chose.
		for n, c := range forge.Map(r.Commits(i), r.Git.Commit) {
			item := &forge.Item{ID: int64(n), Type: "PullRequestCommit", At: c.Committer.When, After: c.SHA}
			items = append(items, item)
		}
		slices.SortStableFunc(items, func(a, b *forge.Item) int { return a.At.Compare(b.At) })
	}
	return connect(name, a, forge.Filter(items, func(item *forge.Item) bool { return !item.At.Before(since) }), r.item)
}

// item has the fields of all events, since no two use one name for different things.
func (r *run) item(item *forge.Item) *object {
	switch item.Type {
	case "IssueComment":
		return r.comment(item.Comment)
	case "PullRequestReview":
		return r.review(item.Review)
	case "PullRequestCommit":
		return r.pullCommit(item.After)
	}
	commit := lazy(r.commit, item.After)
	var message any // a dismissal for a push has none
	if item.Reason != "" {
		message = item.Reason
	}
	return &object{item.Type, fields{
		"id": forge.NodeID("E", item.ID), "databaseId": item.ID, "actor": lazy(r.actor, item.Actor),
		"createdAt": item.At, "label": lazy(r.label, item.Label), "review": lazy(r.review, item.Review),
		"assignee": lazy(r.actor, item.Subject), "requestedReviewer": lazy(r.reviewer, item),
		"beforeCommit": lazy(r.commit, item.Before), "afterCommit": commit, "commit": commit,
		"previousRefName": item.Before, "oldBase": item.Before, "previousTitle": item.Before,
		"currentRefName": item.After, "newBase": item.After, "currentTitle": item.After, "milestoneTitle": item.After,
		"baseRefName": item.Before, "headRefName": item.Before, "stateReason": strings.ToUpper(item.Reason),
		"source": lazy(r.issue, item.Source), "subject": lazy(r.issue, item.Other), "closer": lazy(r.closer, item),
		"enabler": lazy(r.person, item.Actor), "disabler": lazy(r.person, item.Actor), "reason": item.Reason,
		"previousReviewState": item.Before, "dismissalMessage": message,
		"reasonCode": item.Code, "stackNumber": func(args) any { return item.Stack.Number },
		"isCrossRepository": item.Source != nil && item.Source.Repo != item.Other.Repo,
	}}
}

func (r *run) closer(closed *forge.Item) *object {
	if closed.Other != nil {
		return r.issue(closed.Other)
	}
	return r.commit(closed.After)
}
