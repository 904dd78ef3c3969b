package limits

import (
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/engine"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

// heavy skips a test unless -all is given, and lets it run beside others.
func heavy(t *testing.T) {
	if !*all {
		t.Skip("pass -all")
	}
	t.Parallel()
}

// carry plays a load from a writer's dispatch on. No request may meet a rate limit, and no landing may be late.
func (r *runner) carry(d time.Duration) {
	r.tb.Helper()
	r.startByHand()
	r.play(d)
	hour, late, usage := busiestHour(r.Requests()), r.latestLanding(), r.Usage("actions")
	r.tb.Logf("%d landed, at most %s late; busiest hour: %d REST requests, %d points, %d writes; %d refused, %d cut",
		len(r.landings()), late, hour.REST, hour.Points, hour.Writes, usage.Limited, usage.Cut)
	if usage.Limited > 0 || late > 2*engine.DefaultPoll {
		r.tb.Errorf("it met a rate limit, or a landing was over two polls late. It spent:\n%s", spending(r.Requests()))
	}
}

// latestLanding is the longest that a trial lay passed until it landed, or until a rival landed in its place.
func (r *runner) latestLanding() (longest time.Duration) {
	moves := slices.DeleteFunc(r.Events(0), func(e sandbox.Event) bool { return e.Kind != "ref" })
	for run, passed := range r.passed {
		settled, exact := r.Now(), r.Exact(run.tip)
		base := "refs/heads/" + path.Dir(strings.TrimPrefix(run.branch, "submit-queue/"))
		if i := slices.IndexFunc(moves, func(e sandbox.Event) bool {
			return e.Ref == base && (e.New == exact || !r.Git.Contains(exact, e.New))
		}); i >= 0 {
			settled = moves[i].Time
		}
		if late := settled.Sub(passed); late > 2*engine.DefaultPoll {
			r.log = append(r.log, fmt.Sprintf("%s passed at %s, and waited %s", run.branch, passed.Format(time.Stamp), late))
		}
		longest = max(longest, settled.Sub(passed))
	}
	return longest
}

// landings has the time at which each merged pull request was merged.
func (w *world) landings() map[int]time.Time {
	at := map[int]time.Time{}
	for _, e := range w.Events(0) {
		if e.Kind == "merged" {
			at[e.Number] = e.Time
		}
	}
	return at
}

// landed fails the test unless just these pull requests have been merged.
func (w *world) landed(want ...int) {
	w.tb.Helper()
	at := w.landings()
	if len(at) != len(want) || slices.ContainsFunc(want, func(n int) bool { return at[n].IsZero() }) {
		w.tb.Errorf("%d have landed; want just %v", len(at), want)
	}
}

func TestTwoThousandQueued(t *testing.T) {
	heavy(t)
	r := newRunner(t, public, "")
	r.enqueue(r.proposeMany(2000)...)
	hourEnds := r.Now().Add(time.Hour)
	r.carry(130 * time.Minute) // two hand-overs, and two resets of the limits
	early := 0
	for _, at := range r.landings() {
		if !at.After(hourEnds) {
			early++
		}
	}
	if t.Logf("%d landed in the first hour", early); early < 300 {
		t.Error("want at least 300")
	}
}

func TestFiftyBases(t *testing.T) {
	for name, apart := range map[string]time.Duration{"CI ends at once": 0, "CI ends at different times": 20 * time.Second} {
		t.Run(name, func(t *testing.T) {
			heavy(t)
			r := newRunner(t, public, "branches: ['release-*']\n")
			pulls := r.onManyBases(50)
			r.ciTakes = func(branch string) time.Duration {
				var i time.Duration
				_, _ = fmt.Sscanf(branch, "submit-queue/release-%d", &i) // other branches take the usual time
				return r.ciTime + i*apart
			}
			r.enqueue(pulls...)
			r.carry(time.Hour)
			r.landed(pulls...)
		})
	}
}

// The checks of 80 pass one by one, in 40 minutes. Those of the rest never end.
func TestAHundredWaitForTheirOwnChecks(t *testing.T) {
	heavy(t)
	r := newRunner(t, public, "pr-checks: [unit]\n")
	pulls := r.proposeMany(100)
	r.enqueue(pulls...)
	for i, number := range pulls {
		if r.setUnit(number, actors.Pending); i < 80 {
			r.after(time.Duration(i+1)*30*time.Second, func() { r.setUnit(number, actors.Success) })
		}
	}
	r.carry(130 * time.Minute)
	r.landed(pulls[:80]...)
}

func (r *runner) setUnit(number int, state actors.Outcome) {
	r.call(actors.Owner, http.MethodPost, "statuses/"+r.Head(number), actors.Object{"context": "unit", "state": state})
}

// Half of the commands are there when the queue starts, and the rest come one a second while CI runs.
func TestAThousandOutsiders(t *testing.T) {
	const queued, outsiders = 20, 1000
	for _, c := range []struct {
		name, command string
		others        int // pull requests that are not queued, which get the commands if there are any
		quirks        sandbox.Quirks
	}{
		{"on one pull request", "/merge", 1, sandbox.Quirks{}},
		{"on one each", "/merge", outsiders, sandbox.Quirks{}},
		{"on the queued ones", "/cancel", 0, sandbox.Quirks{}},
		{"on the queued ones, with teams hidden", "/cancel", 0, sandbox.Quirks{AssigneesHideTeams: true}},
	} {
		t.Run(c.name, func(t *testing.T) {
			heavy(t)
			r := newRunner(t, public, "")
			r.SetQuirks(c.quirks)
			team := actors.Object{"id": 1, "slug": "core", "role": "write", "members": []string{"carol", "dave"}}
			r.call(actors.Owner, http.MethodPost, "/_sandbox/teams", team)
			pulls := r.proposeMany(queued + c.others)
			want, targets := pulls[:queued], pulls[queued:]
			r.enqueue(want...)
			writers := map[int]string{}      // by the outsider whom each follows, on the same pull request
			if c.quirks.AssigneesHideTeams { // then only a review can set a team's writer apart from the crowd
				r.check(errors.Join(r.Approve("carol", want[0]), r.Approve("dave", want[5])))
			}
			if c.others == 0 {
				want, targets, writers = want[2:], want, map[int]string{240: "carol", 741: "dave"}
			}
			for i := range outsiders {
				say := func() {
					if r.say(fmt.Sprint("fan", i), targets[i%len(targets)], c.command); writers[i] != "" {
						r.say(writers[i], targets[i%len(targets)], c.command)
					}
				}
				if i < outsiders/2 {
					say()
					r.Advance(time.Second)
				} else {
					r.after(time.Duration(i-outsiders/2)*time.Second, say)
				}
			}
			r.carry(130 * time.Minute)
			r.landed(want...)
		})
	}
}
