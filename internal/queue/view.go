package queue

import "time"

// View is the whole queue at one moment, for people.
type View struct {
	Repository string // owner/name
	URL        string
	Now        time.Time
	Bases      []BaseQueue
}

// BaseQueue is the queue of one base.
type BaseQueue struct {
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
func (l BaseQueue) Trial(id TrialID) (Trial, bool) {
	for _, t := range l.Trials {
		if t.ID == id {
			return t, true
		}
	}
	return Trial{}, false
}

// LogKind names something that a run did.
type LogKind string

// The deeds.
const (
	DidStart    LogKind = "started"       // Detail is the reason
	DidLand     LogKind = "landed"        // Commit is the new tip
	DidEject    LogKind = "ejected"       //
	DidCancel   LogKind = "cancelled"     //
	DidDiscard  LogKind = "discarded"     // a trial that was not genuine; Detail says how
	DidSetAside LogKind = "set-aside"     //
	DidClose    LogKind = "closed"        // Commit holds its change
	DidReopen   LogKind = "reopened"      //
	DidLabel    LogKind = "labelled"      // Detail is the label
	DidUnlabel  LogKind = "unlabelled"    // Detail is the label
	DidAnswer   LogKind = "answered"      // Detail is the command
	DidAssign   LogKind = "assigned"      // Detail is the command, with its login
	DidPick     LogKind = "cherry-picked" // Pulls is the original and the copy; Detail is the branch
	DidDispatch LogKind = "dispatched"    // Detail is the workflow
	DidWait     LogKind = "waiting"       // Detail is the fault that it sits out
	DidFail     LogKind = "fault"         // Detail is a fault that the run goes on after, and exits 1 for
	DidWarn     LogKind = "warning"       // Detail is the warning
)

// LogEntry is one thing that a run did or, in a dry run, would do.
type LogEntry struct {
	Kind     LogKind
	Base     Branch
	Trial    TrialID
	Purpose  Purpose
	Pulls    []Number
	Commit   SHA
	Detail   string
	Obstacle *Obstacle
	Planned  bool // by a dry run, and not done
}
