package assemble_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/testkit/suite"
)

// rewrite gives a commit another tree and parent, and keeps its author and message.
func (w *world) rewrite(commit, tree, parent queue.SHA) queue.SHA {
	_, rest, _ := strings.Cut(w.Git("cat-file", "commit", string(commit)), "\nauthor ")
	text := fmt.Sprintf("tree %s\nparent %s\nauthor %s\n", tree, parent, rest)
	return queue.SHA(w.Pipe(text, "hash-object", "-t", "commit", "-w", "--stdin"))
}

// rebase copies commits onto another, with their authors and messages.
func (w *world) rebase(onto queue.SHA, commits ...queue.SHA) queue.SHA {
	for _, c := range commits {
		ours := w.Git("commit-tree", "-m", "Ours", "-p", string(c)+"^", string(w.tree(onto)))
		tree := w.Git("merge-tree", "--write-tree", ours, string(c))
		onto = w.rewrite(c, queue.SHA(tree), onto)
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

func TestARevertBesideARebasedCopyHoldsNothingBack(t *testing.T) {
	suite.SkipUnlessWhole(t)
	for name, story := range map[string]func(w *world) queue.PullRequest{
		"fixup, other file reverted": func(w *world) queue.PullRequest {
			first := w.Commit("Add new", files{"new": "x\n"}, w.base)
			second := w.Commit("Fix new", files{"new": "y\n"}, first)
			upper := w.open(second, files{"upper": "z\n"})
			w.landRebased([]queue.SHA{first, second}, files{"extra": "e\n"})
			w.pushToBase(files{"extra": ""})
			return upper
		},
		"picked and dropped, other file reverted": func(w *world) queue.PullRequest {
			fix := w.Commit("Add new", files{"new": "x\n"}, w.base)
			pr := w.open(fix)
			w.landRebased([]queue.SHA{fix}, files{"extra": "e\n", "more": "m\n"}, files{"new": ""})
			w.pushToBase(files{"extra": ""})
			return pr
		},
		"amended into another change": func(w *world) queue.PullRequest {
			one := w.Commit("Tidy", files{"one": "x\n"}, w.base)
			two := w.Commit("Tidy", files{"two": "y\n"}, w.base)
			pr := w.open(w.rewrite(one, w.tree(two), w.base))
			w.landRebased([]queue.SHA{one})
			w.pushToBase(files{"one": ""})
			return pr
		},
		"another change to that file, in the same second": func(w *world) queue.PullRequest {
			one := w.Commit("Tidy", long(map[int]string{1: "a"}), w.base)
			two := w.Commit("Tidy", long(map[int]string{15: "b"}), w.base)
			pr := w.open(w.reword(w.rewrite(one, w.tree(two), w.base)))
			w.landRebased([]queue.SHA{one})
			w.pushToBase(long(nil))
			return pr
		},
		"one commit, other file reverted and renamed": func(w *world) queue.PullRequest {
			first := w.Commit("Add new", files{"new": "x\n"}, w.base)
			upper := w.open(first, files{"upper": "z\n"})
			w.landRebased([]queue.SHA{first}, files{"extra": "e\n", "from": lines(map[int]string{2: "q"})})
			w.pushToBase(files{"extra": "", "from": "", "to": lines(map[int]string{2: "q"})})
			return upper
		},
		"two stacked landings, edited elsewhere": func(w *world) queue.PullRequest {
			first := w.Commit("One", files{"src/long": lines(map[int]string{1: "a"})}, w.base)
			second := w.Commit("Two", files{"src/long": lines(map[int]string{1: "a", 15: "b"})}, first)
			upper := w.open(second, files{"upper": "z\n"})
			w.landRebased([]queue.SHA{first})
			w.landRebased([]queue.SHA{second})
			w.pushToBase(files{"src/long": "", "src/moved": lines(map[int]string{1: "a", 15: "b", 30: "c"})})
			return upper
		},
		"base merged into the landed head": func(w *world) queue.PullRequest {
			first := w.Commit("Add new", files{"new": "x\n"}, w.base)
			second := w.Commit("Fix new", files{"new": "y\n"}, first)
			upper := w.open(second, files{"upper": "z\n"})
			w.pushToBase(files{"p": "p\n"})
			copied := w.rebase(w.base, first, second)
			w.pushToBase(files{"q": "q\n"})
			pr := w.open(w.plainMerges(copied, queue.PullRequest{Head: w.base}))
			w.land(w.start(nil, pr), pr)
			w.landRebased(nil, files{"r": "r\n"})
			w.pushToBase(files{"q": ""})
			return upper
		},
	} {
		for _, m := range []queue.Method{queue.Merge, queue.Squash} {
			t.Run(name+"/"+string(m), func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, m)
				pr := story(w)
				w.restart()
				if o := w.build(nil, pr).Obstacles; o != nil {
					t.Errorf("blocked: %v", o[0].Kind)
				}
			})
		}
	}
}

// reword gives a commit another message, and keeps its author.
func (w *world) reword(commit queue.SHA) queue.SHA {
	headers, _, _ := strings.Cut(w.Git("cat-file", "commit", string(commit)), "\n\n")
	return queue.SHA(w.Pipe(headers+"\n\nIn better words\n", "hash-object", "-t", "commit", "-w", "--stdin"))
}

func TestARevertHoldsBackACommitThatLandedUnderOtherNames(t *testing.T) {
	edited := lines(map[int]string{5: " ours"})
	for name, story := range map[string]func(w *world, old queue.SHA){
		"it was reworded": func(w *world, old queue.SHA) {
			w.landRebased([]queue.SHA{w.reword(old)})
			w.pushToBase(long(nil))
		},
		"it was reworded, and pushed to the base": func(w *world, old queue.SHA) {
			w.pushToBase(files{"other": "x\n"})
			w.base = w.rebase(w.base, w.reword(old))
			w.pushToBase(long(nil))
		},
		"its file was renamed before it landed": func(w *world, old queue.SHA) {
			w.pushToBase(files{"src/long": "", "src/moved": lines(nil)})
			w.landRebased([]queue.SHA{old})
			w.pushToBase(files{"src/moved": lines(nil)})
		},
		"its file was renamed after the revert": func(w *world, old queue.SHA) {
			w.landRebased([]queue.SHA{old})
			w.pushToBase(long(nil))
			w.pushToBase(files{"src/long": "", "src/moved": lines(nil)})
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachMethod(t, func(t *testing.T, w *world) {
				old := w.Commit("Edit a line", files{"src/long": edited}, w.base)
				upper := w.open(old, files{"upper": "z\n"})
				w.options.BaseAtConsent = func(context.Context, queue.Number) (queue.SHA, error) { return "", nil }
				story(w, old)
				w.restart()
				w.equal("obstacles", w.build(nil, upper).Obstacles, []queue.Obstacle{{Kind: queue.Reverted, Pull: upper.Number}})
			})
		})
	}
}

func TestWhatOnlyLooksLikeARevertedCopyHoldsNothingBack(t *testing.T) {
	suite.SkipUnlessWhole(t)
	for name, story := range map[string]func(w *world) queue.PullRequest{
		"the copy stands": func(w *world) queue.PullRequest {
			old := w.Commit("Edit", long(map[int]string{5: "a"}), w.base)
			w.landRebased([]queue.SHA{w.reword(old)})
			w.pushToBase(long(map[int]string{5: "a", 20: "b"}))
			return w.open(old, files{"upper": "z\n"})
		},
		"the copy stands in a renamed file": func(w *world) queue.PullRequest {
			old := w.Commit("Edit", long(map[int]string{5: "a"}), w.base)
			w.landRebased([]queue.SHA{w.reword(old)})
			w.pushToBase(files{"src/long": "", "src/moved": lines(map[int]string{5: "a"})})
			return w.open(old, files{"upper": "z\n"})
		},
		"a root commit and a merge": func(w *world) queue.PullRequest {
			root := w.Commit("Root", files{"vendored": "v\n"})
			w.base = w.reword(w.rewrite(root, w.tree(w.Commit("Other", files{"o": "o\n"}, w.base)), w.base))
			w.pushToBase(files{"p": "p\n"})
			return w.open(w.Commit("Merge", files{"vendored": "v\n"}, queue.SHA(w.Git("rev-parse", string(w.base)+"~2")), root))
		},
		"the comparison conflicts": func(w *world) queue.PullRequest {
			old := w.Commit("Edit", long(map[int]string{5: "a"}), w.base)
			w.pushToBase(long(map[int]string{5: "b"}))
			w.base = w.reword(w.rewrite(old, w.tree(w.Commit("Other", files{"o": "o\n"}, w.base)), w.base))
			w.pushToBase(long(nil))
			return w.open(old)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, queue.Merge)
			pr := story(w)
			w.options.BaseAtConsent = func(context.Context, queue.Number) (queue.SHA, error) { return "", nil }
			w.restart()
			w.equal("obstacles", w.build(nil, pr).Obstacles, []queue.Obstacle(nil))
		})
	}
}
