package assemble_test

import (
	"context"
	"errors"
	"testing"

	"github.com/submitqueue/submit-queue/internal/git/assemble"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/testkit/suite"
)

// landedThen lands a change to two files, in two commits, and then has people push to the base.
func landedThen(w *world, pushes ...files) (pr queue.PullRequest, landedAs queue.SHA) {
	pr = w.open(w.base, files{"new": "x\n"}, files{"src/long": lines(map[int]string{5: " ours"})})
	built := w.start(nil, pr)
	w.land(built, pr)
	for _, changed := range pushes {
		w.pushToBase(changed)
	}
	w.restart()
	return pr, built.Tip
}

func long(edits map[int]string) files { return files{"src/long": lines(edits)} }

func TestWhetherALandedChangeIsStillThere(t *testing.T) {
	suite.SkipUnlessWhole(t)
	for name, c := range map[string]struct {
		pushes   []files
		reverted bool
	}{
		"nothing has happened":            {},
		"another file changed":            {pushes: []files{{"other": "x\n"}}},
		"other lines of its file changed": {pushes: []files{long(map[int]string{5: " ours", 20: " theirs"})}},
		"its lines were edited, twice":    {pushes: []files{long(map[int]string{5: " better"}), long(map[int]string{5: " best"})}},
		"it was reverted":                 {pushes: []files{{"new": "", "src/long": lines(nil)}}, reverted: true},
		"one file of it was reverted":     {pushes: []files{long(nil)}, reverted: true},
		"it was reverted beside an edit":  {pushes: []files{long(map[int]string{20: " theirs"})}, reverted: true},
		"an edit hides the revert":        {pushes: []files{long(nil), {"other": "x\n"}, long(map[int]string{5: " theirs"})}, reverted: true},
		"the revert was reverted":         {pushes: []files{long(nil), long(map[int]string{5: " ours"}), long(map[int]string{5: " best"})}},
	} {
		t.Run(name, func(t *testing.T) {
			eachMethod(t, func(t *testing.T, w *world) {
				pr, landedAs := landedThen(w, c.pushes...)
				found, err := w.Inspect(t.Context(), w.base, pulls{pr})
				w.ok(err)
				w.equal("finding", found[pr.Number], queue.Finding{LandedAs: landedAs, Reverted: c.reverted})
			})
		})
	}
}

func TestATrailerAloneLandsNothing(t *testing.T) {
	for name, beside := range map[string]files{"it would merge": {"other": "x\n"}, "it would conflict": {"a": "another\n"}} {
		t.Run(name, func(t *testing.T) {
			eachMethod(t, func(t *testing.T, w *world) {
				pr := w.open(w.base, files{"a": "a\n"})
				w.base = w.Commit("Lie\n\n"+stored.PullTrailer(pr.Number, pr.Head), beside, w.base)
				w.Set("main", w.base)
				found, err := w.Inspect(t.Context(), w.base, pulls{pr})
				w.ok(err)
				w.equal("finding", found[pr.Number], queue.Finding{})
			})
		})
	}
}

func eachCopyingMethod(t *testing.T, test func(t *testing.T, w *world)) {
	t.Parallel()
	for _, method := range []queue.Method{queue.Squash, queue.Rebase} {
		t.Run(string(method), func(t *testing.T) { test(t, newWorld(t, method)) })
	}
}

func TestWhatWasRevertedComesBackWholeAndOnlyWhenAsked(t *testing.T) {
	eachCopyingMethod(t, func(t *testing.T, w *world) {
		start := w.base
		old, landedAs := landedThen(w, files{"new": "", "src/long": lines(nil)})
		again := w.open(old.Head, files{"mend": "x\n"})
		for _, pr := range (pulls{old, again}) {
			for _, seen := range []queue.SHA{"", start, landedAs} {
				w.options.BaseAtConsent = func(context.Context, queue.Number) (queue.SHA, error) { return seen, nil }
				w.equal("obstacles", w.build(nil, pr).Obstacles, []queue.Obstacle{{Kind: queue.Reverted, Pull: pr.Number}})
			}
			w.options.BaseAtConsent = func(context.Context, queue.Number) (queue.SHA, error) { return w.base, nil }
			built := w.start(nil, pr)
			w.equal("tree", w.tree(built.Tip), w.tree(pr.Head))
			w.ok(w.Verify(t.Context(), w.options, w.base, built.Tip, pulls{pr}))
		}
	})
}

func TestASecondRevertTakesANewConsent(t *testing.T) {
	eachCopyingMethod(t, func(t *testing.T, w *world) {
		revert := files{"new": "", "src/long": lines(nil)}
		old, landedAs := landedThen(w, revert)
		again, seen := w.open(old.Head, files{"mend": "x\n"}), w.base
		w.options.BaseAtConsent = func(context.Context, queue.Number) (queue.SHA, error) { return seen, nil }
		reverted := []queue.Obstacle{{Kind: queue.Reverted, Pull: again.Number}}

		w.pushToBase(files{"other": "x\n"})
		w.pushToBase(long(map[int]string{15: " theirs"}))
		w.restart()
		w.equal("after other edits", len(w.build(nil, again).Obstacles), 0)

		w.pushToBase(files{"new": "x\n", "src/long": lines(map[int]string{5: " ours"})})
		w.pushToBase(revert)
		w.restart()
		w.equal("after it was put back and reverted", w.build(nil, again).Obstacles, reverted)

		w.base = landedAs
		w.pushToBase(files{"rewound": "not a rename\n", "new": "", "src/long": lines(nil)})
		w.restart()
		w.equal("after a rewind and a revert", w.build(nil, again).Obstacles, reverted)
	})
}

func TestABatchDoesNotUndoItsOwnRevert(t *testing.T) {
	eachCopyingMethod(t, func(t *testing.T, w *world) {
		old, _ := landedThen(w)
		revert, upper := w.open(w.base, long(nil)), w.open(old.Head, files{"upper": "x\n"})
		w.options.BaseAtConsent = func(context.Context, queue.Number) (queue.SHA, error) { return w.base, nil }
		w.equal("obstacles", w.build(nil, revert, upper).Obstacles,
			[]queue.Obstacle{{Kind: queue.ConflictsWithMates, Pull: upper.Number, With: []queue.Number{revert.Number}}})
	})
}

func TestAFailedLookAtConsentIsNoConflict(t *testing.T) {
	eachCopyingMethod(t, func(t *testing.T, w *world) {
		old, _ := landedThen(w, files{"new": "", "src/long": lines(nil)})
		mate := w.open(w.base, files{"mate": "x\n"})
		outage, asked := errors.New("HTTP 502"), 0
		w.options.BaseAtConsent = func(context.Context, queue.Number) (queue.SHA, error) {
			if asked++; asked == 1 {
				return "", outage
			}
			return w.base, nil
		}
		spec := assemble.Spec{Onto: w.base, Add: pulls{mate, old}, Record: queue.Record{Root: w.base}}
		if built, err := w.Build(t.Context(), w.options, spec); !errors.Is(err, outage) {
			t.Errorf("got %+v and %v", built.Obstacles, err)
		}
	})
}

func TestAStackGoesOnOverEditsToWhatHasLanded(t *testing.T) {
	eachCopyingMethod(t, func(t *testing.T, w *world) {
		lower, _ := landedThen(w, long(map[int]string{5: " better"}))
		w.options.BaseAtConsent = func(context.Context, queue.Number) (queue.SHA, error) { return "", nil }
		middle := w.open(lower.Head, files{"new": "", "middle": "x\n"})
		w.land(w.start(nil, middle), middle)
		upper := w.open(middle.Head, files{"upper": "x\n"})
		w.land(w.start(nil, upper), upper)
		w.equal("files", w.paths(w.base), "README middle src/long upper")
		w.equal("the edit", w.Git("show", string(w.base)+":src/long")+"\n", lines(map[int]string{5: " better"}))

		found, err := w.Inspect(t.Context(), w.base, pulls{lower, middle})
		w.ok(err)
		for n, finding := range found {
			w.equal(n.String()+" has landed", finding.LandedAs != "" && !finding.Reverted, true)
		}
	})
}

func TestAHeadMayShareThePartOfALandingThatStands(t *testing.T) {
	eachCopyingMethod(t, func(t *testing.T, w *world) {
		shared := w.open(w.base, files{"shared": "x\n"})
		landed, sibling := w.open(shared.Head, files{"bad": "x\n"}), w.open(shared.Head, files{"sibling": "x\n"})
		w.land(w.start(nil, landed), landed)
		w.pushToBase(files{"bad": ""})
		w.restart()
		w.options.BaseAtConsent = func(context.Context, queue.Number) (queue.SHA, error) { return "", nil }
		w.equal("files", w.paths(w.start(nil, sibling).Tip), "README shared sibling src/long")
	})
}
