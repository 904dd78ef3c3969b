package queue

import (
	"cmp"
	"time"
)

// MaxChain is how many pull requests can depend on each other in a row, and how many one description can name.
const MaxChain = 100

// NativeStack is one of GitHub's own stacks. It is zero for a pull request that is in none.
type NativeStack struct {
	Number int
	Trunk  Branch
}

// Link is a pull request on whose head branch another is based, or was until the chain began to land.
type Link struct {
	Pull     Number
	Branch   Branch
	Heads    []SHA     // the present one, and then those that force-pushes have replaced or brought
	Closed   time.Time // zero while it is open
	ClosedBy Login
	Merged   bool
	MergedAs SHA // the commit that GitHub says it was merged as, if it was
}

// Chain is how a pull request's base leads down to a branch that has a queue. It is zero if it never stood on a link.
type Chain struct {
	Trunk   Branch
	Links   []Link      // lowest first
	Since   time.Time   // when the last of them became one
	Moved   time.Time   // when one of them was last given a base off the chain
	Along   []time.Time // those of the pull request's own retargets that followed the chain
	Drops   []Event     // the force-pushes below it
	TooLong bool
}

// Trunk is the branch that the pull request lands on: its base, or the one that its chain leads to.
func (pr PullRequest) Trunk() Branch { return cmp.Or(pr.Chain.Trunk, pr.Base) }

// BranchUse is what a branch of the repository has to do with pull requests.
type BranchUse struct {
	Tip        SHA // empty if it is gone
	Protected  bool
	MergedInto []PullRequest // the first two that have been merged into it, in outline
	From       []PullRequest // those that have it as their head, in outline and in any state
	Onto       []PullRequest // the open ones that have it as their base, in outline
	Crowded    bool          // there are more of those
}

// DependencyKind says why one pull request must not land before another.
type DependencyKind string

// The kinds. Their spelling is printed as JSON.
const (
	Chained   DependencyKind = "base"       // the other is a Link below it
	Declared  DependencyKind = "depends-on" // its description says so
	Contained DependencyKind = "commits"    // it holds the other's head
)

// PullRef names a pull request of this repository or of another.
type PullRef struct {
	Repository string // owner/name; empty for this one
	Number     Number
}

func (r PullRef) String() string { return r.Repository + r.Number.String() }

// Dependency is a pull request that must land first, and where it stands.
type Dependency struct {
	PullRef
	Kind      DependencyKind
	State     State  // empty if it cannot be read, and Verifying until it has been
	Holds     Number // the one that was named, if that was merged into this one's branch
	Elsewhere bool   // it is not for the same base, so the two cannot share a trial
}

// Met reports whether the other has landed, or can be ahead in the same trial.
func (d Dependency) Met() bool { return d.State == Merged || d.State.InQueue() && !d.Elsewhere }

// Comparison is a question to git on which a consent depends. A commit that cannot be fetched gives the answer that
// keeps the pull request out.
type Comparison struct {
	Claim         Claim
	Head          SHA
	Before, After SHA
}

// Claim is what a Comparison confirms. A head's own change leaves out the trunk and the links below.
type Claim int

// The claims.
const (
	HoldsNoDropped Claim = iota + 1 // Head has none of the commits that a force-push from Before to After dropped
	SameChange                      // Head's own change is that of Before
	SameSetup                       // Head's own change under .github/ has nothing that Before's lacked
)

// LinkedIssues are what a pull request would close.
type LinkedIssues struct {
	Issues       []LinkedIssue // the open ones of this repository
	Descriptions []Comment     // its versions, with only their text and time; none if it was never edited
}

// LinkedIssue is one of those.
type LinkedIssue struct {
	Number   Number
	ByHand   bool      // it was linked in the sidebar
	Linked   time.Time // when it was last linked in that way, to any pull request
	Reopened time.Time
}

// Closure is why nothing but a hotfix lands on a base just now.
type Closure struct {
	Frozen bool      // and not only outside the merge window
	Reason string    // of the freeze, as the config has it
	Until  time.Time // in the config's time zone; zero if a freeze has no end
}
