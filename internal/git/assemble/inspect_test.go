package assemble_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

func TestInspect(t *testing.T) {
	eachMethod(t, func(t *testing.T, w *world) {
		start := w.base
		inner := w.open(start, files{"inner": "x\n"})
		landed := w.open(inner.Head, files{"landed": "x\n"})
		built := w.start(nil, landed)
		w.land(built, landed)
		w.pushToBase(files{"landed": "edited since\n"})

		onLanded := w.open(landed.Head, files{"a": "a\n"})
		closed := w.open(start, files{"closed": "x\n"})
		rider := w.open(closed.Head, files{"rider": "x\n"})
		twin := w.open(rider.Head)
		// A trailer counts only on the base's own line, where the queue wrote it.
		liar := w.Commit("Lie\n\n"+stored.PullTrailer(onLanded.Number, onLanded.Head), nil, w.base)
		w.base = w.Commit("Merge", nil, w.base, liar)
		w.Set("main", w.base)

		all := pulls{landed, onLanded, rider, twin, {Number: 90, Head: "--all"}}
		samples := []queue.Sample{{Commit: closed.Head}} // one person wrote both
		shared := map[queue.SHA]queue.Shared{closed.Head: {Samples: samples}, rider.Head: {Samples: samples}}
		want := map[queue.Number]queue.Finding{
			landed.Number:   {LandedAs: built.Tip},
			onLanded.Number: {OnLanded: true},
			rider.Number:    {Contains: map[queue.Number]queue.SHA{closed.Number: closed.Head, twin.Number: rider.Head}, Shared: shared},
			twin.Number:     {Contains: map[queue.Number]queue.SHA{closed.Number: closed.Head, rider.Number: rider.Head}, Shared: shared},
			90:              {Missing: true},
		}
		for n := queue.Number(91); n < 99; n++ {
			all = append(all, queue.PullRequest{Number: n, Head: queue.SHA(strings.Repeat(fmt.Sprint(int(n)), 20))})
			want[n] = queue.Finding{Missing: true}
		}
		w.restart()
		got, err := w.Inspect(t.Context(), w.base, all)
		w.ok(err)
		w.equal("findings", got, want)
	})
}
