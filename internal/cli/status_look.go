package cli

import (
	"context"
	"time"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/engine"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/report"
	"github.com/submitqueue/submit-queue/internal/view/stats"
)

// look reads the queue as its own runs see it, and returns the config by which it judged. Their
// workflow may be all that names the required checks, so its inputs stand in for flags that were not given.
func look(ctx context.Context, client *github.Client, from configFlags, also ...queue.Number) (queue.View, *config.File, error) {
	texts, err := client.Folder(ctx, "HEAD", actions.Folder)
	if err != nil {
		return queue.View{}, nil, err
	}
	if steps := actions.Parse(texts).QueueSteps(); len(steps) > 0 {
		for key, value := range from.overrides {
			if *value == "" {
				*value = steps[0].Literal(key)
			}
		}
	}
	var file *config.File
	view, err := engine.Look(ctx, engine.Options{GitHub: client, Base: queue.Branch(from.base), Config: func(data []byte) (_ *config.File, err error) {
		file, err = from.load(data)
		return file, err
	}}, also...)
	if err != nil {
		return view, nil, err
	}
	for i, lane := range view.Bases {
		if lane.LastLanded == nil || len(lane.Verdicts) == 0 || report.RunTime(lane) > 0 {
			continue
		}
		took, err := stats.LastRun(ctx, client, lane)
		if err != nil {
			return view, nil, err
		}
		view.Bases[i].LastLanded.Memo = queue.Memo{report.RunTimeKey: int(took / time.Second)}
	}
	return view, file, nil
}
