package github

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// The timeline is read as one list, since each list costs a point for every 100 pull requests. Its items are of
// three sorts: those that consent turns on, those that only date a condition, and those of the latter that an author
// or an outsider can make by the hundred.
const (
	consentTypes = `LABELED_EVENT, UNLABELED_EVENT, HEAD_REF_FORCE_PUSHED_EVENT, BASE_REF_CHANGED_EVENT,
      AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT, CLOSED_EVENT, REOPENED_EVENT`
	consentFields = `
      ... on LabeledEvent { createdAt actor { __typename login } label { name } }
      ... on UnlabeledEvent { createdAt actor { __typename login } label { name } }
      ... on HeadRefForcePushedEvent { createdAt actor { __typename login } }
      ... on BaseRefChangedEvent { createdAt }
      ... on AutomaticBaseChangeSucceededEvent { createdAt }
      ... on ClosedEvent { createdAt actor { __typename login } }
      ... on ReopenedEvent { createdAt }`

	progressTypes  = `READY_FOR_REVIEW_EVENT, REVIEW_DISMISSED_EVENT`
	progressFields = `
      ... on ReadyForReviewEvent { createdAt }
      ... on ReviewDismissedEvent { createdAt review { ` + opinionFields + ` } }`

	milestoneTypes  = `MILESTONED_EVENT, DEMILESTONED_EVENT`
	milestoneFields = `
      ... on MilestonedEvent { createdAt milestoneTitle }
      ... on DemilestonedEvent { createdAt milestoneTitle }`

	plentifulTypes  = `RENAMED_TITLE_EVENT, PULL_REQUEST_REVIEW`
	plentifulFields = `
      ... on RenamedTitleEvent { createdAt previousTitle }
      ... on PullRequestReview { createdAt ` + opinionFields + ` }`

	opinionFields = `state submittedAt authorCanPushToRepository author { __typename login } commit { oid }`
)

// timelineFragment leaves out milestones where nothing turns on them.
func timelineFragment(milestones bool) string {
	types := consentTypes + ", " + progressTypes + ", " + plentifulTypes
	fields := consentFields + progressFields + plentifulFields
	if milestones {
		types, fields = types+", "+milestoneTypes, fields+milestoneFields
	}
	return `
fragment timeline on PullRequest {
  timelineItems(last: 100, itemTypes: [` + types + `]) {
    pageInfo { hasPreviousPage }
    nodes { __typename ` + fields + ` }
  }
}`
}

var eventKinds = map[string]queue.EventKind{
	"LabeledEvent":                      queue.Labeled,
	"UnlabeledEvent":                    queue.Unlabeled,
	"HeadRefForcePushedEvent":           queue.ForcePushed,
	"BaseRefChangedEvent":               queue.Retargeted,
	"AutomaticBaseChangeSucceededEvent": queue.Retargeted,
	"ClosedEvent":                       queue.WasClosed,
	"ReopenedEvent":                     queue.Reopened,
	"ReadyForReviewEvent":               queue.ReadyForReview,
	"RenamedTitleEvent":                 queue.Renamed,
	"MilestonedEvent":                   queue.Milestoned,
	"DemilestonedEvent":                 queue.Demilestoned,
	"AssignedEvent":                     queue.Assigned,
	"UnassignedEvent":                   queue.Unassigned,
	"ReviewRequestedEvent":              queue.Requested,
	"ReviewRequestRemovedEvent":         queue.Unrequested,
}

// eventNode is an item of the timeline: an event, or a review.
type eventNode struct {
	reviewNode
	Type                          string `json:"__typename"`
	Actor, Whom                   actor
	Label                         labelNode
	PreviousTitle, MilestoneTitle string
	Review                        reviewNode // that was dismissed
}

func (e eventNode) event() queue.Event {
	return queue.Event{Kind: eventKinds[e.Type], Actor: e.Actor.login(), Label: e.Label.Name, Whom: e.Whom.login(),
		Title: cmp.Or(e.PreviousTitle, e.MilestoneTitle), At: e.CreatedAt}
}

func readTimeline(items []eventNode) (events []queue.Event, reviews []queue.Review) {
	for _, item := range items {
		switch {
		case eventKinds[item.Type] != "":
			events = append(events, item.event())
		case item.opinionated():
			reviews = append(reviews, item.review())
		case item.Type == "ReviewDismissedEvent":
			review := item.Review.review()
			review.Dismissed = item.CreatedAt
			reviews = append(reviews, review)
		}
	}
	slices.SortStableFunc(reviews, func(a, b queue.Review) int { return a.At.Compare(b.At) })
	return events, reviews
}

const longTimelineField = `pullRequest(number: %d) {
      number
      consent: timelineItems(last: 100, itemTypes: [` + consentTypes + `]) {
        pageInfo { hasPreviousPage }
        nodes { __typename ` + consentFields + ` }
      }
      progress: timelineItems(last: 100, itemTypes: [` + progressTypes + `, ` + milestoneTypes + `]) {
        nodes { __typename ` + progressFields + milestoneFields + ` }
      }
      reviews(last: 100, states: [APPROVED, CHANGES_REQUESTED]) { nodes { ` + opinionFields + ` } }
    }`

type longTimeline struct {
	Number                     queue.Number
	Consent, Progress, Reviews connection[eventNode]
}

// longTimelines reads the timelines that were cut short again, each sort apart, so that one cannot bury another.
func (c *Client) longTimelines(ctx context.Context, nodes map[queue.Number]*pullNode) error {
	cut := slices.DeleteFunc(slices.Sorted(maps.Keys(nodes)), func(n queue.Number) bool {
		return !nodes[n].TimelineItems.PageInfo.HasPreviousPage
	})
	answered := 0
	err := each(ctx, c, "read long timelines", cut, longTimelineField, func(long longTimeline) {
		long.replace(nodes[long.Number])
		answered++
	})
	if err == nil && answered < len(cut) {
		return fmt.Errorf("could not read long timelines: %w: a pull request is missing", queue.ErrPassing)
	}
	return err
}

func (long longTimeline) replace(node *pullNode) {
	items := slices.Concat(long.Consent.Nodes, long.Progress.Nodes, long.Reviews.Nodes)
	read := node.UpdatedAt
	for _, item := range node.TimelineItems.Nodes {
		if item.CreatedAt.After(read) {
			read = item.CreatedAt
		}
		if eventKinds[item.Type] == queue.Renamed {
			items = append(items, item)
		}
	}
	// What came after the first answer may be about another head than the one in it.
	items = slices.DeleteFunc(items, func(item eventNode) bool { return item.CreatedAt.After(read) })
	slices.SortStableFunc(items, func(a, b eventNode) int { return a.CreatedAt.Compare(b.CreatedAt) })
	node.TimelineItems.Nodes = items
	if long.Consent.PageInfo.HasPreviousPage && len(long.Consent.Nodes) > 0 {
		node.eventsSince = long.Consent.Nodes[0].CreatedAt
	}
}
