package action

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

// selectiveCI is a repository whose CI picks its tests. A package fails them if one of its .txt files says "broken".
type selectiveCI struct {
	folder   string // of testdata, with the repository's files
	token    string
	event    string // that the token leads to
	settings string
	idle     func(forge.Job) bool // whether the job "test" tested nothing
}

func TestActWithAWorkflowThatDiffsTheLastCommit(t *testing.T) {
	needAct(t)
	selectiveCI{
		folder: "last-commit", token: "actions", event: "workflow_dispatch",
		idle: func(test forge.Job) bool { return test.Conclusion == "skipped" },
	}.test(t)
}

// Turbo picks packages only on a push, and loses sight of a change only in a stack.
func TestActWithTurbo(t *testing.T) {
	needAct(t)
	turbo := os.Getenv("SUBMIT_QUEUE_TURBO")
	if turbo == "" {
		t.Skip("set SUBMIT_QUEUE_TURBO to the path of turbo")
	}
	t.Setenv("PATH", filepath.Dir(turbo)+string(os.PathListSeparator)+os.Getenv("PATH"))
	selectiveCI{
		folder: "turbo", token: "app", event: "push", settings: "max-batch: 1\n",
		idle: func(test forge.Job) bool { return strings.Contains(test.Log, "No tasks were executed") },
	}.test(t)
}

func (ci selectiveCI) test(t *testing.T) {
	binary := buildBinary(t)
	t.Run("a broken change with docs behind it is ejected", func(t *testing.T) {
		r := ci.start(t, binary, "")
		good, broken, docs := enqueueThree(r)
		r.drain()
		r.expect(good, "merged")
		r.expect(broken, "ejected")
		r.expect(docs, "merged")
		if _, landed := r.Read(r.Tip(actors.Base), "packages/b/new.txt"); landed {
			t.Error("the broken file is on the base")
		}
		for _, p := range r.played {
			if p.Event != ci.event {
				t.Errorf("CI ran on %s by %s", p.Branch, p.Event)
			}
		}
	})
	t.Run("under trial: exact it lands untested", func(t *testing.T) {
		r := ci.start(t, binary, "trial: exact\n")
		_, broken, _ := enqueueThree(r)
		r.drain()
		r.expect(broken, "merged")
		untested := func(p played) bool { return p.SHA == r.Tip(actors.Base) && ci.idle(p.test()) }
		if !slices.ContainsFunc(r.played, untested) {
			t.Error("CI did not pass over the commit that landed")
		}
	})
	t.Run("a broken base ejects nobody", func(t *testing.T) {
		r := ci.start(t, binary, "")
		setBase := func(text string) string {
			return must(r.Push(sandbox.Push{Branch: actors.Base, Files: actors.Files{"packages/a/old.txt": &text}}))(t)
		}
		base := r.Git.Commit(setBase("broken\n"))
		good := r.enqueue("packages/a/new.txt", "fine\n")
		r.drain()
		r.expect(good, "waiting")
		failedControl := func(p played) bool { return r.Git.Commit(p.SHA).Tree == base.Tree && p.test().Conclusion == "failure" }
		if !slices.ContainsFunc(r.played, failedControl) {
			t.Error("no control made CI test the broken package")
		}
		setBase("fine\n")
		r.drain()
		r.expect(good, "merged")
	})
}

func (ci selectiveCI) start(t *testing.T, binary, settings string) *runner {
	files := actors.Files{
		config.Path:          new("workflows: [ci.yml]\n" + ci.settings + settings),
		"packages/a/old.txt": new("fine\n"), "packages/b/old.txt": new("fine\n"),
	}
	folder := os.DirFS(filepath.Join("testdata", ci.folder))
	check(t, fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = new(string(must(fs.ReadFile(folder, path))(t)))
		}
		return err
	}))
	return newRunner(t, binary, ci.token, files)
}

func enqueueThree(r *runner) (good, broken, docs int) {
	return r.enqueue("packages/a/new.txt", "fine\n"), r.enqueue("packages/b/new.txt", "broken\n"), r.enqueue("docs/guide.md", "Read on.\n")
}

func (p played) test() forge.Job {
	return p.jobs[slices.IndexFunc(p.jobs, func(j forge.Job) bool { return j.Name == "test" })]
}

// expect holds a pull request to being merged, ejected or still waiting.
func (r *runner) expect(number int, want string) {
	r.t.Helper()
	pull, status := must(r.Pull(number))(r.t), must(r.QueueStatus(number))(r.t)
	got := fmt.Sprintf("%+v", status)
	switch {
	case pull.Merged:
		got = "merged"
	case status.State == "failure" && strings.Contains(status.URL, "state=ejected"):
		got = "ejected"
	case status.State == "pending" && len(pull.Labels) > 0:
		got = "waiting"
	}
	if got != want {
		r.t.Errorf("#%d is %s, and should be %s", number, got, want)
	}
}
