package scenario

import (
	"path"
	"strings"
	"time"
)

// scene is how a turn left things.
type scene struct {
	now     time.Time
	events  int
	running []runningTrial
}

type runningTrial struct{ branch, tip, base, baseTip string }

// news is what has happened between two turns.
type news struct {
	any    bool
	urgent string // something that the run's very next poll must show
}

func (s *Script) scene() scene {
	left := scene{now: s.Now(), events: len(s.Events(0))}
	for _, t := range s.Running() {
		_, base, _ := strings.Cut(path.Dir(t.Branch), "/")
		left.running = append(left.running, runningTrial{t.Branch, t.Tip, base, s.Tip(base)})
	}
	return left
}

// newsSince goes by the clock too, since every act moves it and some, such as a change of rules, leave no event.
func (s *Script) newsSince(left scene) news {
	n := news{any: !s.Now().Equal(left.now) || len(s.Events(left.events)) > 0}
	for _, t := range left.running {
		if len(s.Owed(t.tip)) == 0 {
			n.urgent = "CI has finished on " + t.branch
		} else if s.Tip(t.base) != t.baseTip {
			n.urgent = t.base + " has moved under " + t.branch
		}
	}
	return n
}
