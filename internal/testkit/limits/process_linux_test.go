package limits

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

const memoryBudgetMB = 200

// meter measures new processes of the real binary, each of which must read and clone everything.
type meter struct {
	wall, cpu time.Duration // in all
	peakMB    float64
}

// run measures `run --once` up to the end of its n-th push, and stops it there: its comments could take minutes, being paced.
func (m *meter) run(w *world, n int64) {
	var (
		log          bytes.Buffer
		pushes, took atomic.Int64
	)
	ctx, stop := context.WithCancel(w.tb.Context())
	defer stop()
	binary, env := w.binary("actions")
	cmd := exec.CommandContext(ctx, binary, "run", "--once")
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // so that it waits for git, whose CPU time then counts
	cmd.Env, cmd.Stdout, cmd.Stderr = env, &log, &log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	began := time.Now()
	w.SetHook(func(call sandbox.Call) *sandbox.Fault {
		if call.Kind == sandbox.KindPush && call.After && pushes.Add(1) == n {
			took.Store(int64(time.Since(began)))
			stop()
		}
		return nil
	})
	w.check(cmd.Start())
	exited := make(chan error)
	go func() { exited <- cmd.Wait() }()
	for {
		select {
		case <-time.After(20 * time.Millisecond):
			m.peakMB = max(m.peakMB, residentMB(cmd.Process.Pid))
		case err := <-exited:
			if pushes.Load() < n {
				w.tb.Fatalf("%v, after %d pushes of %d:\n%s", err, pushes.Load(), n, &log)
			}
			m.wall += time.Duration(took.Load())
			m.cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			return
		}
	}
}

// report gives the means and the peak, and fails the benchmark if they are over budget.
func (m *meter) report(b *testing.B, budget time.Duration) {
	mean := m.wall / time.Duration(b.N)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(mean.Seconds(), "s")
	b.ReportMetric(m.cpu.Seconds()/float64(b.N), "cpu-s")
	b.ReportMetric(m.peakMB, "peak-MB")
	if mean >= budget || m.peakMB >= memoryBudgetMB {
		b.Errorf("it took %s and %.0f MB, of %s and %d MB", mean, m.peakMB, budget, memoryBudgetMB)
	}
}

// residentMB adds up the queue and the git processes in its session. Rusage would give only the largest of them, and would
// count this test's own size at the fork.
func residentMB(pid int) float64 {
	paths, _ := filepath.Glob("/proc/[0-9]*/stat") // the pattern is valid
	pages, queue := 0, fmt.Sprint(pid)
	for _, path := range paths {
		stat, _ := os.ReadFile(path) // the process may have ended
		// The fields are those of proc_pid_stat(5): 1 the id, 2 the name, 6 the session, 24 the resident pages.
		if f := strings.Fields(string(stat)); len(f) >= 24 && f[5] == queue && (f[0] == queue || strings.HasPrefix(f[1], "(git")) {
			n, _ := strconv.Atoi(f[23])
			pages += n
		}
	}
	return float64(pages*os.Getpagesize()) / 1e6
}
