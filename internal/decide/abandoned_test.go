package decide

import (
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// The base old has no queue. Its one trial landed an hour ago, or longer, and no after-merge workflow has run since.
func TestWhatBecomesOfALandingWhoseBaseHasNoQueue(t *testing.T) {
	holds, lacks := []queue.Commit{{SHA: tipOf(1)}, {SHA: root}}, []queue.Commit{{SHA: root}}
	for name, c := range map[string]struct {
		next       queue.Successor
		age        time.Duration
		dispatched string
		deleted    bool
	}{
		"it was renamed":                    {queue.Successor{Branch: "stable", Line: holds}, time.Hour, "publish.yml stable", true},
		"the default branch took its place": {queue.Successor{Branch: "main", Guessed: true, Line: holds}, time.Hour, "deploy.yml main", true},
		"it was deleted":                    {queue.Successor{Branch: "main", Guessed: true, Line: lacks}, time.Hour, "", true},
		"the config dropped it":             {queue.Successor{Branch: "old", Line: holds}, time.Hour, "", true},
		"the config lacks its new name":     {queue.Successor{Branch: "new", Line: holds}, time.Hour, "", false},
		"and has for over a week":           {queue.Successor{Branch: "new", Line: holds}, 8 * 24 * time.Hour, "", true},
	} {
		w := newWorld(t, plain+deploy+"\nbranches: {stable: {after-merge: [publish.yml]}}")
		w.Base, w.Served, w.history = "old", false, nil
		b := w.trial(1, queue.OutcomeSuccess, 1)
		w.mark(b, stored.TrialMarker{State: stored.Landing, Landed: w.Now.Add(-c.age)})
		w.give("ReadSignals", map[queue.SHA][]queue.Signal{b.Tip: b.Signals})
		b.Signals = nil
		w.give("FindSuccessor", c.next)
		transcript := w.transcript()
		_, dispatch, _ := strings.Cut(transcript, "Dispatch ")
		dispatch, _, _ = strings.Cut(dispatch, "\n")
		if dispatch != c.dispatched || strings.HasSuffix(transcript, "DeleteTrials [1]") != c.deleted {
			t.Errorf("%s:\n%s", name, transcript)
		}
	}
}
