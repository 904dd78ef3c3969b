package queue

import "time"

// View is the whole queue at one moment, for people.
type View struct {
	Repository string // owner/name
	URL        string
	Now        time.Time
	Lanes      []Lane
}

// Lane is the queue of one base.
type Lane struct {
	Base         Branch
	Default      bool
	Tip          SHA
	Limits       Limits
	Required     []Requirement
	AllowSkipped []string // those of Required that pass when skipped
	Pause        *Issue
	Stall        *Stall
	Verdicts     []Verdict // those in the queue first, in its order
	Trials       []Trial
	LastLanded   *Record
}

// Trial finds a trial by its ID.
func (l Lane) Trial(id TrialID) (Trial, bool) {
	for _, t := range l.Trials {
		if t.ID == id {
			return t, true
		}
	}
	return Trial{}, false
}

// DeedKind names something that a run did.
type DeedKind string

// The deeds.
const (
	DidStart    DeedKind = "started"       // Detail is the reason
	DidLand     DeedKind = "landed"        // Commit is the new tip
	DidEject    DeedKind = "ejected"       //
	DidCancel   DeedKind = "cancelled"     //
	DidDiscard  DeedKind = "discarded"     // a trial that was not genuine; Detail says how
	DidSetAside DeedKind = "set-aside"     //
	DidClose    DeedKind = "closed"        // Commit holds its change
	DidReopen   DeedKind = "reopened"      //
	DidLabel    DeedKind = "labelled"      // Detail is the label
	DidUnlabel  DeedKind = "unlabelled"    // Detail is the label
	DidAnswer   DeedKind = "answered"      // Detail is the command
	DidAssign   DeedKind = "assigned"      // Detail is the command, with its login
	DidPick     DeedKind = "cherry-picked" // Pulls is the original and the copy; Detail is the branch
	DidDispatch DeedKind = "dispatched"    // Detail is the workflow
	DidWait     DeedKind = "waiting"       // Detail is the fault that it sits out
	DidFail     DeedKind = "fault"         // Detail is a fault that the run goes on after, and exits 1 for
	DidWarn     DeedKind = "warning"       // Detail is the warning
)

// Deed is one thing that a run did or, in a dry run, would do.
type Deed struct {
	Kind     DeedKind
	Base     Branch
	Trial    TrialID
	Purpose  Purpose
	Pulls    []Number
	Commit   SHA
	Detail   string
	Obstacle *Obstacle
	Planned  bool // by a dry run, and not done
}
