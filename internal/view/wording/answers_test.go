package wording_test

import (
	"cmp"
	"testing"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/report/reporttest"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// This file has the examples of what the queue says about CI, and in answer to commands.

// endedWith is a trial of #12 alone, with a check for each outcome.
func endedWith(state queue.TrialState, outcomes ...queue.Outcome) queue.Trial {
	t := reporttest.Trial(7, state, 20, "", 12)
	t.Results = nil
	for i, outcome := range outcomes {
		name := []string{"test", "lint", "docs"}[i]
		t.Results = append(t.Results, queue.Result{Requirement: queue.Requirement{Name: name}, Outcome: outcome})
	}
	return t
}

func stalls(t *testing.T) (all []message) {
	t.Helper()
	failed, silent := endedWith(queue.Failed, queue.OutcomeFailure), endedWith(queue.Silent, queue.OutcomeMissing)
	undone := failed
	undone.Undone = queue.Undone{Members: failed.Members, Failed: []queue.Part{{Workflow: "ci.yml", Check: "test"}}}
	examples := map[queue.StallCause][]queue.Trial{
		queue.BaseBroken:   {failed, undone},
		queue.CheckMissing: {silent, endedWith(queue.Silent, queue.OutcomeMissing, queue.OutcomeMissing)},
		queue.CIInterrupted: {endedWith(queue.Interrupted, queue.OutcomeCancelled),
			endedWith(queue.Interrupted, queue.OutcomeSkipped)},
	}
	for _, cause := range constants[queue.StallCause](t, "StallCause") {
		trials, listed := examples[cause]
		if !listed {
			trials = []queue.Trial{silent}
		}
		for _, trial := range trials {
			q := baseWith(trial)
			q.Stall = &queue.Stall{Cause: cause, Trial: trial.ID}
			notice := wording.Notice([]queue.Login{"bob"}, reporttest.URL, q, verdict(queue.Waiting))
			all = append(all, message{when: string(cause), comment: notice})
		}
	}
	paused := queue.BaseQueue{Base: "main", Pause: &queue.Issue{Number: 3}}
	return append(all,
		message{when: "Paused", comment: wording.Comment(reporttest.URL, paused, verdict(queue.Waiting))},
		told("CI gave no result for it", verdict(queue.Waiting), silent))
}

func results() []message {
	pr, try := reporttest.Pull(12), queue.Command{Name: "try", By: "bob"}
	passed, failed := reporttest.Trial(6, queue.Passed, 30, "", 11), reporttest.Trial(7, queue.Failed, 20, "", 12)
	batch, untested := reporttest.Trial(5, queue.Failed, 40, "", 11, 12), reporttest.Trial(7, queue.Passed, 20, "", 12)
	batch.Results[0].TimedOut, batch.Results[0].Jobs = true, nil
	tried := func(when string, t queue.Trial) message {
		return message{when: when, comment: wording.TryResult(reporttest.URL, try, t)}
	}
	tryPassed := tried("A try that passed", untested)
	untested.Untested = true
	return []message{
		{when: "An ejection", comment: wording.Ejection(reporttest.URL, baseWith(batch, passed, failed), pr,
			queue.Ejection{Pull: 12, Failures: []queue.TrialID{5, 7}, Pass: 6, Alone: 7},
			wording.JobLog{Job: "test", Text: "--- FAIL: TestImport\n"})},
		{when: "A failure that may be the base branch's",
			comment: wording.Impasse(reporttest.URL, pr, failed, reporttest.Trial(8, queue.Failed, 10, ""))},
		tryPassed,
		tried("A try that ran nothing", untested),
		tried("A try that failed", failed),
		tried("A try without a result",
			endedWith(queue.Interrupted, queue.OutcomeCancelled, queue.OutcomeSkipped, queue.OutcomeMissing)),
		{when: "A try that could not start", comment: wording.TryObstacle(try, "main",
			queue.Obstacle{Kind: queue.ConflictsWithBase, Files: []string{"go.mod"}})},
	}
}

func answers() []message {
	c, q := queue.Command{By: "bob", Above: 13}, baseWith()
	q.Verdicts = []queue.Verdict{verdict(queue.Waiting), verdict(queue.Waiting)}
	draft := verdict(queue.NotQueued)
	draft.Conditions = []queue.Condition{{Kind: queue.NotDraft}, {Kind: queue.Consented}}
	kubernetes := config.Settings{}
	kubernetes.ChatCommands, kubernetes.ReleaseNotes, kubernetes.CherryPicks = true, true, true
	return []message{
		{when: "/status, when queued", comment: wording.StatusAnswer(c, reporttest.URL, q, q.Verdicts[0])},
		{when: "/status, on a draft", comment: wording.StatusAnswer(c, reporttest.URL, q, draft)},
		{when: "/help", comment: wording.Help(c, draft, config.Settings{}, true)},
		{when: "/help, under the Kubernetes preset", comment: wording.Help(c, draft, kubernetes, false)},
		{when: "/delegate", comment: wording.Delegation(c, draft.Pull)},
		{when: "/merge stack, on those below", comment: wording.Relay(c)},
		{when: "With a personal token, on turning auto-merge off", comment: wording.TurningOff},
		{when: "With a personal token, on adding the label", comment: wording.Labelling("ready-to-merge")},
		{when: "With a personal token, on taking the label off a stack", comment: wording.Unlabelling("ready-to-merge")},
		{when: "On taking the label off a second time for the same commit", comment: wording.Lapsing("ready-to-merge")},
		{when: "With a personal token, on changing a base branch", comment: wording.Retargeting("main")},
	}
}

func denials(t *testing.T) (all []message) {
	t.Helper()
	examples := map[queue.Denial][]queue.Command{
		queue.NotAllowed: {{}, {In: queue.InButton}, {Name: "cancel"}, {Name: "delegate"}, {Name: "lgtm"},
			{Name: "release-note-none"}},
		queue.BadArgument: {{Arg: "please"}, {Name: "cherry-pick"}, {Name: "delegate"}, {Name: "approve"},
			{Name: "kind"}},
		queue.OtherHead:     {{Arg: "1a2b3c4"}},
		queue.NotInQueue:    {{Name: "retry"}},
		queue.OwnWork:       {{Name: "lgtm"}},
		queue.NotApprover:   {{Name: "approve"}},
		queue.OthersHold:    {{Name: "unhold"}},
		queue.NoSuchLabel:   {{Name: "kind", Arg: "kind/bgu"}},
		queue.GuardedLabel:  {{Name: "priority", Arg: "priority/urgent"}},
		queue.CannotAsk:     {{Name: "assign", Arg: "dave"}},
		queue.TooMany:       {{Name: "cc"}},
		queue.NoSuchBranch:  {{Name: "cherry-pick", Arg: "release-9"}},
		queue.NotMerged:     {{Name: "cherry-pick"}},
		queue.HasNote:       {{Name: "release-note-none"}},
		queue.NeedsNote:     {{Name: "release-note-none"}},
		queue.Unclear:       {{}, {Name: "hold"}},
		queue.TakenAsCancel: {{Name: "cancel", Arg: "hold"}},
	}
	for _, denial := range constants[queue.Denial](t, "Denial") {
		commands, listed := examples[denial]
		if !listed {
			commands = []queue.Command{{}}
		}
		for _, c := range commands {
			c.Name, c.By, c.Denial = cmp.Or(c.Name, "merge"), "bob", denial
			all = append(all, message{when: string(denial), comment: wording.Denial(c, verdict(queue.NotQueued))})
		}
	}
	return all
}

func trialStatuses() (all []message) {
	for _, state := range []stored.TrialAction{stored.Cancelled, stored.Stopped, stored.Failed, stored.Unstarted,
		stored.Refused} {
		outcome, words := wording.TrialStatus(state)
		all = append(all, message{when: string(state), status: string(outcome) + ": " + words})
	}
	for _, from := range []checks.Origin{checks.DispatchedJob, checks.SameTree, checks.SkippedOnSameTree,
		checks.Nowhere, checks.EveryHead, checks.TheQueue} {
		all = append(all, message{when: "for a branch rule", status: "success: " + wording.Copied(from)})
	}
	return append(all, message{when: "on the commit that merges",
		status: "success: " + wording.Tested(reporttest.Trial(7, queue.Passed, 20, "", 12))})
}
