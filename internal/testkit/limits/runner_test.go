package limits

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/robfig/cron/v3"
	"go.yaml.in/yaml/v3"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/engine"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

const (
	startUp = 10 * time.Second // from a job's being queued to its first step
	linger  = 25 * time.Second // from a waking job's dispatch to the end of its run, which is after the queue starts
)

// runner plays GitHub Actions for the workflows that `init` writes. The sandbox starts runs for pushes and dispatches,
// and keeps one running and one pending in a concurrency group. The runner raises the other events, and runs the jobs.
type runner struct {
	*world
	workflows map[string]workflow               // by file name
	ciTakes   func(branch string) time.Duration // at first ciTime
	noCron    bool                              // GitHub drops every scheduled run
	loseWakes int                               // so many waking jobs fail to dispatch

	agenda  []appointment
	started map[int64]bool
	passed  map[trial]time.Time
	bills   []bill
	until   time.Time
	stop    context.CancelFunc // ends the queue's run
}

type trial struct{ branch, tip string }

type appointment struct {
	at time.Time
	do func()
}

// bill is a job that the repository would not have without the queue.
type bill struct {
	event    string
	waking   bool // else it is the queue's own
	from, to time.Time
}

func (b bill) String() string {
	return fmt.Sprintf("\n%s: %s for %s, waking %t", b.from.Format(time.Stamp), b.to.Sub(b.from), b.event, b.waking)
}

func (b bill) minutes() int { return max(1, int((b.to.Sub(b.from)+time.Minute-1)/time.Minute)) }

// newRunner adopts the queue in a new repository. The settings are added to its config.
func newRunner(tb testing.TB, v visibility, settings string, initFlags ...string) *runner {
	w := newWorldWith(tb, usualCI, "")
	r := &runner{world: w, workflows: map[string]workflow{}, started: map[int64]bool{}, passed: map[trial]time.Time{}}
	r.ciTakes = func(string) time.Duration { return w.ciTime }
	files := w.adopt(v, initFlags)
	*files[config.Path] += settings
	for name, text := range files {
		if name != config.Path {
			var flow workflow
			w.check(yaml.Unmarshal([]byte(*text), &flow))
			r.workflows[path.Base(name)] = flow
		}
	}
	_, err := w.Push(sandbox.Push{Branch: actors.Base, Message: "Add the queue [skip ci]", Files: files})
	w.check(err)
	return r
}

// after has something happen later, even while the queue sleeps.
func (r *runner) after(d time.Duration, do func()) {
	at := r.Now().Add(d)
	i := slices.IndexFunc(r.agenda, func(a appointment) bool { return a.at.After(at) })
	if i < 0 {
		i = len(r.agenda)
	}
	r.agenda = slices.Insert(r.agenda, i, appointment{at, do})
}

// call is a request by someone other than the queue. It takes no time, since the queue cannot act meanwhile.
func (r *runner) call(user, method, path string, body actors.Object) {
	r.check(r.Call(user, method, path, body, nil))
}

// say comments, and raises the event.
func (r *runner) say(user string, number int, text string) {
	r.call(user, http.MethodPost, fmt.Sprintf("issues/%d/comments", number), actors.Object{"body": text})
	for name := range r.workflows {
		r.raise(name, "issue_comment", text)
	}
}

// raise starts a workflow that has the trigger. A run whose jobs are all skipped is free, and replaces no pending one.
func (r *runner) raise(name, event, comment string) {
	flow, c := r.workflows[name], situation(event, actors.Base, actors.Success)
	c["github.event.comment.body"] = comment
	runs := func(j job) bool { return c.allow(j.If) }
	if _, listed := flow.On[event]; listed && slices.ContainsFunc(slices.Collect(maps.Values(flow.Jobs)), runs) {
		r.call(actors.Owner, http.MethodPost, "/_sandbox/runs", actors.Object{"workflow": name, "event": event})
	}
}

func situation(event, branch string, needs actors.Outcome) contexts {
	if event == "pull_request" {
		branch = "1/merge"
	}
	return contexts{
		"github.event_name": event, "github.ref": "refs/heads/" + branch, "github.ref_name": branch,
		"github.event.issue.pull_request": event == "issue_comment", "always()": true,
		"success()": needs == actors.Success, "failure()": needs == actors.Failure, "cancelled()": needs == "cancelled",
	}
}

// schedule raises a workflow's scheduled runs on time, until the play is over.
func (r *runner) schedule(name string, flow workflow) {
	var entries []struct{ Cron string }
	if node, ok := flow.On["schedule"]; ok && !r.noCron {
		r.check(node.Decode(&entries))
	}
	for _, entry := range entries {
		times, err := cron.ParseStandard("TZ=UTC " + entry.Cron)
		r.check(err)
		for at := times.Next(r.Now()); !at.After(r.until); at = times.Next(at) {
			r.after(at.Sub(r.Now()), func() { r.raise(name, "schedule", "") })
		}
	}
}

// play lets time pass. A run of the queue that is still going at the end is cancelled.
func (r *runner) play(d time.Duration) {
	r.until = r.Now().Add(d)
	for name, flow := range r.workflows {
		r.schedule(name, flow)
	}
	for r.Now().Before(r.until) {
		if run := r.startJobs(); run != nil {
			r.serve(*run)
		} else {
			r.step(r.until)
		}
	}
}

// step goes on to the next appointment, or to a limit.
func (r *runner) step(limit time.Time) {
	if len(r.agenda) == 0 || r.agenda[0].at.After(limit) {
		r.Advance(max(0, limit.Sub(r.Now())))
		return
	}
	next := r.agenda[0]
	r.agenda = r.agenda[1:]
	r.Advance(max(0, next.at.Sub(r.Now())))
	next.do()
}

// Sleep makes the runner a github.Clock.
func (r *runner) Sleep(ctx context.Context, d time.Duration) error {
	for end := r.Now().Add(d); r.Now().Before(end) && ctx.Err() == nil; {
		r.startJobs()
		if r.step(slices.MinFunc([]time.Time{end, r.until}, time.Time.Compare)); !r.Now().Before(r.until) {
			r.stop()
		}
	}
	return ctx.Err()
}

// startJobs starts the runs that are queued, but for the queue's own. It returns one of those, if there is any.
func (r *runner) startJobs() (own *sandbox.Run) {
	for _, run := range r.Runs() {
		if run.Status != "queued" || r.started[run.ID] {
			continue
		}
		if _, isQueue := r.queueInputs(run); isQueue {
			own = cmp.Or(own, &run)
			continue
		}
		r.started[run.ID] = true
		r.test(run)
	}
	return own
}

func (r *runner) queueInputs(run sandbox.Run) (map[string]string, bool) {
	for _, j := range r.workflows[path.Base(run.Path)].Jobs {
		if inputs, ok := j.queueInputs(); ok {
			return inputs, true
		}
	}
	return nil, false
}

// report tells the sandbox how a run stands, unless it has been cancelled.
func (r *runner) report(id int64, progress actors.Object) (live bool) {
	if live = slices.ContainsFunc(r.Runs(), func(run sandbox.Run) bool { return run.ID == id && !run.Done() }); live {
		r.call(actors.Owner, http.MethodPost, fmt.Sprint("/_sandbox/runs/", id), progress)
	}
	return live
}

// test runs a workflow's own jobs, if it has any, and then the one that wakes the queue.
func (r *runner) test(run sandbox.Run) {
	var (
		jobs  []actors.Object
		waker job
		takes time.Duration
	)
	outcome := actors.Success
	for id, j := range r.workflows[path.Base(run.Path)].Jobs {
		if j.Name = cmp.Or(j.Name, id); j.wakes() != "" {
			waker = j
			continue
		}
		outcome, takes = r.Verdict(run.SHA), r.ciTakes(run.Branch)
		jobs = append(jobs, actors.Object{"name": j.Name, "conclusion": outcome})
	}
	if r.report(run.ID, actors.Object{"status": "in_progress"}); outcome == actors.Pending {
		return
	}
	end := func(wakersPart string) {
		all := jobs
		if waker.Name != "" {
			all = append(slices.Clone(jobs), actors.Object{"name": waker.Name, "conclusion": wakersPart})
		}
		live := r.report(run.ID, actors.Object{"conclusion": outcome, "jobs": all})
		if live && outcome == actors.Success && strings.HasPrefix(run.Branch, "submit-queue/") {
			r.passed[trial{run.Branch, run.SHA}] = r.Now()
		}
	}
	r.after(takes, func() {
		waking := append(slices.Clone(jobs), actors.Object{"name": waker.Name, "status": "in_progress"})
		if waker.Name == "" || !situation(run.Event, run.Branch, outcome).allow(waker.If) {
			end("skipped")
		} else if r.report(run.ID, actors.Object{"jobs": waking}) ||
			situation(run.Event, run.Branch, "cancelled").allow(waker.If) {
			r.bills = append(r.bills, bill{run.Event, true, r.Now(), r.Now().Add(startUp + linger)})
			r.after(startUp, func() { r.wake(waker.wakes()) })
			r.after(startUp+linger, func() { end("success") })
		}
	})
}

// wake is a waking job's dispatch. If GitHub refuses that, the wake-up is lost.
func (r *runner) wake(name string) {
	if r.loseWakes > 0 {
		r.loseWakes--
		return
	}
	body := actors.Object{"ref": actors.Base}
	if err := r.Call("actions", http.MethodPost, "actions/workflows/"+name+"/dispatches", body, nil); err != nil {
		r.log = append(r.log, "a wake-up was lost: "+err.Error())
	}
}

// serve runs the queue's job.
func (r *runner) serve(run sandbox.Run) {
	ctx, stop := context.WithCancel(r.tb.Context())
	defer stop()
	r.stop = stop
	began, was, conclusion := r.Now(), r.Usage("actions"), actors.Success
	r.log = append(r.log, fmt.Sprintf("%s a run starts, for %s", began.Format(time.Stamp), run.Event))
	r.report(run.ID, actors.Object{"status": "in_progress"})
	err := r.Sleep(ctx, startUp)
	if err == nil {
		_, err = engine.Run(ctx, r.options(run))
	}
	if ctx.Err() != nil {
		conclusion = "cancelled"
	} else if err != nil {
		conclusion, r.log = actors.Failure, append(r.log, fmt.Sprintf("the run failed: %.200s", err))
	}
	r.report(run.ID, actors.Object{"conclusion": conclusion})
	u := r.Usage("actions")
	r.log = append(r.log, fmt.Sprintf("%s the run ends, after %d REST requests, %d points and %d writes",
		r.Now().Format(time.Stamp), u.REST-was.REST, u.Points-was.Points, u.Writes-was.Writes))
	r.bills = append(r.bills, bill{run.Event, false, began, r.Now()})
}

// options are those that the Action gives a run.
func (r *runner) options(run sandbox.Run) engine.Options {
	o := r.optionsOn(r)
	o.Wait, o.SelfWorkflow, o.SelfRef = engine.DefaultWait, path.Base(run.Path), queue.Branch(run.Branch)
	o.Event = decide.Event(run.Event)
	inputs, _ := r.queueInputs(run)
	for name, value := range inputs {
		if name != "wait" {
			r.tb.Fatalf("the runner does not know the input %s", name)
		}
		var err error
		o.Wait, err = time.ParseDuration(value)
		r.check(err)
	}
	return o
}

// minutes is what Actions bills for the queue's jobs and the waking ones.
func (r *runner) minutes() (total int) {
	for _, b := range r.bills {
		total += b.minutes()
	}
	return total
}
