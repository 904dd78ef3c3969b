package scenario

import (
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

// waitingRun is one process of `run --wait`, which serves a script's runs in turns. Between them its poll is held.
type waitingRun struct {
	*process
	launch  launch
	arrived chan arrival // its polls, and the first request of each cycle

	held    arrival
	heldAt  time.Time // by the machine's clock
	left    scene     // by its last turn
	faulted bool      // it logged a fault in an earlier turn

	// Its requests arrive on the server's goroutines.
	mu       sync.Mutex
	inTurn   bool      // at other times the queue's requests are another process's
	answered bool      // its latest poll has had an answer, so the next is no retry
	paced    time.Time // how much of the machine's time the sandbox's clock has been given
}

// arrival is a request that stands still until proceed is closed.
type arrival struct {
	step    step
	proceed chan struct{}
}

// launch is what a process is started with, and cannot be told later.
type launch struct {
	dir      string
	args     []string
	settings map[string]string
}

// longestHold is safely short of the minute after which a run gives a request up and sends it again.
const longestHold = 45 * time.Second

// waitingRunFor returns the run that is waiting, unless this one would be launched differently. Then it starts another.
func (c *Call) waitingRunFor(args []string) *waitingRun {
	env, l := environment(c.TS), launch{dir: c.TS.MkAbs("."), args: args, settings: map[string]string{}}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		l.settings[name] = value
	}
	maps.DeleteFunc(l.settings, func(name, value string) bool { return value == "" || !setting.MatchString(name) })
	if r := c.waiter.Load(); r != nil && reflect.DeepEqual(r.launch, l) && time.Since(r.heldAt) < longestHold {
		// Another command may have left its own id there since, and die must find this one.
		c.Check(os.WriteFile(c.pidFile, []byte(strconv.Itoa(r.cmd.Process.Pid)), 0o666))
		return r
	}
	c.Check(c.stopWaiting())
	r := &waitingRun{launch: l, arrived: make(chan arrival), inTurn: true, paced: time.Now()}
	c.waiter.Store(r) // before its first request can come
	c.intercept()
	var err error
	if r.process, err = startProcess(l.dir, env, append(slices.Clone(args), "--poll", "1ms")); err != nil {
		c.waiter.Store(nil)
		c.Check(err)
	}
	return r
}

// environment is what the script's exec would hand a process. Testscript has no call that lists it.
func environment(ts *testscript.TestScript) (env []string) {
	for _, entry := range reflect.ValueOf(ts).Elem().FieldByName("env").Seq2() {
		env = append(env, entry.String())
	}
	return env
}

// stopWaiting ends the waiting run, if there is one. The request that it was held at never takes effect.
func (s *Script) stopWaiting() error {
	if r := s.waiter.Swap(nil); r != nil {
		return r.stop()
	}
	return nil
}

// intercept has the sandbox show each request to the waiting run's turn and to the hooks.
func (c *Call) intercept() {
	c.SetHook(func(call sandbox.Call) *sandbox.Fault {
		r := c.waiter.Load()
		if r == nil || !r.serving() {
			return c.runHooks(c.TS, call)
		}
		step := stepOf(call)
		if step != working && !call.After && !r.hold(step, c.ended) {
			return &sandbox.Fault{Effect: sandbox.Disconnect}
		}
		r.keepPace(c.Server)
		if step != polling {
			return c.runHooks(c.TS, call)
		}
		// A script sets hooks for the requests of a cycle, and counts those, so it sees no polls.
		if call.After {
			c.polls.Store(len(c.Requests()), true)
			r.locked(func() { r.answered = true })
		}
		return nil
	})
}

// hold hands a request to the turn, and reports whether it was let through before the script ended.
func (r *waitingRun) hold(step step, ended <-chan struct{}) bool {
	a := arrival{step, make(chan struct{})}
	select {
	case r.arrived <- a:
	case <-ended:
	}
	select {
	case <-a.proceed:
		return true
	case <-ended:
		return false
	}
}

// release lets the held request go on.
func (r *waitingRun) release() {
	r.locked(func() { r.inTurn, r.answered = true, false })
	if r.held.proceed != nil {
		close(r.held.proceed)
	}
	r.held = arrival{}
}

// idle reports whether the run has polled, found nothing, and come to poll again.
func (r *waitingRun) idle() (idle bool) {
	r.locked(func() { idle = r.answered && r.held.step == polling })
	return idle
}

func (r *waitingRun) serving() (serving bool) {
	r.locked(func() { serving = r.inTurn })
	return serving
}

// keepPace gives the sandbox's clock the whole seconds that have really passed. A run counts those on top of the last
// time that it was told, even while it is held, and would take what happens next for the past if it got ahead.
func (r *waitingRun) keepPace(server *sandbox.Server) {
	r.locked(func() {
		if passed := time.Since(r.paced).Truncate(time.Second); passed > 0 {
			r.paced = r.paced.Add(passed)
			server.Advance(passed)
		}
	})
}

func (r *waitingRun) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}
