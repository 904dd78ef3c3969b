package decide

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Checks belong to a commit, so the CI of a copy reports on the original's head too. It may fail, or pass, for the
// copy's own title or base. This file leaves those runs out. Whose a run is costs a request, so that is asked only
// where two runs disagree.

// maxDisputes is how many heads a cycle asks about, beside those that are in the queue.
const maxDisputes = 20

// runBranch names the branch that a run was started for.
func runBranch(repository string, branch queue.Branch) string {
	return strings.ToLower(repository) + ":" + string(branch)
}

// ownSignals leaves out the runs of other branches' pull requests, where this one has a run of the same workflow.
func (f *Facts) ownSignals(pr *queue.PullRequest, signals []queue.Signal) []queue.Signal {
	ofCopy := func(s queue.Signal) bool {
		branch := f.Run.runBranches[s.Run]
		return branch != "" && branch != runBranch(pr.HeadRepo, pr.HeadBranch)
	}
	if pr.HeadRepo == "" || !slices.ContainsFunc(signals, ofCopy) {
		return signals
	}
	hasOwn, ruled := map[string]bool{}, map[string]bool{}
	for _, s := range signals {
		hasOwn[s.Producer] = hasOwn[s.Producer] || !ofCopy(s)
		ruled[s.Producer] = ruled[s.Producer] || checks.Options{Required: f.Rules.Checks}.Awaits(s)
	}
	return queue.Filter(signals, func(s queue.Signal) bool {
		// The merge button heeds such a run, and would stop a batch halfway.
		passed := s.RunOutcome == queue.OutcomeSuccess || s.RunOutcome == "" && s.Outcome == queue.OutcomeSuccess
		return !ofCopy(s) || !hasOwn[s.Producer] || f.Settings.Landing == queue.API && ruled[s.Producer] && !passed
	})
}

// unplacedRuns asks about the pull requests' runs among some signals, unless all of them are known.
func (f *Facts) unplacedRuns(head queue.SHA, signals []queue.Signal) (ask []queue.Effect) {
	e := queue.ReadRunBranches{Commit: head}
	for _, s := range signals {
		if _, known := f.Run.runBranches[s.Run]; !known && checks.OfPull(s) {
			e.Runs = append(e.Runs, s.Run)
		}
	}
	if e.Runs = queue.Unique(e.Runs); len(e.Runs) > 0 {
		ask = append(ask, e)
	}
	return ask
}

// disputes asks about the runs that disagree on a check of some pull requests' heads.
func (f *Facts) disputes(pulls ...queue.Number) (ask []queue.Effect) {
	required := f.Checks().OnHeads()
	for _, n := range pulls {
		if pr := f.Repo.Pulls[n]; pr != nil && required.Disputed(pr.Signals) {
			ask = append(ask, f.unplacedRuns(pr.Head, pr.Signals)...)
		}
	}
	return ask
}

// settleDisputes asks where the answer could let a pull request into the queue, or keep it there. A pass that a copy's
// run may have given is looked into once it is in a trial.
func (s *State) settleDisputes(step *Step) (asked bool) {
	if len(s.Checks().OnHeads().Required) == 0 {
		return false
	}
	waitsForChecks := func(c queue.Condition) bool { return c.Kind == queue.HeadChecksPassed && !c.Met }
	var urgent, others []queue.Number
	for _, v := range s.Verdicts {
		switch n, was := v.Pull.Number, stored.MarkerOf(v.Pull).State; {
		case v.State.InQueue() && (s.InTrial(n) || was == queue.Blocked):
			urgent = append(urgent, n)
		case v.State != queue.Blocked || !slices.ContainsFunc(v.Conditions, waitsForChecks):
		case s.InTrial(n) || was.InQueue():
			urgent = append(urgent, n)
		default:
			others = append(others, n)
		}
	}
	step.add(s.disputes(urgent...)...)
	step.add(atMost(max(0, maxDisputes-s.disputesRead), s.disputes(others...))...)
	return len(step.Effects) > 0
}

func (f *Facts) afterReadRunBranches(e queue.ReadRunBranches, runs []queue.PullRun) {
	f.disputesRead++
	for _, run := range e.Runs { // one that GitHub does not list counts for every pull request
		f.Run.runBranches[run] = ""
	}
	for _, run := range runs {
		f.Run.runBranches[run.ID] = runBranch(run.HeadRepo, run.HeadBranch)
	}
}
