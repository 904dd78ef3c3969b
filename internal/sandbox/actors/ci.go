package actors

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

// Check is something that CI reports: a workflow file such as ci.yml, a check run as check:NAME, or else a status.
type Check string

const checkRunPrefix = "check:"

func (c Check) isWorkflow() bool {
	return path.Ext(string(c)) == ".yml" || path.Ext(string(c)) == ".yaml"
}

// Outcome is how a check stands: one of these, or any other conclusion that GitHub knows.
type Outcome string

// The usual outcomes.
const (
	Pending Outcome = "pending"
	Success Outcome = "success"
	Failure Outcome = "failure"
)

// Report has CI report one check on a commit. A workflow must have a run there that has not finished.
func (s *Stage) Report(sha string, c Check, outcome Outcome) error {
	link := "https://ci.example.com/" + sha
	name, isCheckRun := strings.CutPrefix(string(c), checkRunPrefix)
	progress := Object{"conclusion": outcome}
	if outcome == Pending {
		progress = Object{"status": "in_progress"}
	}
	switch {
	case isCheckRun:
		progress["name"], progress["head_sha"], progress["details_url"] = name, sha, link
		return s.Act("ci[bot]", http.MethodPost, "check-runs", progress, nil)
	case !c.isWorkflow():
		status := Object{"context": name, "state": outcome, "target_url": link}
		return s.Act(Owner, http.MethodPost, "statuses/"+sha, status, nil)
	}
	return s.ReportRuns(sha, c, progress)
}

// ReportRuns sends a runner's report for each unfinished run of a workflow on a commit.
func (s *Stage) ReportRuns(sha string, workflow Check, report any) (err error) {
	runs := s.unfinishedRuns(sha, workflow)
	if len(runs) == 0 {
		return fmt.Errorf("no run of %s is under way on %s", workflow, sha)
	}
	for _, run := range runs {
		err = errors.Join(err, s.Act(Owner, http.MethodPost, fmt.Sprintf("/_sandbox/runs/%d", run.ID), report, nil))
	}
	return err
}

func (s *Stage) unfinishedRuns(sha string, workflow Check) []sandbox.Run {
	other := func(r sandbox.Run) bool { return r.SHA != sha || path.Base(r.Path) != string(workflow) || r.Done() }
	return slices.DeleteFunc(s.Runs(), other)
}

// Outcome is what CI last reported for a check on a commit, or "".
func (s *Stage) Outcome(sha string, c Check) Outcome { return s.catchUp().outcomes[signal{sha, c}] }

// Owed lists the required checks that CI has yet to finish on a commit. A workflow that nothing started is not owed.
func (s *Stage) Owed(sha string) []Check {
	needed := s.Needed(cmp.Or(s.Git.Commit(sha).Parents...), sha)
	return slices.DeleteFunc(slices.Clone(s.Required), func(c Check) bool {
		if c.isWorkflow() {
			return len(s.unfinishedRuns(sha, c)) == 0
		}
		return !slices.Contains(needed, c) || cmp.Or(s.Outcome(sha, c), Pending) != Pending
	})
}

// Finish ends all that CI owes on a commit with an outcome.
func (s *Stage) Finish(sha string, outcome Outcome) (err error) {
	for _, c := range s.Owed(sha) {
		err = errors.Join(err, s.Report(sha, c, outcome))
	}
	return err
}
