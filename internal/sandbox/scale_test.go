package sandbox_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		if err := sandboxtest.New(b, nil).Close(); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkLargeRepository has 70,000 commits and 1,000 open pull requests.
func BenchmarkLargeRepository(b *testing.B) {
	h := sandboxtest.New(b, nil, func(o *sandbox.Options) { o.Quirks.NoRateLimits = true })
	var script strings.Builder
	for i := range 70_000 {
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter A <a@example.com> %d +0000\ndata 0\n", 1_000_000_000+i)
	}
	importer := exec.Command("git", "--git-dir", h.Dir, "fast-import", "--quiet", "--force")
	importer.Stdin = strings.NewReader(script.String())
	if out, err := importer.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	for i := range 1000 {
		h.Open(fmt.Sprint("change-", i), files{fmt.Sprint(i): "text\n"})
	}
	b.Run("one pull request", func(b *testing.B) {
		for b.Loop() {
			h.Must("app", "GET pulls/500", "")
		}
	})
	b.Run("a page of 100", func(b *testing.B) {
		const query = `{repository(owner: "owner", name: "repo") {pullRequests(first: 100, states: OPEN) {nodes {number title headRefOid mergeable
			author {login} labels(first: 20) {nodes {name}} commits(last: 1) {nodes {commit {status {state}}}}}}}}`
		for b.Loop() {
			if r := h.Query("app", query, nil); !strings.Contains(r.Body, `"number":100,`) {
				b.Fatal(r.Body)
			}
		}
	})
	b.Run("a push to the base", func(b *testing.B) {
		for b.Loop() {
			h.Commit("main", files{"base": ""})
		}
	})
}
