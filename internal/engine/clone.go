package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/git/assemble"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// clone is the run's private repository. It stays empty until something is built.
type clone struct {
	gh         *github.Client
	signingKey []byte
	repo       *git.Repo
	builder    *assemble.Builder
	parsed     []parsedWorkflows
}

func (c *clone) open(ctx context.Context, self queue.Login) error {
	if c.repo != nil {
		return nil
	}
	repo, err := git.Open(ctx, git.Options{URL: c.gh.URL() + ".git", Token: c.gh.Token, SigningKey: c.signingKey,
		Committer: git.Identity{Name: string(self), Email: c.gh.NoReply(self)}})
	if err == nil {
		c.repo, c.builder = repo, assemble.New(repo)
	}
	return err
}

func (c *clone) close() {
	if c.repo != nil {
		c.repo.Close()
	}
}

func pullsOf(s *decide.State, numbers []queue.Number) []queue.PullRequest {
	return queue.Map(numbers, func(n queue.Number) queue.PullRequest { return *s.Repo.Pulls[n] })
}

func (a applier) inspect(ctx context.Context, s *decide.State, e queue.Inspect) (found queue.Inspection, err error) {
	if found.Findings, err = a.clone.builder.Inspect(ctx, s.Tip().SHA, pullsOf(s, e.Pulls)); err != nil {
		return found, err
	}
	found.Refs, err = a.clone.builder.TrialRefs(ctx)
	return found, err
}

func (a applier) findChangers(ctx context.Context, s *decide.State, e queue.FindChangers) ([]queue.Number, error) {
	head := func(n queue.Number) queue.SHA { return s.Repo.Pulls[n].Head }
	changed, err := a.clone.builder.ChangedFiles(ctx, s.Tip().SHA, pullsOf(s, e.Pulls), nil)
	return queue.Filter(e.Pulls, func(n queue.Number) bool { return slices.Contains(changed[head(n)], e.Path) }), err
}

func (a applier) build(ctx context.Context, s *decide.State, e queue.Build) (any, error) {
	var trials []queue.PushTrial
	for _, t := range e.Trials {
		spec := assemble.Spec{Record: t.Record, Onto: t.Onto, Add: pullsOf(s, t.Add)}
		spec.Record.Started = a.gh.Now()
		for _, stem := range trials {
			if stem.Record.ID == t.Stem {
				spec.Onto, spec.Record.Members = cmp.Or(stem.Record.Exact, stem.Tip), stem.Record.Members
			}
		}
		options := a.assembleOptions(s)
		if t.Record.Purpose == queue.Try { // which needs no owner's approval
			options.MayChange = nil
		}
		made, err := a.clone.builder.Build(ctx, options, spec)
		if err == nil && len(made.Obstacles) == 0 && options.RecordTrees {
			made, err = a.rebuildIfAstray(ctx, s, spec, made)
		}
		if err != nil || len(made.Obstacles) > 0 {
			return made.Obstacles, err
		}
		trials = append(trials, queue.PushTrial{Record: made.Record, Tip: made.Tip})
	}
	return trials, nil
}

// rebuildIfAstray is for a trial on top of one that has the base's tree and not its history, as after a merge by GitHub.
// A head that shares more of that history can merge differently there, and the trial could never land. It then goes on a
// copy of that one, made on the base.
func (a applier) rebuildIfAstray(
	ctx context.Context, s *decide.State, spec assemble.Spec, made assemble.Built,
) (assemble.Built, error) {
	root, options := spec.Record.Root, a.assembleOptions(s)
	if len(spec.Record.Members) == 0 || len(spec.Add) == 0 {
		return made, nil
	}
	if shared, err := a.clone.repo.MergeBases(ctx, root, spec.Onto); err != nil || slices.Contains(shared, root) {
		return made, err
	}
	all := pullsOf(s, queue.Map(made.Record.Members, func(m queue.Member) queue.Number { return m.Pull }))
	_, err := a.clone.builder.VerifyTrees(ctx, options, root, cmp.Or(made.Record.Exact, made.Tip), all)
	if !errors.Is(err, assemble.ErrForged) {
		return made, err
	}
	below := assemble.Spec{Record: spec.Record, Onto: root, Add: all[:len(spec.Record.Members)]}
	below.Record.Members = nil
	stem, err := a.clone.builder.Build(ctx, options, below)
	if err != nil || len(stem.Obstacles) > 0 {
		return stem, err
	}
	spec.Onto, spec.Record.Members = cmp.Or(stem.Record.Exact, stem.Tip), stem.Record.Members
	return a.clone.builder.Build(ctx, options, spec)
}

func (a applier) verify(ctx context.Context, s *decide.State, e queue.Verify) (v queue.Verification, err error) {
	builder, base, members := a.clone.builder, s.Tip().SHA, pullsOf(s, e.Pulls)
	if o := a.assembleOptions(s); o.RecordTrees {
		v.Trees, err = builder.VerifyTrees(ctx, o, base, e.Lands, members)
	} else {
		err = builder.Verify(ctx, o, base, e.Lands, members)
	}
	if err == nil {
		err = builder.VerifyShown(ctx, base, e.Root, e.Tip, e.Lands)
	}
	if errors.Is(err, assemble.ErrForged) {
		return queue.Verification{Forged: err}, nil
	}
	v.Commits = map[queue.Number]queue.Commit{}
	for next := []queue.SHA{e.Lands}; err == nil && len(next) > 0 && next[0] != base && len(v.Commits) < len(members); {
		var commit git.Commit
		commit, err = a.clone.repo.ReadCommit(ctx, next[0])
		if n, _, ok := stored.LandedPull(commit.Message); ok && slices.Contains(e.Pulls, n) && v.Commits[n].SHA == "" {
			v.Commits[n] = commit.Commit
		}
		next = commit.Parents
	}
	return v, err
}
