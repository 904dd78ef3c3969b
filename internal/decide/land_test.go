package decide

import (
	"errors"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/coverage"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Each case changes one thing about a trial of #1 and #2 that has passed, been verified and had its members read again.
func TestWhatMayLand(t *testing.T) {
	second := func(steps string) func(*world, *TrialBranch) {
		return func(w *world, _ *TrialBranch) { w.pull(2, steps) }
	}
	ci := func(outcome queue.Outcome) func(*world, *TrialBranch) {
		return func(_ *world, b *TrialBranch) { b.Signals[0].Outcome = outcome }
	}
	refused := func(until time.Duration) func(*world, *TrialBranch) {
		return func(w *world, b *TrialBranch) {
			backoff := stored.Backoff{Kind: queue.LandingRefused, Count: 1, At: w.Now.Add(-time.Minute), Until: w.Now.Add(until)}
			w.mark(b, stored.TrialMarker{State: stored.Refused, Backoff: backoff})
		}
	}
	firstLanded := func(w *world, _ *TrialBranch) {
		w.SetHistory([]queue.Commit{{SHA: sha("a"), Tree: "tree1", Message: "x\n\n" + stored.PullTrailer(1, sha(1))}, {SHA: root}})
	}
	for name, c := range map[string]struct {
		change func(*world, *TrialBranch)
		want   Objection
	}{
		"nothing": {func(*world, *TrialBranch) {}, ""},

		"its check is running":       {ci(queue.OutcomePending), NotPassed},
		"its check failed":           {ci(queue.OutcomeFailure), NotPassed},
		"its check was skipped":      {ci(queue.OutcomeSkipped), NotPassed},
		"its check was cancelled":    {ci(queue.OutcomeCancelled), NotPassed},
		"its check never reported":   {func(_ *world, b *TrialBranch) { b.Signals = nil }, NotPassed},
		"the rules want another":     {func(w *world, _ *TrialBranch) { w.Rules.Checks = []queue.Requirement{{Name: "cla"}} }, NotPassed},
		"the queue has cancelled it": {func(w *world, b *TrialBranch) { w.mark(b, stored.TrialMarker{State: stored.Cancelled}) }, NotPassed},
		"it is a try":                {func(_ *world, b *TrialBranch) { b.record.Purpose = queue.Try }, NotABatch},

		"the base has moved":                {func(w *world, _ *TrialBranch) { w.SetHistory([]queue.Commit{{SHA: sha("a")}, {SHA: root}}) }, Outdated},
		"its first member landed elsewhere": {firstLanded, Outdated},
		"its stem has landed":               {func(w *world, b *TrialBranch) { firstLanded(w, b); b.record.Members[0].Commit = sha("a") }, ""},
		"the API has merged its first member": {func(w *world, b *TrialBranch) {
			firstLanded(w, b)
			w.Settings.Landing, b.record.Members[0].Tree = queue.API, "tree1"
		}, ""},
		"the API gave another tree": {func(w *world, b *TrialBranch) {
			firstLanded(w, b)
			w.Settings.Landing, b.record.Members[0].Tree = queue.API, "other"
		}, Outdated},
		"all of it has landed": {func(w *world, b *TrialBranch) { firstLanded(w, b); b.record.Members[1].Commit = sha("a") }, AddsNothing},

		"a member was pushed to":        {second(ready + "; alice pushes; bob approves"), MemberLeft},
		"a member lost its label":       {second(ready + "; bob unlabels ready-to-merge"), MemberLeft},
		"a member was cancelled":        {second(ready + "; alice says /cancel"), MemberLeft},
		"a member has a change request": {second(ready + "; carol objects"), MemberLeft},
		"only an outsider consented":    {func(w *world, _ *TrialBranch) { w.Settings.Approvals = 0; w.pull(2, "mallory labels ready-to-merge") }, MemberLeft},
		"a member was closed":           {func(w *world, _ *TrialBranch) { w.Repo.Pulls[2].State = queue.PullClosed }, MemberLeft},
		"a member was retargeted":       {func(w *world, _ *TrialBranch) { w.Repo.Pulls[2].Base = "other" }, MemberLeft},
		"a member does not exist":       {func(w *world, _ *TrialBranch) { delete(w.Repo.Pulls, 2) }, MemberLeft},
		"a member holds unconsented work": {func(w *world, _ *TrialBranch) {
			w.findings.contains[Head{2, sha(2)}] = []queue.Number{9}
		}, MemberLeft},
		"a member holds the next":   {func(w *world, _ *TrialBranch) { w.findings.contains[Head{1, sha(1)}] = []queue.Number{2} }, OutOfOrder},
		"a member holds the former": {func(w *world, _ *TrialBranch) { w.findings.contains[Head{2, sha(2)}] = []queue.Number{1} }, ""},

		"a landing was refused lately":   {refused(time.Minute), MemberLeft},
		"a landing was refused long ago": {refused(0), ""},
		"the queue is paused":            {func(w *world, _ *TrialBranch) { w.Pause = &queue.Issue{} }, Paused},
		"only hotfixes, in a pause": {func(w *world, _ *TrialBranch) {
			w.Pause, w.Settings.Priority = &queue.Issue{}, []queue.Label{"ready-to-merge"}
		}, ""},

		"git has not said what it changes": {func(*world, *TrialBranch) {}, ChangeUnread},
		"it left out what applies":         {func(_ *world, b *TrialBranch) { b.Signals, b.record.LeftOut = nil, []queue.Requirement{{Name: "ci"}} }, NotShown},
		"nothing applies to it": {func(w *world, b *TrialBranch) {
			b.Signals, b.record.LeftOut, b.record.Exact = nil, []queue.Requirement{{Name: "ci"}}, sha("b")
			w.Settings.CheckPaths = map[string][]string{"ci": {"src"}}
		}, ""},
		"selective CI saw its last commit": {func(w *world, b *TrialBranch) { skipsTest(w, b); b.record.Exact = "" }, NotShown},
		"it skipped a job":                 {skipsTest, RunsUnread},
		"its members skipped that too": {func(w *world, b *TrialBranch) {
			skipsTest(w, b)
			w.headRuns[sha(1)], w.headRuns[sha(2)] = b.Signals, nil
		}, ""},
		"a member ran that": {func(w *world, b *TrialBranch) {
			skipsTest(w, b)
			w.headRuns[sha(1)], w.headRuns[sha(2)] = nil, selectiveRun(queue.OutcomeSuccess, w.Now)
		}, JobMissed},

		"it is forged":             {func(_ *world, b *TrialBranch) { b.Flaw = errors.New("forged") }, NotGenuine},
		"its branch is gone":       {func(w *world, _ *TrialBranch) { w.Branches = nil }, NotGenuine},
		"it was not verified":      {func(_ *world, b *TrialBranch) { b.verified = nil }, Unverified},
		"the rules are old":        {func(w *world, _ *TrialBranch) { w.RulesFresh = false }, RulesStale},
		"another trial was reread": {func(w *world, _ *TrialBranch) { w.reread = 2 }, MembersStale},
		"something happened since": {func(w *world, _ *TrialBranch) {
			_, _ = w.After(queue.Applied{Effect: queue.CancelRun{Run: 1}})
		}, MembersStale},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "checks: [ci]")
			w.pull(1, ready)
			w.pull(2, ready)
			b := w.trial(1, queue.OutcomeSuccess, 1, 2)
			b.verified, w.reread = &queue.Verification{}, 1
			c.change(w, b)
			for _, s := range w.landingSpans(b) {
				if c.want != ChangeUnread {
					w.spans[s] = coverage.Change{Before: w.workflows, After: w.workflows, Paths: w.paths}
				}
			}
			if got := Judge(w.Facts).MayLand(1); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
