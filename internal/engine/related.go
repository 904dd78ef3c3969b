package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// lateReviews looks further for the pull requests that were asked to merge without a comment.
func (r *reader) lateReviews(ctx context.Context, repo *decide.Repo, first github.Reviewed, now time.Time) (err error) {
	since, pages := repo.ReviewsToRead(r.run, now)
	if repo.Reviewed, err = r.gh.ReviewedSince(ctx, first, since, pages); err != nil {
		return err
	}
	found, err := r.gh.ReadPulls(ctx, repo.SelectOnly(repo.LateAsks(r.run, now)))
	maps.Copy(repo.Pulls, found.Pulls)
	return err
}

// related reads what the pull requests are stacked on, or depend on.
func (r *reader) related(ctx context.Context, repo *decide.Repo, trials []*decide.TrialBranch) error {
	for {
		repo.Quota = r.gh.Quota()
		next, more := repo.NextRelated(r.run, trials)
		if !more {
			return nil
		}
		if err := r.links(ctx, repo, next); err != nil {
			return err
		}
		found, err := r.gh.ReadPulls(ctx, repo.SelectOnly(next.Pulls))
		repo.TakeRelated(next.Pulls, found)
		for _, name := range slices.Sorted(maps.Keys(next.Foreign)) {
			if err == nil {
				var pulls map[queue.Number]queue.PullRequest
				pulls, err = r.gh.Foreign(ctx, name, next.Foreign[name], repo.Private)
				repo.TakeForeign(name, pulls)
			}
		}
		if err != nil {
			return err
		}
	}
}

func (r *reader) links(ctx context.Context, repo *decide.Repo, next decide.Related) error {
	if err := r.likelyWriters(ctx, repo, next.People); err != nil {
		return err
	}
	for _, branch := range next.Logs {
		pushes, err := r.gh.Pushes(ctx, r.gh.Repository(), branch)
		if err != nil {
			return err
		}
		repo.TakeLog(branch, pushes)
	}
	uses, err := r.gh.BranchUses(ctx, next.Branches)
	repo.TakeBranches(uses)
	return err
}

// lateLinks reads what the chains have come to need. Each answer may lead further down.
func (r *reader) lateLinks(ctx context.Context, f *decide.Facts) error {
	for next, more := f.NextLate(); more; next, more = f.NextLate() {
		if err := r.links(ctx, f.Repo, next); err != nil {
			return err
		}
		f.Repo.FollowChains()
	}
	return nil
}

// comparisons asks git what consents depend on.
func (r *reader) comparisons(ctx context.Context, f *decide.Facts) error {
	asked := f.Comparisons()
	var answers []bool
	var refuted []refutation
	for _, c := range asked {
		if err := r.clone.open(ctx, f.Repo.Self); err != nil {
			return err
		}
		confirmed, err := r.clone.builder.Confirm(ctx, f.Tip().SHA, c.Below, c.Comparison)
		if err != nil {
			return err
		}
		if answers = append(answers, confirmed); !confirmed && c.Claim != queue.HoldsNoDropped {
			refuted = append(refuted, refutation{c.Comparison, f.Tip().SHA})
		}
	}
	if err := r.checkTip(ctx, f, refuted); err != nil {
		return err
	}
	f.Repo.TakeAnswers(asked, answers)
	return nil
}

// refutation is git's no to a comparison, with the base at some commit.
type refutation struct {
	queue.Comparison
	tip queue.SHA
}

// checkTip asks git for the base's tip before a new refutation is believed. If the API's was an old one, all that a
// head has taken from the base since would pass for its own change, and cost its consent.
func (r *reader) checkTip(ctx context.Context, f *decide.Facts, refuted []refutation) error {
	if !slices.ContainsFunc(refuted, func(no refutation) bool { return !r.refuted[no] }) {
		return nil
	}
	if tip, err := r.clone.repo.Tip(ctx, f.Base); err != nil || tip != f.Tip().SHA {
		return cmp.Or(err, queue.ErrRaced)
	}
	for _, no := range refuted {
		r.refuted[no] = true
	}
	return nil
}

// buttonUsers looks up those who have used the auto-merge button, once the rules have shown that it counts.
func (r *reader) buttonUsers(ctx context.Context, f *decide.Facts) error {
	if !f.HearsButton() {
		return nil
	}
	return r.writers(ctx, f)
}
