package assemble_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/submitqueue/submit-queue/internal/decide/guard"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// serve moves the remote to HTTP, and counts the packs that it sends, whoever asked for them.
func (w *world) serve() *atomic.Int64 {
	var fetches atomic.Int64
	backend := w.Handler()
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		backend.ServeHTTP(answer, r)
		if bytes.Contains(answer.Body.Bytes(), []byte("000dpackfile\n")) {
			fetches.Add(1)
		}
		out.Header()["Content-Type"] = answer.Header()["Content-Type"]
		out.WriteHeader(answer.Code)
		_, _ = io.Copy(out, answer.Body)
	}))
	w.t.Cleanup(server.Close)
	w.url = server.URL + "/remote.git"
	return &fetches
}

// grow adds commits to the base, each changing one of 5,000 files, and opens pull requests that fork from its
// last tenth. Each has two commits; one edits a file that the base has edited since.
func (w *world) grow(commits, members int) (all pulls) {
	var script strings.Builder
	commit := func(ref string, at int, from, path, text string) {
		fmt.Fprintf(&script, "commit %s\nmark :%d\ncommitter alice <alice@example.com> %d +0000\ndata 7\nChange\n\n%sM 100644 inline %s\ndata %d\n%s\n",
			ref, at, 1_700_000_100+at, from, path, len(text), text)
	}
	path := func(i int) string { return fmt.Sprintf("pkg%d/sub%d/file%d", i%25, i/25%10, i/250%20) }
	commit("refs/heads/main", 1, "from "+string(w.base)+"\n", path(1), lines(nil))
	for i := 2; i <= commits; i++ {
		commit("refs/heads/main", i, "", path(i), lines(map[int]string{1: fmt.Sprint(" ", i)}))
	}
	for n := 1; n <= members; n++ {
		ref, fork := fmt.Sprintf("refs/pull/%d/head", n), commits-n*commits/10/members
		commit(ref, commits+2*n, fmt.Sprintf("from :%d\n", fork), path(fork), lines(map[int]string{1: fmt.Sprint(" ", fork), 30: " edited"}))
		commit(ref, commits+2*n+1, "", fmt.Sprint("new/", n), fmt.Sprintln(n))
	}
	for n := 1; n <= members; n++ {
		commit("refs/heads/main", commits+2*members+1+n, "", path(commits-n*commits/10/members), lines(map[int]string{1: " later"}))
	}
	w.Pipe(script.String(), "fast-import", "--quiet")
	for i, head := range strings.Fields(w.Git("for-each-ref", "--sort=version:refname", "--format=%(objectname)", "refs/pull")) {
		all = append(all, queue.PullRequest{Number: queue.Number(i + 1), Head: queue.SHA(head)})
	}
	w.base, w.last = w.Tip("main"), members
	return all
}

func (w *world) coldStart(members pulls) {
	w.restart()
	_, err := w.Inspect(w.t.Context(), w.base, members)
	w.ok(err)
	w.start(nil, members...)
}

func TestAColdTrialTakesThreeFetches(t *testing.T) {
	eachMethod(t, func(t *testing.T, w *world) {
		members := w.grow(100, 5)
		fetches := w.serve()
		w.coldStart(members)
		w.equal("fetches", fetches.Load(), int64(3))
	})
}

func TestInspecting200PullRequestsTakesOneFetch(t *testing.T) {
	t.Parallel()
	w := newWorld(t, queue.Merge)
	members := w.grow(100, 200)
	fetches := w.serve()
	w.restart()
	findings, err := w.Inspect(t.Context(), w.base, members)
	w.ok(err)
	w.equal("findings and fetches", []int{len(findings), int(fetches.Load())}, []int{200, 1})
}

func BenchmarkColdTrialOf32On70000Commits(b *testing.B) {
	w := newWorld(b, queue.Merge)
	members := w.grow(70_000, 32)
	w.Git("repack", "-adq", "--write-bitmap-index")
	fetches := w.serve()
	for _, method := range []queue.Method{queue.Merge, queue.Squash, queue.Rebase} {
		b.Run(string(method), func(b *testing.B) {
			w.configure(method, guard.Rules{})
			fetches.Store(0)
			var before, after runtime.MemStats
			for b.Loop() {
				b.StopTimer()
				w.Git("update-ref", "-d", fmt.Sprint("refs/heads/submit-queue/main/", w.last))
				w.Builder = nil
				runtime.GC()
				runtime.ReadMemStats(&before)
				b.StartTimer()
				w.coldStart(members)
			}
			runtime.GC()
			runtime.ReadMemStats(&after)
			b.ReportMetric(float64(fetches.Load())/float64(b.N), "fetches/op")
			b.ReportMetric((float64(after.HeapAlloc)-float64(before.HeapAlloc))/1e6, "live-MB")
		})
	}
}

// From a passed check to the base moved and the next trial pushed, in a run that waited and in a new one.
func BenchmarkLandAndStartTheNext(b *testing.B) {
	for _, run := range []string{"warm", "cold"} {
		b.Run(run, func(b *testing.B) {
			w := newWorld(b, queue.Merge)
			w.serve()
			w.restart()
			open := func() (all pulls) {
				for range 3 {
					all = append(all, w.open(w.base, files{fmt.Sprint("file", w.last): fmt.Sprintln(w.last)}))
				}
				return all
			}
			members := open()
			built := w.start(nil, members...)
			for b.Loop() {
				b.StopTimer()
				next := open()
				b.StartTimer()
				if run == "cold" {
					w.restart()
				}
				w.land(built, members...)
				members, built = next, w.start(nil, next...)
			}
		})
	}
}
