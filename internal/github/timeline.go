package github

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// itemSet is some types of timeline item, with the fields to read of each.
type itemSet struct{ types, fields string }

const opinionFields = `state submittedAt authorCanPushToRepository author { __typename login } commit { oid }`

const actorField = "actor { __typename login }"

func optionalItem(kind, fields string) string {
	return optional + "... on " + kind + " { " + fields + " }" + optional
}

func optionalValue(name string) string { return optional + name + " " + optional }

var (
	// consentItems are those that consent depends on.
	consentItems = itemSet{`LABELED_EVENT, UNLABELED_EVENT, HEAD_REF_FORCE_PUSHED_EVENT, BASE_REF_CHANGED_EVENT,
      AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT, CLOSED_EVENT, REOPENED_EVENT, BASE_REF_FORCE_PUSHED_EVENT,
      AUTO_MERGE_ENABLED_EVENT, AUTO_SQUASH_ENABLED_EVENT, AUTO_REBASE_ENABLED_EVENT, AUTO_MERGE_DISABLED_EVENT
      ` + optionalValue("ADDED_TO_STACK_EVENT") + optionalValue("REMOVED_FROM_STACK_EVENT"), `
      ... on LabeledEvent { createdAt actor { __typename login } label { name } }
      ... on UnlabeledEvent { createdAt actor { __typename login } label { name } }
      ... on HeadRefForcePushedEvent { createdAt actor { __typename login } beforeCommit { oid } afterCommit { oid } }
      ` + optionalItem("BaseRefForcePushedEvent",
		"createdAt "+actorField+" beforeCommit { oid } afterCommit { oid }") + `
      ... on BaseRefChangedEvent { createdAt actor { __typename login } previousRefName currentRefName }
      ... on AutomaticBaseChangeSucceededEvent { createdAt oldBase newBase }
      ` + optionalItem("AutoMergeEnabledEvent", "createdAt "+actorField) + `
      ` + optionalItem("AutoSquashEnabledEvent", "createdAt "+actorField) + `
      ` + optionalItem("AutoRebaseEnabledEvent", "createdAt "+actorField) + `
      ` + optionalItem("AutoMergeDisabledEvent", "createdAt "+actorField+" reasonCode") + `
      ` + optionalItem("AddedToStackEvent", "createdAt") + `
      ` + optionalItem("RemovedFromStackEvent", "createdAt") + `
      ... on ClosedEvent { createdAt actor { __typename login } }
      ... on ReopenedEvent { createdAt }`}

	// The rest only say when a condition was met, or what is left to do after a landing.
	progressItems = itemSet{`READY_FOR_REVIEW_EVENT, REVIEW_DISMISSED_EVENT, CONNECTED_EVENT, HEAD_REF_DELETED_EVENT`, `
      ... on ReadyForReviewEvent { createdAt }
      ` + optionalItem("ConnectedEvent", "createdAt") + `
      ` + optionalItem("HeadRefDeletedEvent", "createdAt") + `
      ... on ReviewDismissedEvent {
        createdAt actor { __typename login } ` + optional + `previousReviewState` + optional + `
        ` + optional + `dismissalMessage` + optional + ` review { ` + opinionFields + ` }
      }`}
	milestoneItems = itemSet{`MILESTONED_EVENT, DEMILESTONED_EVENT`, `
      ... on MilestonedEvent { createdAt milestoneTitle }
      ... on DemilestonedEvent { createdAt milestoneTitle }`}
	mergeItems = itemSet{`MERGED_EVENT`, ` ... on MergedEvent { createdAt }`}

	// An author or an outsider can make these by the hundred.
	renameItems = itemSet{`RENAMED_TITLE_EVENT`, ` ... on RenamedTitleEvent { createdAt previousTitle }`}
	reviewItems = itemSet{`PULL_REQUEST_REVIEW`, ` ... on PullRequestReview { createdAt ` + opinionFields + ` }`}
)

// timelinePage is how many items of a timeline are asked for.
const timelinePage = 100

// cutShort reports whether a timeline has older items of the types that were asked for. GitHub's pageInfo may count
// those of every type, as its totalCount does, so a page that is not full is taken to be all.
func cutShort(items connection[eventNode]) bool {
	return items.PageInfo.HasPreviousPage && len(items.Nodes) >= timelinePage
}

// timelineItems writes the field for the last items of some sets.
func timelineItems(last int, sets ...itemSet) string {
	types := strings.Join(queue.Map(sets, func(s itemSet) string { return s.types }), ", ")
	fields := strings.Join(queue.Map(sets, func(s itemSet) string { return s.fields }), "")
	const format = "timelineItems(last: %d, itemTypes: [%s]) { pageInfo { hasPreviousPage } nodes { __typename %s } }"
	return fmt.Sprintf(format, last, types, fields)
}

// timeline asks for all sets in one list, since each list costs a point for every 100 pull requests.
func timeline(last int, also itemSet, milestones bool) string {
	sets := []itemSet{consentItems, progressItems, reviewItems, also}
	if milestones {
		sets = append(sets, milestoneItems)
	}
	return timelineItems(last, sets...)
}

var eventKinds = map[string]queue.EventKind{
	"LabeledEvent":                      queue.Labeled,
	"UnlabeledEvent":                    queue.Unlabeled,
	"HeadRefForcePushedEvent":           queue.ForcePushed,
	"BaseRefChangedEvent":               queue.Retargeted,
	"AutomaticBaseChangeSucceededEvent": queue.Retargeted,
	"BaseRefForcePushedEvent":           queue.BaseForcePushed,
	"HeadRefDeletedEvent":               queue.HeadDeleted,
	"ConnectedEvent":                    queue.Connected,
	"AutoMergeEnabledEvent":             queue.AutoMergeEnabled,
	"AutoSquashEnabledEvent":            queue.AutoMergeEnabled,
	"AutoRebaseEnabledEvent":            queue.AutoMergeEnabled,
	"AutoMergeDisabledEvent":            queue.AutoMergeDisabled,
	"AddedToStackEvent":                 queue.AddedToStack,
	"RemovedFromStackEvent":             queue.RemovedFromStack,
	"ClosedEvent":                       queue.WasClosed,
	"MergedEvent":                       queue.WasMerged,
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
	PreviousReviewState           queue.ReviewState
	DismissalMessage              string
	BeforeCommit, AfterCommit     object
	ReasonCode                    string

	PreviousRefName, CurrentRefName, OldBase, NewBase queue.Branch
}

func (e eventNode) event() queue.Event {
	byHand := e.ReasonCode == "" || strings.Contains(strings.ToLower(e.ReasonCode), "manual")
	return queue.Event{Kind: eventKinds[e.Type], Actor: e.Actor.login(), Label: e.Label.Name, Whom: e.Whom.login(),
		Title: cmp.Or(e.PreviousTitle, e.MilestoneTitle), At: e.CreatedAt,
		From: cmp.Or(e.PreviousRefName, e.OldBase), To: cmp.Or(e.CurrentRefName, e.NewBase),
		Before: e.BeforeCommit.OID, After: e.AfterCommit.OID, Automatic: e.OldBase != "" || !byHand}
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
			review.Dismissal = queue.Dismissal{By: item.Actor.login(),
				Approval:    item.PreviousReviewState == queue.Approving,
				ForRetarget: item.DismissalMessage == "The base branch was changed."}
			reviews = append(reviews, review)
		}
	}
	slices.SortStableFunc(reviews, func(a, b queue.Review) int { return a.At.Compare(b.At) })
	return events, reviews
}

var longTimelineField = `pullRequest(number: %d) {
      number
      consent: ` + timelineItems(timelinePage, consentItems) + `
      progress: ` + timelineItems(timelinePage, progressItems, milestoneItems) + `
      reviews(last: 100, states: [APPROVED, CHANGES_REQUESTED]) { nodes { ` + opinionFields + ` } }
    }`

type longTimeline struct {
	Number                     queue.Number
	Consent, Progress, Reviews connection[eventNode]
}

// longTimelines reads the timelines that were cut short again, a list for each set, so that none buries another.
func (c *Client) longTimelines(ctx context.Context, nodes map[queue.Number]*pullNode) error {
	cut := slices.DeleteFunc(slices.Sorted(maps.Keys(nodes)), func(n queue.Number) bool {
		return !cutShort(nodes[n].TimelineItems)
	})
	answered := 0
	err := each(ctx, c, "read long timelines", cut, longTimelineField, func(long longTimeline) {
		long.replace(nodes[long.Number])
		answered++
	})
	if err == nil && answered < len(cut) {
		return passing("read long timelines", "a pull request is missing")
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
	if cutShort(long.Consent) {
		node.eventsSince = long.Consent.Nodes[0].CreatedAt
	}
}
