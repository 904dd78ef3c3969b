// Package gittest gives tests a real bare repository to fetch from and push to.
package gittest

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Files maps paths to their new content. The empty text deletes a file.
type Files map[string]string

// Remote is a bare repository that, like GitHub, serves partial clones.
type Remote struct {
	Dir   string
	t     testing.TB
	clock int
}

// New makes an empty repository that lasts as long as the test.
func New(t testing.TB) *Remote {
	r := &Remote{Dir: filepath.Join(t.TempDir(), "remote.git"), t: t, clock: 1_700_000_000}
	r.Git("init", "--quiet", "--bare", "--template=", "--initial-branch=main")
	r.Write("config", "[core]\nbare = true\nfsync = none\n[uploadpack]\nallowFilter = true\n[http]\nreceivepack = true\n"+
		"[receive]\nfsckObjects = true\nautogc = false\nhideRefs = refs/pull\n[user]\nname = Test\nemail = test@example.com\n")
	return r
}

// URL is the repository's file URL.
func (r *Remote) URL() string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(r.Dir), "/") }

// Handler serves the repository over smart HTTP, at /remote.git.
func (r *Remote) Handler() http.Handler {
	git, err := exec.LookPath("git")
	r.must(err)
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(r.Dir), "GIT_HTTP_EXPORT_ALL=1"}}
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		request.TransferEncoding = nil // which cgi refuses, though git reads such a body well
		backend.ServeHTTP(w, request)
	})
}

// Git runs git in the repository and gives its trimmed output.
func (r *Remote) Git(args ...string) string {
	r.t.Helper()
	return r.Pipe("", args...)
}

// Pipe is Git with input.
func (r *Remote) Pipe(stdin string, args ...string) string {
	r.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("git", append([]string{"--git-dir", r.Dir}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "GIT_CONFIG_NOSYSTEM=1"}
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, stderr.String())
	}
	return strings.TrimSpace(string(out))
}

// Write puts a file, such as a ref or a hook, in the repository's folder.
func (r *Remote) Write(path, text string) {
	path = filepath.Join(r.Dir, path)
	r.must(os.MkdirAll(filepath.Dir(path), 0o700))
	r.must(os.WriteFile(path, []byte(text), 0o700))
}

// Set points a branch at a commit.
func (r *Remote) Set(branch queue.Branch, sha queue.SHA) {
	r.Write("refs/heads/"+string(branch), string(sha)+"\n")
}

// Tip is where a branch points, or empty.
func (r *Remote) Tip(branch queue.Branch) queue.SHA {
	return queue.SHA(r.Git("for-each-ref", "--format=%(objectname)", "refs/heads/"+string(branch)))
}

// Commit makes a commit by alice, on no branch. It has its first parent's files, with the given changes.
func (r *Remote) Commit(message string, files Files, parents ...queue.SHA) queue.SHA {
	r.t.Helper()
	return r.CommitAs("alice", message, files, parents...)
}

// CommitAs is Commit for another author.
func (r *Remote) CommitAs(author, message string, files Files, parents ...queue.SHA) queue.SHA {
	r.t.Helper()
	r.clock++
	script := fmt.Sprintf("commit refs/scratch\nmark :1\ncommitter %s <%s@example.com> %d +0100\ndata %d\n%s\n",
		author, strings.Fields(author)[0], r.clock, len(message), message)
	for i, parent := range parents {
		script += []string{"from ", "merge "}[min(i, 1)] + string(parent) + "\n"
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if text := files[path]; text == "" {
			script += "D " + path + "\n"
		} else {
			script += fmt.Sprintf("M 100644 inline %s\ndata %d\n%s\n", path, len(text), text)
		}
	}
	sha := r.Pipe(script+"\nget-mark :1\n", "fast-import", "--quiet")
	r.must(os.Remove(filepath.Join(r.Dir, "refs", "scratch")))
	return queue.SHA(sha)
}

func (r *Remote) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
