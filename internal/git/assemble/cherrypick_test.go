package assemble_test

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/git/assemble"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// expectPick backports a pull request by bob and alice that adds the files b1 and b2.
func (w *world) expectPick(release queue.SHA, pr queue.PullRequest, landedAs queue.SHA) {
	w.t.Helper()
	w.restart()
	tip, obstacle, err := w.CherryPick(w.t.Context(), release, pr, assemble.Merge{As: landedAs}, "Backport it")
	if err != nil || obstacle != nil {
		w.t.Fatal(err, obstacle)
	}
	w.publish(queue.Branch("backport-"+landedAs), tip)
	w.equal("files", w.paths(tip), "README b1 b2 release src/long")
	w.equal("log", w.log("%an: %B", release, tip), "bob: Backport it\n\nCo-authored-by: alice <alice@example.com>")
}

func (w *world) release() queue.SHA {
	release := w.Commit("Release", files{"release": "1\n"}, w.base)
	w.Set("release", release)
	return release
}

func TestCherryPickTakesOnlyThePullRequestsOwnChange(t *testing.T) {
	eachMethod(t, func(t *testing.T, w *world) {
		release := w.release()
		a := w.open(w.base, files{"a": "a\n"})
		b := w.open(w.CommitAs("bob", "First", files{"b1": "1\n"}, a.Head), files{"b2": "2\n"})
		c := w.open(w.base, files{"release": "2\n"})
		w.pushToBase(files{"gained": "x\n"})
		built := w.start(nil, a, b, c)
		w.land(built, a, b, c)
		w.expectPick(release, b, queue.SHA(w.Git("rev-parse", "main^")))
		if w.options.Method == queue.Merge {
			w.expectPick(release, b, built.Tip)
		}
		_, obstacle, err := w.CherryPick(t.Context(), release, c, assemble.Merge{As: built.Tip}, "Backport it")
		w.ok(err)
		w.equal("obstacle", obstacle, &queue.Obstacle{Kind: queue.ConflictsWithBase, Pull: c.Number, Files: []string{"release"}})
	})
}

func TestCherryPickAfterGitHubMerged(t *testing.T) {
	t.Parallel()
	w := newWorld(t, queue.Merge)
	release, start := w.release(), w.base
	first := w.CommitAs("bob", "First", files{"b1": "1\n"}, start)
	pr := w.open(first, files{"b2": "2\n"})
	w.pushToBase(files{"gained": "x\n"})
	both := files{"b1": "1\n", "b2": "2\n"}
	copyOf := func(original, parent queue.SHA, changed files) queue.SHA {
		tree := w.tree(w.Commit("Scratch", changed, parent))
		moved := w.tamper(original, w.Git("rev-parse", string(original)+"^"), string(parent))
		return w.tamper(moved, string(w.tree(original)), string(tree))
	}
	outer := w.Commit("Another's work", files{"outer": "x\n"}, pr.Head)
	for _, landedAs := range []queue.SHA{
		w.Commit("Merge", both, w.base, pr.Head),
		w.Commit("Squash (#1)", both, w.base),
		copyOf(pr.Head, copyOf(first, w.base, files{"b1": "1\n"}), both),
		w.plainMerges(w.base, queue.PullRequest{Head: outer}),
	} {
		w.Set("main", landedAs)
		w.expectPick(release, pr, landedAs)
	}
}
