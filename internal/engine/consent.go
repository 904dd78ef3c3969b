package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// This file reads what consent depends on, beside the pull requests themselves.

// writers looks up the permissions that matter. They are not kept from cycle to cycle, since access can be taken away.
func (r *reader) writers(ctx context.Context, bases ...*decide.Facts) error {
	return r.writersBefore(ctx, nil, bases...)
}

// writersBefore is that for a landing, which also asks about the strangers who have said to stop it.
func (r *reader) writersBefore(ctx context.Context, landing []queue.Number, bases ...*decide.Facts) error {
	repo := bases[0].Repo
	repo.Quota = r.gh.Quota()
	writers, err := r.gh.Writers(ctx, decide.People(landing, bases...))
	if r.run.StatusOnly && queue.Refused(err, queue.StatusForbidden) {
		writers, err = decide.GuessWriters(bases...), nil
	}
	repo.TakeWriters(r.run, writers)
	return err
}

// likelyWriters looks up some who have done what it takes a role to do.
func (r *reader) likelyWriters(ctx context.Context, repo *decide.Repo, people queue.People) error {
	writers, err := r.gh.Writers(ctx, people)
	if r.run.StatusOnly && queue.Refused(err, queue.StatusForbidden) {
		writers, err = decide.GuessAll(people), nil
	}
	repo.TakeWriters(r.run, writers)
	return err
}

// teams reads those whose approval some pull request needs or, failing that, whether GitHub will ask for it.
// Neither is kept as the rules are: a member can leave, or a bypass be granted, while a trial runs.
func (r *reader) teams(ctx context.Context, f *decide.Facts) (err error) {
	ids := f.RequiredTeams()
	if len(ids) == 0 {
		return nil
	}
	if f.Rules.Teams, err = r.gh.Teams(ctx, ids); err != nil || len(f.Rules.Teams) == len(ids) {
		return err
	}
	// Every ruleset is asked, since a bypass of one is not known to leave the others standing.
	f.Rules.Binding, err = r.gh.BoundBy(ctx, f.Rules.Rulesets)
	return err
}

// pushes learns when heads were pushed, where consent depends on that.
func (r *reader) pushes(ctx context.Context, f *decide.Facts) error {
	wanted := f.PushLookups()
	log, pages, err := r.gh.RecentPushes(ctx, slices.Collect(maps.Values(wanted.Branches)), wanted.Pages)
	f.Repo.Lookups += pages
	for _, pr := range wanted.Pulls {
		switch branch, own := wanted.Branches[pr.Number]; {
		case err != nil:
		case own && len(log[branch]) > 0:
			f.SetPushes(pr, log[branch])
		case pr.HeadRepo == "": // the fork is gone
			f.SetPushes(pr, nil)
		case f.LookupCanWait(pr.Number):
			f.DeferredLookups = append(f.DeferredLookups, pr.Number)
		default:
			err = r.pushesOf(ctx, f, pr)
		}
	}
	return err
}

// pushesOf reads one branch's own log. One fork's trouble stops nothing, unless a trial would be cancelled for it.
func (r *reader) pushesOf(ctx context.Context, f *decide.Facts, pr *queue.PullRequest) error {
	f.Repo.Lookups++
	pushes, err := r.gh.Pushes(ctx, pr.HeadRepo, pr.HeadBranch)
	if err == nil {
		f.SetPushes(pr, pushes)
	} else if errors.Is(err, queue.ErrTransient) {
		r.log.add(queue.Warning(err.Error()))
		if !f.InTrial(pr.Number) {
			return nil
		}
	}
	return err
}

// lookUpDeferred does some of the lookups that the cycle put off, and reports when it has done the last. A cycle for
// every few would read the whole queue each time, and use up the hour's points.
func (r *reader) lookUpDeferred(ctx context.Context, bases []*decide.State) (caughtUp bool, err error) {
	done, left, most := 0, 0, r.run.LookupsPerPoll(r.gh.Quota())
	for _, s := range bases {
		for len(s.DeferredLookups) > 0 && done < most && err == nil {
			err = r.pushesOf(ctx, s.Facts, s.Repo.Pulls[s.DeferredLookups[0]])
			done, s.DeferredLookups = done+1, s.DeferredLookups[1:]
		}
		left += len(s.DeferredLookups)
	}
	return done > 0 && left == 0, err
}
