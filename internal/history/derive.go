package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/trial"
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
	h.Flaky = f.flakes()
	for day := Start(f.Now); !day.After(f.Now); day = day.AddDate(0, 0, 1) {
		h.Days = append(h.Days, Day{day.Format(time.DateOnly), h.tally(day, day.AddDate(0, 0, 1))})
	}
	h.Total = h.tally(Start(f.Now), Start(f.Now).AddDate(0, 0, Days))
	return h
}

// landed says which commit brought which pull request. A rebase through the API keeps the author's
// messages, so there only the tree that the trial recorded tells.
func (f Facts) landed() map[queue.SHA]queue.Member {
	byTree := map[queue.SHA]queue.Member{}
	for _, t := range f.Trials {
		for _, m := range t.Members {
			if t.State == queue.Passed && t.Method == queue.Rebase && m.Tree != "" {
				byTree[m.Tree] = queue.Member{Pull: m.Pull, Head: m.Head}
			}
		}
	}
	landed := map[queue.SHA]queue.Member{}
	for _, commit := range slices.Backward(f.Line) {
		if n, head, ok := trial.LandedPull(commit.Message); ok {
			landed[commit.SHA] = queue.Member{Pull: n, Head: head}
		} else if m, ok := byTree[commit.Tree]; ok {
			landed[commit.SHA] = m
			delete(byTree, commit.Tree) // a revert can bring the same tree back
		}
	}
	return landed
}

// landings walks down the base. A commit that the base stopped at ends a landing; where the activity
// log does not reach, a trial's tip does, and its date has to stand in for the time.
func (f Facts) landings() []Landing {
	logged := -1
	for i, commit := range f.Line {
		if _, ok := f.Moved[commit.SHA]; ok {
			logged = i
		}
	}
	var all []Landing
	landed := f.landed()
	for i, commit := range f.Line {
		at, stop := f.Moved[commit.SHA]
		record, notTip := trial.Parse(commit.Message)
		if stop || len(all) == 0 || i > logged && notTip == nil {
			all = append(all, Landing{At: cmp.Or(at, commit.At).UTC(), Commit: commit.SHA, Trial: record.ID})
		}
		m, ok := landed[commit.SHA]
		if !ok {
			continue
		}
		landing := &all[len(all)-1]
		if landing.Trial == 0 {
			// Through the API, GitHub makes a commit of its own for each member of the batch.
			landing.Trial = f.landedBy(m.Pull, commit.Tree)
			if previous := len(all) - 2; landing.Trial != 0 && previous >= 0 && all[previous].Trial == landing.Trial {
				all, landing = all[:previous+1], &all[previous]
			}
		}
		landing.Merges = slices.Insert(landing.Merges, 0, f.merge(m.Pull, m.Head, landing.At))
	}
	return append([]Landing{}, slices.DeleteFunc(all, func(l Landing) bool { return len(l.Merges) == 0 || l.At.Before(f.Since) })...)
}

// landedBy finds the first trial that passed with this tree after this pull request.
func (f Facts) landedBy(n queue.Number, tree queue.SHA) queue.TrialID {
	for _, t := range slices.Backward(f.Trials) {
		if t.State == queue.Passed && slices.ContainsFunc(t.Members, func(m queue.Member) bool { return m.Pull == n && m.Tree != "" && m.Tree == tree }) {
			return t.ID
		}
	}
	return 0
}

func (f Facts) merge(n queue.Number, head queue.SHA, at time.Time) Merge {
	pr := f.Pulls[n]
	m := Merge{Number: n, Head: head, Title: pr.Title, URL: pr.URL, Author: pr.Author}
	for _, e := range pr.Events {
		if e.Kind == queue.Labeled && e.Label.In(f.Labels) && !e.At.After(at) {
			m.Queued = e.At.UTC()
		}
	}
	return m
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

// flakes leaves out the failures on a base that was broken: the last control on it failed.
func (f Facts) flakes() []Flake {
	landed := map[queue.Member]bool{}
	for _, m := range f.landed() {
		landed[m] = true
	}
	broken := map[queue.SHA]bool{}
	for _, t := range slices.Backward(f.Trials) {
		if t.Purpose == queue.Control && (t.State == queue.Failed || t.State == queue.Passed) {
			broken[t.Root] = t.State == queue.Failed
		}
	}
	flakes := []Flake{}
	for _, t := range f.Trials {
		if t.Purpose != queue.Batch || broken[t.Root] ||
			slices.ContainsFunc(t.Members, func(m queue.Member) bool { return !landed[queue.Member{Pull: m.Pull, Head: m.Head}] }) {
			continue
		}
		for _, failure := range failures(t) {
			i := slices.IndexFunc(flakes, func(f Flake) bool { return f.Check == failure.Check })
			if i < 0 {
				i, flakes = len(flakes), append(flakes, Flake{Failure: failure, Last: t.Started})
			}
			flakes[i].Count++
		}
	}
	slices.SortStableFunc(flakes, func(a, b Flake) int { return b.Count - a.Count })
	return flakes
}
