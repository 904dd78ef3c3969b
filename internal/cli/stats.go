package cli

import (
	"context"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/stats"
)

// readStats works out the history of each base. They share one reading of the activity log, and its limits.
func readStats(ctx context.Context, c *github.Client, view queue.View, file *config.File) ([]stats.History, error) {
	created, more, err := c.Creations(ctx, stats.Start(view.Now))
	if err != nil || len(view.Bases) == 0 {
		return nil, err
	}
	var all []*stats.Facts
	for _, base := range view.Bases {
		f := stats.NewFacts(base, file.For(base.Base, base.Default), view.Now)
		if err := readLine(ctx, c, f, base); err != nil {
			return nil, err
		}
		all = append(all, f)
	}
	for _, old := range stats.OtherBases(all, created) {
		name, err := c.BranchName(ctx, old)
		if err == nil && name != old {
			var moves []queue.Activity
			moves, err = c.Moves(ctx, old, stats.ReadFrom(stats.Start(view.Now)))
			stats.AddRenamed(all, old, name, moves, created)
		}
		if err != nil {
			return nil, err
		}
	}
	stats.AddBranches(all, created, more)
	var histories []stats.History
	for _, f := range all {
		if err := readTrials(ctx, c, f); err != nil {
			return nil, err
		}
		histories = append(histories, stats.Derive(*f))
	}
	return histories, nil
}

func readLine(ctx context.Context, c *github.Client, f *stats.Facts, base queue.BaseQueue) error {
	commits, more, err := c.Ancestors(ctx, base.Tip, stats.ReadFrom(f.Since))
	if err != nil {
		return err
	}
	if more && len(commits) > 0 && commits[len(commits)-1].At.After(f.Since) {
		f.Since = commits[len(commits)-1].At
	}
	moves, err := c.Moves(ctx, base.Base, stats.ReadFrom(f.Since))
	f.AddLine(base.Tip, commits, moves)
	return err
}

// readTrials reads a base's trials, the pull requests that they landed and, if those need them, its rules.
func readTrials(ctx context.Context, c *github.Client, f *stats.Facts) error {
	tips, err := c.Commits(ctx, stats.Tips(f.Branches))
	if err != nil {
		return err
	}
	signals, err := c.Signals(ctx, f.AddTrials(tips))
	if err != nil {
		return err
	}
	jobs := f.JobsForSteps(signals)
	steps, err := c.Steps(ctx, queue.Map(jobs, func(job *queue.Signal) string { return job.Node }))
	if err != nil {
		return err
	}
	for _, job := range jobs {
		job.Steps = steps[job.Node]
	}
	f.JudgeTrials(signals)
	if f.Pulls, err = c.Timelines(ctx, f.MaybeLanded(), len(f.BlockMilestones) > 0); err != nil || !f.NeedsRules() {
		return err
	}
	base, err := c.Base(ctx, f.Names[0], "")
	if err == nil {
		f.Rules, err = c.Rules(ctx, f.Names[0], base.Rules)
	}
	return err
}

// readRunTime is how long CI took on the trial that is now a base's tip, or 0 if nothing shows that. On a quiet
// queue nothing else does, since no trial starts while an earlier one is there to learn from.
func readRunTime(ctx context.Context, c *github.Client, base queue.BaseQueue) (time.Duration, error) {
	commits, err := c.Commits(ctx, []queue.SHA{base.Tip})
	record, notTrial := stored.ParseRecord(commits[base.Tip].Message)
	if err != nil || notTrial != nil || record.Base != base.Base {
		return 0, err
	}
	tested, err := readTested(ctx, c, record, base.Tip)
	if err != nil {
		return 0, err
	}
	all, err := c.Signals(ctx, []queue.SHA{tested})
	signals := checks.OnBranch(all[tested], stored.BranchName(record.Base, record.ID))
	required := stats.Applying(base.Required, record, signals)
	if err != nil || !stats.FromOutside(signals, required...) {
		return stats.RunTime(required, signals, record.Started, time.Time{}), err
	}
	moves, err := c.Moves(ctx, base.Base, record.Started)
	if err != nil || len(moves) == 0 {
		return 0, err
	}
	return stats.RunTime(required, signals, record.Started, moves[0].At), nil
}

// readTested finds the commit that CI tested for one that landed. Only the activity log remembers a one-commit trial's.
func readTested(ctx context.Context, c *github.Client, r queue.Record, landed queue.SHA) (queue.SHA, error) {
	if !r.Selective {
		return landed, nil
	}
	moves, err := c.Moves(ctx, stored.BranchName(r.Base, r.ID), stats.ReadFrom(r.Started))
	for _, tip := range stats.Tips(moves) {
		if strings.Trim(string(tip), "0") != "" { // not the branch's deletion
			return tip, err
		}
	}
	return landed, err
}
