package budget

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/stage"
)

// BenchmarkLanding times a new process, which must read and clone everything, from its start on a passed trial until
// it has moved the base and pushed the next trial.
func BenchmarkLanding(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "submit-queue")
	if out, err := exec.Command("go", "build", "-o", binary, "../..").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	for _, c := range []struct{ queued, batch int }{{2, 1}, {200, 32}} {
		b.Run(fmt.Sprintf("queued=%d", c.queued), func(b *testing.B) {
			var wall, cpu time.Duration
			var peakKB int64
			for b.Loop() {
				w := newWorld(b, fmt.Sprintf("max-trials: 1\nmax-batch: %d", c.batch), func(o *sandbox.Options) { o.Quirks.NoRateLimits = true })
				took, process := w.timeLanding(binary, c.queued)
				wall, cpu = wall+took, cpu+process.UserTime()+process.SystemTime()
				// Linux counts git's processes in this, and the benchmark's own size at the fork, so it is an upper bound.
				peakKB = max(peakKB, process.SysUsage().(*syscall.Rusage).Maxrss)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(wall.Seconds()/float64(b.N), "s/landing")
			b.ReportMetric(cpu.Seconds()/float64(b.N), "cpu-s/run")
			b.ReportMetric(float64(peakKB)/1024, "peak-MB")
		})
	}
}

func (w *world) timeLanding(binary string, queued int) (time.Duration, *os.ProcessState) {
	w.open(queued, crowd{approved: true})
	w.run(0)
	passed := w.Running()[0].Tip
	w.check(w.Finish(passed, stage.Success))

	cmd := exec.Command(binary, "run", "--once")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	for name, value := range w.Environment("actions") {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	var pushes, took atomic.Int64
	began := time.Now()
	w.SetHook(func(call sandbox.Call) *sandbox.Fault {
		if call.Kind == sandbox.KindPush && call.After && pushes.Add(1) == 2 {
			took.Store(int64(time.Since(began)))
		}
		return nil
	})
	if out, err := cmd.CombinedOutput(); err != nil || w.Tip(stage.Base) != passed || len(w.Running()) != 1 {
		w.tb.Fatalf("it must land one trial and start the next: %v\n%s", err, out)
	}
	return time.Duration(took.Load()), cmd.ProcessState
}
