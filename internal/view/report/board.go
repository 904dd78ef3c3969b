// Package report owns the queue as every view lays it out: its rows, the tree of its trials, and when
// each pull request should merge. The types are also the published JSON; docs/status.md describes it.
package report

import (
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Version rises when a key of the JSON goes away or changes its meaning.
const Version = 1

// Board is the whole queue at one moment.
type Board struct {
	Version    int       `json:"version"`
	Repository string    `json:"repository"`
	URL        string    `json:"url"`
	Time       time.Time `json:"time"`
	Lanes      []Lane    `json:"lanes"`
}

// Health is a lane's state in a word. A stalled lane has its queue.StallCause instead.
type Health string

// The states of a lane that has not stalled.
const (
	Idle    Health = "idle"
	Merging Health = "merging"
	Paused  Health = "paused"
)

// Stalled reports whether something is wrong with the base or its CI.
func (h Health) Stalled() bool { return h != Idle && h != Merging && h != Paused }

// Lane is the queue of one base.
type Lane struct {
	Base       queue.Branch `json:"base"`
	Tip        queue.SHA    `json:"tip"`
	Health     Health       `json:"health"`
	Stall      string       `json:"stall,omitempty"`
	Pause      *Pause       `json:"pause,omitempty"`
	RunSeconds int          `json:"run_seconds,omitempty"`
	Queue      []Pull       `json:"queue"`
	Outside    []Pull       `json:"outside"`
	Trials     []Trial      `json:"trials"` // each after its stem
}

// Pause is the issue that holds a lane.
type Pause struct {
	Number queue.Number `json:"number"`
	Title  string       `json:"title"`
	URL    string       `json:"url"`
}

// Pull is a pull request and its verdict.
type Pull struct {
	Number     queue.Number  `json:"number"`
	Title      string        `json:"title"`
	URL        string        `json:"url"`
	Author     queue.Login   `json:"author"`
	Base       queue.Branch  `json:"base"`
	Head       queue.SHA     `json:"head"`
	State      queue.State   `json:"state"`
	Headline   string        `json:"headline"`
	Place      int           `json:"place,omitempty"`
	Trial      queue.TrialID `json:"trial,omitempty"`
	Priority   int           `json:"priority,omitempty"`
	Hotfix     bool          `json:"hotfix,omitempty"`
	Ready      time.Time     `json:"ready,omitzero"`
	Estimate   time.Time     `json:"estimated_merge,omitzero"`
	Ejection   string        `json:"ejection_url,omitempty"`
	Conditions []Condition   `json:"conditions"`
}

// Condition is something that must hold for a pull request to merge. An obstacle is an unmet one.
type Condition struct {
	Kind   string `json:"kind"`
	Met    bool   `json:"met"`
	Fact   string `json:"fact"`
	Advice string `json:"advice,omitempty"`
}

// Unmet lists the conditions that do not hold.
func (p Pull) Unmet() []Condition {
	var unmet []Condition
	for _, c := range p.Conditions {
		if !c.Met {
			unmet = append(unmet, c)
		}
	}
	return unmet
}

// Trial is a trial branch.
type Trial struct {
	ID       queue.TrialID    `json:"id"`
	URL      string           `json:"url"`
	Tip      queue.SHA        `json:"tip"`
	Purpose  queue.Purpose    `json:"purpose"`
	State    queue.TrialState `json:"state"`
	Landable bool             `json:"landable"`
	Stem     queue.TrialID    `json:"stem,omitempty"`
	Depth    int              `json:"-"`
	Pulls    []queue.Number   `json:"pulls"`
	Adds     []queue.Number   `json:"adds"` // those that its stem lacks
	Reason   string           `json:"reason"`
	Started  time.Time        `json:"started"`
	Finished time.Time        `json:"finished,omitzero"`
	Checks   []Check          `json:"checks"`
}

// Check is how one requirement stands on a trial.
type Check struct {
	Name    string        `json:"name"`
	Outcome queue.Outcome `json:"outcome"`
	URL     string        `json:"url,omitempty"`
}

// Find looks a pull request up, with its lane.
func (b Board) Find(n queue.Number) (Lane, Pull, bool) {
	for _, lane := range b.Lanes {
		for _, pulls := range [][]Pull{lane.Queue, lane.Outside} {
			for _, p := range pulls {
				if p.Number == n {
					return lane, p, true
				}
			}
		}
	}
	return Lane{}, Pull{}, false
}
