package decide

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/depend"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Repo holds the facts of one cycle that all bases share.
type Repo struct {
	Name, URL       string
	Self            queue.Login // the account that the queue acts as
	DefaultBranch   queue.Branch
	Config          *config.File
	Private         bool
	Recent, Open    queue.Outlines // Recent are in any state, and have their statuses
	Reviewed        queue.Outlines // open ones, with their last reviews
	DeletesBranches bool           // after a merge
	Pulls           map[queue.Number]*queue.PullRequest
	AfterMergeRefs  map[queue.Ref]queue.SHA // see stored.OwedRef
	Writers, Admins map[queue.Login]bool    // by Login.Key

	Partial bool // the token had too little left to read every labelled pull request, or every base

	Quota   queue.Quota
	Lookups int // requests spent on when heads were pushed

	remembered    map[queue.Number]bool // those of Pulls that an earlier cycle read
	ConfigLanded  bool                  // this cycle has changed the config, so the next must follow at once
	related       related
	confirmed     map[queue.Number]depend.Confirmed
	onlyBase      queue.Branch                    // that the run was told to serve
	justLanded    map[queue.Number]bool           // by this cycle, on any base
	rereadAt      time.Time                       // when this cycle last read pull requests again, for any base
	appliedAt     time.Time                       // when its last effect was applied
	displaced     map[queue.Number]stored.Backoff // from a status, by another pull request with the same head
	readFor       map[queue.Number]queue.Branch   // the base that it had when the cycle began, once any is read again
	unread        int                             // pull requests that may have work, and are left to a later cycle
	listCut       bool                            // of labelled pull requests
	unseenSince   time.Time                       // the oldest change that it left unread, if any
	lastRead      time.Time                       // when this run's last cycle began, if it had one
	pointsOnce    int                             // that reading the queue has cost, and will not again in this run
	wrote         bool                            // in this cycle
	labels        []queue.Label                   // nil until a command has needed them
	chores, picks int                             // so far
}

// Dispatches reports whether the token is GITHUB_TOKEN, whose pushes start no workflow.
func (r *Repo) Dispatches() bool { return r.Self.Is(queue.ActionsBot) }

// Any reports whether the settings of some base are like this.
func (r *Repo) Any(like func(config.Settings) bool) bool {
	return slices.ContainsFunc(r.Config.All(), like)
}

func (r *Repo) settings(base queue.Branch) config.Settings {
	return r.Config.For(base, base == r.DefaultBranch)
}
