package decide

import (
	"reflect"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// built is a plan's trials, made in the clone and ready to push.
type built struct {
	specs  []queue.TrialSpec
	trials []queue.PushTrial
}

// build reports whether the plan's trials are ready to push. If they are not, it asks for the next thing they need.
func (s *State) build(step *Step) (ready bool) {
	starts, tip := s.Plan.Start, s.Tip().SHA
	if len(starts) == 0 {
		return true
	}
	if !s.Run.deletedRead[s.Base] && !s.Run.StatusOnly {
		step.add(queue.ReadDeletedTrials{})
		return false
	}
	var specs []queue.TrialSpec
	planned := map[queue.TrialID]queue.TrialID{} // the planner's numbers skip no flawed or deleted branch
	for i, start := range starts {
		planned[start.ID] = s.nextID() + queue.TrialID(i)
		spec := queue.TrialSpec{Onto: tip, Add: start.Add, Record: queue.Record{ID: planned[start.ID], Base: s.Base,
			Root: tip, Purpose: start.Purpose, Method: s.Settings.Method, Reason: start.Reason, Memo: start.Memo}}
		switch stem := s.Branch(start.Stem); {
		case start.Stem == 0:
		case planned[start.Stem] != 0:
			spec.Onto, spec.Stem = "", planned[start.Stem]
		case stem.verified == nil:
			step.add(s.verify(stem))
			return false
		default:
			members, _ := s.unlanded(stem.record)
			spec.Onto, spec.Record.Members = stem.Tip, slices.Clone(members)
			spec.Record.Members[len(members)-1].Commit = stem.Tip
		}
		specs = append(specs, spec)
	}
	if s.built == nil || !reflect.DeepEqual(s.built.specs, specs) {
		step.add(queue.Build{Trials: specs})
		return false
	}
	return true
}

// push starts the built trials, and their CI if the push does not.
func (s *State) push(step *Step) {
	for _, t := range s.built.trials {
		r := t.Record
		step.add(t, queue.LogEntry{Kind: queue.DidStart, Trial: r.ID, Purpose: r.Purpose, Pulls: numbers(r.Members),
			Commit: t.Tip, Detail: r.Reason})
		for _, workflow := range s.Settings.Workflows {
			if s.Repo.Dispatches() {
				step.once(logged(s.dispatchCI(r.ID, workflow))...)
			}
		}
	}
}
