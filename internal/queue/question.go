package queue

import "time"

// The effects here write nothing. They ask what is too costly to read in every cycle, or must be read at the last
// moment. Each is about the base whose facts it was decided from.

type question struct{}

func (question) effect() {}

// Inspect asks git which of some pull requests have landed, and which hold others. It gives an Inspection.
type Inspect struct {
	question
	Pulls []Number
}

// Inspection is what history says about some pull requests.
type Inspection struct {
	Findings map[Number]Finding
	Refs     map[Ref]SHA // of all trials, as one listing showed them
}

// Finding is what history says about a pull request's head.
type Finding struct {
	LandedAs SHA  // the commit that brought the head to the base, or a squash or a rebase of it
	Reverted bool // some of what it brought has been undone since
	// Contains holds the other pull requests, open or not, whose unlanded head is this one's or an ancestor of it.
	Contains map[Number]SHA
	Shared   map[SHA]Shared // by those heads
	OnLanded bool           // it was built on another pull request's commits, which have since landed
	Missing  bool           // the head cannot be fetched
}

// Shared is the unlanded commits that a pull request has in common with one whose head it contains.
type Shared struct {
	Samples  []Sample // the first for each pair of an author and a committer
	MergedIn bool     // they are not on its own line of first parents
	Within   []SHA    // its commits that contain them all; listed only if a sample is by another
	// Containing gives, for each sample by another, its commits that contain that one.
	Containing map[SHA][]SHA
}

// Sample is one of those commits.
type Sample struct {
	Commit    SHA
	ByAnother bool // its author's address is not that of the containing pull request's latest commit
}

// ReadOutlines gives an Outline of each of some pull requests.
type ReadOutlines struct {
	question
	Pulls []Number
}

// Outline is a pull request with only its number, state, base, author, time of opening and whether it is a fork's.
type Outline struct {
	Pull     PullRequest
	ByMember bool // its author owns the repository, is a collaborator, or belongs to its organisation
}

// ReadAttention gives a []PullRequest with only what maintainers have done: the labels, their events and the writers'
// reviews, and the last force-push to compare them with.
type ReadAttention ReadOutlines

// ReadAuthorship gives a map[SHA]Authorship.
type ReadAuthorship struct {
	question
	Commits []SHA
}

// Authorship is the accounts to which GitHub links a commit. Each is empty if no account has the address.
type Authorship struct{ Author, Committer Login }

// ReadPushes gives the []Push to a pull request's branch.
type ReadPushes struct {
	question
	Pull Number
}

// ReadRunBranches gives a []PullRun with those of a commit's runs that GitHub lists.
type ReadRunBranches struct {
	question
	Commit SHA
	Runs   []int64 // that are asked about
	Trial  TrialID // if the last reading of its members has just shown those runs
}

// PullRun is a workflow run that a pull request from some branch has started.
type PullRun struct {
	ID         int64
	HeadRepo   string // empty if the fork is gone
	HeadBranch Branch
	Actor      Login // who started it
}

// StartedByPull reports whether an event's runs are for a pull request's branch.
func StartedByPull(event string) bool {
	return event == "pull_request" || event == "pull_request_target"
}

// FindChangers gives those of some pull requests that change a file, as a []Number.
type FindChangers struct {
	question
	Pulls   []Number
	Path    string
	Refusal string // of that workflow's dispatch
}

// FindSuccessor gives the Successor of a base that has no queue.
type FindSuccessor struct{ question }

// Successor is the branch that a base is now: itself, or the one that it was renamed to.
type Successor struct {
	Branch  Branch
	Guessed bool     // GitHub knows of none, so this is only the default branch
	Line    []Commit // its recent first-parent history, the tip first
}

// TestMerge merges one pull request in the clone. It gives an *Obstacle, which is nil if there is none.
type TestMerge struct {
	question
	Pull Number
	Onto SHA
}

// Build makes trials in the clone. It gives a PushTrial for each, or the []Obstacle to the first that has any.
type Build struct {
	question
	Trials []TrialSpec
}

// TrialSpec is a trial to build.
type TrialSpec struct {
	Record Record  // Members holds the stem's unlanded members
	Onto   SHA     // the base's tip, or what the stem lands; empty if the stem is yet to be built
	Stem   TrialID // in that case, an earlier trial of the same Build
	Add    []Number
}

// Verify recomputes a trial from the base and its unlanded members' heads. It gives a Verification.
type Verify struct {
	question
	Trial TrialID
	Root  SHA
	Tip   SHA // what CI tests
	Lands SHA
	Pulls []Number
}

// Verification says whether a trial is genuine.
type Verification struct {
	Forged  error             // how it differs, if it does
	Commits map[Number]Commit // the last that the trial made for each member
	Trees   []SHA             // that the base must have after each member, when landing through the API
}

// ReadChange gives a coverage.Change: the workflows of two commits, and the paths at which the two differ.
// It can fail with ErrNoCommit.
type ReadChange struct {
	question
	From, To SHA
	Trial    TrialID // whose record names them, if any does
	// MayBeGone is for a From that the base may since have dropped. Everything then counts as changed.
	MayBeGone bool
}

// ReadBypass gives true if GitHub says that the token can push past a ruleset.
type ReadBypass struct {
	question
	Ruleset RulesetID
}

// ReadSignals gives a map[SHA][]Signal with all that CI has said of some commits.
type ReadSignals struct {
	question
	Commits []SHA
}

// ReadRules reads the base's Rules again.
type ReadRules struct{ question }

// CheckUnsigned gives true if a commit is unsigned.
type CheckUnsigned struct {
	question
	Trial  TrialID
	Commit SHA
}

// Reread observes a trial's members again, and puts them among the facts.
type Reread struct {
	question
	Trial TrialID
	Pulls []Number
}

// AwaitWriteSlot waits until a write would go out at once. It fails with ErrTooLate if the deadline has come by then.
type AwaitWriteSlot struct {
	question
	Trial    TrialID
	Members  []Number // of the landing that it is part of
	Deadline time.Time
}

// ConfirmBase checks that the base is at the last of the Tips that it has had during a landing. It fails with
// ErrMergedElsewhere if the base stays without that one, and with ErrRaced if it has gone further.
type ConfirmBase struct {
	question
	Tips []SHA
}

// ReadMerge gives the Commit that merged a member, or a zero one while GitHub shows none. It fails with ErrRaced if the
// pull request was closed, or was merged with another head or base.
type ReadMerge struct {
	question
	Pull Number
}

// Sleep waits a moment before a push, or one member's merge, is tried again.
type Sleep struct {
	question
	For   time.Duration
	Trial TrialID
	Pull  Number
}

// ReadRuns gives a []WorkflowRun, which shows whether a dispatch is still needed.
type ReadRuns struct {
	question
	For   Dispatch
	Since time.Time
}

// WorkflowRun is the start of a workflow run.
type WorkflowRun struct {
	Commit SHA
	At     time.Time
}

// ReadJobLog gives the end of an Actions job's log, as a string.
type ReadJobLog struct {
	question
	Job  int64
	Name string
}

// ReadDeletedTrials gives a []Branch of the base's trials that were deleted last.
type ReadDeletedTrials struct{ question }

// ReadLabels gives the repository's []Label.
type ReadLabels struct{ question }

// ReadIssues gives the oldest []Issue with a label, open or closed.
type ReadIssues struct {
	question
	Label Label
}

// ReadTips gives a map[Branch]SHA of those branches that exist.
type ReadTips struct {
	question
	Branches []Branch
}

// ReadBranchUses gives a map[Branch]BranchUse.
type ReadBranchUses ReadTips

// ReadLinkedIssues gives a map[Number]LinkedIssues. It leaves out a pull request whose issues the token cannot read.
type ReadLinkedIssues ReadOutlines

// BuildPick makes a cherry-pick in the clone, unless its branch has a pull request already. It gives a Pick.
type BuildPick struct {
	question
	Pull           Number
	Target, Branch Branch
	Onto           SHA
}

// Pick is how far a cherry-pick has got.
type Pick struct {
	Number        Number // of its pull request, once it has one
	LandedAs      SHA    // of the original; empty if no commit shows that it was merged
	Before, After SHA    // the change lies between these
	Tip           SHA
	Obstacle      *Obstacle
}

// GiveUp asks nothing: it ends the base's cycle with an error.
type GiveUp struct {
	question
	Err error
}
