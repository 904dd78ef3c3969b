package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// reader turns what GitHub says into facts. Its caches only save requests: a fresh run comes to the same answers.
type reader struct {
	options Options
	gh      *github.Client
	clone   *clone
	log     *logger
	run     *decide.Run

	recalled  bool // the writes of earlier runs have been counted
	rules     map[queue.Branch]cachedRules
	changes   changeCache
	apps      map[queue.Login]int64
	workflows map[queue.SHA]actions.Set
	replaced  map[string][]queue.Signal // by statusesKey
	steps     map[jobKey][]queue.Step
}

func newReader(o Options, clone *clone, log *logger, run *decide.Run) *reader {
	return &reader{options: o, gh: o.GitHub, clone: clone, log: log, run: run, rules: map[queue.Branch]cachedRules{},
		changes: changeCache{}, apps: map[queue.Login]int64{}, workflows: map[queue.SHA]actions.Set{},
		replaced: map[string][]queue.Signal{}, steps: map[jobKey][]queue.Step{}}
}

// observe reads everything, for every base, before anything is written. It also says when it began.
func (r *reader) observe(ctx context.Context) (readable []*decide.Facts, began time.Time, err error) {
	overview, err := r.gh.Overview(ctx, config.Path, stored.BranchPrefix)
	if err != nil {
		return nil, began, err
	}
	began = r.gh.Now()
	repo := &decide.Repo{Name: r.gh.Repository(), URL: r.gh.URL(), Self: overview.Viewer,
		DefaultBranch: overview.DefaultBranch, Recent: overview.Recent,
		Writers: map[queue.Login]bool{}, Admins: map[queue.Login]bool{}}
	if repo.Config, err = r.options.Config(overview.Config); err != nil {
		return nil, began, decide.ConfigError{Err: err}
	}
	if err := r.afterMergeRefs(ctx, repo, overview.Branches); err != nil {
		return nil, began, err
	}
	branches := decide.ReadBranches(overview.Branches, began)
	if err := r.pulls(ctx, repo, branches, began); err != nil {
		return nil, began, err
	}
	bases := decide.Bases(r.run, repo, branches, began)
	if err := r.writers(ctx, bases...); err != nil {
		return nil, began, err
	}
	for i, f := range bases {
		switch err := r.base(ctx, f, overview.DefaultTip); {
		case err == nil:
			f.Now, readable = r.gh.Now(), append(readable, f)
		case i > 0 && decide.IsPermanent(err): // anyone can open a pull request for another base
			r.log.add(queue.Fault(err))
		default:
			return nil, began, err
		}
	}
	return readable, began, nil
}

// afterMergeRefs adds to tips the trials that may owe a dispatch, and whose branch someone has deleted or moved.
func (r *reader) afterMergeRefs(ctx context.Context, repo *decide.Repo, tips map[queue.Branch]queue.Commit) error {
	if r.run.StatusOnly || !repo.Any(func(s config.Settings) bool { return len(s.AfterMerge) > 0 }) {
		return nil
	}
	lost, err := r.gh.Refs(ctx, stored.OwedPrefix)
	if err != nil {
		return err
	}
	repo.AfterMergeRefs = maps.Clone(lost)
	maps.DeleteFunc(lost, func(ref queue.Ref, tip queue.SHA) bool { return tips[stored.OwedBranch(ref)].SHA == tip })
	commits, err := r.gh.Commits(ctx, slices.Collect(maps.Values(lost)))
	for ref, tip := range lost {
		if commit, found := commits[tip]; found {
			tips[stored.OwedBranch(ref)] = commit
		}
	}
	return err
}

func (r *reader) pulls(ctx context.Context, repo *decide.Repo, branches []*decide.TrialBranch, now time.Time) error {
	comments, err := r.gh.RecentComments(ctx, decide.CommandsSince(now))
	if err != nil {
		return err
	}
	owingPicks, err := r.owingPicks(ctx, repo)
	if err != nil {
		return err
	}
	selection := repo.Select(branches, comments, now)
	selection.Numbers = slices.Concat(r.run.ExtraPulls, selection.Numbers, owingPicks)
	if repo.Pulls, err = r.gh.Pulls(ctx, selection); err != nil {
		return err
	}
	if !r.recalled {
		r.gh.Pace().Recall(repo.EarlierWrites(now))
		r.recalled = true
	}
	assignments, err := r.gh.Assignments(ctx, repo.NeedAssignments(now))
	for n, assignment := range assignments {
		repo.Pulls[n].Assignment = assignment
	}
	return err
}

func (r *reader) base(ctx context.Context, f *decide.Facts, defaultTip queue.SHA) error {
	if !f.Served {
		return nil
	}
	if f.Idle() {
		f.SetHistory([]queue.Commit{{SHA: defaultTip}})
		if !f.RequiresNothing() {
			return nil
		}
		return r.baseRules(ctx, f, queue.Rules{})
	}
	base, err := r.gh.Base(ctx, f.Base, f.Settings.PauseLabel)
	switch {
	case err != nil:
		return err
	case len(base.Line) == 0 && f.Base == r.run.Base:
		return decide.ConfigError{Err: fmt.Errorf("%s has no branch %q", r.gh.Repository(), f.Base)}
	case len(base.Line) == 0:
		f.Served = false
		return nil
	}
	f.Pause = base.Pause
	f.SetHistory(base.Line)
	if err := r.baseRules(ctx, f, base.Rules); err != nil {
		return err
	}
	type read = func(context.Context, *decide.Facts) error
	for _, read := range []read{r.allTrialSignals, r.jobSteps, r.changedFiles, r.allHeadSignals, r.pushes} {
		if err := read(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

// reread observes a trial's members again, just before they land.
func (r *reader) reread(ctx context.Context, f *decide.Facts, members []queue.Number) error {
	fresh, err := r.gh.Pulls(ctx, f.Repo.SelectOnly(members))
	if err != nil || len(fresh) != len(members) {
		return cmp.Or(err, queue.ErrRaced)
	}
	maps.Copy(f.Repo.Pulls, fresh)
	if err := r.writers(ctx, f); err != nil {
		return err
	}
	if err := r.changedFiles(ctx, f); err != nil {
		return err
	}
	return r.headSignals(ctx, f, members)
}

type cachedRules struct {
	classic, rules queue.Rules
	read           time.Time
}

func (r *reader) baseRules(ctx context.Context, f *decide.Facts, classic queue.Rules) (err error) {
	cached := r.rules[f.Base]
	f.Rules = cached.rules
	if f.Now.Sub(cached.read) >= decide.RefreshEvery || !reflect.DeepEqual(cached.classic, classic) {
		f.Rules, err = r.readRules(ctx, f, classic)
		f.RulesFresh = true
	}
	if err != nil || !f.RequiresNothing() {
		return err
	}
	commits := []queue.SHA{f.Tip().SHA}
	if all := f.Pulls(); len(all) > 0 {
		commits = append(commits, all[0].Head)
	}
	signals, err := r.gh.Signals(ctx, commits)
	return cmp.Or(err, f.NoChecks(signals))
}

func (r *reader) readRules(ctx context.Context, f *decide.Facts, classic queue.Rules) (queue.Rules, error) {
	rules, err := r.gh.Rules(ctx, f.Base, classic)
	if err == nil {
		r.rules[f.Base] = cachedRules{classic, rules, f.Now}
	}
	return rules, err
}
