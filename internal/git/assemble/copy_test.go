package assemble_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/git/assemble"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

const (
	signed = "Signed-off-by: alice <alice@example.com>"
	picked = "(cherry picked from commit 1111111111111111111111111111111111111111)"
)

// trailers is what git reads as a commit's trailers, without the record of the trial.
func (w *world) trailers(sha queue.SHA) string {
	block, _, _ := strings.Cut(w.Git("log", "-1", "--format=%(trailers)", string(sha)), "\nSubmit-Queue-Trial: ")
	return block
}

// backport lands a trial of one pull request, and cherry-picks that.
func (w *world) backport(built queue.SHA, pr queue.PullRequest) queue.SHA {
	w.t.Helper()
	tip, obstacle, err := w.CherryPick(w.t.Context(), w.release(), pr, assemble.Merge{As: built}, "Backport it")
	if err != nil || obstacle != nil {
		w.t.Fatal(err, obstacle)
	}
	w.publish("backport", tip)
	return tip
}

func TestASquashAndACherryPickKeepTheTrailers(t *testing.T) {
	t.Parallel()
	w := newWorld(t, queue.Squash)
	head := w.base
	for i, message := range []string{
		"Fixes: not a trailer, but the subject",
		"One\n\nNote: not the last paragraph\n\nFixes: 123abc (\"A long\n  subject\")\nChange-Id: I1\n" + signed,
		"Two\r\n\r\nsigned-off-by:  alice <alice@example.com>\r\nReviewed-by: Bob\r\n" + picked + "\r\n",
		"Three\n\nTested-by: Tom [skip ci]\nskip-checks: true\n" + stored.PullTrailer(9, head) +
			"\n\n# Conflicts:\n#\ta",
		"Four\n\nSee: this is prose, as\nit goes on",
		"Five\n\nCo-authored-by: Carol <carol@example.com>\nCo-Authored-By: C <CAROL@example.com>\n" +
			"Co-authored-by: Me <alice@example.com>\nCo-authored-by: Dan\n[alice: reworded]\n" + signed,
	} {
		head = w.Commit(message, files{"a": fmt.Sprintln(i)}, head)
	}
	pr := w.open(head)
	pr.Body = "Why.\n\nReviewed-by: Bob"
	built := w.start(nil, pr)
	first := "Fixes: 123abc (\"A long\n  subject\")\nChange-Id: I1\n" + signed + "\n"
	rest := picked + "\nTested-by: Tom (skip ci)\nCo-authored-by: Dan\nCo-authored-by: Carol <carol@example.com>"
	w.equal("squash", w.trailers(built.Tip), "Reviewed-by: Bob\n"+first+rest+"\n"+stored.PullTrailer(pr.Number, head))
	w.equal("cherry-pick", w.trailers(w.backport(built.Tip, pr)), first+"Reviewed-by: Bob\n"+rest)
	w.land(built, pr)
}

func TestARebaseLeavesTrailersWhereGitFindsThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t, queue.Rebase)
	for name, c := range map[string]struct{ before, block, after string }{
		"folded":         {block: "Fixes: a long\n\tsubject\n" + signed},
		"cherry-picked":  {block: signed + "\n" + picked},
		"with a remark":  {block: signed + "\n[bob: reworded]\nSigned-off-by: Bob"},
		"loosely spelt":  {block: "Bug:123\n3rd-party : yes"},
		"conflicts":      {block: signed, after: "\n\n# Conflicts:\n#\ta"},
		"old conflicts":  {block: signed, after: "\n\nConflicts:\n\ta"},
		"scissors":       {block: signed, after: "\n# ------------------------ >8 ------------------------\ndiff"},
		"a live trailer": {block: "Reviewed-by: Bob", after: "\nskip-checks: true"},
		"a long message": {before: strings.Repeat("Long.\n", 60_000) + "\n", block: signed},
	} {
		pr := w.open(w.Commit("Subject\n\n"+c.before+c.block+c.after+"\n", files{name: "x\n"}, w.base))
		built := w.start(nil, pr)
		w.equal(name, w.trailers(built.Tip), c.block+"\n"+stored.PullTrailer(pr.Number, pr.Head))
		w.land(built, pr)
	}
}

func TestTrailersPastTheLimitAreNotDroppedInSilence(t *testing.T) {
	t.Parallel()
	w := newWorld(t, queue.Squash)
	pr := w.open(w.Commit("Subject\n\nKey: "+strings.Repeat("x", 300<<10), files{"a": "a\n"}, w.base))
	w.equal("obstacles", w.build(nil, pr).Obstacles, []queue.Obstacle{
		{Kind: queue.CannotBuild, Pull: pr.Number, Detail: "its commits have more than 256 KiB of trailers; shorten their messages"},
	})
}

// encoded commits a file, with a name and a message that are in an encoding.
func (w *world) encoded(parent queue.SHA, encoding, name, email, message string) queue.SHA {
	tree := w.tree(w.Commit("Scratch", files{email: "x\n"}, parent))
	return queue.SHA(w.Pipe(fmt.Sprintf("tree %s\nparent %s\nauthor %s <%s> 1700000000 +0900\n"+
		"committer c <c@example.com> 1700000900 +0000\nencoding %s\n\n%s\n", tree, parent, name, email, encoding,
		message),
		"hash-object", "-t", "commit", "-w", "--stdin"))
}

func TestNamesArriveInAnyEncoding(t *testing.T) {
	eachMethod(t, func(t *testing.T, w *world) {
		head := w.encoded(w.base, "ISO-8859-1", "Ren\xe9", "r@x", "Caf\xe9\n\nCo-authored-by: Zo\xeb <z@x>")
		head = w.encoded(head, "ISO-2022-JP", "\x1b$B;3ED\x1b(B", "y@x", "\x1b$B=$@5\x1b(B")
		head = w.encoded(head, "CP850", "J\x81rgen", "j@x", "Gr\x81n")
		pr := w.open(head)
		built := w.start(nil, pr)
		const credits = "Co-authored-by: Zoë <z@x>\nCo-authored-by: 山田 <y@x>\nCo-authored-by: Jürgen <j@x>"
		switch w.options.Method {
		case queue.Squash:
			w.equal("log", w.log("%an %ai%n%(trailers:key=Co-authored-by)", w.base, built.Tip),
				"René 2023-11-15 07:13:20 +0900\n"+credits)
		case queue.Rebase:
			w.equal("log", w.log("%an: %s", w.base, built.Tip), "René: Café\n山田: 修正\nJürgen: Grün")
		}
		w.equal("cherry-pick", w.Git("log", "-1", "--format=%an%n%(trailers)", string(w.backport(built.Tip, pr))),
			"René\n"+credits)
		w.restart()
		w.land(built, pr)
	})
}

// Releases that copied the author's header byte for byte made sound trials of such commits.
func TestAnASCIIAuthorIsCopiedByteForByte(t *testing.T) {
	t.Parallel()
	w := newWorld(t, queue.Rebase)
	tip := w.start(nil, w.open(w.encoded(w.base, "ISO-8859-1", "Ann  B.", "a@x", "Caf\xe9"))).Tip
	text := w.Git("cat-file", "commit", string(tip))
	if !strings.Contains(text, "\nauthor Ann  B. <a@x> 1700000000 +0900\n") {
		t.Error(text)
	}
}
