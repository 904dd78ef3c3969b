package chaos

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/engine"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/testkit/chaos/checker"
)

// stop is a point at which a run stands still until the story lets it go on: before or after a request, or asleep.
type stop struct {
	sandbox.Call
	wake  time.Time // if asleep
	reply chan *sandbox.Fault
}

func (s *stop) asleep() bool { return !s.wake.IsZero() }

func (s *stop) String() string {
	what := s.Method + " " + strings.TrimPrefix(s.Path, "/repos/owner/repo/")
	switch s.Kind {
	case "":
		return "asleep"
	case sandbox.KindGraphQL:
		_, what, _ = strings.Cut(string(s.Body), `"query":"`)
		what, _, _ = strings.Cut(what, "(")
	case sandbox.KindFetch, sandbox.KindPush:
		what = "git " + s.Kind
	}
	return fmt.Sprintf("%s %.50s", map[bool]string{false: "before", true: "after"}[s.After], what)
}

// process is one run of the engine. It has a goroutine, which works only between step and the next stop.
type process struct {
	*world
	name      string
	at        *stop // nil once it has ended
	steps     int
	err       error
	knows     *checker.Run
	done      chan error
	cancel    context.CancelFunc
	disturbed bool
	handsOver bool // when it ends with work left
}

func (w *world) intercept(call sandbox.Call) *sandbox.Fault {
	if call.User != w.Token {
		return nil
	}
	s := &stop{Call: call, reply: make(chan *sandbox.Fault, 1)}
	w.stops <- s
	return <-s.reply
}

// clock is the sandbox's.
type clock struct{ *world }

func (c clock) Sleep(ctx context.Context, d time.Duration) error {
	s := &stop{wake: c.Now().Add(d), reply: make(chan *sandbox.Fault, 1)}
	c.stops <- s
	select {
	case <-s.reply:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// start brings a new run to its first stop.
func (w *world) start(wait time.Duration) *process { return w.startWith(engine.Options{Wait: wait}) }

func (w *world) startWith(o engine.Options) *process {
	w.runs++
	w.tally["runs"]++
	ctx, cancel := context.WithCancel(context.Background())
	p := &process{world: w, name: fmt.Sprint("run ", w.runs), knows: w.checker.Begin(), done: make(chan error, 1),
		cancel: cancel, disturbed: o.Wait > 0 || w.lasting != nil, handsOver: o.SelfWorkflow != ""}
	go func() { p.done <- p.work(ctx, o) }()
	p.await()
	return p
}

func (p *process) work(ctx context.Context, o engine.Options) error {
	urls := p.URLs()
	client, err := github.New(github.Options{Repository: urls.Repository, APIURL: urls.API, GraphQLURL: urls.GraphQL, ServerURL: urls.Server,
		Token: p.Token, Clock: clock{p.world}})
	if err != nil {
		return err
	}
	o.GitHub, o.Clock, o.Poll = client, clock{p.world}, poll
	o.Log = func(d queue.LogEntry) {
		p.tally[fmt.Sprint("queue: ", d.Kind)]++
		p.knows.Logs(d.Detail)
		entry := fmt.Sprintf("%v %s/%d %s %v %.160s", d.Kind, d.Base, d.Trial, d.Purpose, d.Pulls, d.Detail)
		p.say("%s: %s", p.name, strings.Join(strings.Fields(strings.NewReplacer("/0 ", " ", "[]", "").Replace(entry)), " "))
	}
	_, err = engine.Run(ctx, o)
	return err
}

func (p *process) await() {
	select {
	case p.at = <-p.stops:
		if p.at.asleep() {
			p.checker.Rests(p.knows)
		}
	case p.err = <-p.done:
		p.at = nil
		p.cancel()
		if p.err != nil {
			p.say("%s fails: %.300s", p.name, p.err)
			if !errors.As(p.err, new(engine.Faults)) { // which are not printed again
				p.knows.Logs(p.err.Error())
			}
		}
		if p.handsOver && (p.err == nil || errors.As(p.err, new(engine.Faults))) {
			p.checker.Leaves(p.knows, p.forbidden)
		}
		p.checker.Rests(p.knows)
		p.checker.End(p.knows, !p.disturbed && p.err == nil)
	}
}

// answer is when a read was last answered afresh.
type answer struct {
	asOf checker.Moment
	at   time.Time
}

// maxSteps is several times what the longest run needs.
const maxSteps = 3000

// step lets the run go on to its next stop, with a fault if there is one.
func (p *process) step(fault *sandbox.Fault) {
	if p.steps++; p.steps > maxSteps {
		p.must(checker.Breach{Guarantee: checker.Progress, Text: p.name + " does not end"})
		p.kill()
		return
	}
	lasts := fault == nil && p.lasting != nil && !p.at.asleep() && !p.at.After
	if lasts && p.lasting(p.at.Call) != nil {
		p.at.reply <- p.lasting(p.at.Call)
		p.await()
		return
	}
	switch {
	case p.at.asleep():
		p.Advance(max(0, p.at.wake.Sub(p.Now())))
	case p.at.After:
	case fault == nil || fault.Effect == sandbox.Stale || fault.Effect == sandbox.Partial:
		fault = p.send(fault)
	}
	if fault != nil {
		p.disturbed = true
		p.tally["fault: "+string(fault.Effect)]++
		p.say("%s meets %s %s", p.name, fault.Effect, p.at)
		if p.at.Write && p.at.Kind == sandbox.KindREST { // any other request is simply made again
			p.knows.Meets(wordsFor(*fault))
		}
	}
	p.at.reply <- fault
	p.await()
}

// wordsFor is what any report of a fault must say.
func wordsFor(fault sandbox.Fault) string {
	switch fault.Effect {
	case sandbox.RateLimit, sandbox.SecondaryLimit:
		return "rate limit"
	case sandbox.BadCredentials:
		return "401"
	}
	if fault.Status == http.StatusUnprocessableEntity {
		return "422"
	}
	return "did not answer"
}

// send tells the checker of a request that will take effect, and drops a stale answer that would be too old.
func (p *process) send(fault *sandbox.Fault) *sandbox.Fault {
	key, now := p.at.Path+"?"+p.at.Query+string(p.at.Body), answer{p.checker.Now(), p.Now()}
	served := now
	last, known := p.answers[key]
	if fault != nil && fault.Effect == sandbox.Stale && known && now.at.Sub(last.at) <= checker.MaxLag {
		served = last
	} else if fault == nil || fault.Effect == sandbox.Stale {
		p.answers[key], fault = now, nil
	}
	p.checker.Sending(p.knows, p.at.Call, served.asOf)
	return fault
}

// kill ends a run where it stands, and lets nothing more of it through.
func (p *process) kill() {
	if p.at == nil {
		return
	}
	p.say("%s is killed %s", p.name, p.at)
	p.tally["crashes"]++
	p.cancel()
	held := []*stop{p.at}
	for p.at != nil {
		select {
		case s := <-p.stops:
			held = append(held, s)
		case <-p.done:
			p.at = nil
		}
	}
	for _, s := range held {
		s.reply <- &sandbox.Fault{Effect: sandbox.Disconnect}
	}
	p.checker.End(p.knows, false)
}

// finish lets a run work with nothing in its way, so it must succeed.
func (p *process) finish() {
	for p.at != nil {
		p.step(nil)
	}
	// With nothing else going on, only a refusal by GitHub is cause to give up.
	if p.err != nil && !p.mergesByAPI() && !p.obstructed && !p.afflicted {
		p.must(checker.Breach{Guarantee: checker.Progress, Text: fmt.Sprintf("%s failed with nothing in its way: %v", p.name, p.err)})
	}
}

func (w *world) runCalmly() { w.start(0).finish() }
