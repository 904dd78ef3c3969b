package history

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/trial"
)

// LastRun is how long CI took on the trial that is now a lane's tip, or 0 if the tip is none. On a quiet
// queue nothing else shows it, since no trial starts while an earlier one is there to learn from.
func LastRun(ctx context.Context, client *github.Client, lane queue.Lane) (time.Duration, error) {
	tip := []queue.SHA{lane.Tip}
	messages, err := client.Messages(ctx, tip)
	record, notTrial := trial.Parse(messages[lane.Tip])
	if err != nil || notTrial != nil {
		return 0, err
	}
	signals, err := client.Signals(ctx, tip)
	var took time.Duration
	for _, required := range lane.Required {
		// The first pass is the trial's: landing can start CI again on the same commit.
		var passes []time.Time
		for _, s := range signals[lane.Tip] {
			if s.Outcome == queue.OutcomeSuccess && strings.EqualFold(s.Name, required.Name) {
				passes = append(passes, s.At)
			}
		}
		if len(passes) > 0 {
			took = max(took, slices.MinFunc(passes, time.Time.Compare).Sub(record.Started))
		}
	}
	return took, err
}
