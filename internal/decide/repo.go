package decide

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// Repo holds the facts of one cycle that all bases share.
type Repo struct {
	Name, URL       string
	Self            queue.Login // the account that the queue acts as
	DefaultBranch   queue.Branch
	Config          *config.File
	Recent          []queue.PullRequest // those updated last, in outline
	Pulls           map[queue.Number]*queue.PullRequest
	AfterMergeRefs  map[queue.Ref]queue.SHA // see stored.OwedRef
	Writers, Admins map[queue.Login]bool    // by Login.Key

	Quota          Quota
	ReservedWrites int // of the bases whose cycle is over
	Lookups        int // requests spent on when heads were pushed

	labels        []queue.Label // nil until a command has needed them
	chores, picks int           // so far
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
