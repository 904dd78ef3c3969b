package assemble_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/decide/guard"
	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/git/assemble"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// inCheckout is the tree that git merge gives in a clone with ours checked out, or empty for a conflict.
func (w *world) inCheckout(ours, theirs queue.SHA) queue.SHA {
	w.t.Helper()
	dir := w.t.TempDir()
	run := func(args ...string) (string, error) {
		config := strings.Fields("-c user.name=Test -c user.email=test@example.com -c maintenance.auto=false")
		cmd := exec.Command("git", append(config, args...)...)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1"}
		out, err := cmd.Output()
		return strings.TrimSpace(string(out)), err
	}
	_, err := run("clone", "--shared", "--no-checkout", "--template=", w.Dir, ".")
	w.ok(err)
	_, err = run("checkout", "--detach", string(ours))
	w.ok(err)
	if out, err := run("merge", "--no-edit", string(theirs)); err != nil {
		if !strings.Contains(out, "CONFLICT") {
			w.t.Fatal(out, err)
		}
		return ""
	}
	tree, err := run("rev-parse", "HEAD^{tree}")
	w.ok(err)
	return queue.SHA(tree)
}

// link commits a symbolic link.
func (w *world) link(parent queue.SHA, path, target string) queue.SHA {
	w.last++
	return queue.SHA(w.Pipe(fmt.Sprintf("commit refs/links/%d\nmark :1\ncommitter a <a@example.com> 1700001000 +0000\n"+
		"data 4\nLink\nfrom %s\nM 120000 inline %s\ndata %d\n%s\n\nget-mark :1\n", w.last, parent, path, len(target),
		target),
		"fast-import", "--quiet"))
}

func TestMergesComeOutAsInACheckout(t *testing.T) {
	t.Parallel()
	// As text, far merges with early and near does not.
	early, near := lines(map[int]string{2: " ours"}), lines(map[int]string{2: " theirs"})
	far := lines(map[int]string{25: "!"})
	const odd = "we [i]rd*/#!é\xff \\x"
	for name, c := range map[string]struct {
		start, ours, theirs files
		link                string // a link on our side to the file "rules" beside it
		clean               bool
	}{
		"a folder's -merge": {start: files{"p/.gitattributes": "f -merge\n"}, theirs: files{"p/q/f": far}},
		"a folder's union": {start: files{"p/q/.gitattributes": "/f merge=union\n"}, theirs: files{"p/q/f": near},
			clean: true},
		"an anchored pattern": {start: files{"p/.gitattributes": "/f -merge\n"},
			theirs: files{"p/q/f": far}, clean: true},
		"the nearest wins": {start: files{".gitattributes": "* -merge\n", "p/.gitattributes": "q/f !merge\n"},
			theirs: files{"p/q/f": far}, clean: true},
		"the root's macro": {start: files{".gitattributes": "[attr]lock -merge\n", "p/.gitattributes": "f lock\n"},
			theirs: files{"p/q/f": far}},
		"a folder's macro is void": {start: files{"p/.gitattributes": "[attr]lock -merge\nf lock\n"},
			theirs: files{"p/q/f": far}, clean: true},
		"binary, a BOM and CRLF": {start: files{"p/.gitattributes": "\ufefff binary\r\n"}, theirs: files{"p/q/f": far}},
		"odd names": {start: files{odd + "/.gitattributes": "\"a b\" -merge\n", odd + "/a b": lines(nil)},
			ours: files{odd + "/a b": early}, theirs: files{odd + "/a b": far}},
		"a link": {start: files{"p/rules": "f -merge\n"}, link: "p/.gitattributes", theirs: files{"p/q/f": far},
			clean: true},
		"a folder of that name": {start: files{"p/.gitattributes/.gitattributes": "f -merge\n"},
			theirs: files{"p/q/f": far}, clean: true},
		"we move it in": {ours: files{"p/q/f": "", "new/f": early, "new/.gitattributes": "f -merge\n"},
			theirs: files{"p/q/f": far}},
		"they move it in": {start: files{"old/.gitattributes": "f -merge\n"}, theirs: files{"p/q/f": "", "old/f": far}},
		"they move it out": {start: files{"p/.gitattributes": "f -merge\n"},
			theirs: files{"p/q/f": "", "out/f": far}, clean: true},
		"theirs do not count yet": {theirs: files{"p/.gitattributes": "f merge=union\n", "p/q/f": near}},
		"they cannot lift ours": {start: files{"p/.gitattributes": "f -merge\n"},
			theirs: files{"p/.gitattributes": "", "p/q/f": far}},
		"an unknown driver": {start: files{"p/.gitattributes": "f merge=ours filter=lfs\n"},
			theirs: files{"p/q/f": near}},
		"a long file": {start: files{"p/.gitattributes": strings.Repeat("# padding\n",
			git.MaxText/10+1) + "f -merge\n"},
			theirs: files{"p/q/f": far}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, queue.Merge)
			w.pushToBase(files{"p/q/f": lines(nil)})
			w.pushToBase(c.start)
			pr := w.open(w.base, c.theirs, files{"more": "so that a rebase replays\n"})
			landedAs := w.plainMerges(w.base, pr)
			if c.ours == nil {
				c.ours = files{"p/q/f": early}
			}
			if c.link != "" {
				w.base = w.link(w.base, c.link, "rules")
			}
			w.pushToBase(c.ours)
			want := w.inCheckout(w.base, pr.Head)
			w.equal("git merges it", want != "", c.clean)

			treeOf := func(tip queue.SHA) queue.SHA {
				if tip == "" {
					return ""
				}
				commit, err := w.repo.ReadCommit(t.Context(), tip)
				w.ok(err)
				return commit.Tree
			}
			for _, method := range []queue.Method{queue.Merge, queue.Squash, queue.Rebase} {
				w.configure(method, guard.Rules{})
				w.equal(string(method), treeOf(w.build(nil, pr).Tip), want)
			}
			w.Set("other", landedAs)
			w.restart()
			tip, _, err := w.CherryPick(t.Context(), w.base, pr, assemble.Merge{As: landedAs}, "Backport it")
			w.ok(err)
			w.equal("cherry-pick", treeOf(tip), want)
		})
	}
}

func TestABatchMatesAttributesApplyAndCostNoFetch(t *testing.T) {
	eachMethod(t, func(t *testing.T, w *world) {
		w.pushToBase(files{"a/.gitattributes": "NEWS merge=union\n", "a/NEWS": "0\n", "b/NEWS": "0\n"})
		rules := w.open(w.base, files{"b/.gitattributes": "NEWS merge=union\n"})
		one := w.open(w.base, files{"a/NEWS": "0\n1\n", "b/NEWS": "0\n1\n"})
		two := w.open(w.base, files{"a/NEWS": "0\n2\n", "b/NEWS": "0\n2\n"})
		fetches := w.serve()
		w.restart()
		tip := w.start(nil, rules, one, two).Tip
		w.equal("news", w.Git("show", string(tip)+":a/NEWS", string(tip)+":b/NEWS"), "0\n1\n2\n0\n1\n2")
		w.equal("fetches to build", fetches.Swap(0), int64(3))
		w.restart()
		w.ok(w.Verify(t.Context(), w.options, w.base, tip, pulls{rules, one, two}))
		w.equal("fetches to verify", fetches.Load(), int64(3))
	})
}

func TestAttributesThatNoCheckoutCanHoldStopNobody(t *testing.T) {
	t.Parallel()
	w := newWorld(t, queue.Merge)
	long := w.open(w.base, files{strings.Repeat("x", 300) + "/.gitattributes": "* -merge\n"})
	next := w.open(w.base, files{"b": "b\n"})
	w.equal("tree", w.tree(w.start(nil, long, next).Tip), w.tree(w.plainMerges(w.base, long, next)))
}
