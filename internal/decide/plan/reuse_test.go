package plan

import (
	"slices"
	"testing"

	"github.com/submitqueue/submit-queue/internal/queue"
)

func TestOnlyTheNextInLineGoesWithoutCI(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(*rig)
		reuses  bool
	}{
		"a quiet queue":        {func(*rig) {}, true},
		"one is ahead of it":   {func(r *rig) { r.entry(1).Reusable = false }, false},
		"it contains another":  {func(r *rig) { r.entry(1).After = numbers{2} }, false},
		"the queue is paused":  {func(r *rig) { r.Paused = true }, false},
		"a hotfix, when it is": {func(r *rig) { r.Paused, r.entry(1).Hotfix = true, true }, true},
		"a trial can land": {func(r *rig) {
			r.entry(1).Reusable = false
			r.cycle()
			r.entry(1).Reusable = true
		}, false},
	} {
		r := newRig(t, 3, 1, 2)
		r.entry(1).Reusable, r.entry(2).Reusable = true, true
		c.prepare(r)
		starts := Decide(r.Snapshot).Start
		reuses := slices.ContainsFunc(starts, func(s queue.Start) bool { return s.Reuse })
		if reuses != c.reuses || reuses && (len(starts) != 1 || !slices.Equal(starts[0].Add, numbers{1})) {
			t.Errorf("%s: it starts %+v", name, starts)
		}
	}
}
