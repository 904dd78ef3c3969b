package limits

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
)

// crowd says how pull requests come to be queued.
type crowd struct {
	forks    bool
	approved bool // else the label alone is the consent
	broken   int  // one in so many fails CI
}

const reviewers = 10

// open opens pull requests and returns the numbers of the sound ones.
func (w *world) open(n int, c crowd) (sound []int) {
	for i := range reviewers {
		w.check(w.SetRole(fmt.Sprint("reviewer", i), "write"))
	}
	for i := range n {
		file, reviewer := fmt.Sprint("change", i), fmt.Sprint("reviewer", i%reviewers)
		if c.broken > 0 && i%c.broken == c.broken/2 {
			file = fmt.Sprint("bad", i)
		}
		p := actors.Proposal{Branch: file, Files: actors.Files{file: &file}}
		if c.forks {
			p.Fork = fmt.Sprint("guest", i)
		}
		number, err := w.Open(p)
		w.check(err)
		w.packRefs(i)
		if c.approved {
			w.check(w.Approve(reviewer, number))
		}
		if w.check(w.AddLabel(reviewer, number, fixture.Label)); !strings.HasPrefix(file, "bad") {
			sound = append(sound, number)
		}
	}
	return sound
}

// done counts those of the pull requests that are merged or closed.
func (w *world) done(numbers []int) (n int) {
	for _, number := range numbers {
		pull, err := w.Pull(number)
		if w.check(err); pull.State == "closed" {
			n++
		}
	}
	return n
}

// git works on the bare repository, which the sandbox takes for a push.
func (w *world) git(input string, args ...string) string {
	w.tb.Helper()
	cmd := exec.Command("git", append([]string{"--git-dir", w.Dir}, args...)...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	w.check(err)
	return string(out)
}

// packRefs now and then saves the sandbox from reading every loose ref at every request.
func (w *world) packRefs(i int) {
	if i%25 == 24 {
		w.git("", "pack-refs", "--all")
	}
}

// commit begins a commit for git fast-import, whose mark is n. Its date follows n and precedes the sandbox's, since git walks by dates.
func commit(branch string, n int) string {
	return fmt.Sprintf("commit refs/heads/%s\nmark :%d\ncommitter alice <alice@example.com> %d +0000\ndata 0\n", branch, n, 1_700_000_000+n)
}

// change is the i-th branch, for git fast-import. It adds one file to a commit.
func change(i int, from string) string {
	branch := fmt.Sprint("change", i)
	return commit(branch, 100_000+i) + fmt.Sprintf("from %s\nM 100644 inline %s\ndata 0\n", from, branch)
}

// propose opens a pull request from the i-th branch.
func (w *world) propose(i int) int {
	var pull fixture.Pull
	w.check(w.Call(actors.Author, http.MethodPost, "pulls", actors.Object{"head": fmt.Sprint("change", i), "base": actors.Base, "title": "Change"}, &pull))
	return pull.Number
}

// proposeMany opens pull requests more quickly than open does, and queues none.
func (w *world) proposeMany(n int) (numbers []int) {
	var script strings.Builder
	for i := range n {
		script.WriteString(change(i, "refs/heads/main"))
	}
	w.git(script.String(), "fast-import", "--quiet")
	w.git("", "pack-refs", "--all")
	for i := range n {
		numbers = append(numbers, w.propose(i))
	}
	return numbers
}

// enqueue approves and labels pull requests.
func (w *world) enqueue(numbers ...int) {
	w.Advance(actors.Moment)
	for _, number := range numbers {
		w.check(w.Approve(actors.Reviewer, number))
		w.check(w.AddLabel(actors.Reviewer, number, fixture.Label))
	}
}
