package sim

import (
	"slices"
	"strconv"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/plan"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// epoch is when simulated time begins.
var epoch = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

// maxSteps bounds the plans in one cycle, in case the planner never settles.
const maxSteps = 1000

// planner plays the engine's part for the real planner. Like the engine it remembers only what
// GitHub would: the trial branches that still exist, and the record of the last landing.
type planner struct {
	snapshot queue.Snapshot
	runs     []*run // one for each of snapshot.Trials
	commits  int
	// watch, if set, sees each plan before it is carried out, and makes a cycle ask until a plan is empty.
	watch func(queue.Snapshot, queue.Plan)
}

func newPlanner(Settings) actor {
	return &planner{snapshot: queue.Snapshot{Tip: "0", Limits: queue.Limits{Batch: maxBatch, Failures: 3}}}
}

func number(p Pull) queue.Number { return queue.Number(p + 1) }
func pullOf(n queue.Number) Pull { return Pull(n - 1) }

// act runs cycles until one cancels nothing. The engine learns only in its next cycle that a
// cancelled trial has stopped, so until then the slot looks taken.
func (p *planner) act(w *world) {
	for stopping := true; stopping && w.err == nil; {
		for i, r := range p.runs {
			p.snapshot.Trials[i].Busy = r.state == queue.Running
		}
		stopping = p.cycle(w)
	}
}

func (p *planner) cycle(w *world) (cancelled bool) {
	for range maxSteps {
		p.observe(w)
		step := plan.Decide(p.snapshot)
		if p.watch != nil {
			p.watch(p.snapshot, step)
		}
		p.apply(w, step)
		if step.Stall != nil && step.Stall.Until.After(p.snapshot.Now) {
			w.alarm = step.Stall.Until.Sub(epoch)
		}
		cancelled = cancelled || len(step.Cancel) > 0
		last := step.Land == 0 && len(step.Eject)+len(step.Cancel) == 0
		if last && (p.watch == nil || len(step.Start)+len(step.Forget) == 0) {
			return cancelled
		}
	}
	w.require(false, "a cycle that never ends")
	return false
}

func (p *planner) observe(w *world) {
	s := &p.snapshot
	s.Now, s.Limits.Trials, s.Entries = epoch.Add(w.now), w.slots, s.Entries[:0]
	for _, pull := range w.queue {
		s.Entries = append(s.Entries, queue.Entry{Pull: number(pull), Ready: epoch.Add(w.admitted[pull])})
	}
	for i, r := range p.runs {
		t := &s.Trials[i]
		if t.State == queue.Running && r.state != queue.Running {
			t.State, t.Finished = r.state, epoch.Add(r.end)
		}
		for j, pull := range r.members {
			if w.landed[pull] {
				t.MemberStates[j] = queue.Landed
			} else if !w.queued[pull] || w.admitted[pull] > r.start {
				t.MemberStates[j] = queue.Gone
			}
		}
		intact := slices.Contains(t.MemberStates, queue.Queued) && !slices.Contains(t.MemberStates, queue.Gone)
		t.Landable = intact && (r.state == queue.Running || r.state == queue.Passed) && w.extendsTip(r)
	}
}

func (p *planner) find(id queue.TrialID) int {
	return slices.IndexFunc(p.snapshot.Trials, func(t queue.Trial) bool { return t.ID == id })
}

func (p *planner) apply(w *world, step queue.Plan) {
	s := &p.snapshot
	if step.Land != 0 {
		i := p.find(step.Land)
		record := s.Trials[i].Record
		w.require(s.Trials[i].Landable, "a landing that is no fast-forward")
		w.land(p.runs[i])
		s.Tip, s.TipLanded, s.LastLanded = s.Trials[i].Tip, true, &record
	}
	for _, e := range step.Eject {
		w.eject(pullOf(e.Pull))
	}
	for _, id := range step.Cancel {
		w.cancel(p.runs[p.find(id)])
	}
	for _, start := range step.Start {
		p.start(w, start)
	}
	for _, id := range step.Forget {
		i := p.find(id)
		w.require(!s.Trials[i].Busy, "a running trial forgotten")
		s.Trials, p.runs = slices.Delete(s.Trials, i, i+1), slices.Delete(p.runs, i, i+1)
	}
}

func (p *planner) start(w *world, start queue.Start) {
	s := &p.snapshot
	p.commits++
	t := queue.Trial{
		Record: queue.Record{ID: start.ID, Root: s.Tip, Purpose: start.Purpose, Started: s.Now, Memo: start.Memo},
		Tip:    queue.SHA(strconv.Itoa(p.commits)), State: queue.Running, Busy: true,
	}
	var stem *run
	if start.Stem != 0 {
		i := p.find(start.Stem)
		stem = p.runs[i]
		landed := func(m queue.Member) bool { return w.landed[pullOf(m.Pull)] }
		t.Members = slices.DeleteFunc(slices.Clone(s.Trials[i].Members), landed)
		t.Members[len(t.Members)-1].Commit = s.Trials[i].Tip
	}
	add := make([]Pull, len(start.Add))
	for i, n := range start.Add {
		add[i], t.Members = pullOf(n), append(t.Members, queue.Member{Pull: n})
	}
	t.MemberStates = slices.Repeat([]queue.MemberState{queue.Queued}, len(t.Members))
	s.Trials, p.runs = append(s.Trials, t), append(p.runs, w.start(stem, add))
}
