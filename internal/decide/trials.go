package decide

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// followPlan carries out the planner's next step.
func (s *State) followPlan(step *Step) {
	switch p := s.Plan; {
	case !s.Served:
		s.clearAbandoned(step)
	case s.rejected != nil:
		step.add(queue.TestPush{As: s.nextID(), Pull: s.rejected.untested[0]})
	case s.settleDisputes(step):
	case s.needsInspection():
		step.add(s.inspect())
	case s.learnForm(step):
	case s.learnReuse(step):
	case s.measureFront(step):
	case s.Run.StatusOnly:
		s.build(step) // for the conflicts that it finds
	case p.Land != 0:
		s.land(step, p.Land)
	case len(p.Eject) > 0:
		s.eject(step)
	case len(p.SetAside) > 0:
		s.setAsideUnvouched(step)
	case s.build(step): // only git can find a conflict, so nothing is written until the whole plan is built
		for _, id := range p.Cancel {
			s.stop(step, id, stored.Cancelled, queue.LogEntry{Kind: queue.DidCancel, Trial: id})
		}
		if len(p.Start) > 0 {
			s.push(step)
		}
		s.deleteTrials(step, queue.Filter(p.Forget, func(id queue.TrialID) bool { return !s.keptForTidy(step, id) }))
	}
}

// stop marks a trial and cancels its runs. Where checks are named, a run may have nothing to do with them, but on a
// trial that has ended it is of no use either.
func (s *State) stop(step *Step, id queue.TrialID, as stored.TrialAction, log ...queue.Effect) {
	b := s.Branch(id)
	was := b.marker() // whose note of a landing stays, since another run may be making it
	m := stored.TrialMarker{State: as, Backoff: was.Backoff, Landed: was.Landed, From: was.From, Unneeded: was.Unneeded}
	step.add(s.setMarker(b, m, false)...)
	step.add(log...)
	cancelRuns(step, s.judgeCI(b).Runs)
}

// stopFailed stops what is left of a failed trial's CI, and notes in its marker what later runs should know.
func (s *State) stopFailed(step *Step) {
	for _, t := range s.Trials {
		b := s.Branch(t.ID)
		if t.State != queue.Failed || !b.takesFailure() {
			continue
		}
		m, runs, red := b.marker(), s.judgeCI(b).Runs, checks.RedJobs(t.Results)
		note := b.hintNote(t)
		newHint := !note.Of.IsZero() && !m.Hint.Concerns(t.Finished)
		runAgain := len(red) > 0 && len(m.Red) > 0 && !slices.ContainsFunc(b.Signals, func(s queue.Signal) bool {
			return s.Stopped
		})
		switch m.Hint = note; {
		case len(runs) > 0 && (m.State != stored.Stopped || runAgain):
			m.State, m.Red = stored.Stopped, red
			if step.once(s.setMarker(b, m, false)...) {
				cancelRuns(step, runs)
			}
		case newHint:
			if m.State != stored.Stopped {
				m.State = stored.Failed
			}
			step.once(s.setMarker(b, m, true)...)
		}
	}
}

func cancelRuns(step *Step, runs []int64) {
	for _, run := range runs {
		step.once(queue.CancelRun{Run: run})
	}
}

// takesFailure reports whether the trial's marker may tell of a failure. That of a landing must stay.
func (b *TrialBranch) takesFailure() bool {
	return slices.Contains([]stored.TrialAction{"", stored.Unstarted, stored.Failed, stored.Stopped}, b.marker().State)
}
