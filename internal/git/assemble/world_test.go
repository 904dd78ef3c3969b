package assemble_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/guard"
	"github.com/submitqueue/submit-queue/internal/engine"
	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/git/assemble"
	"github.com/submitqueue/submit-queue/internal/git/gittest"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

type (
	files = gittest.Files
	pulls = []queue.PullRequest
)

// world is a remote with a base, and one run of the queue against it.
type world struct {
	*gittest.Remote
	*assemble.Builder
	t       testing.TB
	url     string
	repo    *git.Repo
	options assemble.Options
	base    queue.SHA
	last    int // number given to a pull request or a trial
}

// lines is a file long enough for edits that do not touch, with some lines replaced.
func lines(edits map[int]string) string {
	var text strings.Builder
	for i := 1; i <= 30; i++ {
		fmt.Fprintf(&text, "line %d%s\n", i, edits[i])
	}
	return text.String()
}

func newWorld(t testing.TB, method queue.Method) *world {
	w := &world{Remote: gittest.New(t), t: t}
	w.url = w.URL()
	w.configure(method, guard.Rules{})
	w.base = w.Commit("Start", files{"README": "hello\n", "src/long": lines(nil)})
	w.Set("main", w.base)
	w.restart()
	return w
}

func (w *world) configure(method queue.Method, rules guard.Rules) {
	w.options = engine.AssembleOptions(config.Settings{Method: method}, rules)
}

func eachMethod(t *testing.T, test func(t *testing.T, w *world)) {
	t.Parallel()
	for _, method := range []queue.Method{queue.Merge, queue.Squash, queue.Rebase} {
		t.Run(string(method), func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t, method))
		})
	}
}

// restart begins a run that remembers nothing.
func (w *world) restart() {
	repo, err := git.Open(w.t.Context(), git.Options{URL: w.url, Committer: git.Identity{Name: "queue", Email: "queue@example.com"}})
	w.ok(err)
	w.t.Cleanup(func() { w.ok(repo.Close()) })
	w.repo, w.Builder = repo, assemble.New(repo)
}

func (w *world) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) equal(what string, got, want any) {
	w.t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// open makes a pull request from a fork, with one commit for each set of files.
func (w *world) open(parent queue.SHA, commits ...files) queue.PullRequest {
	for i, changed := range commits {
		parent = w.Commit(fmt.Sprintf("Step %d of %d", i+1, w.last+1), changed, parent)
	}
	w.last++
	w.Write(fmt.Sprintf("refs/pull/%d/head", w.last), string(parent)+"\n")
	return queue.PullRequest{Number: queue.Number(w.last), Head: parent, Title: fmt.Sprint("Change ", w.last), HeadOwner: "alice", HeadBranch: "topic"}
}

// pushToBase is someone's direct push.
func (w *world) pushToBase(changed files) {
	w.base = w.Commit("Direct", changed, w.base)
	w.Set("main", w.base)
}

func (w *world) build(stem *assemble.Built, add ...queue.PullRequest) assemble.Built {
	w.t.Helper()
	w.last++
	spec := assemble.Spec{Onto: w.base, Add: add, Record: queue.Record{
		ID: queue.TrialID(w.last), Base: "main", Root: w.base, Purpose: queue.Batch, Started: time.Unix(1_800_000_000, 0).UTC(),
	}}
	if stem != nil {
		spec.Onto, spec.Record.Members = stem.Tip, stem.Record.Members
	}
	if len(add) == 0 {
		spec.Record.Purpose = queue.Control
	}
	built, err := w.Build(w.t.Context(), w.options, spec)
	w.ok(err)
	return built
}

// start builds a trial and pushes it.
func (w *world) start(stem *assemble.Built, add ...queue.PullRequest) assemble.Built {
	w.t.Helper()
	built := w.build(stem, add...)
	if built.Tip == "" {
		w.t.Fatalf("obstacles: %+v", built.Obstacles)
	}
	w.publish(stored.BranchName("main", built.Record.ID), built.Tip)
	return built
}

func (w *world) publish(branch queue.Branch, tip queue.SHA) {
	w.t.Helper()
	created, err := w.repo.CreateRef(w.t.Context(), branch.Ref(), tip)
	w.ok(err)
	w.equal("created", created, true)
}

func (w *world) land(built assemble.Built, members ...queue.PullRequest) {
	w.t.Helper()
	w.ok(w.Verify(w.t.Context(), w.options, w.base, built.Tip, members))
	moved, err := w.repo.Advance(w.t.Context(), "main", w.base, built.Tip)
	w.ok(err)
	w.equal("moved", moved, true)
	w.base = built.Tip
}

func (w *world) paths(sha queue.SHA) string {
	return strings.Join(strings.Fields(w.Git("ls-tree", "-r", "--name-only", string(sha))), " ")
}

func (w *world) tree(sha queue.SHA) queue.SHA {
	return queue.SHA(w.Git("rev-parse", string(sha)+"^{tree}"))
}

func (w *world) log(format string, from, to queue.SHA) string {
	return w.Git("log", "--reverse", "--first-parent", "--format="+format, string(from+".."+to))
}

// plainMerges is what git itself makes of merging the heads in turn.
func (w *world) plainMerges(onto queue.SHA, members ...queue.PullRequest) queue.SHA {
	for _, pr := range members {
		tree := w.Git("merge-tree", "--write-tree", string(onto), string(pr.Head))
		onto = queue.SHA(w.Git("commit-tree", "-m", "Merge", "-p", string(onto), "-p", string(pr.Head), tree))
	}
	return onto
}
