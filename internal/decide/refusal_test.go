package decide

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

const expected = `Required status check "ci" is expected.`

func TestWhichRefusalsAreSleptOn(t *testing.T) {
	now := time.Unix(1e9, 0)
	const violations = "GH013: Repository rule violations found for refs/heads/main.\n- "
	for name, c := range map[string]struct {
		refusal
		age  time.Duration // of the newest status
		want bool
	}{
		"not mergeable":               {refusal{Words: notMergeable}, time.Hour, true},
		"the base was modified":       {refusal{Words: "Base branch was modified. Review and try the merge again."}, 0, true},
		"the workflow timeout":        {refusal{Words: "Unable to determine if workflow can be created or updated"}, 0, true},
		"a status is expected":        {refusal{Words: violations + expected}, 0, true},
		"a status is pending":         {refusal{Words: `Required status check "submit-queue" is pending.`}, 0, true},
		"several are expected":        {refusal{Words: "2 of 3 required status checks are expected."}, 0, true},
		"some have not succeeded":     {refusal{Words: "2 of 2 required status checks have not succeeded: 1 expected."}, 0, true},
		"a check with a dire name":    {refusal{Words: `Required status check "must not be failing" is expected.`}, 0, true},
		"another refusal came before": {refusal{Words: expected, Earlier: stored.Backoff{Note: "It is locked"}}, 0, true},

		"no status is new":          {refusal{Words: expected}, time.Hour, false},
		"a status is failing":       {refusal{Words: `Required status check "ci" is failing.`}, 0, false},
		"one of several is failing": {refusal{Words: "2 of 2 required status checks have not succeeded: 1 expected and 1 failing."}, 0, false},
		"it is another App's":       {refusal{Words: `Required status check "ci" was not set by the expected GitHub app.`}, 0, false},
		"another rule is broken":    {refusal{Words: violations + "Changes must be made through a pull request.\n- " + expected}, 0, false},
		"a draft":                   {refusal{Words: "Pull Request is still a draft"}, 0, false},
		"it has lasted before":      {refusal{Words: expected + "\n", Earlier: stored.Backoff{Note: expected}}, 0, false},
		"its note was cut":          {refusal{Words: expected, Earlier: stored.Backoff{Note: expected[:20] + "…"}}, 0, false},
	} {
		c.At, c.Signals = now, []queue.Signal{{At: now.Add(-c.age)}}
		if got := c.sleep() > 0; got != c.want {
			t.Errorf("%s: sleeps: %v", name, got)
		}
	}
}

func TestTheSameRefusalIsSleptOnForAStatusThatIsNewlyGreen(t *testing.T) {
	now := time.Unix(1e9, 0)
	const pending = `Required status check "submit-queue" is pending.`
	for name, c := range map[string]struct {
		words string
		age   time.Duration // of the green status
		want  bool
	}{
		"it is named":                  {pending, 0, true},
		"none is named":                {"1 of 2 required status checks are pending.", 0, true},
		"it is named in capitals":      {strings.ToUpper(pending), 0, true},
		"another is named":             {expected, 0, false},
		"it was green the last time":   {pending, 3 * time.Minute, false},
		"another rule is broken still": {pending + "\nCannot update this protected ref.", 0, false},
	} {
		r := refusal{Words: c.words, At: now, Earlier: stored.Backoff{Note: c.words, At: now.Add(-2 * time.Minute)},
			Signals: []queue.Signal{{Name: "submit-queue", Outcome: queue.OutcomeSuccess, At: now.Add(-c.age)}}}
		if got := r.sleep() > 0; got != c.want {
			t.Errorf("%s: sleeps: %v", name, got)
		}
	}
}

func refusedMerge(words string) error {
	return &queue.APIError{Doing: "merge", Status: 405, Message: words}
}

// keepsFailing has every effect whose line starts so fail.
func (w *world) keepsFailing(line string, err error) { w.always[line] = err }

// nextCycle forgets all that only the last cycle knew, and moves on to a time.
func (w *world) nextCycle(now time.Time) {
	old := w.Facts
	branches := queue.Map(old.Branches, func(b *TrialBranch) *TrialBranch {
		return &TrialBranch{Tip: b.Tip, Signals: b.Signals, base: b.base, id: b.id, record: b.record}
	})
	clear(old.Run.failedAt)
	for head := range old.landed {
		old.Repo.Pulls[head.Pull].State = queue.PullMerged
	}
	w.Facts = Bases(old.Run, old.Repo, branches, now)[0]
	w.Settings, w.RulesFresh, w.Repo.Quota.At = old.Settings, true, now
	w.SetHistory(old.history)
}

// waits plays a cycle whenever one is due, and lists the minutes between them.
func (w *world) waits(cycles int) (minutes []int, transcript string) {
	for range cycles {
		transcript += w.transcript() + "\n"
		w.failure = nil
		due := Next(Judge(w.Facts), Outsiders).Due
		if due.IsZero() {
			break
		}
		minutes = append(minutes, int(due.Sub(w.Now).Minutes()))
		w.nextCycle(due)
	}
	return minutes, transcript
}

func TestARefusalThatLastsIsSleptOnOnceForUnderAMinute(t *testing.T) {
	for name, c := range map[string]struct {
		config, effect string
		err            error
	}{
		"a push":  {plain, "MoveBase", &queue.PushRejected{Reason: expected}},
		"a merge": {byAPI, "MergePull", refusedMerge(notMergeable)},
	} {
		w := newWorld(t, c.config)
		w.pull(1, ready)
		w.trial(1, queue.OutcomeSuccess, 1).Signals[0].At = w.Now
		w.keepsFailing(c.effect, c.err)
		_, transcript := w.waits(3)
		checkLandings(t, transcript)
		if w.slept < 30*time.Second || w.slept >= time.Minute {
			t.Errorf("%s: slept for %v:\n%s", name, w.slept, transcript)
		}
	}
}

func TestEachWaitOutlastsItsRunAndGrowsPastAnyRunsStay(t *testing.T) {
	const dispatched = "workflows: [ci.yml]\ntimeout: 12h"
	onePassed := func(w *world) {
		w.pull(1, ready)
		w.trial(1, queue.OutcomeSuccess, 1)
	}
	oneQueued := func(w *world) { w.pull(1, ready) }
	for name, c := range map[string]struct {
		config string
		setUp  func(*world)
		effect string
		err    error
		want   []int
		trials int // that are pushed, or that GitHub is asked to take
	}{
		"a fast-forward":       {plain, twoPassed, "MoveBase", rejected, []int{2, 4, 8, 16, 32, 60, 60}, 0},
		"a merge":              {byAPI, onePassed, "MergePull", forbidden, []int{2, 4, 8, 16, 32, 60, 60}, 0},
		"any merge":            {byAPI, twoPassed, "MergePull", refusedMerge("Cannot update this protected ref."), []int{2, 4, 8, 16, 32, 60, 60}, 0},
		"a refused deploy":     {plain + deploy, onePassed, "Dispatch", forbidden, []int{5, 10, 20, 40, 80, 120, 120}, 0},
		"an unanswered deploy": {plain + deploy, onePassed, "Dispatch", queue.ErrTransient, []int{1, 2, 4, 8, 16, 32, 64}, 0},
		"any trial's branch":   {plain, twoQueued, "PushTrial|TestPush", rejected, []int{5, 10, 20, 40, 60, 60}, 6},
		"refused CI":           {dispatched, oneQueued, "Dispatch", forbidden, []int{1, 2, 4, 8}, 1},
		"unanswered CI":        {dispatched, oneQueued, "Dispatch", queue.ErrTransient, []int{1, 2, 4, 8}, 1},
	} {
		w := newWorld(t, c.config)
		withGitHubToken(w)
		c.setUp(w)
		for effect := range strings.SplitSeq(c.effect, "|") {
			w.keepsFailing(effect, c.err)
		}
		got, transcript := w.waits(len(c.want))
		if !slices.Equal(got, c.want) || strings.Count(transcript, "PushTrial") != c.trials {
			t.Errorf("%s: waits %v, want %v:\n%s", name, got, c.want, transcript)
		}
	}
}

func TestAWaitThatCannotBeStoredIsNotStayedForAndHoldsNobodyElse(t *testing.T) {
	w := newWorld(t, byAPI)
	twoPassed(w)
	w.keepsFailing("MergePull", forbidden)
	w.keepsFailing("SetStatus 1111111", forbidden)
	if waits, transcript := w.waits(1); len(waits) > 0 || !strings.Contains(transcript, "PushTrial 2 [#2]") {
		t.Errorf("waits %v:\n%s", waits, transcript)
	}
}

func TestTheOthersGoOnAtOneMembersThirdRefusal(t *testing.T) {
	for name, c := range map[string]struct {
		config, effect string
		err            error
		want           string
	}{
		"a merge":          {byAPI, "MergePull", forbidden, "PushTrial 2 [#2]"},
		"a commit message": {plain, "MoveBase", &queue.PushRejected{Reason: "Commit message must match a given regex pattern"}, "PushTrial 2 [#1]"},
	} {
		w := newWorld(t, c.config)
		twoPassed(w)
		w.keepsFailing(c.effect, c.err)
		_, early := w.waits(2)
		if _, late := w.waits(1); strings.Contains(early, "PushTrial") || !strings.Contains(late, c.want) {
			t.Errorf("%s:\n%s\n%s", name, early, late)
		}
	}
}

func TestAMergeThatIsRefusedAgainAfterNewCIWaitsAnHour(t *testing.T) {
	w := newWorld(t, byAPI)
	w.pull(1, ready)
	w.trial(1, queue.OutcomeSuccess, 1)
	w.keepsFailing("MergePull", forbidden)
	w.waits(1)
	w.nextCycle(w.Now.Add(time.Hour))
	w.Branches = nil
	w.trial(2, queue.OutcomeSuccess, 1)
	if waits, transcript := w.waits(1); !slices.Equal(waits, []int{60}) {
		t.Errorf("waits %v:\n%s", waits, transcript)
	}
}

func TestWhichRefusalsEveryPullRequestWouldMeet(t *testing.T) {
	for words, all := range map[string]bool{
		"Cannot update this protected ref.":                     true,
		"Cannot change this locked branch":                      true,
		"Changes must be made through the merge queue":          true,
		`Required status check "merge queue ready" is failing.`: false,
		`Required status check "deps are locked" is failing.`:   false,
		"Waiting on code owner review from org/unblocked.":      false,
	} {
		if aboutBase(stored.Backoff{Note: words}) != all {
			t.Errorf("%s: %v", words, !all)
		}
	}
}
