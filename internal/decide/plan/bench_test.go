package plan

import (
	"fmt"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// BenchmarkDecide measures the dearest kind of decision: a long queue, 16 free slots, and the
// evidence of three rounds in which one pull request in thirty was bad.
func BenchmarkDecide(b *testing.B) {
	for _, queued := range []queue.Number{1000, 10_000} {
		r := newRig(b, 16)
		var bad numbers
		for n := queue.Number(1); n <= queued; n++ {
			if r.Entries = append(r.Entries, queue.Entry{Pull: n, Ready: r.Now}); n%30 == 7 {
				bad = append(bad, n)
			}
		}
		for range 3 {
			r.cycle()
			r.wait(30 * time.Minute)
			for _, id := range r.running() {
				r.finish(id, on(queue.Failed, bad...)(r.trial(id).Pending()))
			}
		}
		// With no slot, a cycle lands and ejects but starts nothing.
		r.Limits.Trials = 0
		r.cycle()
		r.Limits.Trials = 16
		b.Run(fmt.Sprint(int(queued)), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if p := Decide(r.Snapshot); len(p.Start) != 16 {
					b.Fatalf("%d starts", len(p.Start))
				}
			}
		})
	}
}
