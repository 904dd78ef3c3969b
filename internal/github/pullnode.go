package github

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

const pullFragment = `
fragment pull on PullRequest {
  number url title body lastEditedAt state isDraft createdAt updatedAt changedFiles reviewDecision
  author { __typename login }
  baseRefName headRefName headRefOid isCrossRepository
  headRepository { nameWithOwner }
  headRepositoryOwner { login }
  mergeCommit { oid }
  milestone { title dueOn }
  labels(first: 100) { nodes { name } }
  latestOpinionatedReviews(first: 100, writersOnly: true) { ...opinions }
  everyonesOpinions: latestOpinionatedReviews(first: 100) @include(if: $botReviews) { ...opinions }
  reviewThreads(last: 100) { ...threads }
  comments(last: 100) { ...comments }
  reviews(last: 100) @include(if: $remarks) { ...remarks }
  ...timeline
  commits(last: 1) {
    nodes {
      commit {
        oid
        ...statuses
        statusCheckRollup @include(if: $checkRuns) {
          contexts(first: 100) { pageInfo { hasNextPage } nodes { ... on CheckRun { ...checkRun checkSuite { ...suite } } } }
        }
      }
    }
  }
}
fragment opinions on PullRequestReviewConnection {
  pageInfo { hasNextPage }
  nodes { ` + opinionFields + ` }
}`

const commentsFragment = `
fragment comments on IssueCommentConnection {
  pageInfo { hasPreviousPage startCursor }
  nodes { fullDatabaseId url body createdAt lastEditedAt author { __typename login } }
}`

const remarksFragment = `
fragment remarks on PullRequestReviewConnection {
  pageInfo { hasPreviousPage startCursor }
  nodes { fullDatabaseId body state submittedAt lastEditedAt author { __typename login } commit { oid } }
}`

const threadsFragment = `
fragment threads on PullRequestReviewThreadConnection {
  pageInfo { hasPreviousPage startCursor }
  nodes { isResolved }
}`

type labelNode struct{ Name queue.Label }

type pullNode struct {
	Number                             queue.Number
	URL, Title, Body, ReviewDecision   string
	State                              queue.PullState
	IsDraft, IsCrossRepository         bool
	CreatedAt, UpdatedAt, LastEditedAt time.Time
	ChangedFiles                       int
	Author, HeadRepositoryOwner        actor
	BaseRefName, HeadRefName           queue.Branch
	HeadRefOID                         queue.SHA
	HeadRepository                     struct{ NameWithOwner string }
	MergeCommit                        object
	Milestone                          *struct {
		Title string
		DueOn time.Time
	}
	Labels                   connection[labelNode]
	EveryonesOpinions        connection[reviewNode]
	LatestOpinionatedReviews connection[reviewNode]
	Reviews                  connection[reviewNode]
	ReviewThreads            connection[struct{ IsResolved bool }]
	Comments                 connection[commentNode]
	TimelineItems            connection[eventNode]
	Commits                  connection[struct{ Commit signalsNode }]

	eventsSince time.Time // set by longTimelines
}

type reviewNode struct {
	commentNode
	State                     string
	SubmittedAt               time.Time
	AuthorCanPushToRepository bool
	Commit                    object
}

type commentNode struct {
	FullDatabaseID          json.Number
	URL, Body               string
	CreatedAt, LastEditedAt time.Time
	Author                  actor
}

func (r reviewNode) review() queue.Review {
	return queue.Review{Author: r.Author.login(), Approves: r.State == "APPROVED", Writer: r.AuthorCanPushToRepository,
		Commit: r.Commit.OID, At: r.SubmittedAt}
}

func (r reviewNode) opinionated() bool {
	return r.State == "APPROVED" || r.State == "CHANGES_REQUESTED"
}

func (c commentNode) comment() queue.Comment {
	id, _ := c.FullDatabaseID.Int64() // zero where the query did not ask for it
	return queue.Comment{ID: queue.CommentID(id), URL: c.URL, Author: c.Author.login(), Body: c.Body, At: c.CreatedAt, Edited: c.LastEditedAt}
}

// hasSignals reports whether the answer holds all that is on the head. The last commit that GitHub
// lists is not always the head.
func (n pullNode) hasSignals() bool {
	if len(n.Commits.Nodes) == 0 {
		return false
	}
	last := n.Commits.Nodes[0].Commit
	return last.OID == n.HeadRefOID && !last.StatusCheckRollup.Contexts.PageInfo.HasNextPage
}

func (n pullNode) pull() queue.PullRequest {
	pr := queue.PullRequest{
		Number: n.Number, URL: n.URL, Title: n.Title, Body: n.Body, BodyEdited: !n.LastEditedAt.IsZero(),
		Author: n.Author.login(), State: n.State, Draft: n.IsDraft, Created: n.CreatedAt, Updated: n.UpdatedAt,
		Base: n.BaseRefName, Head: n.HeadRefOID, HeadBranch: n.HeadRefName, HeadOwner: n.HeadRepositoryOwner.login(),
		HeadRepo: n.HeadRepository.NameWithOwner, Fork: n.IsCrossRepository, MergeCommit: n.MergeCommit.OID,
		ChangedFiles: n.ChangedFiles, ReviewDecision: n.ReviewDecision,
		Edited: n.LastEditedAt, EventsSince: n.eventsSince,
	}
	if n.Milestone != nil {
		pr.Milestone = &queue.Milestone{Title: n.Milestone.Title, Due: n.Milestone.DueOn}
	}
	for _, label := range n.Labels.Nodes {
		pr.Labels = append(pr.Labels, label.Name)
	}
	// An App is no writer to GitHub. People come from the filtered list, which outsiders cannot crowd.
	reviews := slices.Clone(n.LatestOpinionatedReviews.Nodes)
	for _, r := range n.EveryonesOpinions.Nodes {
		if r.Author.login().Bot() && !slices.ContainsFunc(reviews, func(listed reviewNode) bool { return listed.Author == r.Author }) {
			reviews = append(reviews, r)
		}
	}
	for _, r := range reviews {
		if r.opinionated() {
			pr.Reviews = append(pr.Reviews, r.review())
		}
	}
	// What was too long to read counts against the pull request, never for it.
	if n.LatestOpinionatedReviews.PageInfo.HasNextPage && pr.ReviewDecision != "APPROVED" {
		pr.ReviewDecision = "REVIEW_REQUIRED"
	}
	if n.ReviewThreads.PageInfo.HasPreviousPage {
		pr.OpenThreads++
	}
	for _, thread := range n.ReviewThreads.Nodes {
		if !thread.IsResolved {
			pr.OpenThreads++
		}
	}
	pr.Events, pr.PastReviews = readTimeline(n.TimelineItems.Nodes)
	for _, c := range n.Comments.Nodes {
		pr.Comments = append(pr.Comments, c.comment())
	}
	for _, r := range n.Reviews.Nodes {
		if r.CreatedAt = r.SubmittedAt; !r.SubmittedAt.IsZero() { // the token's own draft is listed too
			pr.AllReviews = append(pr.AllReviews, queue.SubmittedReview{Comment: r.comment(), State: queue.ReviewState(r.State), Commit: r.Commit.OID})
		}
	}
	for _, last := range n.Commits.Nodes {
		pr.Signals = last.Commit.signals()
	}
	return pr
}
