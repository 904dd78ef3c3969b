// Package sandboxtest starts a sandbox for a test and plays its users.
package sandboxtest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

// Files are the contents of some files, by path.
type Files map[string]string

// Hub is a sandbox with a stopped clock, whose repository has a main branch and the writers alice and bob.
type Hub struct {
	*sandbox.Server
	Dir string // the bare repository
	t   testing.TB
}

// New starts a hub whose first commit has the files and a README.md.
func New(t testing.TB, files Files, options ...func(*sandbox.Options)) *Hub {
	t.Helper()
	h := &Hub{Dir: t.TempDir(), t: t}
	for _, folder := range []string{"objects", "refs/heads"} {
		h.check(os.MkdirAll(filepath.Join(h.Dir, folder), 0o777))
	}
	h.check(os.WriteFile(filepath.Join(h.Dir, "HEAD"), []byte("ref: refs/heads/main\n"), 0o666))
	o := sandbox.Options{GitDir: h.Dir, Start: time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)}
	for _, change := range options {
		change(&o)
	}
	var err error
	h.Server, err = sandbox.New(o)
	h.check(err)
	t.Cleanup(func() { h.check(h.Close()) })
	first := sandbox.Push{Branch: "main", Message: "Start [skip ci]", Files: pointers(files)}
	first.Files["README.md"] = new("hello\n")
	_, err = h.Push(first)
	h.check(err)
	h.Must("owner", "PUT collaborators/alice", "")
	h.Must("owner", "PUT collaborators/bob", "")
	return h
}

func (h *Hub) check(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func pointers(files Files) map[string]*string {
	changes := map[string]*string{}
	for path, text := range files {
		changes[path] = &text
	}
	return changes
}

// Commit has alice commit files to a branch, which starts from main if it is new.
func (h *Hub) Commit(branch string, files Files) string {
	h.t.Helper()
	sha, err := h.Push(sandbox.Push{User: "alice", Branch: branch, Files: pointers(files)})
	h.check(err)
	return sha
}

// Open has alice commit files to a branch and open a pull request for main. It returns the head.
func (h *Hub) Open(branch string, files Files) string {
	h.t.Helper()
	sha := h.Commit(branch, files)
	h.Must("alice", "POST pulls", `{"title": %q, "head": %[1]q, "base": "main"}`, branch)
	return sha
}

// Response is what the sandbox answered.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Do makes a request such as "GET pulls/1", which is relative to the repository unless its path starts with a slash. The
// body is a format for the arguments.
func (h *Hub) Do(token, request, body string, args ...any) Response {
	h.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	switch urls := h.URLs(); {
	case path == "/graphql":
		path = urls.GraphQL
	case strings.HasPrefix(path, "/_sandbox/"):
		path = urls.Server + path
	case strings.HasPrefix(path, "/"):
		path = urls.API + path
	default:
		path = strings.TrimSuffix(urls.API+"/repos/"+urls.Repository+"/"+path, "/")
	}
	r, err := http.NewRequest(method, path, strings.NewReader(fmt.Sprintf(body, args...)))
	h.check(err)
	r.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(r)
	h.check(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	h.check(err)
	return Response{response.StatusCode, response.Header, string(text)}
}

// Must is Do for a request that has to succeed.
func (h *Hub) Must(token, request, body string, args ...any) Response {
	h.t.Helper()
	r := h.Do(token, request, body, args...)
	if r.Status >= 300 {
		h.t.Fatalf("%s by %s: %d %s", request, token, r.Status, r.Body)
	}
	return r
}

// Query sends a GraphQL query.
func (h *Hub) Query(token, query string, variables map[string]any) Response {
	h.t.Helper()
	body, err := json.Marshal(map[string]any{"query": query, "variables": variables})
	h.check(err)
	return h.Do(token, "POST /graphql", "%s", body)
}

// Get picks values from a JSON body by paths such as "labels.0.name" or "*.id", and joins them with spaces.
func (r Response) Get(paths ...string) string {
	var root any
	decoder := json.NewDecoder(strings.NewReader(r.Body))
	if decoder.UseNumber(); decoder.Decode(&root) != nil {
		return "not JSON: " + r.Body
	}
	var values []string
	for _, path := range paths {
		values = append(values, pick(root, strings.Split(path, "."))...)
	}
	return strings.Join(values, " ")
}

func pick(value any, path []string) (values []string) {
	if len(path) == 0 {
		return []string{fmt.Sprint(value)}
	}
	switch v := value.(type) {
	case map[string]any:
		if inner, ok := v[path[0]]; ok {
			return pick(inner, path[1:])
		}
	case []any:
		for i, item := range v {
			if path[0] == "*" || path[0] == strconv.Itoa(i) {
				values = append(values, pick(item, path[1:])...)
			}
		}
		return values
	}
	return []string{"<absent>"}
}

// Remote is the repository's git address.
func (h *Hub) Remote() string { return h.URLs().Server + "/" + h.URLs().Repository + ".git" }

// Git runs git in a folder with a token, and returns all that it printed.
func Git(dir, token string, args ...string) (string, error) {
	header := "http.extraHeader=Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))
	cmd := exec.Command("git", append([]string{"-C", dir, "-c", header, "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// MustGit is Git for a command that has to succeed.
func (h *Hub) MustGit(dir, token string, args ...string) string {
	h.t.Helper()
	out, err := Git(dir, token, args...)
	if err != nil {
		h.t.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return out
}
