package assemble_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/git/assemble"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// tamper copies a commit with one piece of its text replaced.
func (w *world) tamper(sha queue.SHA, old, with string) queue.SHA {
	w.t.Helper()
	text := w.Git("cat-file", "commit", string(sha)) + "\n"
	if !strings.Contains(text, old) {
		w.t.Fatalf("no %q in\n%s", old, text)
	}
	return queue.SHA(w.Pipe(strings.Replace(text, old, with, 1), "hash-object", "-t", "commit", "-w", "--literally", "--stdin"))
}

func TestVerifyRefusesEveryDifference(t *testing.T) {
	eachMethod(t, func(t *testing.T, w *world) {
		a, b := w.open(w.base, files{"a": "1\n"}, files{"a": "2\n"}), w.open(w.base, files{"b": "b\n"})
		w.pushToBase(files{"c": "c\n"})
		tip := w.start(nil, a, b).Tip
		under := w.Git("rev-parse", string(tip)+"^")
		smuggled := w.Commit("Smuggle", files{"smuggled": "x\n"}, b.Head)
		tree, badTree := "tree "+string(w.tree(tip)), "tree "+string(w.tree(smuggled))
		pushed := b
		pushed.Head = w.Commit("Same files", nil, b.Head)

		type attempt struct {
			base, tip queue.SHA
			members   pulls
		}
		both := pulls{a, b}
		attempts := map[string]attempt{
			"another tree":          {w.base, w.tamper(tip, tree, badTree), both},
			"two trees":             {w.base, w.tamper(w.tamper(tip, tree, badTree), "\ncommitter ", "\n"+tree+"\ncommitter "), both},
			"another parent":        {w.base, w.tamper(tip, "\nauthor ", "\nparent "+string(smuggled)+"\nauthor "), both},
			"an earlier tree":       {w.base, w.tamper(tip, under, string(w.tamper(queue.SHA(under), "tree "+string(w.tree(queue.SHA(under))), badTree))), both},
			"another trailer":       {w.base, w.tamper(tip, "Pull: 2 ", "Pull: 3 "), both},
			"a commit on top":       {w.base, w.Commit("More", nil, tip), both},
			"a member left out":     {w.base, tip, pulls{a}},
			"a member not in it":    {w.base, queue.SHA(under), both},
			"another order":         {w.base, tip, pulls{b, a}},
			"another head":          {w.base, tip, pulls{a, pushed}},
			"no members":            {w.base, w.start(nil).Tip, nil},
			"a base that moved":     {w.Commit("Later", nil, w.base), tip, both},
			"a base that went back": {queue.SHA(w.Git("rev-parse", "main^")), tip, both},
		}
		if w.options.Method != queue.Merge {
			attempts["another author"] = attempt{w.base, w.tamper(tip, "author alice", "author mallory"), both}
		}
		for name, try := range attempts {
			if err := w.Verify(t.Context(), w.options, try.base, try.tip, try.members); !errors.Is(err, assemble.ErrForged) {
				t.Errorf("%s: got %v", name, err)
			}
		}
		if err := w.Verify(t.Context(), w.options, w.base, queue.SHA(strings.Repeat("1", 40)), both); err == nil || errors.Is(err, assemble.ErrForged) {
			t.Errorf("a tip that cannot be fetched is a fault, got %v", err)
		}
		both[0].Title, both[1].Body = "Edited", "Edited too."
		w.ok(w.Verify(t.Context(), w.options, w.base, tip, both))
	})
}

func TestVerifyTreesFollowsGitHubsOwnCommits(t *testing.T) {
	eachMethod(t, func(t *testing.T, w *world) {
		w.options.RecordTrees = true
		a, b, c := w.open(w.base, files{"a": "a\n"}), w.open(w.base, files{"b": "b\n"}), w.open(w.base, files{"c": "c\n"})
		built := w.start(nil, a, b, c)
		w.pushToBase(files{"a": "a\n"}) // as GitHub's squash of a
		w.restart()
		trees, err := w.VerifyTrees(t.Context(), w.options, w.base, built.Tip, pulls{b, c})
		w.ok(err)
		w.equal("trees", trees, []queue.SHA{built.Record.Members[1].Tree, built.Record.Members[2].Tree})
		w.equal("the tree after b", trees[0], w.tree(w.plainMerges(w.base, b)))
		if _, err := w.VerifyTrees(t.Context(), w.options, w.base, built.Tip, pulls{b}); !errors.Is(err, assemble.ErrForged) {
			t.Errorf("with a member left out, got %v", err)
		}
	})
}

func TestAStackThatGitHubWouldSquashDifferentlyIsSetAside(t *testing.T) {
	t.Parallel()
	w := newWorld(t, queue.Squash)
	w.options.RecordTrees = true
	a := w.open(w.base, files{"doomed": "x\n"})
	deletes, adds := w.open(a.Head, files{"doomed": "", "b": "b\n"}), w.open(a.Head, files{"c": "c\n"})
	w.land(w.start(nil, a), a)
	obstacles := w.build(nil, adds, deletes).Obstacles
	if len(obstacles) != 1 || obstacles[0].Pull != deletes.Number || obstacles[0].Kind != queue.CannotBuild {
		t.Errorf("obstacles: %+v", obstacles)
	}
}
