package queue

import (
	"strings"
	"time"
)

// PullState is where a pull request is in its life.
type PullState string

// The states, in GitHub's spelling.
const (
	PullOpen   PullState = "OPEN"
	PullClosed PullState = "CLOSED"
	PullMerged PullState = "MERGED"
)

// PullRequest is what GitHub says about one pull request. Every time in it is the server's.
type PullRequest struct {
	Number      Number
	Node        string // its id in GraphQL
	URL         string
	Title, Body string
	BodyEdited  bool
	Edited      time.Time // when the body last was
	Author      Login
	State       PullState
	Draft       bool
	Created     time.Time
	Updated     time.Time
	Closed      time.Time // zero while it is open
	Base        Branch
	Head        SHA
	HeadBranch  Branch
	HeadOwner   Login  // empty once the fork is deleted
	HeadRepo    string // owner/name; empty once the fork is deleted
	Fork        bool
	MergeCommit SHA
	Milestone   *Milestone
	Labels      []Label
	AutoMerge   bool // GitHub's auto-merge is on
	Stack       NativeStack

	// The queue works these out.
	Chain   Chain
	Rebased []SHA // the earlier heads that GitHub has rebased with the same change, the latest first

	Reviews        []Review // each writer's latest approval or change request
	PastReviews    []Review // anyone's, replaced and dismissed ones too, oldest first
	ReviewDecision string   // GitHub's own verdict; empty means unknown, never approved
	OpenThreads    int      // unresolved review threads

	Events      []Event   // oldest first
	EventsSince time.Time // set when older events that bear on consent were too many to read
	Comments    []Comment // oldest first
	Signals     []Signal  // on the head; check runs only when the config needs them

	// These are read only where a command needs them.
	AllReviews []SubmittedReview // oldest first
	Assignment *Assignment
}

// SubmittedReview is any submitted review, with its text.
type SubmittedReview struct {
	Comment
	State  ReviewState
	Commit SHA
	Writer bool // known only in an outline
	// KeepsMerge says that GitHub dismissed it for a retarget along its chain, so nobody has taken its /merge back.
	KeepsMerge bool
}

// ReviewState is what a review says of the change.
type ReviewState string

// The states that matter, in GitHub's spelling.
const (
	Approving ReviewState = "APPROVED"
	Objecting ReviewState = "CHANGES_REQUESTED"
	Dismissed ReviewState = "DISMISSED"
)

// Assignment is who has been asked to look at a pull request.
type Assignment struct {
	Assignees, Reviewers []Login
	Events               []Event // oldest first
}

// Milestone is a pull request's milestone.
type Milestone struct {
	Title string
	Due   time.Time // zero without a due date
}

// Review is an approval or a change request.
type Review struct {
	Author    Login
	Approves  bool
	Writer    bool
	Commit    SHA // GitHub can move this to the new head after a force-push
	At        time.Time
	Dismissed time.Time // zero if it never was; Approves is then false
	Dismissal Dismissal
}

// Dismissal is who dismissed a review, and what that had said.
type Dismissal struct {
	By          Login
	Approval    bool
	ForRetarget bool // its message is the one that GitHub gives for a change of base
}

// EventKind names a timeline event.
type EventKind string

// The timeline events that the queue reads.
const (
	Labeled        EventKind = "labeled"
	Unlabeled      EventKind = "unlabeled"
	ForcePushed    EventKind = "force-pushed"
	Retargeted     EventKind = "retargeted"
	WasClosed      EventKind = "closed"
	Reopened       EventKind = "reopened"
	ReadyForReview EventKind = "ready-for-review"
	Renamed        EventKind = "renamed"
	Milestoned     EventKind = "milestoned"
	Demilestoned   EventKind = "demilestoned"
	Assigned       EventKind = "assigned"
	Unassigned     EventKind = "unassigned"
	Requested      EventKind = "review-requested"
	Unrequested    EventKind = "review-request-removed"

	BaseForcePushed   EventKind = "base-force-pushed"
	HeadDeleted       EventKind = "head-deleted"
	Connected         EventKind = "connected" // to an issue, in the sidebar
	AddedToStack      EventKind = "added-to-stack"
	RemovedFromStack  EventKind = "removed-from-stack"
	AutoMergeEnabled  EventKind = "auto-merge-enabled"
	AutoMergeDisabled EventKind = "auto-merge-disabled"
)

// What has happened below a pull request of a chain is put on its timeline as these.
const (
	LinkOpened   EventKind = "link-opened"
	DroppedBelow EventKind = "dropped-below" // a force-push there dropped a commit that this one holds
)

// Event is one entry of a pull request's timeline.
type Event struct {
	Kind  EventKind
	Actor Login
	Label Label
	Whom  Login  // was assigned, or asked to review
	Title string // that it had before it was renamed, or of the milestone
	At    time.Time

	From, To      Branch // of a retarget
	Before, After SHA    // of a force-push
	Automatic     bool   // GitHub retargeted it, or turned auto-merge off, of its own accord
}

// CommentID identifies a comment.
type CommentID int64

// Comment is a comment in a pull request's conversation.
type Comment struct {
	ID     CommentID
	URL    string
	Author Login
	Body   string
	At     time.Time
	Edited time.Time // zero if it never was
	// Associated says that its author is a member, a collaborator or a past contributor, which shows no permission.
	Associated bool
}

// Push is one move of a head branch, from the repository's activity log.
type Push struct {
	Actor Login
	After SHA
	At    time.Time
}

// Deletes reports whether the push took the branch away.
func (p Push) Deletes() bool { return strings.Trim(string(p.After), "0") == "" }

// Issue is an issue, such as the one that pauses the queue.
type Issue struct {
	Number           Number
	Title, Body, URL string
	Closed           bool
}

// Outlines are the pull requests that were updated last, newest first, with only their number, state, base, head and
// time of update.
type Outlines struct {
	Pulls []PullRequest
	Whole bool // there are no more
}

// Reach reports whether they hold every one that was updated since then.
func (o Outlines) Reach(since time.Time) bool {
	return o.Whole || len(o.Pulls) > 0 && o.Pulls[len(o.Pulls)-1].Updated.Before(since)
}

// Selection says which pull requests to read.
type Selection struct {
	Labels     []Label  // every open one with any of these
	Numbers    []Number // and these, in any state
	Points     int      // that listing by label may cost, if there is a bound
	CheckRuns  bool     // read the check runs on their heads too
	BotReviews bool     // read the approvals and change requests of bots too
	AllReviews bool     // read every review's text, and the whole conversation of closed ones too
	Milestones bool     // read the changes of their milestones too
}

// Reading is what a Selection found.
type Reading struct {
	Pulls      map[Number]*PullRequest
	Unreadable map[Number]error // those left out, since GitHub would not tell all; 0 for one without a number
	Partial    bool             // there were more with the labels than the points allowed
}

// People says whose permission to look up.
type People struct {
	Members []Login // who are known to have some role
	Others  []Login // who only commented, the most pressing first
	// Strangers is how many of the others to look up, beside those that GitHub lists as having a role.
	Strangers int
}
