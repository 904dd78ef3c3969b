package stats

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// AddTrials finds the trials in the tips of Branches, and lists those whose checks JudgeTrials needs.
func (f *Facts) AddTrials(tips map[queue.SHA]queue.Commit) (unjudged []queue.SHA) {
	withTree := map[queue.SHA]int{}
	// The oldest comes first, since a deleted branch that someone restores is no new trial.
	for _, made := range slices.Backward(f.Branches) {
		record, err := stored.ParseRecord(tips[made.After].Message)
		_, seen := f.Trees[made.After]
		if seen || err != nil || stored.BranchName(record.Base, record.ID) != made.Branch {
			continue
		}
		f.Trials = append(f.Trials, queue.Trial{Record: record, Tip: made.After, State: queue.Passed})
		if f.Trees[made.After] = tips[made.After].Tree; record.Purpose == queue.Batch {
			withTree[tips[made.After].Tree]++
		}
	}
	slices.Reverse(f.Trials)
	for _, t := range f.Trials {
		// The base moves only to a trial that passed. One that it merely went through may have failed.
		// The checks of a pass still say whether any CI ran, and whether it ran what had failed on the same tree.
		if !f.stoodAt(t.Lands()) || len(t.LeftOut) > 0 || t.Selective && withTree[f.Trees[t.Tip]] > 1 {
			unjudged = append(unjudged, t.Tip)
		}
	}
	return unjudged
}

// JobsForSteps lists the jobs, among the trials' signals, by whose steps a control is judged.
func (f Facts) JobsForSteps(signals map[queue.SHA][]queue.Signal) (jobs []*queue.Signal) {
	for _, t := range f.Trials {
		for i, s := range signals[t.Tip] {
			inJob := func(p queue.Part) bool {
				return p.Step != "" && checks.PartOf(s) == queue.Part{Workflow: p.Workflow, Check: p.Check}
			}
			if slices.ContainsFunc(t.Undone.Failed, inJob) {
				jobs = append(jobs, &signals[t.Tip][i])
			}
		}
	}
	return jobs
}

// JudgeTrials works out what ran in each trial, and how those ended that did not land.
func (f *Facts) JudgeTrials(signals map[queue.SHA][]queue.Signal) {
	for i := range f.Trials {
		t := &f.Trials[i]
		own := checks.OnBranch(signals[t.Tip], stored.BranchName(t.Base, t.ID))
		ci := fromCI(own)
		switch t.Untested = f.untested(*t, ci); {
		case t.Untested:
			t.Finished = t.Started
		case !f.stoodAt(t.Lands()):
			judged := f.judge(*t, ci)
			t.State, t.Finished, t.Results = judged.State, judged.Finished, judged.Results
		}
		if !f.stoodAt(t.Lands()) && stored.ReadTrialMarker(own).State == stored.Cancelled {
			t.State = queue.Cancelled
		}
		t.Failures, t.Successes = checks.Failures(t.Results, ci), checks.Successes(ci)
	}
}

// fromCI leaves out the queue's own statuses, and those in which it says that a check does not apply.
func fromCI(signals []queue.Signal) []queue.Signal {
	return queue.Filter(signals, func(s queue.Signal) bool {
		return s.Source != queue.FromStatus || !stored.OwnContext(s.Name) && s.Text != wording.Copied(checks.Nowhere)
	})
}

// Applying lists what a trial had to pass. A check that it left out counts if it reported all the same.
func Applying(required []queue.Requirement, r queue.Record, signals []queue.Signal) []queue.Requirement {
	return queue.Filter(required, func(check queue.Requirement) bool {
		return !r.LeavesOut(check) || result(check, fromCI(signals)).Outcome != queue.OutcomeMissing
	})
}

// untested reports whether a trial needed no CI. If it landed with no sign of any, what is required today was not.
func (f Facts) untested(t queue.Trial, signals []queue.Signal) bool {
	landed := f.stoodAt(t.Lands()) || f.mergedTree(t)
	noneApplied := len(Applying(f.Checks.Required, t.Record, signals)) == 0
	return t.Reused || len(t.LeftOut) > 0 && (landed && len(signals) == 0 || noneApplied)
}

// mergedTree reports whether the base has the tree that a trial recorded for its merge through the API.
func (f Facts) mergedTree(t queue.Trial) bool {
	return len(t.Members) > 0 &&
		slices.ContainsFunc(f.Line, func(c queue.Commit) bool { return c.Tree == t.Members[len(t.Members)-1].Tree })
}

// judge goes by the checks that are required today. A trial that was merged through the API cannot have lacked any,
// so those that it lacks have been added since.
func (f Facts) judge(t queue.Trial, signals []queue.Signal) checks.Judgement {
	o := f.Checks
	o.Required = Applying(o.Required, t.Record, signals)
	if t.Undone.Tip != "" {
		return checks.JudgeUndo(o, signals, t.Undone, t.Started, f.Now, f.Timeout)
	}
	if f.mergedTree(t) {
		reported := func(r queue.Requirement) bool { return result(r, signals).Outcome != queue.OutcomeMissing }
		o.Required = queue.Filter(o.Required, reported)
	}
	return checks.Judge(o, signals, t.Started, f.Now, f.Timeout)
}
