// Package stats owns what the queue has done on a base. The figures are derived afresh each time from Facts, which
// the caller reads from the base's commits and GitHub's own records.
package stats

import (
	"math"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Days is how far back a history goes, today included. Days are UTC's.
const Days = 30

// History is one base's recent past. It is part of the published JSON.
type History struct {
	// Since is when Landings is complete from, and TrialsSince when Trials is. They are later than
	// the first day if there was more than a report reads.
	Since       time.Time `json:"since"`
	TrialsSince time.Time `json:"trials_since"`
	Landings    []Landing `json:"landings"` // newest first
	Trials      []Trial   `json:"trials"`   // newest first
	Flaky       []Flake   `json:"flaky"`    // worst first
	Days        []Day     `json:"days"`     // oldest first
	Total       Tally     `json:"total"`
}

// Landing is a batch that reached the base.
type Landing struct {
	At     time.Time     `json:"at"`
	Commit queue.SHA     `json:"commit"`
	Trial  queue.TrialID `json:"trial,omitempty"`
	Merges []Merge       `json:"pulls"`
}

// Merge is one pull request of a landing.
type Merge struct {
	Number queue.Number `json:"number"`
	Head   queue.SHA    `json:"head"`
	Title  string       `json:"title"`
	URL    string       `json:"url"`
	Author queue.Login  `json:"author"`
	Queued time.Time    `json:"queued,omitzero"` // when it met its last condition
}

// Trial is a trial whose branch may be long gone.
type Trial struct {
	ID       queue.TrialID    `json:"id"`
	Tip      queue.SHA        `json:"tip"`
	Purpose  queue.Purpose    `json:"purpose"`
	State    queue.TrialState `json:"state"`
	Untested bool             `json:"untested,omitempty"` // it ran no CI, and Reason says why
	Started  time.Time        `json:"started"`
	Pulls    []queue.Number   `json:"pulls"`
	Reason   string           `json:"reason"`
	Failed   []Failure        `json:"failed,omitempty"`
}

// Failure is a check that failed on a trial.
type Failure struct {
	Check string `json:"check"`
	URL   string `json:"url,omitempty"`
}

// Flake is a check that failed on files which then passed, while nothing else was amiss.
type Flake struct {
	Failure           // the latest
	Count   int       `json:"count"`
	Last    time.Time `json:"last"`
}

// Tally sums up a stretch of time. A figure with nothing behind it is zero.
type Tally struct {
	Merges            int     `json:"merges"`
	Landings          int     `json:"landings"`
	Trials            int     `json:"trials"` // tries aside
	MedianWaitSeconds int     `json:"median_wait_seconds"`
	MeanBatch         float64 `json:"mean_batch"`
	RunsPerMerge      float64 `json:"runs_per_merge"`
}

// Day is one day's tally.
type Day struct {
	Date string `json:"date"`
	Tally
}

// Start is the first moment of a history that ends now.
func Start(now time.Time) time.Time { return now.UTC().Truncate(24*time.Hour).AddDate(0, 0, 1-Days) }

// Derive makes a history of the facts.
func Derive(f Facts) History {
	h := History{Since: f.Since.UTC(), TrialsSince: f.TrialsSince.UTC(), Landings: f.landings(), Trials: []Trial{}}
	for _, t := range f.Trials {
		pulls := queue.Map(t.Members, func(m queue.Member) queue.Number { return m.Pull })
		h.Trials = append(h.Trials, Trial{ID: t.ID, Tip: t.Tip, Purpose: t.Purpose, State: t.State, Started: t.Started,
			Untested: t.Untested, Reason: t.Reason, Pulls: pulls, Failed: failures(t)})
	}
	h.Flaky = f.flakes(h.Landings)
	for day := Start(f.Now); !day.After(f.Now); day = day.AddDate(0, 0, 1) {
		h.Days = append(h.Days, Day{day.Format(time.DateOnly), h.tally(day, day.AddDate(0, 0, 1))})
	}
	h.Total = h.tally(Start(f.Now), Start(f.Now).AddDate(0, 0, Days))
	return h
}

// tally sums up the time from one moment to just before another.
func (h History) tally(from, to time.Time) Tally {
	within := func(t time.Time) bool { return !t.Before(from) && t.Before(to) }
	// Runs are set against merges only for the time in which both are known.
	known := func(t time.Time) bool { return !t.Before(h.Since) && !t.Before(h.TrialsSince) }
	var (
		sum          Tally
		waits        []time.Duration
		runs, merges int
	)
	for _, l := range h.Landings {
		if !within(l.At) {
			continue
		}
		sum.Landings++
		sum.Merges += len(l.Merges)
		if known(l.At) {
			merges += len(l.Merges)
		}
		for _, m := range l.Merges {
			if !m.Queued.IsZero() {
				waits = append(waits, l.At.Sub(m.Queued))
			}
		}
	}
	for _, t := range h.Trials {
		if t.Purpose != queue.Try && within(t.Started) {
			sum.Trials++
			if known(t.Started) && !t.Untested {
				runs++
			}
		}
	}
	if slices.Sort(waits); len(waits) > 0 {
		sum.MedianWaitSeconds = int((waits[(len(waits)-1)/2] + waits[len(waits)/2]) / 2 / time.Second)
	}
	sum.MeanBatch, sum.RunsPerMerge = ratio(sum.Merges, sum.Landings), ratio(runs, merges)
	return sum
}

func ratio(a, b int) float64 {
	if b == 0 {
		return 0
	}
	return math.Round(100*float64(a)/float64(b)) / 100
}
