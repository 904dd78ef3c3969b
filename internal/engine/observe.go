package engine

import (
	"cmp"
	"context"
	"errors"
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
	controls  map[queue.SHA]queue.Commit
	refuted   map[refutation]bool
}

func newReader(o Options, clone *clone, log *logger, run *decide.Run) *reader {
	return &reader{options: o, gh: o.GitHub, clone: clone, log: log, run: run, rules: map[queue.Branch]cachedRules{},
		changes: changeCache{}, apps: map[queue.Login]int64{}, workflows: map[queue.SHA]actions.Set{},
		replaced: map[string][]queue.Signal{}, steps: map[jobKey][]queue.Step{}, controls: map[queue.SHA]queue.Commit{},
		refuted: map[refutation]bool{}}
}

// observe reads everything, for every base of the cycle, before anything is written.
func (r *reader) observe(ctx context.Context, c *decide.Cycle) (readable []*decide.Facts, err error) {
	overview, err := r.gh.Overview(ctx, config.Path, stored.BranchPrefix)
	if err != nil {
		return nil, err
	}
	began := r.gh.Now()
	repo := &decide.Repo{Name: r.gh.Repository(), URL: r.gh.URL(), Self: overview.Viewer, Private: overview.Private,
		DefaultBranch: overview.DefaultBranch, Recent: overview.Recent, Open: overview.Open,
		Reviewed: overview.Reviewed.Outlines, DeletesBranches: overview.DeletesBranches,
		Writers: map[queue.Login]bool{}, Admins: map[queue.Login]bool{}}
	if repo.Config, err = r.options.Config(overview.Config); err != nil {
		return nil, decide.ConfigError{Err: err}
	}
	r.run.SeeConfig(overview.Config)
	if err := r.afterMergeRefs(ctx, repo, overview.Branches); err != nil {
		return nil, err
	}
	branches := decide.ReadBranches(overview.Branches, began)
	r.run.SeeBranches(branches, began)
	if err := r.pulls(ctx, repo, branches, overview.Reviewed, began); err != nil {
		return nil, err
	}
	bases := c.Serves(decide.Bases(r.run, repo, branches, began), began)
	if err := r.writers(ctx, bases...); err != nil {
		return nil, err
	}
	lines, err := r.gh.Bases(ctx, decide.BasesToRead(bases, overview.DefaultTip))
	if err == nil {
		err = r.allTrialSignals(ctx, bases)
	}
	if err != nil {
		return nil, err
	}
	for i, f := range bases {
		if repo.Quota = r.gh.Quota(); f.CanWait(len(bases)) {
			repo.Partial = true
			continue
		}
		switch err := r.base(ctx, f, lines, decide.RulesLast(len(bases))); {
		case err == nil:
			f.Now, readable = r.gh.Now(), append(readable, f)
		case i > 0 && decide.IsPermanent(err): // anyone can open a pull request for another base
			r.log.add(queue.Fault(err))
			c.Leave(f, err)
		case len(bases) == 1 || errors.As(err, new(decide.ConfigError)) || !c.Fail(f, err):
			return nil, err
		default:
			r.log.add(decide.LeftForNow(f.Base, err))
		}
	}
	return readable, nil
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

func (r *reader) pulls(
	ctx context.Context, repo *decide.Repo, branches []*decide.TrialBranch, reviewed github.Reviewed, now time.Time,
) error {
	if err := r.news(ctx, repo, now); err != nil {
		return err
	}
	owingPicks, err := r.owingPicks(ctx, repo)
	if err != nil {
		return err
	}
	selection, points := repo.Select(r.run, branches, owingPicks, now), r.gh.Points()
	found, err := r.gh.ReadPulls(ctx, selection)
	if err == nil {
		err = r.run.Unreadable(found.Unreadable, branches)
	}
	if err != nil {
		return err
	}
	for _, n := range slices.Sorted(maps.Keys(found.Unreadable)) {
		r.log.add(queue.Fault(found.Unreadable[n]))
	}
	repo.TakePulls(r.run, found, r.gh.Points()-points, now)
	if err = r.lateReviews(ctx, repo, reviewed, now); err == nil {
		err = r.related(ctx, repo, branches)
	}
	if err == nil {
		err = r.recallWrites(ctx, repo, now)
	}
	if err != nil {
		return err
	}
	assignments, err := r.gh.Assignments(ctx, repo.NeedAssignments(now))
	for n, assignment := range assignments {
		repo.Pulls[n].Assignment = assignment
	}
	return err
}

// recallWrites counts those of earlier runs, once.
func (r *reader) recallWrites(ctx context.Context, repo *decide.Repo, now time.Time) (err error) {
	updated := repo.Recent
	if !r.recalled && repo.MergesHidden(now) {
		updated, err = r.gh.Updated(ctx, now.Add(-time.Hour))
	}
	if !r.recalled && err == nil {
		r.gh.Pace().Recall(repo.EarlierWrites(r.run, updated, now))
		r.recalled = true
	}
	return err
}

// news reads what shows which pull requests are worth reading: the comments, who wrote them, and what has changed.
func (r *reader) news(ctx context.Context, repo *decide.Repo, now time.Time) error {
	enough := func(pages int) bool { return r.run.EnoughComments(pages, r.gh.Quota()) }
	short, err := r.gh.RecentComments(ctx, r.run.CommentsSince(now), r.run.SeeComment, enough)
	if err != nil {
		return err
	}
	r.run.SawComments(now, short)
	if since, updated := r.run.UpdatesSince(), repo.Recent; !since.IsZero() {
		if !updated.Reach(since) {
			if updated, err = r.gh.Updated(ctx, since); err != nil {
				return err
			}
		}
		r.run.SeeUpdates(updated)
	}
	repo.Quota = r.gh.Quota()
	writers, err := r.gh.Writers(ctx, repo.Commanders(r.run, now))
	repo.TakeWriters(r.run, writers)
	return err
}

func (r *reader) base(
	ctx context.Context, f *decide.Facts, lines map[queue.Branch]github.Base, rulesLast time.Duration,
) error {
	base := lines[f.Base]
	switch {
	case !f.Served:
		return nil
	case f.Tip().SHA != "": // it is idle
		if !f.RequiresNothing() {
			return nil
		}
		return r.baseRules(ctx, f, queue.Rules{}, rulesLast)
	case len(base.Line) == 0 && f.Base == r.run.Base:
		return decide.ConfigError{Err: fmt.Errorf("%s has no branch %q", r.gh.Repository(), f.Base)}
	case len(base.Line) == 0:
		f.Served = false
		return nil
	}
	f.Pause = base.Pause
	f.SetHistory(base.Line)
	if err := r.baseRules(ctx, f, base.Rules, rulesLast); err != nil {
		return err
	}
	type read = func(context.Context, *decide.Facts) error
	// A head's push is told from GitHub's rebase by git, and a delegate's earlier head by the pushes.
	for _, read := range []read{r.unmarkedLandings, r.judgeableSignals, r.jobSteps, r.buttonUsers, r.comparisons,
		r.changedFiles, r.allHeadSignals, r.pushes, r.comparisons} {
		if err := read(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

// reread observes a trial's members again, just before they land.
func (r *reader) reread(ctx context.Context, f *decide.Facts, members []queue.Number) error {
	wanted := f.Repo.ToReread(members)
	fresh, err := r.gh.Pulls(ctx, f.Repo.SelectOnly(wanted))
	if err != nil || len(fresh) != len(wanted) || f.Overtaken(fresh) {
		return cmp.Or(err, queue.ErrRaced)
	}
	f.Repo.TakeReread(fresh)
	if err = r.lateLinks(ctx, f); err == nil {
		err = r.writersBefore(ctx, members, f)
	}
	if err == nil {
		err = r.comparisons(ctx, f)
	}
	if err == nil {
		err = r.changedFiles(ctx, f)
	}
	if err != nil {
		return err
	}
	return r.headSignals(ctx, f, wanted)
}

type cachedRules struct {
	classic, rules queue.Rules
	read           time.Time
}

func (r *reader) baseRules(ctx context.Context, f *decide.Facts, classic queue.Rules, last time.Duration) (err error) {
	cached := r.rules[f.Base]
	f.Rules = cached.rules
	if f.Now.Sub(cached.read) >= last || !reflect.DeepEqual(cached.classic, classic) {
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
