package engine

import (
	"context"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/gate"
	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/git/assemble"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/kube/owners"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// run is one process's work. Its caches only save requests: a fresh run comes to the same answers.
type run struct {
	Options
	gh        *github.Client
	looking   bool // it only finds out how things stand
	result    Result
	repo      *git.Repo
	builder   *assemble.Builder
	arrivals  map[headKey]gate.PushTime
	rules     map[queue.Branch]cachedRules
	changes   map[changeKey]*owners.Change
	started   map[dispatchKey]bool
	refused   map[dispatchKey]time.Time  // when GitHub last refused to start CI
	tipMarks  map[queue.SHA]queue.Signal // the last that it wrote on each tip
	producers producers
	highest   map[queue.Branch]queue.TrialID // the highest trial number that each base is known to have used
	counted   map[queue.Branch]bool          // its deleted trials have been counted in that
	faults    Faults
	recalled  bool // the writes of earlier runs have been counted
}

func newRun(o Options) *run {
	if o.Clock == nil {
		o.Clock = github.SystemClock{}
	}
	if o.Poll <= 0 {
		o.Poll = DefaultPoll
	}
	if o.Config == nil {
		o.Config = func(data []byte) (*config.File, error) { return ParseConfig(config.Path, data) }
	}
	return &run{Options: o, gh: o.GitHub, arrivals: map[headKey]gate.PushTime{}, rules: map[queue.Branch]cachedRules{}, started: map[dispatchKey]bool{},
		changes: map[changeKey]*owners.Change{}, tipMarks: map[queue.SHA]queue.Signal{},
		refused: map[dispatchKey]time.Time{}, producers: newProducers(), highest: map[queue.Branch]queue.TrialID{}, counted: map[queue.Branch]bool{}}
}

// Run serves the queue until nothing is in flight or the wait is over. Its error is what stopped it, or else its Faults.
func Run(ctx context.Context, o Options) (Result, error) {
	r := newRun(o)
	defer r.close()
	err := r.loop(ctx)
	if err == nil && len(r.faults) > 0 {
		err = r.faults
	}
	return r.result, err
}

// Look reads how the queue stands, with a verdict for each of also too, and writes nothing.
func Look(ctx context.Context, o Options, also ...queue.Number) (queue.View, error) {
	o.DryRun, o.Wait, o.Hints = true, 0, also
	r := newRun(o)
	r.looking = true
	defer r.close()
	err := r.loop(ctx)
	return r.result.View, err
}

func (r *run) tell(d queue.LogEntry) {
	d.Planned = r.DryRun
	r.result.Log = append(r.result.Log, d)
	if r.Log != nil {
		r.Log(d)
	}
}

// git opens the run's private repository, which stays empty until something is built.
func (r *run) git(ctx context.Context, self queue.Login) error {
	if r.repo != nil {
		return nil
	}
	repo, err := git.Open(ctx, git.Options{URL: r.gh.URL() + ".git", Token: r.gh.Token, SigningKey: r.SigningKey,
		Committer: git.Identity{Name: string(self), Email: r.gh.NoReply(self)}})
	if err == nil {
		r.repo, r.builder = repo, assemble.New(repo)
	}
	return err
}

func (r *run) close() {
	if r.repo != nil {
		r.repo.Close()
	}
}
