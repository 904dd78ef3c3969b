package assemble_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// rebase copies commits onto another, with their authors and messages.
func (w *world) rebase(onto queue.SHA, commits ...queue.SHA) queue.SHA {
	for _, c := range commits {
		ours := w.Git("commit-tree", "-m", "Ours", "-p", string(c)+"^", string(w.tree(onto)))
		tree := w.Git("merge-tree", "--write-tree", ours, string(c))
		_, rest, _ := strings.Cut(w.Git("cat-file", "commit", string(c)), "\nauthor ")
		text := fmt.Sprintf("tree %s\nparent %s\nauthor %s\n", tree, onto, rest)
		onto = queue.SHA(w.Pipe(text, "hash-object", "-t", "commit", "-w", "--stdin"))
	}
	return onto
}

// landRebased lands copies of some commits, and then more, on a base that has moved. All consent dates from then.
func (w *world) landRebased(commits []queue.SHA, more ...files) queue.PullRequest {
	w.pushToBase(files{"other": fmt.Sprintln(w.last)})
	pr := w.open(w.rebase(w.base, commits...), more...)
	w.land(w.start(nil, pr), pr)
	seen := w.base
	w.options.BaseAtConsent = func(context.Context, queue.Number) (queue.SHA, error) { return seen, nil }
	return pr
}

func TestARevertHoldsBackTheCommitsFromBeforeARebase(t *testing.T) {
	for name, c := range map[string]struct{ below, review []files }{
		"it landed as it was":           {},
		"its lines were edited first":   {review: []files{{"new": "x\nmore\n"}}},
		"it was picked from the middle": {below: []files{{"unpicked": "y\n"}}},
	} {
		t.Run(name, func(t *testing.T) {
			eachMethod(t, func(t *testing.T, w *world) {
				old := w.Commit("Add new", files{"new": "x\n"}, w.open(w.base, c.below...).Head)
				upper := w.open(old, files{"upper": "z\n"})
				w.landRebased([]queue.SHA{old}, c.review...)
				if w.restart(); c.review == nil { // or else it conflicts
					w.equal("while it stands", w.build(nil, upper).Obstacles, []queue.Obstacle(nil))
				}
				w.pushToBase(files{"new": ""})
				w.restart()
				w.equal("after the revert", w.build(nil, upper).Obstacles, []queue.Obstacle{{Kind: queue.Reverted, Pull: upper.Number}})
				w.options.BaseAtConsent = func(context.Context, queue.Number) (queue.SHA, error) { return w.base, nil }
				w.equal("with a new consent", w.build(nil, upper).Obstacles, []queue.Obstacle(nil))
			})
		})
	}
}

func TestAHeadThatMergedTheRebasedCopyBringsNothingBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, queue.Merge)
	old := w.Commit("Add two", files{"kept": "x\n", "dropped": "y\n"}, w.base)
	lower := w.landRebased([]queue.SHA{old})
	upper := w.open(w.plainMerges(w.Commit("Upper", files{"upper": "z\n"}, old), lower))
	w.pushToBase(files{"dropped": ""})
	w.restart()
	w.equal("git's merge", w.paths(w.plainMerges(w.base, upper)), "README kept other src/long upper")
	w.equal("obstacles", w.build(nil, upper).Obstacles, []queue.Obstacle(nil))
}

func TestWhatARebasedPullRequestLeftOutMayLandLater(t *testing.T) {
	eachMethod(t, func(t *testing.T, w *world) {
		if w.options.Method == queue.Rebase {
			t.Skip("its old commits cannot be replayed")
		}
		first := w.Commit("Add two", files{"one": "x\n", "two": "y\n"}, w.base)
		second := w.Commit("Leave two for later", files{"two": ""}, first)
		upper := w.open(second, files{"upper": "z\n"})
		w.landRebased([]queue.SHA{first, second})
		w.pushToBase(files{"two": "y\n"})
		w.restart()
		w.equal("git's merge", w.paths(w.plainMerges(w.base, upper)), "README one other src/long two upper")
		w.equal("obstacles", w.build(nil, upper).Obstacles, []queue.Obstacle(nil))
	})
}

func TestACommitThatWasNotPickedHasNotLanded(t *testing.T) {
	eachMethod(t, func(t *testing.T, w *world) {
		feature := w.Commit("Add a feature", files{"feature": "f\n"}, w.base)
		first := w.Commit("Fix one", files{"one": "x\n"}, feature)
		second := w.Commit("Fix two", files{"two": "y\n"}, first)
		pr := w.open(second)
		w.landRebased([]queue.SHA{first, second})
		w.pushToBase(files{"later": "z\n"})
		w.restart()
		w.equal("obstacles", w.build(nil, pr).Obstacles, []queue.Obstacle(nil))
	})
}

func TestTheCommitsOfOneLandingDoNotHideAnOlderOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t, queue.Squash)
	lowest := w.Commit("Add new", files{"new": "x\n"}, w.base)
	tip := w.Commit("Dropped later", files{"dropped": "y\n"}, lowest)
	var many []queue.SHA
	for i := range 16 {
		tip = w.Commit(fmt.Sprint("Part ", i), files{fmt.Sprint("part", i): fmt.Sprintln(i)}, tip)
		many = append(many, tip)
	}
	upper := w.open(tip, files{"upper": "z\n"})
	w.pushToBase(files{"earlier": "e\n"})
	w.base = w.rebase(w.base, lowest)
	w.landRebased(many)
	w.pushToBase(files{"new": ""})
	w.restart()
	w.equal("obstacles", w.build(nil, upper).Obstacles, []queue.Obstacle{{Kind: queue.Reverted, Pull: upper.Number}})
}
