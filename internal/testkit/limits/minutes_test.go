package limits

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/testkit/suite"
)

const (
	workingDay = 8 * time.Hour
	waiting    = "--cheap=false" // has init write the default wait
)

// newBilledRunner starts at noon, so that a working day meets two ticks of a six-hourly schedule. CI takes 15 minutes.
func newBilledRunner(t *testing.T, v visibility, settings string, initFlags ...string) *runner {
	r := newRunner(t, v, settings, initFlags...)
	r.ciTime = 15 * time.Minute
	r.Advance(r.Now().Truncate(24 * time.Hour).Add(12 * time.Hour).Sub(r.Now()))
	return r
}

// merge opens a pull request that adds a file. A writer comments /merge on it after a while.
func (r *runner) merge(file string, after time.Duration) int {
	number, err := r.Open(actors.Proposal{Branch: file, Files: actors.Files{file: &file}})
	r.check(err)
	r.after(after, func() { r.say(actors.Reviewer, number, "/merge") })
	return number
}

// pushBase commits a file, such as bad or fix, as the owner.
func (r *runner) pushBase(file string) {
	_, err := r.Server.Push(sandbox.Push{Branch: actors.Base, Files: actors.Files{file: &file}})
	r.check(err)
}

func (r *runner) billedAtMost(budget int) {
	r.tb.Helper()
	if r.tb.Logf("%d minutes, in %d jobs", r.minutes(), len(r.bills)); r.minutes() > budget {
		r.tb.Errorf("want at most %d minutes; the jobs were %v", budget, r.bills)
	}
}

// promptly is the most that a pull request may take from its command to its landing: its CI, and a few jobs' starts.
func (r *runner) promptly() time.Duration { return r.ciTime + 2*time.Minute }

func TestTheMinutesOfAWorkingDay(t *testing.T) {
	suite.SkipUnlessWhole(t)
	t.Parallel()
	r := newBilledRunner(t, private, "")
	due := map[int]time.Time{}
	for i := range 8 {
		at := time.Duration(i) * time.Hour
		number := r.merge(fmt.Sprint("change", i), at)
		due[number] = r.Now().Add(at + r.promptly())
	}
	r.play(workingDay)
	landings := r.landings()
	for number, by := range due {
		if at := landings[number]; at.IsZero() || at.After(by) {
			t.Errorf("#%d was due by %s, and landed at %s", number, by, at)
		}
	}
	r.billedAtMost(32)
}

func TestTheMinutesOfABrokenBase(t *testing.T) {
	suite.SkipUnlessWhole(t)
	for name, flags := range map[string][]string{"cheap": nil, "waiting": {waiting}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newBilledRunner(t, private, "", flags...)
			r.pushBase("bad")
			number := r.merge("change", 0)
			r.play(workingDay)
			r.landed()
			if t.Logf("%d trials", len(r.History())); flags == nil {
				r.billedAtMost(40)
			} else {
				// Two trials and a control show that the base is broken. After those, no job may stay.
				shown := r.bills[0].from.Add(3 * r.promptly())
				stays := func(b bill) bool { return b.to.After(shown) && b.minutes() > 1 }
				if t.Logf("%d minutes", r.minutes()); slices.ContainsFunc(r.bills, stays) {
					t.Errorf("a runner waited for the broken base: %v", r.bills)
				}
			}
			r.pushBase("fix")
			r.play(2 * r.promptly())
			r.landed(number)
		})
	}
}

func TestTheMinutesOfAnIdleMonth(t *testing.T) {
	t.Parallel()
	r := newBilledRunner(t, private, "")
	r.play(31 * 24 * time.Hour)
	if r.billedAtMost(150); len(r.bills) < 31 {
		t.Error("the schedule must make up for a lost event within a day")
	}
}

func TestNoBilledRunnerWaitsLongForACheckOnAHead(t *testing.T) {
	suite.SkipUnlessWhole(t)
	for name, flags := range map[string][]string{"cheap": nil, "waiting": {waiting}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newBilledRunner(t, private, "pr-checks: [unit]\n", flags...)
			r.noCron = true
			number := r.merge("change", 0)
			r.setUnit(number, actors.Pending)
			r.play(6 * time.Hour)
			r.landed()
			r.billedAtMost(12) // ten, and the start of a job or two
			r.setUnit(number, actors.Success)
			r.say(actors.Reviewer, number, "/merge")
			r.play(r.promptly())
			r.landed(number)
		})
	}
}

func TestALostWakeUpCostsOnlyTime(t *testing.T) {
	t.Parallel()
	r := newBilledRunner(t, private, "")
	r.loseWakes = 1
	number := r.merge("change", 30*time.Minute)
	r.play(2 * time.Hour)
	r.landed()
	r.play(workingDay)
	if r.landed(number); len(r.History()) != 1 {
		t.Errorf("it took %d trials", len(r.History()))
	}
}

func TestACommandStillWorksAfterSixtyQuietDays(t *testing.T) {
	t.Parallel()
	r := newBilledRunner(t, public, "")
	r.Advance(61 * 24 * time.Hour)
	r.noCron = true // GitHub has disabled it
	number := r.merge("change", 0)
	r.play(r.promptly())
	r.landed(number)
}
