package decide

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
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
	if !s.Run.deletedRead[s.Base] && !s.Run.Looking {
		step.add(queue.ReadDeleted{})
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
				step.add(logged(s.dispatchCI(r.ID, workflow))...)
			}
		}
	}
}

func (f *Facts) afterPush(e queue.PushTrial, err error) error {
	rejection, rejected := errors.AsType[*queue.PushRejected](err)
	if !rejected {
		if err == nil {
			f.addBranch(&Branch{base: f.Base, id: e.Record.ID, Tip: e.Tip, record: e.Record, pushed: true})
		}
		return err
	}
	f.rejected = &rejectedTrial{record: e.Record, reason: rejection.Reason, untested: []queue.Number{0}}
	var added []queue.Number
	for _, m := range e.Record.Members {
		if added = append(added, m.Pull); m.Commit != "" { // the stem's members are on GitHub already
			added = nil
		}
	}
	if len(added) > 1 {
		f.rejected.untested = append(f.rejected.untested, added...)
	}
	return nil
}

// rejectedTrial is one that GitHub would not take. Test pushes find the cause: first of the base alone, and then of
// each member.
type rejectedTrial struct {
	record    queue.Record
	reason    string
	untested  []queue.Number // 0 stands for the base alone
	explained bool           // a member has been rejected by itself
}

func (f *Facts) afterTestPush(e queue.TestPush, r queue.Applied) error {
	t, members := f.rejected, numbers(f.rejected.record.Members)
	rejection, rejected := errors.AsType[*queue.PushRejected](r.Err)
	switch tip, _ := r.Value.(queue.SHA); {
	case r.Err != nil && !rejected:
		return r.Err
	case e.Pull == 0 && (rejected || len(members) == 0):
		reason := cmp.Or(rejection, &queue.PushRejected{Reason: t.reason}).Reason
		return setupError{fmt.Errorf("GitHub refused to create %s: %s. The token needs `contents: write`, and no rule "+
			"may keep it from creating and deleting such branches", stored.BranchName(f.Base, t.record.ID), reason)}
	case rejected:
		t.explained = true
		f.backOff(e.Pull, queue.PushRefused, rejection.Reason, r.At)
	case tip != "":
		f.addBranch(&Branch{base: f.Base, id: e.As, Tip: tip, Flaw: errTestPush})
	}
	if t.untested = t.untested[1:]; len(t.untested) > 0 {
		return nil
	}
	f.rejected = nil
	switch last := len(members) - 1; {
	case t.explained:
	case last > 0: // it is their sum, such as two edits to one workflow file, so they go apart
		f.addObstacle(queue.Obstacle{Kind: queue.ConflictsWithMates, Pull: members[last], With: members[:last]})
	default:
		f.backOff(members[last], queue.PushRefused, t.reason, r.At)
	}
	return nil
}

// backOff sets a pull request aside for a time, since GitHub sometimes refuses in error. Its status will remember.
func (f *Facts) backOff(n queue.Number, kind queue.ObstacleKind, why string, at time.Time) {
	earlier := stored.MarkerOf(*f.Repo.Pulls[n]).Backoff
	f.backoffs[n] = earlier.Again(kind, strings.TrimSpace(why), at, time.Hour, 24*time.Hour)
	f.addObstacle(f.backoffs[n].Obstacle(n))
}

func (f *Facts) backoff(pr queue.PullRequest) stored.Backoff {
	return cmp.Or(f.backoffs[pr.Number], stored.MarkerOf(pr).Backoff)
}
