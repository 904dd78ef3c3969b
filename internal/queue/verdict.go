package queue

import (
	"cmp"
	"slices"
	"time"
)

// State is where a pull request stands with the queue.
type State string

// The states. Their spelling is stored in markers and printed as JSON.
const (
	NotQueued   State = "not-queued"  // nobody has asked for it to merge, or that was taken back
	Blocked     State = "blocked"     // asked for, but a condition is not met
	Unconsented State = "unconsented" // only consent to this head is missing
	Verifying   State = "verifying"   // the queue has yet to learn when this head was pushed
	Waiting     State = "queued"
	Testing     State = "testing"
	SetAside    State = "set-aside"
	Ejected     State = "ejected"
	Merged      State = "merged"
	Closed      State = "closed"
)

// InQueue reports whether the pull request will land without anyone's help, if it is good.
func (s State) InQueue() bool { return s == Waiting || s == Testing }

// ConditionKind names a condition for merging.
type ConditionKind string

// The conditions, with what Items holds for each.
const (
	BaseServed       ConditionKind = "base"               // the base
	NotDraft         ConditionKind = "draft"              //
	HasLabels        ConditionKind = "labels"             // those missing or, when met, those required
	NoBlockLabel     ConditionKind = "block-labels"       // those present
	EnoughApprovals  ConditionKind = "approvals"          // those whose approval is too old to count
	NoChangeRequest  ConditionKind = "changes"            // who asked
	ReviewRulesMet   ConditionKind = "review-rules"       //
	CodeOwnersAgree  ConditionKind = "code-owners"        //
	CodeOwnersClear  ConditionKind = "code-owners-known"  // (it is listed only where it is not met)
	LastPushApproved ConditionKind = "last-push"          // its one approver, if they may be its pusher
	TeamApproves     ConditionKind = "required-reviewers" // the team, if the token can see it
	TeamVisible      ConditionKind = "team-members"       // (it is listed only where it is not met)
	ThreadsResolved  ConditionKind = "threads"            //
	HeadChecksPassed ConditionKind = "pr-checks"          // those that have not passed
	NotWIP           ConditionKind = "wip"                //
	HasAnyLabel      ConditionKind = "any-labels"         // those accepted or, when met, those present
	MilestoneOpen    ConditionKind = "milestone"          // its title, if it has one
	OwnersApprove    ConditionKind = "owners"             // who has approved
	HasReleaseNote   ConditionKind = "release-note"       // the label that rules out having none
	Consented        ConditionKind = "consent"            // who consented
	MergeTimeCome    ConditionKind = "merge-after"        // why the line cannot be read
	DependenciesRead ConditionKind = "depends-on"         // the same (it is listed only where it is not met)
	DependenciesMet  ConditionKind = "dependencies"       // (the Verdict has them)
)

// Condition is one thing that must hold before a pull request enters the queue.
type Condition struct {
	Kind       ConditionKind
	Met        bool
	Items      []string
	Have, Need int
	Failed     []string    // those of the pull request's own checks that have
	Cancelled  []string    // and those that were cancelled
	Skipped    []string    // or skipped
	At         time.Time   // that Merge-After names, in the config's time zone
	Folders    []Folder    // that OwnersApprove waits for; none if the changed files could not be read
	Owned      []Ownership // that a condition on code owners waits for; none where it goes by GitHub's decision
}

// Listing makes a condition with these items.
func Listing[T ~string](kind ConditionKind, met bool, items []T) Condition {
	c := Condition{Kind: kind, Met: met}
	for _, item := range items {
		c.Items = append(c.Items, string(item))
	}
	return c
}

// Folder is a part of a change that lacks an owner's approval.
type Folder struct {
	Path      string
	Approvers []Login // any one will do
	Broken    string  // the fault, with its file and line, that leaves it without approvers
}

// Verdict is where one pull request stands, and why. Every view renders this one value.
type Verdict struct {
	Pull       PullRequest
	State      State
	Conditions []Condition
	Label      Label     // that queues it
	Ready      time.Time // when it became eligible
	Admitted   time.Time // only trials started since count against it
	Asked      time.Time // when it was first both asked to merge and consented to
	Agreed     time.Time // when its head was last consented to
	PushedAt   time.Time // when its head was pushed, if that is known
	Priority   int
	Hotfix     bool
	Due        time.Time // of its release, where that orders the queue
	Since      time.Time // when it took its place in line: Ready, or earlier where places are kept
	Reviewed   bool      // consent is a /lgtm, which its author cannot give
	QueuedBy   Login     // who asked for the merge
	Alone      bool      // it is to be tested by itself
	OptedOut   bool      // it was cancelled, so an approval does not queue it
	TrustedBot bool      // is its author, whose own pushes keep the consent
	LapsedBy   EventKind // what ended its consent; empty for a plain push, which the timeline does not show
	Method     Method    // by which it would land

	Dependencies []Dependency
	Cycle        []Number // of dependencies that it is part of, from itself on
	TooLong      bool     // it depends on too many in a row

	Closure  *Closure  // that holds its landing back, while InQueue
	Place    int       // from 1, while InQueue
	Trial    TrialID   // the newest that can land it, while Testing
	Obstacle *Obstacle // while SetAside
	Ejection string    // the URL of the comment with the evidence, while Ejected
	LandedAs SHA       // when Merged, if known
}

// Unmet lists the conditions that do not hold.
func (v Verdict) Unmet() []Condition {
	return slices.DeleteFunc(slices.Clone(v.Conditions), func(c Condition) bool { return c.Met })
}

// Deadlocked reports whether waiting will not meet the pull request's dependencies.
func (v Verdict) Deadlocked() bool {
	return v.TooLong || len(v.Cycle) > 0 || slices.ContainsFunc(v.Dependencies, func(d Dependency) bool {
		return d.State == "" || d.State == Closed
	})
}

// Denial names why a command was refused.
type Denial string

// The denials.
const (
	NotAllowed    Denial = "not-allowed"
	WasEdited     Denial = "edited"
	BadArgument   Denial = "bad-argument"
	OtherHead     Denial = "other-head" // it names a commit that is not the head
	HeadMoved     Denial = "head-moved" // it cannot be shown to follow the last push
	BaseNotServed Denial = "base-not-served"
	NotInQueue    Denial = "not-in-queue"
	OwnWork       Denial = "own-work"
	NotApprover   Denial = "not-approver"
	OthersHold    Denial = "others-hold"
	NoSuchLabel   Denial = "no-such-label"
	GuardedLabel  Denial = "guarded-label" // the queue's config gives it a meaning
	CannotAsk     Denial = "cannot-ask"    // GitHub will not assign this account, or request its review
	TooMany       Denial = "too-many"
	NoSuchBranch  Denial = "no-such-branch"
	NotMerged     Denial = "not-merged"
	HasNote       Denial = "has-note"        // its description has a release note
	NeedsNote     Denial = "needs-note"      // it is a deprecation
	Unclear       Denial = "unclear"         // a grant that may not be meant
	TakenAsCancel Denial = "taken-as-cancel" // the stop that Arg names is turned off, so it counted as /cancel
	NotDelegable  Denial = "not-delegable"   // consent is a review here, or the author asks for what was not delegated
	Undelegated   Denial = "undelegated"     // the delegation has ended
	ChangesSetup  Denial = "changes-setup"   // the delegate has changed something under .github/ since
)

// Place is the kind of text that holds a command. Its spelling is stored in markers.
type Place string

// The places. Reviews are numbered apart from comments.
const (
	InComment     Place = ""
	InReview      Place = "review"
	InDescription Place = "description"

	// These imply a command that nobody typed on the pull request.
	InButton   Place = "auto-merge"
	InApproval Place = "approval" // under auto-queue
	InStack    Place = "stack"    // by /merge stack on one above
)

// CommandName is a command's word, in lower case and without the slash.
type CommandName string

// Command is one thing that someone asks for in a comment, a review or the description.
type Command struct {
	Name    CommandName
	Alias   CommandName // the word that was typed, where it stands for another
	Arg     string      // the words after the name, with one space between them; a stop's reason is left out
	Unclear bool        // it may not be meant, as in "/merge?", so it is answered and never carried out

	In      Place
	Comment CommentID
	Commit  SHA // that its review is of
	By      Login
	At      time.Time
	Edited  bool   // its text was; anyone who can push can edit a comment, which keeps its author and time
	Void    bool   // it may have been carried out, and no longer stands: its review was dismissed, for one
	Above   Number // where one that is InStack was given
	Button  bool   // it is InStack, and stands for turning auto-merge off there
	Astray  bool   // it is a /merge stack, and nothing shows that it ever led down to here

	Alone, Stack bool      // the words that may follow /merge
	Delegated    time.Time // when its author was given the right to it, if they have none of their own

	Answered bool
	Denial   Denial // empty if it is accepted
}

// Word is the command as its author knows it.
func (c Command) Word() string { return string(cmp.Or(c.Alias, c.Name)) }
