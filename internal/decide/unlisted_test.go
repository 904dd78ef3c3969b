package decide

import (
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

func TestARunLooksAgainForATrialThatItMayHavePushed(t *testing.T) {
	shown := []*TrialBranch{{base: "main", id: 1}}
	for name, c := range map[string]struct {
		err    error
		listed []*TrialBranch
		again  bool
	}{
		"pushed and missed":   {again: true},
		"pushed and listed":   {listed: shown},
		"in doubt and missed": {err: queue.ErrTransient, again: true},
		"in doubt and listed": {err: queue.ErrTransient, listed: shown},
		"rejected":            {err: &queue.PushRejected{Reason: "no"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "checks: [ci]")
			_ = w.afterPush(queue.PushTrial{Record: queue.Record{ID: 1}, Tip: sha("d")}, c.err)
			w.Run.SeeBranches(c.listed, w.Now)
			if again := w.Run.unlisted.due().After(w.Now); again != c.again {
				t.Errorf("looks again: %v, want %v", again, c.again)
			}
			w.Run.SeeBranches(nil, w.Now.Add(time.Hour))
			if due := w.Run.unlisted.due(); !due.IsZero() {
				t.Errorf("an hour later it still looks, at %v", due)
			}
		})
	}
}
