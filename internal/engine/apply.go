package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// applyFunc carries out one effect that was decided from a state.
type applyFunc func(context.Context, *decide.State, queue.Effect) queue.Applied

// dryRun is an apply that writes nothing. It also leaves out the questions that are about its writes.
func dryRun(gh *github.Client, apply applyFunc) applyFunc {
	return func(ctx context.Context, s *decide.State, effect queue.Effect) queue.Applied {
		switch effect.(type) {
		case queue.Write, queue.Reread, queue.AwaitWriteSlot, queue.ConfirmBase, queue.ReadJobLog:
			return queue.Applied{Effect: effect, At: gh.Now(), Planned: true}
		}
		return apply(ctx, s, effect)
	}
}

// applier is the only thing that writes to GitHub.
type applier struct {
	gh     *github.Client
	clock  github.Clock
	clone  *clone
	reader *reader
}

func (a applier) apply(ctx context.Context, s *decide.State, effect queue.Effect) queue.Applied {
	r := queue.Applied{Effect: effect}
	if write, ok := effect.(queue.Write); ok {
		r.Value, r.Err = a.write(ctx, s, write)
	} else {
		r.Value, r.Err = a.ask(ctx, s, effect)
	}
	r.At = a.gh.Now()
	return r
}

func (a applier) write(ctx context.Context, s *decide.State, effect queue.Write) (any, error) {
	switch e := effect.(type) {
	case queue.AddLabel:
		return nil, a.gh.AddLabel(ctx, e.Pull, e.Label)
	case queue.RemoveLabel:
		return a.gh.RemoveLabel(ctx, e.Pull, e.Label)
	case queue.Assign:
		change := a.gh.Assign
		if e.Review {
			change = a.gh.RequestReview
		}
		done, err := change(ctx, e.Pull, e.Who, e.Remove)
		return nil, unless(done, queue.ErrDeclined, err)
	case queue.SetStatus:
		return a.gh.SetStatus(ctx, e.Commit, e.Status)
	case queue.PostComment:
		return a.gh.Comment(ctx, e.Pull, e.Body)
	case queue.EditComment:
		return nil, a.gh.EditComment(ctx, e.ID, e.Body)
	case queue.ClosePull:
		head, base, err := a.gh.Close(ctx, e.Pull)
		pr := s.Repo.Pulls[e.Pull]
		return nil, unless(head == pr.Head && (base == pr.Base || base == pr.Trunk()), queue.ErrChanged, err)
	case queue.ReopenPull:
		return nil, a.gh.Reopen(ctx, e.Pull)
	case queue.Retarget:
		return nil, a.gh.Retarget(ctx, e.Pull, e.To)
	case queue.DisableAutoMerge:
		return nil, a.gh.DisableAutoMerge(ctx, *s.Repo.Pulls[e.Pull])
	case queue.CloseIssue:
		return nil, a.gh.CloseIssue(ctx, e.Issue)
	case queue.OpenPull:
		n, err := a.gh.OpenPull(ctx, e.Head, e.Base, e.Title, e.Body)
		if queue.Refused(err) { // another run may have opened it just now
			other, readErr := a.gh.PullFrom(ctx, e.Head)
			return other, cmp.Or(readErr, err)
		}
		return n, err
	case queue.PutIssue:
		if e.Number == 0 {
			return a.gh.OpenIssue(ctx, e.Title, e.Body, e.Label)
		}
		return nil, a.gh.EditIssue(ctx, e.Number, e.Body)
	case queue.Dispatch:
		return nil, a.gh.Dispatch(ctx, e.Workflow, e.Branch, e.Inputs)
	case queue.CancelRun:
		return nil, a.gh.CancelRun(ctx, e.Run)
	case queue.MergePull:
		return a.merge(ctx, s, e)
	}
	if err := a.clone.open(ctx, s.Repo.Self); err != nil {
		return nil, err
	}
	return a.push(ctx, s, effect)
}

func (a applier) push(ctx context.Context, s *decide.State, effect queue.Write) (any, error) {
	repo := a.clone.repo
	create := func(id queue.TrialID, tip, exact queue.SHA) error {
		var with []git.Target
		if exact != "" {
			with = append(with, git.Target{Ref: stored.ExactRef(s.Base, id), Commit: exact})
		}
		created, err := repo.CreateRef(ctx, stored.BranchName(s.Base, id).Ref(), tip, with...)
		return unless(created, queue.ErrRaced, err)
	}
	switch e := effect.(type) {
	case queue.PushTrial:
		return nil, create(e.Record.ID, e.Tip, e.Record.Exact)
	case queue.TestPush:
		tip, obstacle, err := a.clone.builder.TestMerge(ctx, a.assembleOptions(s), s.Tip().SHA, s.Repo.Pulls[e.Pull])
		if err != nil || obstacle != nil {
			return nil, err
		}
		return tip, create(e.As, tip, "")
	case queue.CreateRef:
		return repo.CreateRef(ctx, e.Ref, e.Commit)
	case queue.DeleteTrials:
		if e.BaseAt != "" {
			listed, err := repo.ListRefs(ctx, string(s.Base.Ref()))
			if err != nil || listed.Others[s.Base.Ref()] != e.BaseAt {
				return nil, cmp.Or(err, queue.ErrRaced)
			}
		}
		return nil, repo.Delete(ctx, e.Refs)
	case queue.DeleteBranch:
		return nil, repo.Delete(ctx, map[queue.Ref]queue.SHA{e.Branch.Ref(): e.At})
	case queue.MoveBase:
		moved, err := repo.Advance(ctx, s.Base, e.From, e.To)
		if errors.Is(err, git.ErrMoved) {
			err = nil
		}
		return nil, unless(moved, queue.ErrRaced, err)
	}
	return nil, fmt.Errorf("no way to apply %T", effect)
}

// unless gives failure for a call that had no error, and yet did not do what was wanted.
func unless(done bool, failure, err error) error {
	if err == nil && !done {
		return failure
	}
	return err
}

func (a applier) ask(ctx context.Context, s *decide.State, effect queue.Effect) (any, error) {
	switch e := effect.(type) {
	case queue.LogEntry:
		return nil, nil
	case queue.GiveUp:
		return nil, e.Err
	case queue.Reread:
		return nil, a.reader.reread(ctx, s.Facts, e.Pulls)
	case queue.AwaitWriteSlot:
		err := a.awaitWriteSlot(ctx)
		return nil, unless(a.gh.Now().Before(e.Deadline), queue.ErrTooLate, err)
	case queue.ConfirmBase:
		return nil, a.confirmBase(ctx, s.Base, e.Tips)
	case queue.ReadMerge:
		return a.gh.MergeOf(ctx, *s.Repo.Pulls[e.Pull])
	case queue.Sleep:
		return nil, a.clock.Sleep(ctx, e.For)
	case queue.ReadRules:
		return a.reader.readRules(ctx, s.Facts, a.reader.rules[s.Base].classic)
	case queue.ReadChange:
		return a.readChange(ctx, s, e)
	case queue.ReadBypass:
		return a.gh.Bypasses(ctx, e.Ruleset)
	case queue.ReadSignals:
		return a.gh.Signals(ctx, e.Commits)
	case queue.CheckUnsigned:
		return a.gh.Unsigned(ctx, e.Commit)
	case queue.ReadRuns:
		return a.readRuns(ctx, s, e)
	case queue.FindSuccessor:
		return a.findSuccessor(ctx, s)
	case queue.ReadOutlines:
		return a.gh.Outlines(ctx, e.Pulls)
	case queue.ReadAttention:
		return a.gh.Attention(ctx, e.Pulls)
	case queue.ReadAuthorship:
		return a.gh.Authorship(ctx, e.Commits)
	case queue.ReadPushes:
		return a.gh.Pushes(ctx, s.Repo.Pulls[e.Pull].HeadRepo, s.Repo.Pulls[e.Pull].HeadBranch)
	case queue.ReadRunBranches:
		return a.gh.PullRuns(ctx, e.Commit)
	case queue.ReadOwnRuns:
		return a.gh.OwnRuns(ctx, *s.Repo.Pulls[e.Pull], e.Since)
	case queue.ReadHeadRuns:
		return a.gh.Runs(ctx, e.Heads)
	case queue.ReadJobLog:
		return a.gh.LogEnd(ctx, e.Job)
	case queue.ReadDeletedTrials:
		return a.gh.LastDeleted(ctx, stored.BranchPrefix+string(s.Base)+"/")
	case queue.ReadLabels:
		return a.gh.Labels(ctx)
	case queue.ReadIssues:
		return a.gh.LabelledIssues(ctx, e.Label)
	case queue.ReadBranchUses:
		return a.gh.BranchUses(ctx, e.Branches)
	case queue.ReadLinkedIssues:
		return a.gh.LinkedIssues(ctx, e.Pulls)
	case queue.ReadTips:
		return a.gh.Tips(ctx, e.Branches)
	}
	if err := a.clone.open(ctx, s.Repo.Self); err != nil {
		return nil, err
	}
	switch e := effect.(type) {
	case queue.Inspect:
		return a.inspect(ctx, s, e)
	case queue.TestMerge:
		_, obstacle, err := a.clone.builder.TestMerge(ctx, a.assembleOptions(s), e.Onto, s.Repo.Pulls[e.Pull])
		return obstacle, err
	case queue.FindAncestors:
		return a.clone.builder.Ancestry(ctx, e.Head, e.Among)
	case queue.ReadFailure:
		return a.readFailure(ctx, s, e)
	case queue.ReadFootprints:
		return a.clone.builder.Footprints(ctx, s.Tip().SHA, e.Heads)
	case queue.FindChangers:
		return a.findChangers(ctx, s, e)
	case queue.Build:
		return a.build(ctx, s, e)
	case queue.Verify:
		return a.verify(ctx, s, e)
	case queue.BuildPick:
		return a.buildPick(ctx, s, e)
	}
	return nil, fmt.Errorf("no way to apply %T", effect)
}

// readRuns also lists those from before a base was renamed, which keep its old name.
func (a applier) readRuns(ctx context.Context, s *decide.State, e queue.ReadRuns) ([]queue.WorkflowRun, error) {
	runs, err := a.gh.WorkflowRuns(ctx, e.For.Workflow, e.For.Branch, e.Since)
	if err != nil || !e.For.AfterMerge || e.For.Branch == s.Base {
		return runs, err
	}
	older, err := a.gh.WorkflowRuns(ctx, e.For.Workflow, s.Base, e.Since)
	return append(runs, older...), err
}

func (a applier) findSuccessor(ctx context.Context, s *decide.State) (queue.Successor, error) {
	name, err := a.gh.BranchName(ctx, s.Base)
	if err != nil {
		return queue.Successor{}, err
	}
	next := queue.Successor{Branch: cmp.Or(name, s.Repo.DefaultBranch), Guessed: name == ""}
	base, err := a.gh.Base(ctx, next.Branch, "")
	next.Line = base.Line
	return next, err
}
