package sim

import (
	"math/bits"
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
	scopes   map[queue.SHA]queue.Scopes // that each trial's change matches, as git would tell
	// watch, if set, sees each plan before it is carried out, and makes a cycle ask until a plan is empty.
	watch func(queue.Snapshot, queue.Plan)
}

func newPlanner(Settings) actor {
	return &planner{scopes: map[queue.SHA]queue.Scopes{},
		snapshot: queue.Snapshot{Tip: "0", Limits: queue.Limits{Batch: maxBatch, Failures: 3}}}
}

func number(p Pull) queue.Number { return queue.Number(p + 1) }
func pullOf(n queue.Number) Pull { return Pull(n - 1) }

// act runs cycles until one cancels nothing. The engine learns only in its next cycle that a
// cancelled trial has stopped, so until then the slot looks taken.
func (p *planner) act(w *world) {
	for stopping := true; stopping && w.err == nil; {
		red := false // a run with a red job goes on until this cycle cancels it
		for i, r := range p.runs {
			t := &p.snapshot.Trials[i]
			early := w.fate.workload.Early && r.state == queue.Failed && t.State == queue.Running && t.Undone.Tip == ""
			t.Busy, red = r.state == queue.Running || early, red || early
		}
		stopping = p.cycle(w) || red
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
		last := step.Land == 0 && len(step.Eject)+len(step.SetAside)+len(step.Cancel) == 0 &&
			!slices.ContainsFunc(step.Start, func(s queue.Start) bool { return s.Reuse })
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
		e := queue.Entry{Pull: number(pull), Ready: epoch.Add(w.admitted[pull]),
			Spared: w.fate.AllScopes &^ w.fate.Scopes(pull), Reusable: w.reusable(pull)}
		if w.fate.Marked(pull) {
			e.Signs = queue.Large
		}
		s.Entries = append(s.Entries, e)
	}
	s.Scopes = bits.OnesCount64(uint64(w.fate.AllScopes))
	for i, r := range p.runs {
		t := &s.Trials[i]
		if t.State == queue.Running && r.state != queue.Running {
			r.Pointed = w.unlanded(r.Pointed) // a run looks only at what has yet to land
			conclude(t, r)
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

// conclude shows the planner what GitHub would of a run that has ended.
func conclude(t *queue.Trial, r *run) {
	t.State, t.Finished = r.state, epoch.Add(r.end)
	t.Untested = t.Untested || t.Selective && r.scopes == 0 && r.state == queue.Passed
	if r.state == queue.Cancelled {
		return
	}
	t.Failures, t.Successes = parts(r.Failed), parts(r.scopes&^r.Failed)
	failedBefore := func(part queue.Part) bool { return slices.Contains(t.Undone.Failed, part) }
	switch {
	case r.state != queue.Failed:
	case t.Undone.Tip != "" && !slices.ContainsFunc(t.Failures, failedBefore): // only those parts decide it
		t.State, r.state = queue.Passed, queue.Passed
	case r.Hinted && t.Purpose == queue.Batch:
		t.Hint = &queue.Hint{Pulls: queue.Map(r.Pointed, number)}
		if r.Failed != 0 {
			t.Hint.Filter = t.Failures[0].Workflow
		}
	}
}

// parts names each workflow by the place of its bit.
func parts(scopes queue.Scopes) (all []queue.Part) {
	for ; scopes != 0; scopes &= scopes - 1 {
		all = append(all, queue.Part{Workflow: strconv.Itoa(bits.TrailingZeros64(uint64(scopes)))})
	}
	return all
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
		s.Tip, s.TipLanded, s.LastLanded = s.Trials[i].Tip, !record.Reused, &record
	}
	for _, e := range step.Eject {
		w.eject(pullOf(e.Pull))
	}
	for _, impasse := range step.SetAside { // which costs its author as much
		w.eject(pullOf(impasse.Pull))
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
	var r *run
	switch t.Selective = w.fate.AllScopes != 0; {
	case start.Reuse:
		r, t.Busy, t.Untested, t.Reused = w.reuse(add[0]), false, true, true
	case start.Undone.Tip != "":
		t.Root, t.Undone = start.Root, start.Undone
		r = w.launch(&run{scopes: p.scopes[start.Undone.Tip]})
	default:
		r = w.start(stem, add)
	}
	if t.Selective {
		p.scopes[t.Tip] = r.scopes
		t.LeftOut = queue.Map(parts(w.fate.AllScopes&^r.scopes), func(part queue.Part) queue.Requirement {
			return queue.Requirement{Name: part.Workflow, Workflow: true}
		})
	}
	s.Trials, p.runs = append(s.Trials, t), append(p.runs, r)
}
