package decide

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/decide/coverage"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file tells the planner, of the front of the queue, what marks a change as risky and what CI it would be spared.

const (
	frontSize = 96  // pull requests
	farBehind = 100 // commits of the base
	large     = 30  // files
)

// measure is what a cycle that chooses trials learns of a head.
type measure struct {
	signs     queue.Signs
	spared    queue.Scopes
	workflows []string // the required ones that the pull request itself should have run
}

func (s *State) front() (pulls []*queue.PullRequest) {
	for i := range s.Verdicts[:min(len(s.Verdicts), frontSize)] {
		if v := &s.Verdicts[i]; v.State.InQueue() {
			pulls = append(pulls, &v.Pull)
		}
	}
	return pulls
}

// mayReplace reports whether the plan cancels a trial, or could once it knows more of a newcomer.
func (s *State) mayReplace() bool {
	justCame := func(v queue.Verdict) bool {
		return v.State == queue.Waiting && s.Now.Sub(v.Ready) < RefreshEvery && stored.MarkerOf(v.Pull).State != v.State
	}
	return len(s.Settings.Workflows) > 0 && !s.Run.StatusOnly && (len(s.Plan.Cancel) > 0 ||
		slices.ContainsFunc(s.Trials, func(t queue.Trial) bool { return t.State == queue.Running }) &&
			slices.ContainsFunc(s.Verdicts[:min(len(s.Verdicts), frontSize)], justCame))
}

// measureFront asks git about the front of the queue before trials are chosen. Before one starts, it also asks GitHub
// about their own workflow runs. It reports whether it asked.
func (s *State) measureFront(step *Step) (asked bool) {
	starts := len(s.Plan.Start) > 0
	if !starts && (s.Plan.Land != 0 || len(s.Plan.Eject)+len(s.Plan.SetAside) > 0 || !s.mayReplace()) {
		return false
	}
	var unmeasured, unread []queue.SHA
	for _, pr := range s.front() {
		m, measured := s.findings.measures[pr.Head]
		if _, read := s.ownRuns[pr.Head]; !measured {
			unmeasured = append(unmeasured, pr.Head)
		} else if !read && len(m.workflows) > 0 {
			unread = append(unread, pr.Head)
		}
	}
	switch {
	case len(unmeasured) > 0:
		if _, known := s.change(step, s.baseSpan(), 0); known {
			step.add(queue.ReadFootprints{Heads: unmeasured})
		}
	case starts && len(unread) > 0 && s.ownRuns == nil && s.Run.spare(Answering, s.Repo.Quota).Points > 0:
		step.add(queue.ReadHeadRuns{Heads: unread})
	}
	return len(step.Effects) > 0
}

func (f *Facts) afterReadFootprints(e queue.ReadFootprints, footprints map[queue.SHA]queue.Footprint) {
	setup, workflows := f.Coverage(), f.spans[f.baseSpan()].After
	scopes, onPulls := setup.Scopes(workflows), setup.OnPulls(workflows)
	f.findings.scopes = len(scopes)
	for _, head := range e.Heads {
		var m measure
		if own, known := footprints[head]; known {
			m.spared = setup.Spared(scopes, coverage.Change{Before: workflows, Paths: own.Paths, Unlisted: own.Unlisted})
			m.signs = signIf(own.Behind >= farBehind, queue.FarBehind) |
				signIf(own.Unlisted || len(own.Paths) >= large, queue.Large)
			m.workflows = actions.Set(queue.Filter(onPulls, func(w *actions.File) bool {
				return w.Applies(own.Paths)
			})).Names()
		}
		f.findings.measures[head] = m
	}
}

func signIf(holds bool, sign queue.Signs) queue.Signs {
	if holds {
		return sign
	}
	return 0
}

// describeFront fills in the signs and the scopes of the first entries.
func (s *State) describeFront(snapshot *queue.Snapshot) {
	snapshot.Scopes = s.findings.scopes
	front := snapshot.Entries[:min(len(snapshot.Entries), frontSize)]
	heads := queue.Map(front, func(e queue.Entry) []queue.Signal {
		pr := &s.Verdict(e.Pull).Pull
		return s.ownSignals(pr, pr.Signals)
	})
	byChecks := s.Checks().OnTrials().SignsOfChecks(heads, s.Settings.CheckPaths)
	for i, e := range front {
		head := s.Verdict(e.Pull).Pull.Head
		m := s.findings.measures[head]
		_, ejected := s.inputs[e.Pull].Gate.OwnComment(stored.EjectionComment)
		front[i].Signs, front[i].Spared = m.signs|byChecks[i]|signIf(ejected, queue.EjectedBefore), m.spared
		if runs, read := s.ownRuns[head]; read {
			front[i].Signs |= checks.SignsOfRuns(m.workflows, runs)
		}
	}
}
