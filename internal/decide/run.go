package decide

import (
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/gate"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// Run is what one process was asked to do, and what it remembers from cycle to cycle. That only saves requests, or
// makes up for reads that lag behind its writes: a fresh run comes to the same answers.
type Run struct {
	StatusOnly   bool // it only finds out how things stand, for a command such as status
	DryRun       bool
	Wait         time.Duration // how long it stays while trials run
	Poll         time.Duration
	Event        Event          // that started it; empty outside Actions
	Signs        bool           // it has a signing key
	Base         queue.Branch   // the only base to serve, if one was named
	ExtraPulls   []queue.Number // pull requests to read besides those that it finds
	ExtraBases   []queue.Branch // bases to read, if they have a queue, though nothing is open against them
	SelfWorkflow string         // the file of the workflow that runs the queue

	pushes          map[pushKey]gate.PushTime
	runBranches     map[int64]string               // by workflow run, the branch whose pull request started it
	dispatched      map[dispatchKey]bool           // by this run, or seen started
	failedAt        map[dispatchKey]time.Time      // when a dispatch was last refused, or got no answer
	markers         map[queue.SHA]queue.Signal     // the last that it wrote on each trial's tip
	lastID          map[queue.Branch]queue.TrialID // the highest trial number known to be used
	deletedRead     map[queue.Branch]bool          // lastID takes in the deleted trials
	unlisted        unlistedTrials
	openedDashboard bool
	watched         bool                 // the last cycle left a trial under test
	lookedUp        map[queue.Login]bool // by Key: those who could not push
	unreadable      map[queue.Number]int // in how many cycles in a row
	wrote           bool
	removed         bool // it has landed the change that takes the queue out of the repository
	memory          memory
	work            map[queue.Branch]work // as each base's last turn left it
}

// NewRun gives a run an empty memory.
func NewRun(r Run) *Run {
	r.pushes, r.markers = map[pushKey]gate.PushTime{}, map[queue.SHA]queue.Signal{}
	r.dispatched, r.failedAt = map[dispatchKey]bool{}, map[dispatchKey]time.Time{}
	r.lastID, r.deletedRead = map[queue.Branch]queue.TrialID{}, map[queue.Branch]bool{}
	r.work, r.memory.comments = map[queue.Branch]work{}, map[queue.Number][]gist{}
	r.memory.awaited, r.runBranches = map[queue.Number]bool{}, map[int64]string{}
	r.lookedUp, r.unreadable = map[queue.Login]bool{}, map[queue.Number]int{}
	r.unlisted = unlistedTrials{}
	return &r
}

// Event is GitHub's name for what starts a workflow.
type Event string

// The events that bear on how long a run stays.
const (
	onDispatch Event = "workflow_dispatch"
	onComment  Event = "issue_comment"
	OnReview   Event = "pull_request_review" // itself, or through the workflow that relays it
)
