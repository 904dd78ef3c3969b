//go:build unix

package cli

import (
	"bytes"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

// A runner kills a cancelled step's processes ten seconds after its first signal.
func TestASignalEndsARunCleanly(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		signal syscall.Signal
		at     func(sandbox.Call) bool
		hangs  bool // the request is never answered
	}{
		"in a read":  {syscall.SIGINT, func(c sandbox.Call) bool { return c.Kind == sandbox.KindGraphQL }, true},
		"in a fetch": {syscall.SIGTERM, func(c sandbox.Call) bool { return c.Kind == sandbox.KindFetch }, true},
		"in a push":  {syscall.SIGINT, func(c sandbox.Call) bool { return c.Kind == sandbox.KindPush }, true},
		"in a write": {syscall.SIGTERM, func(c sandbox.Call) bool { return c.Write && c.Kind == sandbox.KindREST }, true},
		"waiting":    {syscall.SIGTERM, func(c sandbox.Call) bool { return c.After && strings.HasSuffix(c.Path, "/1/comments") }, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			hub, scratch := queued(t, sandboxtest.Files{config.Path: "checks: ci"}, sandboxtest.Files{"a": "a"}), t.TempDir()
			reached, release := make(chan struct{}), make(chan struct{})
			defer close(release)
			reach := sync.OnceFunc(func() { close(reached) })
			hub.SetHook(func(call sandbox.Call) *sandbox.Fault {
				if c.at(call) {
					if reach(); c.hangs {
						<-release
					}
				}
				return nil
			})
			var out bytes.Buffer
			cmd := program(t, hub, scratch, "run", "--wait", "1h", "--poll", "1h")
			cmd.Stdout, cmd.Stderr = &out, &out
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			ended := make(chan error, 1)
			go func() { ended <- cmd.Wait() }()
			select {
			case <-reached:
			case err := <-ended:
				t.Fatalf("it ended by itself: %v\n%s", err, &out)
			}
			if err := cmd.Process.Signal(c.signal); err != nil {
				t.Fatal(err)
			}
			select {
			case <-ended:
			case <-time.After(5 * time.Second):
				t.Fatal("it is still running after five seconds")
			}
			left, err := os.ReadDir(scratch)
			if cmd.ProcessState.ExitCode() != exitFailed || !strings.Contains(out.String(), "stopped by a signal") || len(left) > 0 || err != nil {
				t.Errorf("%v, leaving %v (%v):\n%s", cmd.ProcessState, left, err, &out)
			}
		})
	}
}
