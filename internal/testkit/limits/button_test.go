package limits

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/engine"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

// GitHub may refuse a merge that follows another closely. That must cost seconds, and no CI run.
func TestTheMergeButtonWaitsOutAModifiedBase(t *testing.T) {
	w := newWorld(t, "landing: api", func(o *sandbox.Options) { o.Quirks.BaseModifiedSeconds = 3 })
	w.Landing = actors.Trees
	pulls := w.open(3, crowd{approved: true})
	w.run(engine.DefaultWait)
	if landed := w.done(pulls); landed != 3 || len(w.seen) != 1 {
		t.Errorf("%d landed, after %d trials; want 3, after 1", landed, len(w.seen))
	}
}
