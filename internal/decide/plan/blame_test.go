package plan

import (
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// replay plays events in which the planner has no say but to forget, and returns the ejections that it calls for.
// Each step takes a minute. One is push, rewind, land:ID, or a trial: its verdict F or P, the pull requests that it adds,
// and ^ID for a stem. Trials count from 1. One that starts with & began with the one before.
func replay(r *rig, events string) []queue.Ejection {
	var id queue.TrialID
	number := func(text string) queue.TrialID {
		n, _ := strconv.Atoi(text)
		return queue.TrialID(n)
	}
	for step := range strings.FieldsSeq(events) {
		step, beside := strings.CutPrefix(step, "&")
		if beside {
			r.wait(-time.Minute)
		}
		switch landing, lands := strings.CutPrefix(step, "land:"); {
		case step == "push":
			r.push(100 + queue.Number(r.commits))
		case step == "rewind":
			r.rewind()
		case lands:
			r.land(*r.trial(number(landing)))
		default:
			id++
			adds, stem, _ := strings.Cut(step[1:], "^")
			s := queue.Start{ID: id, Purpose: queue.Control, Stem: number(stem), Reason: "set up", Memo: queue.Memo{}}
			for _, digit := range adds {
				s.Purpose, s.Add = queue.Batch, append(s.Add, queue.Number(digit-'0'))
			}
			if read(&r.Snapshot).baseSound() {
				s.Memo[keySound] = 1
			}
			r.Trials = append(r.Trials, r.build(s))
			r.wait(time.Minute)
			r.finish(id, map[byte]queue.TrialState{'F': queue.Failed, 'P': queue.Passed}[step[0]])
		}
	}
	return read(&r.Snapshot).toEject()
}

func TestWhatCountsAgainstAPullRequest(t *testing.T) {
	type ids = []queue.TrialID
	for name, c := range map[string]struct {
		events   string
		failures int
		api      bool
		want     ids // the failures that eject #1, if they do
	}{
		"a control between two failures":         {events: "F1 F1 P F1", want: ids{1, 2, 4}},
		"a control that runs beside the last":    {events: "F1 F1 P &F1", want: ids{1, 2, 4}},
		"landings in place of controls":          {events: "F12 P2 land:2 F1 F1", want: ids{1, 3, 4}},
		"failures on stems":                      {events: "P4 land:1 F1 P2 &F1^3 land:3 P3 &F1^5 land:5", want: ids{2, 4, 6}},
		"landings through the API":               {events: "P4 land:1 F1 P2 land:3 F1 P3 land:5 F1 push", api: true, want: ids{2, 4, 6}},
		"a base that is pushed to":               {events: "P &F1 push P &F1 push P &F1 push", want: ids{2, 4, 6}},
		"failures on a broken base are left out": {events: "F1 F1 push F1 P F1 F1", want: ids{3, 5, 6}},
		"as many as max-failures":                {events: "F1 P F1 F1 F1", failures: 4, want: ids{1, 3, 4, 5}},

		"fewer than max-failures":                {events: "F1 P F1 F1", failures: 4},
		"max-failures only with a broken base":   {events: "F1 push F1 P F1 F1", failures: 4},
		"a mended base, then a flake":            {events: "F1 F1 push P F1"},
		"a rewound base, then a flake":           {events: "push F1 F1 rewind P F1"},
		"a fix that lands, then a flake":         {events: "F1 F1 P2 land:3 F1"},
		"a flake, then a base that breaks":       {events: "F1 P push F1 P2 F1"},
		"a base that breaks twice, then a flake": {events: "F1 push P push F1 push P F1"},
		"passes that hold the fix":               {events: "F1 P2 F1 P2 F1"},
		"an outage":                              {events: "P F1 F1 F1 F1 P"},
		"a pass from before the outage began":    {events: "F1 &F1 &P F1"},
		"a mended base, then an outage":          {events: "F1 push P F1 F1 F1"},
		"a base that rots, and its fix beside":   {events: "P4 land:1 F1 F1 P2 &F1 land:4"},
		"a push after each landing by API":       {events: "P4 land:1 push F1 P2 land:3 push F1 P3 land:5 push F1", api: true},
		"a bad batch-mate, then a flake":         {events: "F12 P F12 P F1"},
		"a stem that never passed":               {events: "P F2 &F1^2 &F1^2 push P2 land:5 F1"},
		"a bad stem above a good one":            {events: "F1 P3 &F2^2 &F1^3 land:2 push P2 land:5 F1"},
		"it has passed since":                    {events: "F1 P F1 F1 P1"},
		"a failed control excuses the first":     {events: "F1 F1 F P F1"},
	} {
		for _, failures := range []int{2, 3} {
			t.Run(name, func(t *testing.T) {
				r := newRig(t, 9, 1, 2, 3, 4)
				r.Limits.Failures, r.api = max(failures, c.failures), c.api
				var got ids
				for _, e := range replay(r, c.events) {
					got = append(got, e.Failures...)
					r.eject(e)
				}
				r.expect(reflect.DeepEqual(got, c.want), "ejected for %v, not %v", got, c.want)
			})
		}
	}
}

func TestLandingsThroughTheAPIVouchAsOthersDo(t *testing.T) {
	trials := func(api bool) int {
		r := newRig(t, 1, 1, 2, 3, 4, 5, 6)
		r.api, r.Limits.Batch = api, 1
		n := r.drain(on(queue.Failed, 2))
		r.expectEnd(numbers{1, 3, 4, 5, 6}, numbers{2})
		return n
	}
	if api, pushed := trials(true), trials(false); api != pushed {
		t.Errorf("%d trials through the API, and %d otherwise", api, pushed)
	}
}

// Someone pushes during every other trial.
func TestACulpritIsEjectedFromABaseThatIsOftenPushedTo(t *testing.T) {
	for slots := 1; slots <= 3; slots++ {
		for failures := 2; failures <= 5; failures++ {
			for _, culprit := range []queue.Entry{{Pull: 9}, {Pull: 9, Priority: 2, Hotfix: true}} {
				for _, others := range []numbers{nil, {1}, {1, 2, 3}} {
					r := newRig(t, slots, others...)
					r.Limits.Failures = failures
					r.enqueue(culprit)
					for round := 0; len(r.ejected) == 0; round++ {
						r.expect(round < 25*failures, "it is never ejected")
						r.cycle()
						r.wait(5 * time.Minute)
						if round%2 == 0 {
							r.push(100 + queue.Number(round))
						}
						r.cycle()
						r.wait(25 * time.Minute)
						for _, id := range r.running() {
							r.finish(id, on(queue.Failed, 9)(r.holds[r.trial(id).Tip]))
						}
					}
					r.drain(on(queue.Failed, 9))
					r.expectEnd(others, numbers{9})
				}
			}
		}
	}
}

func TestAVerdictDatedInTheFutureDoesNotPutOffAnEjection(t *testing.T) {
	r := newRig(t, 1, 1)
	r.cycle()
	r.finish(1, queue.Failed)
	r.trial(1).Finished = r.Now.AddDate(1, 0, 0)
	r.expect(r.drain(on(queue.Failed, 1)) <= 5, "too many trials")
	r.expectEnd(nil, numbers{1})
}
