package queue

import "time"

// Effect is one thing that the engine does for the pure code that decides: a Write, a question from question.go, or a
// LogEntry. The list is closed.
// The effects of a step are applied in order, and none after one that it depends on has failed.
//
// A run can die between any two effects, so each sequence is ordered to leave something that the next run finishes:
//
//	start    PushTrial, Dispatch                    A trial whose CI has not begun after a minute is dispatched.
//	cancel   SetStatus, CancelRun                   The marker comes first, so that CI is not blamed for stopping.
//	eject    PostComment, SetStatus, DeleteTrials   Either of the first two holds the ejection. The evidence goes last.
//	impasse  SetStatus, EditComment, DeleteTrials   The status holds the wait, and the comment is made from it.
//	land     CreateRef, SetStatus, MoveBase or each MergePull, Dispatch, DeleteTrials
//	                                                The ref and the marker say that after-merge workflows are owed.
//	chain    Retarget, then land                    The timeline shows whose retarget it was, so it can be taken back.
//	button   DisableAutoMerge, SetStatus            A green status would let GitHub merge out of turn.
//	relay    PostComment, AddLabel                  The comment names the pull request that has the /merge stack.
//	notify   PostComment, then tell                 The old status comment shows that it was queued.
//	tidy     CloseIssue, Retarget, DeleteBranch, EditComment
//	                                                The trial, and then the comment's marker, says that it is owed.
//	tell     PostComment or EditComment, SetStatus  The status's marker says that both are done.
//	close    EditComment, SetStatus, ClosePull      Only an open pull request is sure to be read again.
//	reopen   ReopenPull, EditComment                The old comment's marker says that the reopening is owed.
//	command  AddLabel or the like, PostComment      A command that has neither its effect nor an answer is obeyed.
//	pick     CreateRef, OpenPull, PostComment, RemoveLabel
//	                                                The label is how a closed pull request is found again.
type Effect interface{ effect() }

// Write is an effect that changes GitHub. A dry run leaves these out.
type Write interface {
	Effect
	writes()
}

type write struct{}

func (write) effect() {}
func (write) writes() {}

// Applied is what came of an effect.
type Applied struct {
	Effect  Effect
	At      time.Time // by GitHub's clock
	Planned bool      // a dry run left it out
	Value   any       // of the type that the effect's comment names
	Err     error
}

// AddLabel adds a label to a pull request.
type AddLabel struct {
	write
	Pull  Number
	Label Label
	Chore bool // it does not bear on merging, and counts towards the cycle's limit on such writes
}

// RemoveLabel takes one off.
type RemoveLabel AddLabel

// Assign adds or removes an assignee or a request for review. It is always a chore. It can fail with ErrDeclined.
type Assign struct {
	write
	Pull           Number
	Who            Login
	Review, Remove bool
}

// SetStatus posts a commit status, and gives the Signal as GitHub stored it.
type SetStatus struct {
	write
	Commit   SHA
	Status   Signal
	Optional bool // the cycle can go on if GitHub refuses
}

// PostComment gives the new Comment.
type PostComment struct {
	write
	Pull Number
	Body string
}

// EditComment replaces a comment's text.
type EditComment struct {
	write
	Pull Number
	ID   CommentID
	Body string
}

// ClosePull closes a pull request. It fails with ErrChanged if what it closed had another head or base by then.
type ClosePull struct {
	write
	Pull Number
}

// ReopenPull takes a closing back.
type ReopenPull ClosePull

// Retarget changes a pull request's base.
type Retarget struct {
	write
	Pull     Number
	From, To Branch
}

// DisableAutoMerge turns GitHub's auto-merge off, if it is still on.
type DisableAutoMerge ClosePull

// CloseIssue closes an issue as completed.
type CloseIssue struct {
	write
	Issue Number
}

// DeleteBranch deletes a landed pull request's branch, if it is still at its commit.
type DeleteBranch struct {
	write
	Branch Branch
	At     SHA
}

// OpenPull opens a pull request and gives its Number. If GitHub refuses, it gives that of another run's, or 0.
type OpenPull struct {
	write
	Head, Base  Branch
	Title, Body string
}

// PutIssue replaces an issue's body or, with no Number, opens one and gives its Number.
type PutIssue struct {
	write
	Number      Number
	Title, Body string
	Label       Label
}

// Dispatch starts a workflow: CI on a trial's branch, or an after-merge workflow on the base.
type Dispatch struct {
	write
	Workflow   string
	Branch     Branch
	Trial      TrialID
	AfterMerge bool
	Inputs     map[string]string
}

// CancelRun asks a workflow run to stop.
type CancelRun struct {
	write
	Run int64
}

// PushTrial creates a trial's branch and, in the same transaction, the ref for Record.Exact if there is one.
// It fails with ErrRaced if another run got there first.
type PushTrial struct {
	write
	Record Record
	Tip    SHA
}

// TestPush pushes one pull request on the base, or none, to learn whether GitHub takes it. It starts no CI.
// It gives the SHA that it pushed, which is empty if git could not merge the two.
type TestPush struct {
	write
	As   TrialID
	Pull Number
}

// CreateRef creates a ref, unless it exists.
type CreateRef struct {
	write
	Ref     Ref
	Commit  SHA
	Restore bool // this cycle has made it once, and another run may have deleted it since
}

// DeleteTrials deletes trials' refs, each only if it is still at its commit.
type DeleteTrials struct {
	write
	Trials []TrialID
	Refs   map[Ref]SHA
	BaseAt SHA // if set, it fails with ErrRaced once the base has left this commit
}

// MoveBase moves the base to what a trial lands. It fails with ErrRaced if the base is no longer at From.
type MoveBase struct {
	write
	Trial    TrialID
	From, To SHA
}

// MergePull merges one member through the API and gives the Commit that GitHub made. It first does as ConfirmBase.
// In a native stack, GitHub merges all below that member with it.
type MergePull struct {
	write
	Pull        Number
	Title, Body string
	Tips        []SHA
}
