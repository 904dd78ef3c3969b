package budget

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/engine"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/stage"
)

var all = flag.Bool("all", false, "drain every kind of long queue, and not only the one that costs most reads")

// The sandbox enforces GITHUB_TOKEN's limits, so a queue that oversteps one is refused, and Limited counts it.
func TestTwoHundredQueued(t *testing.T) {
	const usual, slow = 10 * time.Minute, 30 * time.Minute
	for i, c := range []struct {
		name, settings string
		crowd
		ciTime time.Duration
	}{
		{"squash, forks by label", "method: squash", crowd{forks: true}, usual},
		{"squash, forks by label, slow CI", "method: squash", crowd{forks: true}, slow},
		{"squash, approved", "method: squash", crowd{approved: true}, usual},
		{"merge, approved", "", crowd{approved: true}, usual},
		{"merge, by label", "", crowd{}, usual},
		{"merge, forks by label", "", crowd{forks: true}, usual},
		{"merge, approved, 2% broken", "", crowd{approved: true, broken: 50}, usual},
		{"api, approved", "method: squash\nlanding: api", crowd{approved: true}, usual},
	} {
		t.Run(c.name, func(t *testing.T) {
			if i > 0 && !*all {
				t.Skip("pass -all")
			}
			t.Parallel()
			w := newWorld(t, c.settings)
			w.ciTime = c.ciTime
			if strings.Contains(c.settings, "landing: api") {
				w.Landing = stage.Trees
			}
			sound := w.open(200, c.crowd)
			w.countCycles()
			began := w.Now()
			for runs := 0; w.done(sound) < len(sound); runs++ {
				if runs == 5 {
					t.Fatalf("only %d have landed after %s", w.done(sound), w.Now().Sub(began))
				}
				w.run(engine.DefaultWait)
			}
			hour := busiestHour(w.Requests())
			t.Logf("drained in %s; at most %d reads a cycle; busiest hour: %d REST requests, %d points, %d writes",
				w.Now().Sub(began).Round(time.Minute), slices.Max(w.cycles), hour.REST, hour.Points, hour.Writes)
			if most := slices.Max(w.cycles); most > 15 {
				t.Errorf("a cycle made %d reads; all cycles: %v", most, w.cycles)
			}
			if limited := w.Usage("actions").Limited; limited > 0 || hour.REST > 1000 || hour.Points > 1000 || hour.Writes > 500 {
				t.Errorf("the busiest hour is over a limit, or one was met: %d requests were refused", limited)
			}
		})
	}
}

// busiestHour gives the most of each that the queue used in any sixty minutes.
func busiestHour(log []sandbox.Request) (most sandbox.Usage) {
	log = slices.DeleteFunc(log, func(r sandbox.Request) bool { return !stage.IsQueue(r.User) || r.Kind == sandbox.KindPush })
	for i, first := range log {
		var u sandbox.Usage
		for _, r := range log[i:] {
			if r.Time.Sub(first.Time) >= time.Hour {
				break
			}
			if u.Points += r.Points; r.Kind == sandbox.KindREST {
				u.REST++
			}
			if r.Write {
				u.Writes++
			}
		}
		most = sandbox.Usage{REST: max(most.REST, u.REST), Points: max(most.Points, u.Points), Writes: max(most.Writes, u.Writes)}
	}
	return most
}
