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
	for _, start := range starts {
		spec := queue.TrialSpec{Onto: tip, Add: start.Add, Record: queue.Record{ID: start.ID, Base: s.Base,
			Root: tip, Purpose: start.Purpose, Method: s.Settings.Method, Reason: start.Reason, Memo: start.Memo}}
		spec.Record.Selective, spec.Record.Reused = s.Form.CI != queue.WholeTree, start.Reuse
		switch stem := s.Branch(start.Stem); {
		case start.Undone.Tip != "":
			if !s.specifyUndo(step, &spec, start) {
				return false
			}
		case start.Stem == 0:
		case stem == nil: // it is one of these
			spec.Onto, spec.Stem = "", start.Stem
		case stem.verified == nil:
			step.add(s.verify(stem))
			return false
		default:
			members, _ := s.unlanded(stem.record)
			spec.Onto, spec.Record.Members = stem.Lands(), slices.Clone(members)
			spec.Record.Members[len(members)-1].Commit = stem.Lands()
		}
		specs = append(specs, spec)
	}
	if s.built == nil || !reflect.DeepEqual(s.built.specs, specs) {
		step.add(queue.Build{Trials: specs})
		return false
	}
	for _, t := range s.built.trials {
		if _, known := s.change(step, shownOf(t.Record, t.Tip), 0); !known {
			return false
		}
	}
	return true
}

// specifyUndo makes a control take back a trial. It reports false if it has to ask for something first.
func (s *State) specifyUndo(step *Step, spec *queue.TrialSpec, start queue.Start) (ready bool) {
	undone := start.Undone
	source := queue.First(s.Branches, func(b *TrialBranch) bool { return b.concerns(undone) })
	change, known := s.change(step, span{start.Root, undone.Tip}, source.id)
	undone = s.Coverage().Undo(undone, change)
	r := &spec.Record
	spec.Onto, r.Root, r.Undone, r.LeftOut, r.Selective = start.Root, start.Root, undone, start.LeftOut, true
	return known
}

// push starts the built trials, and their CI if the push does not.
func (s *State) push(step *Step) {
	for _, t := range s.built.trials {
		r := t.Record
		step.add(t, queue.LogEntry{Kind: queue.DidStart, Trial: r.ID, Purpose: r.Purpose, Pulls: numbers(r.Members),
			Commit: t.Tip, Detail: r.Reason})
		change := s.spans[shownOf(r, t.Tip)]
		for _, workflow := range s.Coverage().ToDispatch(r, change) {
			d := s.dispatchCI(r.ID, workflow)
			d.Inputs = trialInputs(r).For(change.After.Find(workflow))
			step.once(logged(d)...)
		}
	}
}
