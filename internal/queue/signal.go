package queue

import (
	"strings"
	"time"
)

// Source says which of GitHub's three mechanisms reported a signal.
type Source string

// The sources.
const (
	FromStatus   Source = "status"
	FromCheckRun Source = "check-run"
	FromWorkflow Source = "workflow"
)

// Outcome is how a signal stands.
type Outcome string

// The outcomes.
const (
	OutcomeMissing   Outcome = "missing" // required, but never reported
	OutcomePending   Outcome = "pending"
	OutcomeSuccess   Outcome = "success"
	OutcomeFailure   Outcome = "failure"
	OutcomeSkipped   Outcome = "skipped" // or neutral
	OutcomeCancelled Outcome = "cancelled"
)

// Signal is one status, check run or workflow run on a commit.
type Signal struct {
	Source     Source
	Name       string // a context, a check's name, or a workflow's file name
	Producer   string // tells namesakes apart: the app, and for Actions the workflow file
	App        int64  // the App behind a check run or a status, if that is known
	ID         int64  // of the check run (for Actions, the job) or the workflow run
	Node       string // a check run's id in GraphQL
	Run        int64  // the workflow run that a job belongs to
	Event      string // what started that run
	Branch     Branch // that it ran on, if GitHub says
	Outcome    Outcome
	RunOutcome Outcome // of the run that a job belongs to
	MayFail    bool    // its workflow lets this job fail, by continue-on-error; known only where it matters
	Fatal      bool    // this job's failure is sure to fail its run; known only where it matters
	Stopped    bool    // the queue stopped its run for the Fatal jobs, so no other failure in it counts
	Creator    Login   // of a status
	Text       string
	URL        string
	Started    time.Time
	At         time.Time // when it last changed
	Steps      []Step    // of a job; read only where blame depends on them
}

// Step is one step of an Actions job.
type Step struct {
	Name    string
	Outcome Outcome
}

// Requirement is one thing that must pass on a commit.
type Requirement struct {
	Name     string
	Workflow bool  // Name is a workflow file, whose whole run must succeed
	App      int64 // if set, only what this App reports counts
	ByRule   bool  // the base's rules ask for it, and the config does not
}

// Is reports whether two requirements name the same workflow or check.
func (r Requirement) Is(other Requirement) bool {
	return r.Workflow == other.Workflow && strings.EqualFold(r.Name, other.Name)
}

// Result is how one requirement stands on a commit.
type Result struct {
	Requirement
	Outcome  Outcome
	URL      string
	At       time.Time
	TimedOut bool
	Late     bool     // a rule asks for it, and it has not started though the rest passed a while ago
	Jobs     []Signal // the check runs that failed
}

// ActionsApp is the App behind GitHub Actions on github.com.
const ActionsApp = 15368
