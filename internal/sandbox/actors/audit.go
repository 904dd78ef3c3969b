package actors

import (
	"errors"
	"fmt"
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

// judge sees CI's results as they were when the ref moved.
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
	case e.New == gitstore.Zero && s.record.merged[e.Old]: // GitHub tidies up in the merger's name
	case e.New == gitstore.Zero:
		breach = "deleted"
	case !s.Git.Contains(e.New, e.Old):
		breach = "dropped commits from"
	case !s.passed(e.New) && (s.Landing != Trees || !s.onPassedTrial(s.Git.Commit(e.New).Tree)):
		breach = "put a commit that CI had not passed on"
	}
	if breach != "" {
		s.record.breaches = append(s.record.breaches, fmt.Errorf("audit: %s %s %s (%.7s to %.7s)", e.Actor, breach, e.Ref, e.Old, e.New))
	}
}

func (s *Stage) passed(sha string) bool {
	return !slices.ContainsFunc(s.Required, func(c Check) bool { return s.record.outcomes[signal{sha, c}] != Success })
}

func (s *Stage) onPassedTrial(tree string) bool {
	return slices.ContainsFunc(s.record.trials, func(t Trial) bool {
		for c := s.Git.Commit(t.Tip); s.passed(t.Tip) && len(c.Parents) > 0; c = s.Git.Commit(c.Parents[0]) {
			if c.Tree == tree {
				return true
			}
		}
		return false
	})
}
