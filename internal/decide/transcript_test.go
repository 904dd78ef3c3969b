package decide

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

var update = flag.Bool("update", false, "rewrite the transcripts")

var (
	forbidden = &queue.APIError{Doing: "do that", Status: 422, Message: "No"}
	rejected  = &queue.PushRejected{Reason: "a rule forbids it"}
)

func twoQueued(w *world) {
	w.pull(1, ready)
	w.pull(2, ready)
}

func twoPassed(w *world) {
	twoQueued(w)
	w.trial(1, queue.OutcomeSuccess, 1, 2)
}

// withdraws has #2 lose its label while git is at work.
func withdraws(w *world) {
	w.answer["Reread"] = func(*queue.Applied) { w.pull(2, ready+"; bob unlabels ready-to-merge") }
}

func withGitHubToken(w *world) { w.Repo.Self = queue.ActionsBot }

type setUps = []func(*world)

const (
	plain  = "checks: [ci]"
	byAPI  = "checks: [ci]\nlanding: api\nmethod: squash"
	deploy = "\nafter-merge: [deploy.yml]"
)

// Each cycle's transcript is the file of its name in testdata.
var cycles = map[string]struct {
	config string
	setUp  setUps
}{
	"a command is obeyed before the trial starts": {plain, setUps{func(w *world) { w.pull(1, "bob approves; bob says /merge") }}},
	"a denied command is answered":                {plain, setUps{func(w *world) { w.pull(1, "mallory says /merge") }}},
	"a refused label leaves its command unanswered": {plain + "\nchat-commands: true", setUps{func(w *world) {
		w.Repo.labels = []queue.Label{"kind/bug"}
		w.pull(1, "alice says /kind bug nothing")
		w.fail("AddLabel", forbidden)
	}}},
	"a push takes the label off": {plain + "\napprovals: 0", setUps{func(w *world) {
		w.pull(1, "bob labels ready-to-merge; alice pushes")
	}}},
	"a conflict is found before anything is pushed": {plain, setUps{twoQueued, func(w *world) {
		w.give("Build", []queue.Obstacle{{Kind: queue.ConflictsWithBase, Pull: 2, Files: []string{"f"}}})
	}}},
	"a refused dispatch is marked": {"workflows: [ci.yml, lint.yml]", setUps{withGitHubToken, twoQueued, func(w *world) {
		w.fail("Dispatch ci.yml", forbidden)
	}}},
	"a lost dispatch is made up for": {"workflows: [ci.yml]", setUps{withGitHubToken, twoQueued, func(w *world) {
		w.trial(1, queue.OutcomeMissing, 1, 2).record.Started = w.Now.Add(-2 * time.Minute)
	}}},
	"a rejected trial is traced to its member": {plain, setUps{twoQueued, func(w *world) {
		w.fail("PushTrial", rejected)
		w.fail("TestPush #2", rejected)
	}}},
	"a rule against trial branches starts a wait": {plain, setUps{twoQueued, func(w *world) {
		w.fail("PushTrial", rejected)
		w.fail("TestPush #0", rejected)
	}}},
	"a trial that lost a member is marked before its runs stop": {plain, setUps{func(w *world) {
		w.pull(1, ready+"; bob says /cancel")
		b := w.trial(1, queue.OutcomePending, 1)
		b.Signals = append(b.Signals, queue.Signal{Source: queue.FromWorkflow, Run: 7, Outcome: queue.OutcomePending},
			queue.Signal{Source: queue.FromWorkflow, Run: 8, Outcome: queue.OutcomePending})
		w.fail("CancelRun 7", forbidden)
	}}},
	"an ejection survives a locked conversation": {plain + "\ntrial: exact\nmax-failures: 2", setUps{func(w *world) {
		w.pull(1, ready)
		w.trial(1, queue.OutcomeFailure, 1)
		w.trial(2, queue.OutcomeSuccess)
		w.trial(3, queue.OutcomeFailure, 1)
		w.fail("PostComment", forbidden)
	}}},

	"a passed trial lands": {plain + deploy, setUps{withGitHubToken, twoPassed, func(w *world) { w.RulesFresh = false }}},
	"a forged trial is discarded": {plain, setUps{twoPassed, func(w *world) {
		w.give("Verify", queue.Verification{Forged: errors.New("it holds more")})
	}}},
	"a change of mind stops a landing": {plain, setUps{twoPassed, withdraws}},
	"no command comes between the last reading and the landing": {plain, setUps{twoPassed, func(w *world) {
		w.Settings.ChatCommands, w.Repo.labels = true, []queue.Label{}
		w.answer["Reread"] = func(*queue.Applied) { w.pull(2, ready+"; alice says /sig nowhere") }
	}}},
	"a new rule stops a landing": {plain, setUps{twoPassed, func(w *world) {
		w.RulesFresh = false
		w.give("ReadRules", queue.Rules{Approvals: 2})
	}}},
	"a refused landing keeps its trial": {plain, setUps{twoPassed, func(w *world) { w.fail("MoveBase", rejected) }}},
	"a refused deploy keeps its trial": {plain + "\nafter-merge: [deploy.yml, docs.yml]", setUps{withGitHubToken, twoPassed, func(w *world) {
		w.fail("Dispatch deploy.yml", forbidden)
	}}},
	"a squash is closed, and reopened if it changed": {plain + "\nmethod: squash", setUps{twoPassed, func(w *world) {
		w.fail("ClosePull #2", queue.ErrChanged)
	}}},

	"a one-commit trial lands its exact commits": {plain, setUps{selective, twoPassed, func(w *world) {
		w.Rules.Checks = []queue.Requirement{{Name: "test"}}
		ends(w.Branch(1), queue.OutcomeSuccess)
	}}},
	"a lost exact ref spoils its trial, and a stray one goes": {plain, setUps{selective, twoPassed, func(w *world) {
		ends(w.Branch(1), queue.OutcomeSuccess)
		w.give("Inspect", queue.Inspection{Refs: map[queue.Ref]queue.SHA{
			"refs/heads/submit-queue/main/1": tipOf(1), "refs/submit-queue/main/7/exact": sha("a"), "refs/submit-queue/other/8/exact": sha("a"),
			"refs/submit-queue/other/9/exact": sha("a"), "refs/heads/submit-queue/other/9": sha("c"),
		}})
	}}},
	"a missed job sets its member aside": {plain, setUps{twoPassed, func(w *world) {
		skipsTest(w, w.Branch(1))
		w.give("ReadSignals", map[queue.SHA][]queue.Signal{sha(2): selectiveRun(queue.OutcomeSuccess, w.Now)})
	}}},
	"a control that skips the test sets aside": {plain + "\nmax-failures: 2", setUps{selective, func(w *world) {
		w.pull(1, ready)
		ends(w.trial(1, queue.OutcomeFailure, 1), queue.OutcomeFailure)
		ends(w.trial(2, queue.OutcomeFailure, 1), queue.OutcomeFailure)
		control := w.trial(3, queue.OutcomeSuccess)
		ends(control, queue.OutcomeSkipped)
		control.record.Undone = queue.Undone{Tip: tipOf(2), Members: w.Branch(2).record.Members,
			Failed: []queue.Part{{Workflow: "ci.yml", Check: "test"}}}
	}}},

	"the API merges one by one": {byAPI, setUps{twoPassed}},
	"a slow merge reads the rest again": {byAPI, setUps{twoPassed, func(w *world) {
		w.answer["MergePull #1"] = func(*queue.Applied) {
			w.fail("AwaitWriteSlot", queue.ErrTooLate)
			withdraws(w)
		}
	}}},
	"a refused status sets its member aside": {byAPI, setUps{twoPassed, func(w *world) {
		w.Rules.Checks = []queue.Requirement{{Name: stored.HeadContext}}
		w.keepsFailing("SetStatus 1111111", forbidden)
	}}},
	"a late status is slept on": {plain, setUps{twoPassed, func(w *world) {
		w.Branch(1).Signals[0].At = w.Now
		w.fail("MoveBase", &queue.PushRejected{Reason: expected})
	}}},
	"a change of mind during the sleep stops the merge": {byAPI, setUps{twoPassed, func(w *world) {
		w.fail("MergePull #2", refusedMerge(notMergeable))
		w.answer["Sleep"] = func(*queue.Applied) { withdraws(w) }
	}}},
	"a merge that shows only after the sleep is compared too": {byAPI + deploy, setUps{withGitHubToken, twoPassed, func(w *world) {
		w.fail("MergePull #1", refusedMerge(notMergeable))
		w.answer["Sleep"] = func(*queue.Applied) {
			w.Repo.Pulls[1].State = queue.PullMerged
			w.give("ReadMerge", queue.Commit{SHA: sha("a"), Tree: "other"})
		}
	}}},
	"another tree stops the merges": {byAPI, setUps{twoPassed, func(w *world) {
		w.give("MergePull #1", queue.Commit{SHA: sha("a"), Tree: "other"})
	}}},
	"what did merge is deployed before the cycle fails": {byAPI + deploy, setUps{withGitHubToken, twoPassed, func(w *world) {
		w.fail("MergePull #2", queue.ErrRaced)
	}}},

	"a spent hour leaves out what only informs": {plain, setUps{twoQueued, func(w *world) { w.Repo.Quota.Writes = 378 }}},
	"a waiting run does not wait to write":      {plain, setUps{twoQueued, func(w *world) { w.Run.Wait, w.Repo.Quota.Room = time.Hour, 5 }}},
	"someone who looks starts nothing":          {plain, setUps{twoQueued, func(w *world) { w.Run.StatusOnly = true }}},
}

func play(t *testing.T, name string, more ...func(*world)) (*world, string) {
	w := newWorld(t, cycles[name].config)
	for _, setUp := range slices.Concat(cycles[name].setUp, more) {
		setUp(w)
	}
	return w, w.transcript() + "\n"
}

func TestTranscripts(t *testing.T) {
	for name := range cycles {
		t.Run(name, func(t *testing.T) {
			_, got := play(t, name)
			checkLandings(t, got)
			path := filepath.Join("testdata", strings.NewReplacer(" ", "-", ",", "").Replace(strings.ToLower(name))+".txt")
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
				t.Errorf("%v\n%s", err, diff)
			}
		})
	}
}

// checkLandings holds what no update of the transcripts may bless: a landing follows a verification, and nothing
// but its own statuses and merges comes between it and the last reading of its members.
func checkLandings(t *testing.T, transcript string) {
	verified, reread := false, false
	for line := range strings.Lines(transcript) {
		switch effect, _, _ := strings.Cut(strings.TrimRight(line, "\n"), " "); effect {
		case "MoveBase", "MergePull":
			if !verified || !reread {
				t.Errorf("%s is unchecked:\n%s", effect, transcript)
			}
		case "", "SetStatus", "AwaitWriteSlot":
		default:
			verified, reread = verified || effect == "Verify", effect == "Reread"
		}
	}
}

func TestASecondCycleIsQuiet(t *testing.T) {
	for _, name := range []string{"a command is obeyed before the trial starts", "a denied command is answered",
		"a push takes the label off", "a conflict is found before anything is pushed", "the API merges one by one"} {
		w, _ := play(t, name)
		clear(w.tried)
		w.followUps = nil
		if again := w.transcript(); again != "" {
			t.Errorf("%s:\n%s", name, again)
		}
	}
}

func TestADryRunPlansTheSameAndShowsNoneOfIt(t *testing.T) {
	const name = "a passed trial lands"
	asks := func(w *world) { w.pull(3, "bob approves; bob says /merge") }
	_, real := play(t, name, asks)
	w, planned := play(t, name, asks, func(w *world) { w.dry = true })
	if diff := cmp.Diff(real, planned); diff != "" {
		t.Error(diff)
	}
	view := Judge(w.Facts).View()
	if view.Tip != root || len(view.Trials) != 1 || len(view.Verdicts) != 2 {
		t.Errorf("the view shows a landing that was only planned: %+v", view)
	}
	w, _ = play(t, "a command is obeyed before the trial starts", func(w *world) { w.dry = true })
	if view = Judge(w.Facts).View(); len(view.Trials) != 0 || len(view.Verdicts) != 1 || len(view.Verdicts[0].Pull.Labels) > 0 {
		t.Errorf("the view shows a label that was only planned: %+v", view)
	}
}

func TestASlowLandingTimesNoOtherTrialOut(t *testing.T) {
	w, _ := play(t, "a passed trial lands", func(w *world) {
		w.Settings.Timeout = 21 * time.Minute
		w.pull(3, ready)
		w.trial(2, queue.OutcomePending, 1, 2, 3).record.Members[1].Commit = tipOf(1)
		w.answer["Reread"] = func(r *queue.Applied) { r.At = r.At.Add(5 * time.Minute) }
	})
	if trial := Judge(w.Facts).trial(2); trial.State != queue.Running || !trial.Landable {
		t.Errorf("trial 2 is %s", trial.State)
	}
}

func TestRefusedChoresCountToo(t *testing.T) {
	if w, _ := play(t, "a refused label leaves its command unanswered"); w.Repo.chores != 1 {
		t.Errorf("%d chores", w.Repo.chores)
	}
}
