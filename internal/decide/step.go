package decide

import (
	"fmt"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Step is what to do next.
type Step struct {
	Effects []queue.Effect
	Wakes   // of an empty step

	facts     *Facts
	groupEnds map[int]int // for each effect that once added, the index after the last that it added with it
	claimed   map[any]bool
	writes    int // among Effects
	promised  int // later writes that those commit the queue to
	chores    int
	answers   int  // to outsiders
	tier      Tier // of the stage that is being asked
	upTo      Tier // the last that may write
}

// Wakes say when something that is not a trial needs another cycle, and how far a run goes for it. Each is zero if
// nothing does.
type Wakes struct {
	Wake time.Time // a run that waits stays; one that does not leaves it to the next event
	Due  time.Time // no event will come, so any run stays or hands over, while runs get something done
	Held time.Time // an hourly limit holds work back, so any run stays or hands over: the hour will end
	Soon time.Time // the limit per minute does, so any run stays
}

func (w Wakes) or(o Wakes) Wakes {
	return Wakes{queue.Earliest(w.Wake, o.Wake), queue.Earliest(w.Due, o.Due),
		queue.Earliest(w.Held, o.Held), queue.Earliest(w.Soon, o.Soon)}
}

func newStep(f *Facts, upTo Tier) Step {
	return Step{facts: f, groupEnds: map[int]int{}, claimed: map[any]bool{}, upTo: upTo}
}

func (s *Step) add(effects ...queue.Effect) {
	s.writes += len(queue.Filter(effects, isWrite))
	s.Effects = append(s.Effects, effects...)
}

func isWrite(e queue.Effect) bool {
	_, writes := e.(queue.Write)
	return writes
}

// once adds effects that each depend on the one before, unless the first has been tried in this cycle or is in this
// step. So what GitHub refuses, or does not show yet, is not repeated. It reports whether it added them.
// In a stage that only tells people, it also leaves out writes that the stage's tier cannot afford.
func (s *Step) once(effects ...queue.Effect) bool {
	if s.tier >= Answering && len(effects) > 0 && !s.tried(effects[0]) {
		if isWrite(effects[0]) && !s.affords(s.tier, 1, 1) {
			return false
		}
	}
	return s.group(effects...)
}

func (s *Step) group(effects ...queue.Effect) bool {
	fresh := len(effects) > 0 && !s.tried(effects[0]) && s.claim(keyOf(effects[0]))
	if fresh {
		s.add(effects...)
		for i := range effects {
			s.groupEnds[len(s.Effects)-1-i] = len(s.Effects)
		}
	}
	return fresh
}

// Resume gives the index of the effect to apply after the i-th has failed with err. GitHub's refusal ends only what was
// added with it by once. After any other failure, the rest of the step may rest on something that is no longer so.
func (s *Step) Resume(i int, err error) int {
	if end, ok := s.groupEnds[i]; ok && queue.Refused(err) {
		return end
	}
	return len(s.Effects)
}

func (s *Step) tried(e queue.Effect) bool {
	_, tried := s.facts.tried[keyOf(e)]
	return tried
}

func (f *Facts) failed(e queue.Effect) bool { return f.tried[keyOf(e)] != nil }

// effectKey tells effects apart.
type effectKey string

func keyOf(e queue.Effect) effectKey {
	switch same := e.(type) {
	case queue.LogEntry:
		same.Obstacle = nil // which would print as an address
		e = same
	case queue.Dispatch:
		same.Inputs = nil // which are looked up only once it is due
		e = same
	}
	return effectKey(fmt.Sprintf("%T%v", e, e))
}

// claim reports whether this step has yet to write to something. A second write must wait for the first one's result.
func (s *Step) claim(thing any) bool {
	free := !s.claimed[thing]
	s.claimed[thing] = true
	return free
}

func (s *Step) wakeAt(t time.Time) { s.Wake = queue.Earliest(s.Wake, t) }

func (s *Step) dueAt(t time.Time) { s.Due = queue.Earliest(s.Due, t) }

// lookAgainAt is for facts that are incomplete. In a run that does not wait, a trial's end will do as well.
func (s *Step) lookAgainAt(t time.Time) {
	if run := s.facts.Run; run.Wait > 0 || run.testing() {
		s.wakeAt(t)
	} else {
		s.dueAt(t)
	}
}

func (s *Step) heldUntil(t time.Time) { s.Held = queue.Earliest(s.Held, t) }

func (s *Step) soonAt(t time.Time) { s.Soon = queue.Earliest(s.Soon, t) }

// did is an entry in the log about one pull request.
func did(kind queue.LogKind, n queue.Number, detail string) queue.LogEntry {
	return queue.LogEntry{Kind: kind, Pulls: []queue.Number{n}, Detail: detail}
}
