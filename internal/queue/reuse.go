package queue

import "time"

// These are the questions that show whether a pull request's own runs can stand for a trial.

// FindAncestors gives the Ancestry of a pull request's head.
type FindAncestors struct {
	question
	Head  SHA
	Among []SHA
}

// Ancestry is what git says of a head.
type Ancestry struct {
	Tree     SHA
	Contains map[SHA]bool // each commit that was asked about
}

// ReadOwnRuns gives the OwnRuns of a pull request.
type ReadOwnRuns struct {
	question
	Pull  Number
	Head  SHA
	Since time.Time // how far back the base's moves matter
	Trial TrialID   // that is to land on them; 0 before it is built
}

// OwnRuns is what CI has said of a head, with all that shows what it tested.
type OwnRuns struct {
	Signals []Signal
	Runs    []PullRun
	// BaseTips is where the base has stood since then, the latest first. It is empty if the log does not say.
	BaseTips []SHA
	// Pushed is when the head last became its branch's. It is read only if the base may have been changed.
	Pushed time.Time
	// SharedUntil is when the last other pull request from the same branch was closed.
	SharedUntil time.Time
	Shared      bool // one is open, or there are too many to list
}

// BaseSince is the last time at which the pull request may have been given another base. It is zero if it never was.
func (pr PullRequest) BaseSince() time.Time {
	since := pr.EventsSince
	for _, e := range pr.Events {
		if e.Kind == Retargeted && e.At.After(since) {
			since = e.At
		}
	}
	return since
}
