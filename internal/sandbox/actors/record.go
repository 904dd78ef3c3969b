package actors

import (
	"path"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// record is what the sandbox's events add up to, so far.
type record struct {
	seen     int
	heads    map[int]string
	pullsOf  map[string]map[int]bool // by every commit that has been a head
	merged   map[string]bool         // by head
	outcomes map[signal]Outcome
	trials   []Trial
	breaches []error
}

type signal struct {
	sha   string
	check Check
}

func (s *Stage) catchUp() *record {
	r := &s.record
	if r.seen == 0 {
		*r = record{heads: map[int]string{}, pullsOf: map[string]map[int]bool{}, merged: map[string]bool{}, outcomes: map[signal]Outcome{}}
	}
	for _, e := range s.Events(r.seen) {
		r.seen = e.Seq
		switch e.Kind {
		case "opened":
			r.noteHead(e.Number, e.SHA)
		case "head":
			r.noteHead(e.Number, e.New)
		case "merged":
			r.merged[e.SHA] = true
		case "status":
			if !IsQueue(e.Actor) { // the queue's copy of a result proves nothing
				r.noteOutcome(e, e.Name)
			}
		case "check_run":
			r.noteOutcome(e, checkRunPrefix+e.Name)
		case "run":
			r.noteOutcome(e, path.Base(e.Name))
		case "ref":
			s.noteMove(e)
		}
	}
	return r
}

func (r *record) noteHead(number int, sha string) {
	if sha == "" { // an issue
		return
	}
	if r.pullsOf[sha] == nil {
		r.pullsOf[sha] = map[int]bool{}
	}
	r.heads[number], r.pullsOf[sha][number] = sha, true
}

func (r *record) noteOutcome(e sandbox.Event, check string) {
	outcome := Outcome(e.State)
	switch outcome {
	case "queued", "in_progress", "waiting", "requested":
		outcome = Pending
	}
	r.outcomes[signal{e.SHA, Check(check)}] = outcome
}

func (s *Stage) noteMove(e sandbox.Event) {
	isTrial := e.Fork == "" && strings.HasPrefix(e.Ref, heads+trialPrefix)
	if isTrial && e.New != gitstore.Zero {
		s.record.trials = append(s.record.trials, Trial{Branch: strings.TrimPrefix(e.Ref, heads), Tip: e.New, Pulls: s.named(e.New)})
	}
	if IsQueue(e.Actor) {
		s.judge(e, isTrial)
	}
}
