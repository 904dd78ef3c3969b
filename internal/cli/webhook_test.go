//go:build unix

package cli

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/testkit/suite"
)

const landedFirst = `^\*Landed\* on .main. in <http.*/pull/1\|#1> .Add a.$`

func TestALandingAndAnEjectionArePostedOnce(t *testing.T) {
	t.Parallel()
	c := listen(t, nil)
	m := newTeam(t, " \t"+c.address+"\r\n").passed()
	m.run("INPUT_DRY-RUN=true")
	c.expect(t)
	m.run()
	c.expect(t, landedFirst)

	m.ready("bad", "Tell <!channel>")
	m.drain()
	m.run()
	c.expect(t, `^\*Ejected\* .*/pull/2\|#2> .Tell &lt;!channel&gt;.\nFailed: .ci.`)
}

func TestTheWebhookCostsNoRequest(t *testing.T) {
	t.Parallel()
	c := listen(t, nil)
	requests := func(address string) int {
		m := newTeam(t, address).passed()
		m.run()
		return len(m.Requests())
	}
	if with, without := requests(c.address), requests(""); with != without {
		t.Errorf("%d requests with it, and %d without", with, without)
	}
	c.expect(t, landedFirst)
}

func TestAStallIsPostedOnceHoweverLongItLasts(t *testing.T) {
	suite.SkipUnlessWhole(t)
	t.Parallel()
	c := listen(t, nil)
	m := newTeam(t, c.address)
	m.breakBase()
	m.ready("a", "Add a")
	m.drain()
	c.expect(t, `^\*Stalled:\* .*is broken: it fails .ci..*It holds up:.*#1> .Add a.$`)

	// None of these is news: a retest, a newcomer, and a push that does not mend the base.
	m.Advance(time.Hour)
	m.drain()
	m.ready("b", "Add b")
	m.drain()
	sure(m.Push(sandbox.Push{Branch: actors.Base, Files: actors.Files{"no-cure": new("")}}))
	m.drain()
	c.expect(t)

	sure(m.Push(sandbox.Push{Branch: actors.Base, Files: actors.Files{"bad-base": nil}}))
	m.drain()
	c.mu.Lock()
	c.posts = slices.DeleteFunc(c.posts, func(post string) bool { return strings.HasPrefix(post, "*Landed*") })
	c.mu.Unlock()
	m.breakBase()
	m.ready("c", "Add c")
	m.drain()
	c.expect(t, `^\*Stalled:\* .*It holds up:\n[^\n]*#3> .Add c.$`)
}

func TestLandingsBesideABrokenFolderDoNotMakeItNews(t *testing.T) {
	suite.SkipUnlessWhole(t)
	t.Parallel()
	c := listen(t, nil)
	m := newTeam(t, c.address)
	m.Selective = true
	sure(m.Push(sandbox.Push{Branch: actors.Base, Files: actors.Files{"api/bad": new("")}}))
	m.ready("api/a", "Add a")
	m.drain()
	m.ready("web/b", "Add b")
	m.drain()
	c.expect(t, `^\*Stalled:\* .*is broken.*#1> .Add a.$`, `^\*Landed\* .*#2> .Add b.$`)
}

func TestARefusedLandingIsPostedOnce(t *testing.T) {
	t.Parallel()
	c := listen(t, nil)
	m := newTeam(t, c.address).passed()
	onMain := actors.Object{"include": []string{"refs/heads/main"}, "exclude": []string{}}
	rule := actors.Object{"name": "frozen", "target": "branch", "enforcement": "active",
		"conditions": actors.Object{"ref_name": onMain},
		"rules":      []actors.Object{{"type": "update"}}}
	m.check(m.Act(actors.Owner, http.MethodPost, "rulesets", rule, nil))
	for range 3 {
		if j := m.job(); j.Run() == nil {
			t.Fatalf("the landing was not refused:\n%s", &j.log)
		}
		m.Advance(2 * time.Hour)
	}
	c.expect(t, `^\*Stalled:\* .*refused to merge.*#1> .Add a.$`)
}

func TestOfTwoRunsThatLandAtOnceOnePosts(t *testing.T) {
	t.Parallel()
	for landing, lands := range map[string]func(sandbox.Call) bool{
		"fast-forward": func(call sandbox.Call) bool { return call.Kind == sandbox.KindPush },
		"api":          func(call sandbox.Call) bool { return strings.HasSuffix(call.Path, "/merge") },
	} {
		t.Run(landing, func(t *testing.T) {
			t.Parallel()
			c := listen(t, nil)
			m := newTeam(t, c.address, "landing: "+landing).passed()
			var overtaken atomic.Bool
			other := m.job()
			m.SetHook(func(call sandbox.Call) *sandbox.Fault {
				if lands(call) && !overtaken.Swap(true) {
					if err := other.Run(); err != nil {
						t.Errorf("%v:\n%s", err, &other.log)
					}
				}
				return nil
			})
			if m.run(); !overtaken.Load() {
				t.Fatal("the runs did not overlap")
			}
			c.expect(t, landedFirst)
		})
	}
}

func TestAWaitingRunPostsAtOnceAndItsCrashRepeatsNothing(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			c := listen(t, hang)
			m := newTeam(t, c.address).passed()
			m.ready("b", "Add b") // whose trial keeps the run waiting
			j := m.job("INPUT_WAIT=1h", "INPUT_POLL=1h")
			m.check(j.Start())
			ended := make(chan error, 1)
			go func() { ended <- j.Wait() }()
			select {
			case <-c.arrived:
			case err := <-ended:
				t.Fatalf("it ended by itself: %v\n%s", err, &j.log)
			}
			m.check(j.Process.Signal(signal))
			if <-ended; signal == syscall.SIGTERM && !slices.Contains(j.did(t), "landed [#1]") {
				t.Errorf("the events are %q", j.did(t))
			}
			m.run()
			c.expect(t, landedFirst)
		})
	}
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// The answer comes only once the queue has got on with its work, so a queue that waited for it would get none.
func TestASlowWebhookHoldsNothingUp(t *testing.T) {
	t.Parallel()
	wentOn := make(chan struct{})
	c := listen(t, func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-wentOn:
		case <-r.Context().Done():
		}
	})
	m := newTeam(t, c.address).passed()
	goOn := sync.OnceFunc(func() { close(wentOn) })
	m.SetHook(func(call sandbox.Call) *sandbox.Fault {
		if call.Method == http.MethodPatch && strings.Contains(string(call.Body), "Merged") {
			goOn()
		}
		return nil
	})
	if got := m.run().did(t); !slices.Equal(got, []string{"landed [#1]"}) {
		t.Errorf("the events are %q", got)
	}
	c.expect(t, landedFirst)
}

// closedPort is an address that refuses connections. The port stays bound, so that nothing else can take it.
func closedPort(t *testing.T) string {
	socket := sure(syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0))
	t.Cleanup(func() { _ = syscall.Close(socket) })
	if err := syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		t.Fatal(err)
	}
	port := sure(syscall.Getsockname(socket)).(*syscall.SockaddrInet4).Port
	return fmt.Sprintf("http://127.0.0.1:%d%s", port, hookPath)
}

func TestABrokenWebhookIsOnlyAWarning(t *testing.T) {
	suite.SkipUnlessWhole(t)
	t.Parallel()
	answering := func(answer http.HandlerFunc) func(*testing.T) string {
		return func(t *testing.T) string {
			c := listen(t, answer)
			t.Cleanup(func() { c.expect(t, landedFirst) })
			return c.address
		}
	}
	for cause, address := range map[string]func(*testing.T) string{
		"404 Not Found (no_service)": answering(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "no_service", http.StatusNotFound)
		}),
		"503 Service Unavailable": answering(func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "cannot serve "+r.Host+r.URL.Path, http.StatusServiceUnavailable)
		}),
		"follows no redirect": answering(func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, hookPath, http.StatusPermanentRedirect)
		}),
		"closed before an answer came": answering(func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			_ = conn.(*net.TCPConn).SetLinger(0) // which makes the close a reset
			_ = conn.Close()
		}),
		"did not answer in time": answering(hang),
		"connection was refused": closedPort,
		"does not start with":    func(t *testing.T) string { return strings.Replace(closedPort(t), "ht", "f", 1) },
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			m := newTeam(t, address(t)).passed()
			j := m.run()
			got, shown := j.did(t), j.shown()
			if !slices.Equal(got, []string{"landed [#1]", "warning []"}) || !strings.Contains(shown, "::warning::") ||
				!strings.Contains(shown, cause) {
				t.Errorf("the events are %q:\n%s", got, shown)
			}
			_, rest, _ := strings.Cut(m.address, "://")
			if host, _, _ := strings.Cut(rest, "/"); strings.Contains(shown, host) || strings.Contains(shown, "hush") {
				t.Errorf("the address is shown:\n%s", shown)
			}
		})
	}
}

func TestTheAddressLeavesNoTrace(t *testing.T) {
	t.Parallel()
	for _, variable := range []string{"INPUT_WEBHOOK-URL", webhookVariable} {
		t.Run(variable, func(t *testing.T) {
			t.Parallel()
			c, tr := listen(t, nil), newTraces(t)
			m := newTeam(t, "")
			const self = ".github/workflows/queue.yml"
			sure(m.Push(sandbox.Push{Branch: actors.Base, Files: actors.Files{self: new("on: workflow_dispatch")}}))
			m.passed().ready("b", "Add b") // whose trial is left to a successor
			var sent sync.Map
			m.SetHook(func(call sandbox.Call) *sandbox.Fault {
				sent.Store(call.Path+" "+string(call.Body), true)
				return nil
			})
			env := []string{variable + "=" + c.address + "\n", "PATH=" + tr.shims + ":" + os.Getenv("PATH")}
			j := m.run(append(env, "INPUT_WAIT=1ms", "GITHUB_WORKFLOW_REF=acme/widgets/"+self+"@refs/heads/main")...)
			c.expect(t, landedFirst)

			// Without a repository, the program runs git in its own environment, to ask for the remote.
			lost := m.job(append(env, "GITHUB_REPOSITORY=", "INPUT_COMMAND=doctor")...)
			if lost.Run() == nil || !strings.Contains(lost.log.String(), "::add-mask::"+c.address+"\n") {
				t.Errorf("it found a repository, or did not mask the address:\n%s", &lost.log)
			}
			all := j.shown() + tr.all(t)
			for request := range sent.Range {
				all += request.(string)
			}
			if !strings.Contains(all, "/dispatches") || !strings.Contains(all, "git remote get-url") {
				t.Fatalf("the traces miss the dispatch or git:\n%s", j.shown())
			}
			if strings.Contains(all, "hush") || !strings.HasPrefix(j.log.String(), "::add-mask::"+c.address+"\n") {
				t.Errorf("the address leaked, or was not masked first:\n%s", &j.log)
			}
		})
	}
}
