package chaos

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/testkit/chaos/checker"
)

// sound is CI's test: each file bad-N needs a fix-N, clash-a with clash-b needs fix-clash, and it must not hang.
func sound(files checker.Files) bool {
	for path := range files {
		if n, bad := strings.CutPrefix(path, "bad-"); bad && files["fix-"+n] == "" {
			return false
		}
	}
	return !hangs(files) && (files["clash-a"] == "" || files["clash-b"] == "" || files["fix-clash"] != "")
}

func hangs(files checker.Files) bool { return files["hang"] != "" && files["fix-hang"] == "" }

// underway lists the CI runs that have not ended, and are able to.
func (w *world) underway() (runs []sandbox.Run) {
	for _, run := range append(w.Runs(), w.outsideRuns()...) {
		if run.Path == ciPath && !run.Done() && (run.CancelRequested || !w.hung[run.SHA] && !hangs(w.checker.Files(run.SHA))) {
			runs = append(runs, run)
		}
	}
	return runs
}

// outsideRuns lists the trials that CI outside Actions is at work on, also those whose branch has gone. It starts on any that are new.
func (w *world) outsideRuns() (runs []sandbox.Run) {
	if !w.outsideCI {
		return nil
	}
	for _, t := range w.History() {
		if w.Outcome(t.Tip, ciStatus) == "" {
			w.post(t.Tip, string(actors.Pending))
		}
		if w.Outcome(t.Tip, ciStatus) == actors.Pending {
			runs = append(runs, sandbox.Run{Path: ciPath, Branch: t.Branch, SHA: t.Tip})
		}
	}
	return runs
}

func (w *world) post(sha, state string) {
	w.must(w.Call(actors.Owner, http.MethodPost, "statuses/"+sha, actors.Object{"context": ciStatus, "state": state}, nil))
}

// conclude ends a CI run, by default as it deserves.
func (w *world) conclude(run sandbox.Run, conclusion string) {
	deserved := "failure"
	if sound(w.checker.Files(run.SHA)) {
		deserved = "success"
	}
	switch conclusion = cmp.Or(conclusion, deserved); {
	case run.CancelRequested:
		conclusion = "cancelled"
	case w.outsideCI && conclusion == "cancelled": // a status has no such state
		return
	}
	if w.say("CI on %s: %s", run.Branch, conclusion); w.outsideCI {
		w.post(run.SHA, conclusion)
	} else {
		w.must(w.CompleteRun(run.ID, conclusion, ""))
	}
}
