// Package stats owns what the queue has done on a base. It is worked out afresh each time, from the
// base's commits and GitHub's own records.
package stats

import (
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
	ID      queue.TrialID    `json:"id"`
	Tip     queue.SHA        `json:"tip"`
	Purpose queue.Purpose    `json:"purpose"`
	State   queue.TrialState `json:"state"`
	Started time.Time        `json:"started"`
	Pulls   []queue.Number   `json:"pulls"`
	Reason  string           `json:"reason"`
	Failed  []Failure        `json:"failed,omitempty"`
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
