package limits

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

func unlimited(o *sandbox.Options) { o.Quirks.NoRateLimits = true }

// BenchmarkLanding goes from a passed trial to the base moved and the next trial pushed.
func BenchmarkLanding(b *testing.B) {
	for _, c := range []struct {
		queued, batch int
		budget        time.Duration
	}{{2, 1, time.Second}, {200, 32, 10 * time.Second}, {2000, 32, 30 * time.Second}} {
		b.Run(fmt.Sprintf("queued=%d", c.queued), func(b *testing.B) {
			m := meter{}
			for b.Loop() {
				w := newWorld(b, fmt.Sprintf("max-trials: 1\nmax-batch: %d", c.batch), unlimited)
				w.enqueue(w.proposeMany(c.queued)...)
				w.run(0)
				passed := w.Running()[0].Tip
				w.check(w.Finish(passed, actors.Success))
				if m.run(w, 2); w.Tip(actors.Base) != passed || len(w.History()) != 2 {
					b.Fatal("it must land one trial and start the next")
				}
			}
			m.report(b, c.budget)
		})
	}
}

// BenchmarkColdTrial goes from nothing to a trial of 32 pull requests on 70,000 commits.
func BenchmarkColdTrial(b *testing.B) {
	b.Run("exact", func(b *testing.B) { coldTrial(b, plainCI, 1) })
	b.Run("one-commit", func(b *testing.B) { coldTrial(b, selectiveCI, 2) })
}

// coldTrial takes the workflow, and how many refs a trial has under it.
func coldTrial(b *testing.B, workflow string, refs int) {
	const commits, members, fetchBudget = 70_000, 32, 5
	w, m := newWorldWith(b, workflow, "max-trials: 1", unlimited), meter{}
	var script strings.Builder
	script.WriteString("reset refs/heads/main\nfrom " + w.Tip(actors.Base) + "\n")
	for i := range commits { // each changes one of 5,000 files
		fmt.Fprintf(&script, "%sM 100644 inline pkg%d/sub%d/file%d\ndata <<.\n%d\n.\n", commit(actors.Base, i+1), i%25, i/25%10, i/250%20, i)
	}
	for i := range members { // they fork from all over the last tenth
		script.WriteString(change(i, fmt.Sprint(":", commits-i*commits/10/members)))
	}
	w.git(script.String(), "fast-import", "--quiet")
	w.git("", "repack", "-adq", "--write-bitmap-index")
	for i := range members {
		w.enqueue(w.propose(i))
	}
	for b.Loop() {
		m.run(w, 1)
		pushed := strings.Fields(w.git("", "for-each-ref", "--format=%(refname)", "refs/heads/submit-queue/", "refs/submit-queue/"))
		if len(pushed) != refs {
			b.Fatalf("the trial has the refs %v", pushed)
		}
		if built := strings.Count(w.git("", "rev-list", "--merges", "main.."+pushed[refs-1]), "\n"); built != members {
			b.Fatalf("the trial has %d members", built)
		}
		for _, ref := range pushed {
			w.git("", "update-ref", "-d", ref)
		}
	}
	m.report(b, 10*time.Second)
	fetches := float64(w.Usage("actions").Fetches) / float64(b.N)
	if b.ReportMetric(fetches, "fetches"); fetches > fetchBudget {
		b.Errorf("it took %.1f fetches, of %d", fetches, fetchBudget)
	}
}
