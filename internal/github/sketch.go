package github

import (
	"cmp"
	"context"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Sketch is the little that a report reads of a pull request.
type Sketch struct {
	Title, URL  string
	Author      queue.Login
	Base        queue.Branch
	MergeCommit queue.SHA
	Timeline    []TimelineItem // the last few, oldest first
}

// ItemType is GitHub's name for a type of timeline item.
type ItemType string

// The types that a sketch holds.
const (
	LabeledEvent            ItemType = "LabeledEvent"
	UnlabeledEvent          ItemType = "UnlabeledEvent"
	ReadyForReviewEvent     ItemType = "ReadyForReviewEvent"
	HeadRefForcePushedEvent ItemType = "HeadRefForcePushedEvent"
	BaseRefChangedEvent     ItemType = "BaseRefChangedEvent"
	AutomaticBaseChange     ItemType = "AutomaticBaseChangeSucceededEvent"
	ReopenedEvent           ItemType = "ReopenedEvent"
	ClosedEvent             ItemType = "ClosedEvent"
	MergedEvent             ItemType = "MergedEvent"
	ReviewDismissedEvent    ItemType = "ReviewDismissedEvent"
	MilestonedEvent         ItemType = "MilestonedEvent"
	DemilestonedEvent       ItemType = "DemilestonedEvent"
	PullRequestReview       ItemType = "PullRequestReview"
)

// TimelineItem is an event or a review.
type TimelineItem struct {
	Type      ItemType
	At        time.Time
	Label     queue.Label
	Milestone string
	Review    queue.Review // only of an approval or a change request
}

// sketchField leaves out milestones where nothing turns on them.
func sketchField(milestones bool) string {
	var types, fields string
	if milestones {
		types, fields = ", "+milestoneTypes, milestoneFields
	}
	return `pullRequest(number: %d) {
      number title url baseRefName author { __typename login } mergeCommit { oid }
      timelineItems(last: 50, itemTypes: [LABELED_EVENT, UNLABELED_EVENT, READY_FOR_REVIEW_EVENT,
        HEAD_REF_FORCE_PUSHED_EVENT, BASE_REF_CHANGED_EVENT, AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT, REOPENED_EVENT,
        CLOSED_EVENT, MERGED_EVENT, REVIEW_DISMISSED_EVENT, PULL_REQUEST_REVIEW` + types + `]) {
        nodes {
          __typename
          ... on LabeledEvent { createdAt label { name } }
          ... on UnlabeledEvent { createdAt label { name } }
          ... on ReadyForReviewEvent { createdAt }
          ... on HeadRefForcePushedEvent { createdAt }
          ... on BaseRefChangedEvent { createdAt }
          ... on AutomaticBaseChangeSucceededEvent { createdAt }
          ... on ReopenedEvent { createdAt }
          ... on ClosedEvent { createdAt }
          ... on MergedEvent { createdAt }
          ... on ReviewDismissedEvent { createdAt }
          ... on PullRequestReview {
            state submittedAt authorCanPushToRepository author { __typename login } commit { oid }
          }` + fields + `
        }
      }
    }`
}

type sketchNode struct {
	Number        queue.Number
	Title, URL    string
	BaseRefName   queue.Branch
	Author        actor
	MergeCommit   object
	TimelineItems connection[struct {
		reviewNode
		Type           ItemType `json:"__typename"`
		Label          labelNode
		MilestoneTitle string
	}]
}

// Sketches reads pull requests, and leaves out those that do not exist.
func (c *Client) Sketches(ctx context.Context, numbers []queue.Number, milestones bool) (map[queue.Number]Sketch, error) {
	sketches := map[queue.Number]Sketch{}
	err := each(ctx, c, "read merged pull requests", numbers, sketchField(milestones), func(n sketchNode) {
		s := Sketch{Title: n.Title, URL: n.URL, Author: n.Author.login(), Base: n.BaseRefName,
			MergeCommit: n.MergeCommit.OID}
		for _, node := range n.TimelineItems.Nodes {
			item := TimelineItem{Type: node.Type, At: cmp.Or(node.SubmittedAt, node.CreatedAt), Label: node.Label.Name,
				Milestone: node.MilestoneTitle}
			if state := queue.ReviewState(node.State); state == queue.Approving || state == queue.Objecting {
				item.Review = queue.Review{Author: node.Author.login(), Approves: state == queue.Approving,
					Writer: node.AuthorCanPushToRepository, Commit: node.Commit.OID, At: item.At}
			}
			s.Timeline = append(s.Timeline, item)
		}
		sketches[n.Number] = s
	})
	return sketches, err
}
