package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// allTrialSignals reads what CI has said on the trials of all bases.
func (r *reader) allTrialSignals(ctx context.Context, bases []*decide.Facts) error {
	var branches []*decide.TrialBranch
	var tips, exact []queue.SHA
	for _, f := range bases {
		branches = append(branches, f.Branches...)
	}
	for _, b := range branches {
		if b.Flaw == nil {
			tips = append(tips, b.Tip)
		}
		if b.Lands() != b.Tip {
			exact = append(exact, b.Lands())
		}
	}
	// A forged record may name another trial's tip, whose checks must be read in full.
	exact = slices.DeleteFunc(exact, func(sha queue.SHA) bool { return slices.Contains(tips, sha) })
	signals, err := r.gh.Signals(ctx, tips, exact...)
	for _, b := range branches {
		if b.Signals = signals[b.Tip]; b.Lands() != b.Tip {
			b.OnExact = signals[b.Lands()]
		}
	}
	if err != nil {
		return err
	}
	return r.controlParents(ctx, queue.Filter(branches, (*decide.TrialBranch).NeedsParent))
}

// unmarkedLandings reads some markers again, in one request with the base's tip. A read that lagged behind a landing
// would have its trial deleted with the after-merge workflows still owed.
func (r *reader) unmarkedLandings(ctx context.Context, f *decide.Facts) error {
	for _, b := range f.UnmarkedLandings() {
		pulse, err := r.gh.Pulse(ctx, []queue.SHA{b.Tip}, []queue.Branch{f.Base})
		if err != nil || pulse.Tips[f.Base] != f.Tip().SHA {
			return cmp.Or(err, queue.ErrRaced)
		}
		b.Signals = pulse.Signals[b.Tip]
	}
	return nil
}

// controlParents reads those of some controls. The list of branches leaves parents out, where they would cost a point in
// every cycle.
func (r *reader) controlParents(ctx context.Context, controls []*decide.TrialBranch) error {
	tips := queue.Map(controls, func(b *decide.TrialBranch) queue.SHA { return b.Tip })
	read, err := r.gh.Commits(ctx, queue.Filter(tips, func(tip queue.SHA) bool { return r.controls[tip].SHA == "" }))
	maps.Copy(r.controls, read)
	for _, b := range controls {
		b.CheckParent(r.controls[b.Tip])
	}
	return err
}

// judgeableSignals completes those of one base, now that its rules are known.
func (r *reader) judgeableSignals(ctx context.Context, f *decide.Facts) (err error) {
	for _, b := range f.Branches {
		if err == nil {
			b.Signals, err = r.trialSignals(ctx, f, b, b.Signals)
		}
	}
	return err
}

// jobKey names a job as it stands.
type jobKey struct {
	node    string
	outcome queue.Outcome
}

// jobSteps reads, in one request, the steps of the jobs on which blame depends.
func (r *reader) jobSteps(ctx context.Context, f *decide.Facts) error {
	jobs := f.JobsForSteps()
	unread := queue.Filter(jobs, func(job *queue.Signal) bool { return r.steps[jobKey{job.Node, job.Outcome}] == nil })
	read, err := r.gh.Steps(ctx, queue.Map(unread, func(job *queue.Signal) string { return job.Node }))
	for _, job := range unread {
		r.steps[jobKey{job.Node, job.Outcome}] = read[job.Node]
	}
	for _, job := range jobs {
		job.Steps = r.steps[jobKey{job.Node, job.Outcome}]
	}
	return err
}

// trialSignals completes a read of a trial's tip with all that it takes to judge it. Most reads need nothing more.
func (r *reader) trialSignals(
	ctx context.Context, f *decide.Facts, b *decide.TrialBranch, read []queue.Signal,
) (signals []queue.Signal, err error) {
	signals, open := f.TrialSignals(b, read)
	if !open {
		return signals, nil
	}
	if err = r.weighFailures(ctx, f, b, signals); err == nil && f.MayHideFailure(b, signals) {
		signals, err = r.withReplaced(ctx, b.Tip, signals)
	}
	if err != nil {
		return nil, err
	}
	return signals, r.markApps(ctx, f.ChecksOn(b).OnTrial(signals), signals)
}

func (r *reader) allHeadSignals(ctx context.Context, f *decide.Facts) error {
	return r.headSignals(ctx, f, nil)
}

// headSignals does the same for the heads: all of them, or those that are landing.
func (r *reader) headSignals(ctx context.Context, f *decide.Facts, landing []queue.Number) (err error) {
	required := f.Checks().OnHeads()
	for _, pr := range f.Open() {
		if landing != nil && !slices.Contains(landing, pr.Number) {
			continue
		}
		_, known := r.replaced[statusesKey(pr.Head, pr.Signals)]
		if f.HeadMayHideFailure(pr, known || landing != nil) {
			if pr.Signals, err = r.withReplaced(ctx, pr.Head, pr.Signals); err != nil {
				return err
			}
		}
		if err := r.markApps(ctx, required, pr.Signals); err != nil {
			return err
		}
	}
	return nil
}

// statusesKey names a commit's statuses as they stand, the queue's own aside.
func statusesKey(commit queue.SHA, signals []queue.Signal) string {
	key := string(commit)
	for _, s := range signals {
		if s.Source == queue.FromStatus && !stored.OwnContext(s.Name) {
			key += fmt.Sprintln(s.Name, s.Outcome, s.Creator, s.At)
		}
	}
	return key
}

// withReplaced adds the statuses that still count, though another account has posted over them.
func (r *reader) withReplaced(ctx context.Context, commit queue.SHA, shown []queue.Signal) ([]queue.Signal, error) {
	replaced, err := cached(r.replaced, statusesKey(commit, shown), func() ([]queue.Signal, error) {
		history, err := r.gh.StatusHistory(ctx, commit)
		return checks.Replaced(history), err
	})
	return slices.Concat(shown, replaced), err
}

// markApps fills in which App posted each status, where a rule pins that.
func (r *reader) markApps(ctx context.Context, required checks.Options, signals []queue.Signal) (err error) {
	for i, s := range signals {
		if err == nil && required.NeedsApp(s) {
			signals[i].App, err = cached(r.apps, s.Creator, func() (int64, error) { return r.gh.AppOf(ctx, s.Creator) })
		}
	}
	return err
}

// weighFailures fills in what the trial's own workflows make of the failed jobs, where their run does not say.
func (r *reader) weighFailures(
	ctx context.Context, f *decide.Facts, b *decide.TrialBranch, signals []queue.Signal,
) error {
	for i, job := range signals {
		early := f.MayEndEarly(b, job, signals)
		if !early && !checks.NeedsWorkflow(job) {
			continue
		}
		workflows, err := cached(r.workflows, b.Tip, func() (actions.Set, error) {
			texts, err := r.gh.Folder(ctx, queue.Branch(b.Tip), actions.Folder)
			return actions.Parse(texts), err
		})
		if err != nil {
			return err
		}
		if early {
			signals[i].Fatal = workflows.Fatal(job.Producer, job.Name)
		} else {
			signals[i].MayFail = workflows.MayFail(job.Producer, job.Name)
		}
	}
	return nil
}

func cached[K comparable, V any](known map[K]V, key K, read func() (V, error)) (value V, err error) {
	value, ok := known[key]
	if !ok {
		if value, err = read(); err == nil {
			known[key] = value
		}
	}
	return value, err
}
