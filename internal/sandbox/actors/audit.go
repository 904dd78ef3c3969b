package actors

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// Landing says where the queue may move a branch that is not a trial. It may only ever move it forward.
type Landing int

// The landings.
const (
	Commits  Landing = iota // to a commit on which CI had passed every required check
	Trees                   // to a tree on the way to such a commit, as landing: api does
	Anywhere                // the audit is off
)

// Audit reports each move of a ref by the queue, since the last call, that it had no right to make.
func (s *Stage) Audit() error {
	r := s.catchUp()
	err := errors.Join(r.breaches...)
	r.breaches = nil
	return err
}

// judge notes a move that the queue had no right to make, by CI's results as they were when the ref moved.
func (s *Stage) judge(e sandbox.Event, isTrial bool) {
	var breach string
	switch {
	case s.Landing == Anywhere:
	case isTrial && e.Old != gitstore.Zero && e.New != gitstore.Zero:
		breach = "moved the trial"
	case isTrial:
	case e.Old == gitstore.Zero && strings.HasPrefix(e.Ref, heads+pickPrefix):
	case strings.HasPrefix(e.Ref, owedPrefix) && (e.Old == gitstore.Zero || e.New == gitstore.Zero):
	case e.Old == gitstore.Zero:
		breach = "created"
	case e.New == gitstore.Zero && s.record.merged[e.Old]: // GitHub deletes a merged branch in the merger's name
	case e.New == gitstore.Zero:
		breach = "deleted"
	case !s.Git.Contains(e.New, e.Old):
		breach = "dropped commits from"
	case !s.passed(e.New) && (s.Landing != Trees || !s.onPassedTrial(s.Git.Commit(e.New).Tree)):
		breach = "put a commit that CI had not passed on"
	}
	if breach != "" {
		err := fmt.Errorf("audit: %s %s %s (%.7s to %.7s)", e.Actor, breach, e.Ref, e.Old, e.New)
		s.record.breaches = append(s.record.breaches, err)
	}
}

func (s *Stage) passed(sha string) bool {
	return !slices.ContainsFunc(s.Required, func(c Check) bool { return s.record.outcomes[signal{sha, c}] != Success })
}

func (s *Stage) onPassedTrial(tree string) bool {
	return slices.ContainsFunc(s.record.trials, func(tip string) bool {
		for c := s.Git.Commit(tip); s.passed(tip) && len(c.Parents) > 0; c = s.Git.Commit(c.Parents[0]) {
			if c.Tree == tree {
				return true
			}
		}
		return false
	})
}

// record is what the sandbox's events add up to, so far.
type record struct {
	seen     int
	merged   map[string]bool // by head
	outcomes map[signal]Outcome
	trials   []string // their tips
	breaches []error
}

type signal struct {
	sha   string
	check Check
}

func (s *Stage) catchUp() *record {
	r := &s.record
	if r.seen == 0 {
		r.merged, r.outcomes = map[string]bool{}, map[signal]Outcome{}
	}
	for _, e := range s.Events(r.seen) {
		r.seen = e.Seq
		switch e.Kind {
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
		s.record.trials = append(s.record.trials, e.New)
	}
	if IsQueue(e.Actor) {
		s.judge(e, isTrial)
	}
}
