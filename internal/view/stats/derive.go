package stats

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Derive makes a history of the facts.
func Derive(f Facts) History {
	h := History{Since: f.Since.UTC(), TrialsSince: f.TrialsSince.UTC(), Landings: f.landings(), Trials: []Trial{}}
	for _, t := range f.Trials {
		past := Trial{ID: t.ID, Tip: t.Tip, Purpose: t.Purpose, State: t.State, Started: t.Started, Reason: t.Reason,
			Pulls: []queue.Number{}, Failed: failures(t)}
		for _, m := range t.Members {
			past.Pulls = append(past.Pulls, m.Pull)
		}
		h.Trials = append(h.Trials, past)
	}
	h.Flaky = f.flakes(h.Landings)
	for day := Start(f.Now); !day.After(f.Now); day = day.AddDate(0, 0, 1) {
		h.Days = append(h.Days, Day{day.Format(time.DateOnly), h.tally(day, day.AddDate(0, 0, 1))})
	}
	h.Total = h.tally(Start(f.Now), Start(f.Now).AddDate(0, 0, Days))
	return h
}

// failures names a failed workflow's jobs, since the job is what someone can go and fix.
func failures(t queue.Trial) []Failure {
	var failed []Failure
	add := func(check, url string) {
		if !slices.ContainsFunc(failed, func(f Failure) bool { return f.Check == check }) {
			failed = append(failed, Failure{check, url})
		}
	}
	for _, r := range t.Results {
		if t.State != queue.Failed || r.Outcome != queue.OutcomeFailure {
			continue
		}
		if len(r.Jobs) == 0 {
			add(r.Name, r.URL)
		}
		for _, job := range r.Jobs {
			if job.Run != 0 {
				job.Name = job.Producer + " / " + job.Name
			}
			add(job.Name, job.URL)
		}
	}
	return failed
}
