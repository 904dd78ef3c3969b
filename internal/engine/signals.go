package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// producers remembers, for a run, what it has had to ask about who reported what.
type producers struct {
	apps      map[queue.Login]int64
	workflows map[queue.SHA]actions.Set
	replaced  map[statusesKey][]queue.Signal
}

// statusesKey names a commit's statuses as they stand, the queue's own marks aside.
type statusesKey struct {
	commit queue.SHA
	shown  string
}

func newProducers() producers {
	return producers{map[queue.Login]int64{}, map[queue.SHA]actions.Set{}, map[statusesKey][]queue.Signal{}}
}

// trialSignals completes a read of a trial's tip with all that it takes to judge it. Most reads need nothing more.
func (l *lane) trialSignals(ctx context.Context, b *branch, read []queue.Signal) ([]queue.Signal, error) {
	signals := l.withOwnMark(b.tip, checks.OnBranch(read, b.name()))
	if l.onBase(b.tip) || stored.ReadTrialMarker(signals).State == stored.Cancelled {
		return signals, nil
	}
	if err := l.learnTolerance(ctx, b.tip, signals); err != nil {
		return nil, err
	}
	required := l.policy().OnTrial(signals)
	if l.judgeBy(b, signals).State != queue.Failed && required.RestsOnStatus(signals) {
		replaced, err := l.replacedStatuses(ctx, b.tip, signals)
		if err != nil {
			return nil, err
		}
		signals = append(signals, replaced...)
	}
	return signals, l.learnApps(ctx, required, signals)
}

// learnHeadChecks does the same for the heads. What a status has replaced costs a request for each, and so is read
// only for those that are about to land, or that it may have been holding back.
func (l *lane) learnHeadChecks(ctx context.Context, landing ...queue.Number) error {
	required := l.headChecks()
	for _, pr := range l.members() {
		if pr.State != queue.PullOpen || len(landing) > 0 && !slices.Contains(landing, pr.Number) {
			continue
		}
		_, known := l.producers.replaced[statusesOf(pr.Head, pr.Signals)]
		if required.RestsOnStatus(pr.Signals) && (known || len(landing) > 0 ||
			stored.MarkerOf(*pr).State == queue.Blocked && l.open(pr).Gate.Verdict().State != queue.Blocked) {
			replaced, err := l.replacedStatuses(ctx, pr.Head, pr.Signals)
			if err != nil {
				return err
			}
			pr.Signals = slices.Concat(pr.Signals, replaced)
		}
		if err := l.learnApps(ctx, required, pr.Signals); err != nil {
			return err
		}
	}
	return nil
}

func statusesOf(commit queue.SHA, signals []queue.Signal) statusesKey {
	key := statusesKey{commit: commit}
	for _, s := range signals {
		if s.Source == queue.FromStatus && !stored.OwnContext(s.Name) {
			key.shown += fmt.Sprintln(s.Name, s.Outcome, s.Creator, s.At)
		}
	}
	return key
}

func (r *run) replacedStatuses(ctx context.Context, commit queue.SHA, signals []queue.Signal) ([]queue.Signal, error) {
	key := statusesOf(commit, signals)
	if _, known := r.producers.replaced[key]; !known {
		history, err := r.gh.StatusHistory(ctx, commit)
		if err != nil {
			return nil, err
		}
		r.producers.replaced[key] = checks.Replaced(history)
	}
	return r.producers.replaced[key], nil
}

// learnApps fills in which App posted each status, where a rule pins that.
func (r *run) learnApps(ctx context.Context, required checks.Options, signals []queue.Signal) error {
	for i, s := range signals {
		if !required.NeedsApp(s) {
			continue
		}
		if _, known := r.producers.apps[s.Creator]; !known {
			app, err := r.gh.AppOf(ctx, s.Creator)
			if err != nil {
				return err
			}
			r.producers.apps[s.Creator] = app
		}
		signals[i].App = r.producers.apps[s.Creator]
	}
	return nil
}

// learnTolerance fills in which failed jobs of a cancelled run were allowed to fail, by the trial's own workflows.
func (r *run) learnTolerance(ctx context.Context, tip queue.SHA, signals []queue.Signal) error {
	for i, job := range signals {
		if !checks.NeedsWorkflow(job) {
			continue
		}
		if _, known := r.producers.workflows[tip]; !known {
			texts, err := r.gh.Folder(ctx, queue.Branch(tip), actions.Folder)
			if err != nil {
				return err
			}
			r.producers.workflows[tip] = actions.Parse(texts)
		}
		signals[i].MayFail = r.producers.workflows[tip].MayFail(job.Producer, job.Name)
	}
	return nil
}
