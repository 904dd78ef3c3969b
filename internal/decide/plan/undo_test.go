package plan

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// monorepo is a truth whose CI tests only the packages in which a commit differs from its parent.
// Even changes are in one package and odd ones in another, so culprit, breaking+2 and its mend share one.
type monorepo struct {
	*truth
	oneCheck bool // CI reports both packages under one name
	blind    bool // it compares with the base, and so runs nothing on a control
	returned int  // how many of those set aside have come back
}

func newMonorepo(t failer, slots, flake int, pulls ...queue.Number) *monorepo {
	w := &monorepo{truth: newTruth(newRig(t, slots, pulls...), flake)}
	w.selective = true
	return w
}

func (w *monorepo) conclude(id queue.TrialID) {
	t := w.trial(id)
	holds, parent := w.holds[t.Tip], w.holds[t.Root]
	if t.Undone.Tip != "" && !w.blind {
		parent = w.holds[t.Undone.Tip]
	}
	for pkg := range queue.Number(2) {
		differs := func(n queue.Number) bool {
			return n%2 == pkg && slices.Contains(holds, n) != slices.Contains(parent, n)
		}
		if !slices.ContainsFunc(slices.Concat(holds, parent), differs) {
			continue
		}
		fails := slices.ContainsFunc(holds, func(n queue.Number) bool {
			return n%2 == pkg && (n == culprit || n/100 == 1 && !slices.Contains(holds, n+100))
		})
		if !fails {
			fails, w.flake = w.flake == 0, w.flake-1
		}
		part := queue.Part{Check: fmt.Sprint("package ", int(pkg))}
		if w.oneCheck {
			part.Check = "ci"
		}
		if fails {
			t.Failures = append(t.Failures, part)
		} else {
			t.Successes = append(t.Successes, part)
		}
	}
	t.Successes = queue.Filter(t.Successes, func(p queue.Part) bool { return !slices.Contains(t.Failures, p) })
	among := func(parts []queue.Part) bool {
		return slices.ContainsFunc(t.Undone.Failed, func(p queue.Part) bool { return slices.Contains(parts, p) })
	}
	switch control := t.Undone.Tip != ""; {
	case !control && len(t.Failures) > 0, among(t.Failures) && !among(t.Successes):
		w.finish(id, queue.Failed)
	case subset(t.Undone.Failed, t.Successes):
		w.finish(id, queue.Passed)
	default:
		w.finish(id, queue.Inconclusive)
	}
}

func (w *monorepo) rounds(n int) {
	for range n {
		w.step()
		w.wait(10 * time.Minute)
		for _, id := range w.running() {
			w.conclude(id)
		}
	}
}

// bringBack ends the waits of those that were set aside.
func (w *monorepo) bringBack() {
	for _, impasse := range w.aside[w.returned:] {
		w.enqueue(queue.Entry{Pull: impasse.Pull, Unvouched: true})
	}
	w.returned = len(w.aside)
}

func (w *monorepo) controls() int {
	return len(queue.Filter(w.started, func(t queue.Trial) bool { return t.Purpose == queue.Control }))
}

func TestACulpritIsEjectedOnAControlThatRanItsTests(t *testing.T) {
	w := newMonorepo(t, 3, -1, culprit)
	w.rounds(6)
	w.expectEnd(nil, numbers{culprit})
	w.expect(len(w.started) == 4 && w.controls() == 1, "it took %d trials", len(w.started))
}

func TestACulpritIsEjectedThoughTheBaseKeepsMoving(t *testing.T) {
	for _, slots := range []int{1, 3} {
		w := newMonorepo(t, slots, -1, culprit)
		for n := harmless; len(w.ejected) == 0; n++ {
			w.expect(n < harmless+40, "it is still queued")
			w.offer(n)
			w.rounds(1)
		}
		w.expect(w.controls() <= 3 && len(w.aside) == 0, "it took %d controls", w.controls())
	}
}

func TestWhereNoControlRunsTheTestsNobodyIsEjected(t *testing.T) {
	w := newMonorepo(t, 3, -1, culprit)
	w.blind = true
	w.rounds(8)
	w.expectEnd(nil, nil)
	w.expect(len(w.aside) == 1 && len(w.started) == 4, "%v set aside after %d trials", w.aside, len(w.started))

	// When it comes back it gets one more trial and its control, and spoils nobody else's.
	w.bringBack()
	w.offer(2)
	w.offer(3)
	w.rounds(8)
	w.expectEnd(numbers{2, 3}, nil)
	holding := queue.Filter(w.started[4:], func(t queue.Trial) bool { return within([]queue.Member{{Pull: culprit}}, t.Members) })
	w.expect(len(w.aside) == 2 && len(holding) == 1 && len(holding[0].Members) == 1, "it was in %v", holding)
}

func TestOneBrokenPackageHoldsUpOnlyThoseWhoNeedIt(t *testing.T) {
	w := newMonorepo(t, 3, -1)
	w.push(breaking + 2)
	w.offer(2)
	for n := harmless + 1; n < harmless+60; n += 2 {
		w.offer(n)
		w.rounds(2)
	}
	w.rounds(4)
	w.expect(len(w.landed) == 30 && len(w.ejected) == 0 && len(w.aside) == 1, "%v are set aside", w.aside)
	w.expect(len(w.started) < 30+15, "it took %d trials", len(w.started))
}

func TestABrokenPackageAndACulpritInAnotherDoNotExcuseEachOtherForEver(t *testing.T) {
	for _, order := range []numbers{{harmless + 1, culprit}, {culprit, harmless + 1}} {
		for slots := 1; slots <= 3; slots++ {
			for gap := range 8 {
				t.Run(fmt.Sprintf("%v, %d slots, %d rounds apart", order, slots, gap), func(t *testing.T) {
					w := newMonorepo(t, slots, -1)
					w.oneCheck, w.Limits.Batch, w.Limits.Failures = true, 1, 2
					w.push(breaking + 1)
					w.offer(order[0])
					w.offer(harmless + 2)
					w.rounds(gap)
					w.offer(order[1])
					w.rounds(32)
					before := len(w.started)
					w.rounds(12)
					w.expect(len(w.started) <= before+3, "it started %d more trials", len(w.started)-before)
					w.expect(!slices.Contains(w.ejected, harmless+1), "the good one was ejected")
				})
			}
		}
	}
}

func TestATrialToWhichNothingAppliesLandsAndShowsNothing(t *testing.T) {
	w := newMonorepo(t, 1, -1, 1)
	w.cycle()
	w.trial(1).Untested = true
	w.finish(1, queue.Passed)
	pl := read(&w.Snapshot)
	w.expect(pl.settled() == nil && pl.rates.PassSeconds == 0, "it counts as a pass")
	w.cycle()
	w.expectEnd(numbers{1}, nil)
}

// Packages break and are mended, trials end in any order, and one flakes. No good pull request is ejected, no round of
// trials goes on for ever, and once all is mended every good one lands.
func TestAPassVouchesOnlyForWhatItTested(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newMonorepo(t, rapid.IntRange(1, 4).Draw(t, "slots"), rapid.IntRange(0, 8).Draw(t, "flake"), 1, 2)
		w.oneCheck, w.blind = rapid.Bool().Draw(t, "one check"), rapid.Bool().Draw(t, "blind")
		w.Limits.Batch = rapid.SampledFrom([]int{1, 2, 32}).Draw(t, "batch")
		w.Limits.Failures, w.api = rapid.IntRange(2, 4).Draw(t, "failures"), rapid.Bool().Draw(t, "api")
		offered := false
		for i := range queue.Number(rapid.IntRange(1, 60).Draw(t, "steps")) {
			switch step := rapid.IntRange(0, 19).Draw(t, "step"); {
			case step < 10 && len(w.running()) > 0:
				w.conclude(rapid.SampledFrom(w.running()).Draw(t, "trial"))
			case step < 13:
				w.offer(harmless + i)
			case step == 13:
				w.push(harmless + i)
			case step == 14:
				w.breakBase()
			case step == 15 && w.breaks > 0 && w.entry(w.mend()) == nil:
				w.push(w.mend())
			case step == 16 && !offered:
				w.offer(culprit)
				offered = true
			case step == 17:
				w.bringBack()
			case step == 18:
				w.rounds(20 + 2*(w.Limits.Failures+1)*len(w.Entries))
				before := len(w.started)
				w.rounds(12)
				w.expect(len(w.started) <= before+3, "it started %d more trials with nothing new", len(w.started)-before)
			}
			w.wait(time.Duration(rapid.IntRange(1, 600).Draw(t, "seconds")) * time.Second)
			if rapid.IntRange(0, 3).Draw(t, "cycle") < 3 {
				w.step()
			}
			w.wait(time.Second)
		}
		for ; w.breaks > 0; w.breaks-- {
			w.push(w.mend())
		}
		for range 3 {
			w.bringBack()
			w.rounds(30 + 2*len(w.Entries))
		}
		left := queue.Map(w.aside[w.returned:], func(i queue.Impasse) queue.Number { return i.Pull })
		w.expect(len(w.Entries) == 0 && (len(left) == 0 || w.blind && slices.Equal(left, numbers{culprit})), "%v are set aside", left)
	})
}
