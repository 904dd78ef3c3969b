package git_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/git/gittest"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// fixture is a remote whose main is at base, and which holds two children of that.
type fixture struct {
	*gittest.Remote
	t                 *testing.T
	base, next, rival queue.SHA
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{Remote: gittest.New(t), t: t}
	f.base = f.Commit("Start", gittest.Files{"a": "1\n"})
	f.next = f.Commit("Next", gittest.Files{"a": "2\n"}, f.base)
	f.rival = f.Commit("Rival", gittest.Files{"a": "3\n"}, f.base)
	f.Set("main", f.base)
	f.Set("next", f.next)
	return f
}

func (f *fixture) open(o git.Options) *git.Repo {
	f.t.Helper()
	repo, err := git.Open(f.t.Context(), o)
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() { _ = repo.Close() })
	return repo
}

// serve gives the URL of the remote behind a handler that may interfere.
func (f *fixture) serve(handle func(w http.ResponseWriter, r *http.Request, backend http.Handler)) string {
	backend := f.Handler()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, backend) }))
	f.t.Cleanup(server.Close)
	return server.URL + "/remote.git"
}

// onPush opens a clone whose pushes, counted from 1, go through handle once git has checked its lease.
func (f *fixture) onPush(handle func(n int32, w http.ResponseWriter, serve func(http.ResponseWriter))) *git.Repo {
	var pushes atomic.Int32
	return f.open(git.Options{URL: f.serve(func(w http.ResponseWriter, r *http.Request, backend http.Handler) {
		if !strings.HasSuffix(r.URL.Path, "/git-receive-pack") {
			backend.ServeHTTP(w, r)
			return
		}
		handle(pushes.Add(1), w, func(w http.ResponseWriter) { backend.ServeHTTP(w, r) })
	})})
}

// expect checks a push's outcome and where it left a branch.
func (f *fixture) expect(done bool, err error) func(wantDone bool, wantErr error, branch queue.Branch, at queue.SHA) {
	return func(wantDone bool, wantErr error, branch queue.Branch, at queue.SHA) {
		f.t.Helper()
		if tip := f.Tip(branch); done != wantDone || !errors.Is(err, wantErr) || tip != at {
			f.t.Errorf("got %v, %v and %s at %q; want %v, %v and %q", done, err, branch, tip, wantDone, wantErr, at)
		}
	}
}

func TestPushesAreCompareAndSwap(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	repo := f.open(git.Options{URL: f.URL()})
	f.expect(repo.CreateRef(ctx, queue.Branch("q/1").Ref(), f.base))(true, nil, "q/1", f.base)
	f.expect(repo.CreateRef(ctx, queue.Branch("q/1").Ref(), f.next))(false, nil, "q/1", f.base)
	f.expect(repo.CreateRef(ctx, queue.Branch("q/1").Ref(), f.base))(false, nil, "q/1", f.base)

	f.expect(repo.Advance(ctx, "main", f.base, f.next))(true, nil, "main", f.next)
	f.expect(repo.Advance(ctx, "main", f.base, f.next))(false, nil, "main", f.next)
	f.expect(repo.Advance(ctx, "main", f.next, f.rival))(false, git.ErrNotAncestor, "main", f.next)
	f.expect(repo.Advance(ctx, "main", f.base, f.rival))(false, git.ErrMoved, "main", f.next)
	f.expect(repo.Advance(ctx, "gone", f.base, f.next))(false, git.ErrMoved, "gone", "")
	later := f.Commit("Later", nil, f.next)
	f.Set("main", f.base) // a rewind stands, though the push would be a fast-forward
	f.expect(repo.Advance(ctx, "main", f.next, later))(false, git.ErrMoved, "main", f.base)

	fresh := f.open(git.Options{URL: f.URL()})
	err := fresh.Delete(ctx, map[queue.Ref]queue.SHA{"refs/heads/q/1": f.base, "refs/heads/gone": f.base, "refs/heads/next": f.rival})
	f.expect(false, err)(false, nil, "q/1", "")
	f.expect(false, err)(false, nil, "next", f.next)
}

func TestARefThatGoesWithABranchIsSetOnlyIfTheBranchIsMade(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	repo := f.open(git.Options{URL: f.URL()})
	if _, err := repo.FetchCommits(ctx, []queue.SHA{f.next, f.rival}); err != nil {
		t.Fatal(err)
	}
	with := func(commit queue.SHA) git.Target { return git.Target{Ref: "refs/heads/beside", Commit: commit} }
	f.expect(repo.CreateRef(ctx, "refs/heads/q/1", f.base, with(f.next)))(true, nil, "beside", f.next)
	f.expect(repo.CreateRef(ctx, "refs/heads/q/1", f.rival, with(f.rival)))(false, nil, "beside", f.next)
	f.expect(repo.CreateRef(ctx, "refs/heads/q/2", f.base, with(f.rival)))(true, nil, "beside", f.rival)

	f.Write("hooks/update", "#!/bin/sh\n[ $1 != refs/heads/beside ] || { echo 'not that one'; exit 1; }\n")
	created, err := repo.CreateRef(ctx, "refs/heads/q/3", f.base, with(f.next))
	if rejection, _ := errors.AsType[*queue.PushRejected](err); created || f.Tip("q/3") != "" || rejection == nil ||
		!strings.HasSuffix(rejection.Reason, "hook declined") {
		t.Errorf("got %v, %v and the branch at %q", created, err, f.Tip("q/3"))
	}
}

func TestARaceLostDuringThePushIsNoRefusal(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	repo := f.onPush(func(n int32, w http.ResponseWriter, serve func(http.ResponseWriter)) {
		f.Set([]queue.Branch{"main", "main", "q/1", "q/1"}[n-1], []queue.SHA{f.rival, f.next, f.rival, f.base}[n-1])
		serve(w)
	})
	f.expect(repo.Advance(t.Context(), "main", f.base, f.next))(false, git.ErrMoved, "main", f.rival)
	f.Set("main", f.base)
	f.expect(repo.Advance(t.Context(), "main", f.base, f.next))(false, nil, "main", f.next)
	f.expect(repo.CreateRef(t.Context(), queue.Branch("q/1").Ref(), f.next))(false, nil, "q/1", f.rival)
	f.expect(false, repo.Delete(t.Context(), map[queue.Ref]queue.SHA{"refs/heads/q/1": f.rival}))(false, nil, "q/1", f.base)
}

func TestNetworkFaults(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var pushes atomic.Int32
	repo := f.onPush(func(n int32, w http.ResponseWriter, serve func(http.ResponseWriter)) {
		if pushes.Store(n); n == 2 {
			serve(httptest.NewRecorder()) // it works, and the answer is lost
		}
		http.Error(w, "Bad gateway", http.StatusBadGateway)
	})
	f.expect(repo.Advance(t.Context(), "main", f.base, f.next))(true, nil, "main", f.next)
	_, err := repo.CreateRef(t.Context(), queue.Branch("q/1").Ref(), f.next)
	if err == nil || errors.As(err, new(*queue.PushRejected)) || pushes.Load() != 5 {
		t.Errorf("after %d pushes in all, got %v", pushes.Load(), err)
	}
}

func TestARivalsLandingIsNotClaimedAfterAFault(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	repo := f.open(git.Options{URL: f.serve(func(w http.ResponseWriter, r *http.Request, backend http.Handler) {
		if r.URL.Query().Get("service") != "git-receive-pack" {
			backend.ServeHTTP(w, r)
			return
		}
		f.Set("main", f.next)
		http.Error(w, "Bad credentials", http.StatusUnauthorized)
	})})
	f.expect(repo.Advance(t.Context(), "main", f.base, f.next))(false, nil, "main", f.next)
	if _, err := repo.CreateRef(t.Context(), queue.Branch("q/1").Ref(), f.next); err == nil || !strings.Contains(err.Error(), "did not accept the token") {
		t.Errorf("got %v", err)
	}
}

func TestRefusalsQuoteTheRemote(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	expect := func(words string) func(bool, error) {
		return func(_ bool, err error) {
			t.Helper()
			if refusal := new(queue.PushRejected); !errors.As(err, &refusal) || !strings.Contains(refusal.Reason, words) {
				t.Errorf("want a refusal with %q, got %v", words, err)
			}
		}
	}
	answering := func(status int, words string) *git.Repo {
		return f.open(git.Options{URL: f.serve(func(w http.ResponseWriter, r *http.Request, backend http.Handler) {
			if r.URL.Query().Get("service") == "git-receive-pack" {
				http.Error(w, words, status)
			} else {
				backend.ServeHTTP(w, r)
			}
		})})
	}
	expect("Write access to repository not granted.")(answering(http.StatusForbidden, "Write access to repository not granted.").CreateRef(t.Context(), queue.Branch("q").Ref(), f.next))
	if _, err := answering(http.StatusForbidden, "API rate limit exceeded").CreateRef(t.Context(), queue.Branch("q").Ref(), f.next); !errors.Is(err, git.ErrRateLimited) {
		t.Errorf("a rate limit gave %v", err)
	}

	repo := f.open(git.Options{URL: f.URL()})
	expect("'refs/heads/next' exists")(repo.CreateRef(t.Context(), queue.Branch("next/1").Ref(), f.next))
	f.Write("hooks/pre-receive", "#!/bin/sh\necho 'error: GH013: Repository rule violations found'\necho\necho '- Required check \"rate limit tests\" is expected.'\nexit 1\n")
	const words = "GH013: Repository rule violations found\n- Required check \"rate limit tests\" is expected.\npre-receive hook declined"
	expect(words)(repo.Advance(t.Context(), "main", f.base, f.next))
	expect(words)(false, repo.Delete(t.Context(), map[queue.Ref]queue.SHA{"refs/heads/next": f.next}))
}
