package history

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/checks"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/mark"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/trial"
)

// maxTrials bounds the dearest read of a report: the checks of a trial cost a third of a point.
const maxTrials = 300

// Options say whose history to read, and how its queue judges.
type Options struct {
	Base    queue.Branch
	Tip     queue.SHA
	Labels  []queue.Label
	Checks  checks.Options
	Timeout time.Duration
}

// Facts are what GitHub remembers of a base.
type Facts struct {
	Now, Since, TrialsSince time.Time
	Labels                  []queue.Label
	Line                    []queue.Commit          // the tip first
	Moved                   map[queue.SHA]time.Time // when the base arrived at a commit
	Trials                  []queue.Trial           // newest first
	Pulls                   map[queue.Number]queue.PullRequest
}

// Read works out the history of each base. They share one reading of the activity log, and maxTrials.
func Read(ctx context.Context, client *github.Client, now time.Time, bases []Options) (map[queue.Branch]History, error) {
	created, more, err := client.Creations(ctx, Start(now))
	if err != nil {
		return nil, err
	}
	trialsSince := Start(now)
	if more {
		trialsSince = now
		if len(created) > 0 {
			trialsSince = created[len(created)-1].At
		}
	}
	tips, count := map[queue.Branch][]queue.SHA{}, 0
	for _, move := range created {
		base, _, ours := trial.ParseName(queue.Branch(strings.TrimPrefix(move.Ref, "refs/heads/")))
		if !ours {
			continue
		}
		if count++; count > maxTrials {
			trialsSince = move.At.Add(time.Second)
			break
		}
		tips[base] = append(tips[base], move.After)
	}
	histories := map[queue.Branch]History{}
	for _, o := range bases {
		f := Facts{Now: now, Since: Start(now), TrialsSince: trialsSince, Labels: o.Labels, Moved: map[queue.SHA]time.Time{}}
		if err := f.readLine(ctx, client, o); err != nil {
			return nil, err
		}
		if err := f.readTrials(ctx, client, o, tips[o.Base]); err != nil {
			return nil, err
		}
		var merged []queue.Number
		for _, m := range f.landed() {
			merged = append(merged, m.Pull)
		}
		slices.Sort(merged)
		if f.Pulls, err = client.Sketches(ctx, slices.Compact(merged)); err != nil {
			return nil, err
		}
		histories[o.Base] = Derive(f)
	}
	return histories, nil
}

func (f *Facts) readLine(ctx context.Context, client *github.Client, o Options) error {
	// A commit is dated when its trial starts, which can be the day before it lands.
	line, more, err := client.Line(ctx, o.Tip, f.Since.Add(-24*time.Hour))
	if err != nil {
		return err
	}
	if f.Line = line; more && len(line) > 0 && line[len(line)-1].At.After(f.Since) {
		f.Since = line[len(line)-1].At
	}
	moves, _, err := client.Moves(ctx, o.Base, f.Since.Add(-24*time.Hour))
	if err != nil {
		return err
	}
	for _, move := range moves {
		f.Moved[move.After] = move.At
	}
	return nil
}

func (f *Facts) readTrials(ctx context.Context, client *github.Client, o Options, tips []queue.SHA) error {
	messages, err := client.Messages(ctx, tips)
	if err != nil {
		return err
	}
	var unknown []queue.SHA
	for _, tip := range tips {
		record, err := trial.Parse(messages[tip])
		if err != nil || record.Base != o.Base {
			continue
		}
		// The base moves only to a tip that passed. One that it merely went through may have failed.
		f.Trials = append(f.Trials, queue.Trial{Record: record, Tip: tip, State: queue.Passed})
		if _, landed := f.Moved[tip]; !landed {
			unknown = append(unknown, tip)
		}
	}
	signals, err := client.Signals(ctx, unknown)
	for i := range f.Trials {
		if t := &f.Trials[i]; slices.Contains(unknown, t.Tip) {
			judged := checks.Judge(o.Checks, signals[t.Tip], t.Started, f.Now, o.Timeout)
			t.State, t.Results = judged.State, judged.Results
			if mark.ReadTip(signals[t.Tip]).State == mark.Cancelled {
				t.State = queue.Cancelled
			}
		}
	}
	return err
}
