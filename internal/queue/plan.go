package queue

import "time"

// Entry is an eligible pull request, waiting to land.
type Entry struct {
	Pull      Number
	Ready     time.Time // when it became eligible
	Priority  int       // 0 is ordinary; higher is more urgent
	Hotfix    bool      // ignores a pause, takes a slot at once and runs alone
	After     []Number  // queued pull requests that it depends on; they must be ahead of it in a trial
	Stacked   bool      // it is based on one of those, and is best tested with it
	Later     bool      // it cannot be tested until those have landed
	Alone     bool      // it shares no trial, and those behind it wait for its first
	Unvouched bool      // this head has been set aside before, for failures that nothing could put down to it
	Signs     Signs
	Spared    Scopes // those that a trial of it alone would leave out, as far as is known
	Reusable  bool   // its own runs have passed on the tree that it would land on the base's tip
}

// Conflict says that Pull does not merge in a trial that also holds all of With.
type Conflict struct {
	Pull Number
	With []Number
}

// Limits are the settings that bind the planner.
type Limits struct {
	Trials   int // CI runs at once
	Batch    int // pull requests that one trial adds
	Failures int // failed trials before an ejection
}

// Snapshot is everything that the planner knows about one base.
type Snapshot struct {
	Now       time.Time
	Tip       SHA  // the base's
	TipLanded bool // the tip is what a passed trial tested, with nothing pushed since
	Limits    Limits
	Scopes    int     // how many workflows and checks a trial can run; 0 if none has a path filter, or that is not known
	Paused    bool    // nothing but a hotfix starts or lands
	Closed    bool    // nothing but a hotfix lands, and trials go on
	Entries   []Entry // in queue order
	Trials    []Trial // every batch and control branch, and each Try that is Busy; by ID
	Conflicts []Conflict
	Tries     []Number // pull requests that wait for a Try, oldest first
	FreeID    TrialID  // no new trial gets a lower number, since deleted branches have had those
	// LastLanded is the newest record among the base's recent commits, if there is one.
	LastLanded *Record
}

// Plan is the planner's next step. After one that lands, ejects or sets aside, the caller does that,
// brings the snapshot up to date and asks again; such a plan holds nothing else.
type Plan struct {
	Land     TrialID // 0 for none
	Eject    []Ejection
	SetAside []Impasse
	Cancel   []TrialID // running trials to stop
	Forget   []TrialID // trials that are not Busy and no longer say anything: their branches can go
	Start    []Start
	Stall    *Stall
}

// Ejection is a conviction with its evidence.
type Ejection struct {
	Pull     Number
	Failures []TrialID // every failed trial that counts against it
	Pass     TrialID   // a trial that passed between two of them
	Alone    TrialID   // the later failure, in which it was the only member not landed
}

// Impasse is a pull request that keeps failing alone, where nothing can show that the base is sound.
type Impasse struct {
	Pull    Number
	Alone   TrialID // its last failure
	Part    Part    // that failed there, and that no control has passed
	Control TrialID
	// MayBeMended says that since then the base has been pushed to, or has passed what failed.
	MayBeMended bool
}

// Start is a trial to build and push.
type Start struct {
	ID      TrialID // above every ID in the snapshot
	Purpose Purpose
	Stem    TrialID  // a Landable trial or an earlier Start of this plan; 0 for the base
	Add     []Number // empty for a control
	Reason  string
	Memo    Memo
	Reuse   bool // it adds one Reusable pull request to the base, and runs no CI
	// A control that undoes a trial has that trial's checks, and the tree of Root.
	Undone  Undone
	LeftOut []Requirement
	Root    SHA
}

// StallCause names why the queue is holding back.
type StallCause string

// The causes.
const (
	BaseBroken    StallCause = "base-broken"    // the control failed
	ChecksSilent  StallCause = "checks-silent"  // a required check does not report, even on a control
	CIInterrupted StallCause = "ci-interrupted" // CI keeps cancelling or skipping trials

	// The planner does not see these.
	CheckMissing   StallCause = "check-missing"   // a check that the base's rules require does not start on a trial
	CIRefused      StallCause = "ci-refused"      // GitHub will not start a workflow on a trial
	TrialsRefused  StallCause = "trials-refused"  // GitHub will not take the branch of any trial
	LandingBlocked StallCause = "landing-refused" // GitHub will not let a trial that passed land
	SetupFault     StallCause = "setup-fault"     // trials would not test all that CI tests on a pull request
	RunFailed      StallCause = "run-failed"      // this run could not serve the base
	NotRunning     StallCause = "not-running"     // there has long been work that no run has done
)

// Stall says that the queue holds back, which trial shows why, and when it will try again.
type Stall struct {
	Cause StallCause
	Trial TrialID
	Until time.Time // zero while nothing is queued, since no CI is spent on retesting then
}
