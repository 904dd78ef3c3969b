package plan

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

const (
	// passedOdds scales the odds of a pull request that has passed. It may still clash with a later landing.
	passedOdds = 0.025
	// clearedOdds scales them again for each failure that came before that pass.
	clearedOdds = 0.15
	minFlaky    = 0.02
)

// believe works out, once, in which worlds each pull request is bad and each open trial passes.
//
// A pull request starts at the learned rate. A pass, or a run that has outlived the time at which
// failures show, lowers its odds. A failed trial holds a bad member or flaked.
func (b *board) believe() {
	if b.believed {
		return
	}
	b.believed = true
	b.window = b.inView()
	bad := min(b.history.bad+K[kBadAdd]+b.atLarge()/(K[kPriorWeight]+float64(b.history.seen)), 0.3)
	b.flaky = min(max(b.history.flaky, minFlaky), 0.5)
	for _, p := range b.window {
		p.calm = 1
		p.weight = (1 + K[kAging]*b.roomy(K[kAgingSlot]-1)*min(b.history.durations(b.Now.Sub(p.Ready)), K[kAgeCap])) * float64(1+3*min(max(p.Priority, 0), 10))
	}
	for _, t := range b.trials {
		if t.running() {
			t.calm = b.history.calm(b.age(t))
			for _, p := range t.pending {
				p.calm = min(p.calm, t.calm)
			}
		}
	}
	var suspects []*pull
	for _, p := range b.window {
		p.odds = bad / (1 - bad) * p.calm
		if p.passes > 0 {
			p.odds *= passedOdds
		}
		if p.cleared {
			p.odds *= math.Pow(clearedOdds, float64(min(len(p.failures), 8)))
		}
		if len(p.failures) > 0 {
			suspects = append(suspects, p)
		} else {
			p.risk = p.odds / (1 + p.odds)
			p.bad = coin(uint64(p.Pull), p.risk)
		}
	}
	explain(suspects, b.flaky)
	for _, t := range b.trials {
		if t.running() || t.live {
			b.open = append(b.open, t)
			b.forecast(t)
		}
	}
}

// atLarge is a count of the culprits that the history has yet to hear of: one for each failure that
// shares no member with an earlier one.
func (b *board) atLarge() (n float64) {
	for _, t := range b.trials {
		if t.State == queue.Failed && len(t.pending) > 0 && !slices.ContainsFunc(t.pending, func(p *pull) bool { return len(p.failures) == 0 || p.failures[0] != t }) {
			n++
		}
	}
	return n
}

// inView lists the pull requests that are in a trial, and as many others from the front of the queue
// as the slots could take. The rest cannot matter yet, which keeps a decision cheap in a long queue.
func (b *board) inView() []*pull {
	b.mark++
	for _, t := range b.trials {
		for _, p := range t.pending {
			p.mark = b.mark
		}
	}
	room := min(b.Limits.Batch, len(b.pulls)) * (1 + min(max(b.free(), 1), len(b.pulls)))
	window := make([]*pull, 0, min(len(b.pulls), 128))
	var show func(*pull)
	show = func(p *pull) {
		if !p.inView {
			p.inView = true
			for _, ahead := range p.after {
				show(ahead)
			}
			window = append(window, p)
		}
	}
	for i := range b.pulls {
		switch p := &b.pulls[i]; {
		case p.mark == b.mark || p.hotfix:
			show(p)
		case room > 0 && !p.blocked:
			if show(p); p.standalone() && len(p.conflicts) == 0 {
				room--
			}
		}
	}
	return window
}

// forecast works out the worlds in which t is clean, and those in which it passes.
func (b *board) forecast(t *trial) {
	t.clean = everywhere
	if t.running() {
		for _, p := range t.pending {
			t.clean.drop(&p.bad)
		}
	}
	if t.passes = t.clean; t.running() {
		flake := coin(^uint64(t.ID), b.flaky*t.calm)
		t.passes.drop(&flake)
	}
}

// age is how long t has run, in CI durations.
func (b *board) age(t *trial) float64 { return b.history.durations(b.Now.Sub(t.Started)) }

// calm is how much less likely a doomed trial is than a sound one to be still running at this age.
func (h history) calm(age float64) float64 {
	if h.pass == 0 || h.fail == 0 || h.fail > 0.8*h.pass {
		return 1
	}
	alive := func(x float64) float64 { return 1 / (1 + x*x*x*x) }
	return max(passedOdds, alive(age*h.pass/h.fail)/alive(age))
}

// A story is a choice of culprits among the suspects so far. Two that explain the same failures have
// the same future, so they are merged: that makes exact inference cheap.
type story struct {
	explained uint64 // one bit for each failure that has suspects both behind and ahead
	past      float64
	future    float64
	next      [2]int     // the story if the next suspect is good, or bad; -1 if that was dropped
	step      [2]float64 // the likelihood of each
}

// maxStories bounds the work when many failures overlap; the least likely stories are dropped.
const maxStories = 48

// explain samples who is bad among the suspects, given that each of their failures holds a bad
// member or flaked.
func explain(suspects []*pull, flaky float64) {
	stories, layers := enumerate(suspects, flaky)
	for i := len(stories) - 1; i >= 0; i-- {
		s := &stories[i]
		if i >= layers[len(suspects)] {
			s.future = 1
			continue
		}
		for bad, next := range s.next {
			if next < 0 {
				s.step[bad] = 0
			} else {
				s.step[bad] *= stories[next].future
			}
		}
		s.future = s.step[0] + s.step[1]
	}
	// Send all the worlds down the stories, dividing them at each suspect.
	var buffers [2][maxStories]worlds
	buffers[0][0] = everywhere
	for i, p := range suspects {
		here, there := &buffers[i%2], &buffers[1-i%2]
		clear(there[:layers[i+2]-layers[i+1]])
		for j, s := range stories[layers[i]:layers[i+1]] {
			if here[j] == (worlds{}) || s.future == 0 {
				continue
			}
			bad := coin(uint64(p.Pull), s.step[1]/s.future)
			bad.keep(&here[j])
			p.bad.add(&bad)
			here[j].drop(&bad)
			for k, share := range [...]*worlds{&here[j], &bad} {
				if s.next[k] >= 0 {
					there[s.next[k]-layers[i+1]].add(share)
				}
			}
		}
		p.risk = p.bad.chance()
	}
}

// enumerate lists the stories, and where those before each suspect begin.
func enumerate(suspects []*pull, flaky float64) (stories []story, layers []int) {
	stories, layers = append(make([]story, 0, 3*len(suspects)+1), story{past: 1}), append(make([]int, 0, len(suspects)+2), 0, 1)
	var taken uint64
	for i, p := range suspects {
		var holds, ends uint64
		for _, t := range p.failures {
			if t.seen++; t.seen == 1 {
				t.bit = ^taken & (taken + 1) // with all 64 taken this is 0, and the failure is ignored
				taken |= t.bit
			}
			if holds |= t.bit; t.seen == len(t.pending) {
				ends |= t.bit
			}
		}
		taken &^= ends
		from, total := len(stories), 0.0
		for j := layers[i]; j < from; j++ {
			for bad := range 2 {
				explained, step := stories[j].explained|holds, p.odds
				if bad == 0 {
					explained, step = stories[j].explained, 1
					for range bits.OnesCount64(ends &^ explained) {
						step *= flaky
					}
				}
				explained &^= ends
				k := from
				for k < len(stories) && stories[k].explained != explained {
					k++
				}
				if k == len(stories) {
					stories = append(stories, story{explained: explained})
				}
				stories[k].past += stories[j].past * step
				total += stories[j].past * step
				stories[j].next[bad], stories[j].step[bad] = k, step
			}
		}
		// Rescaling each layer keeps a long product of small numbers from vanishing.
		for j := layers[i]; j < len(stories); j++ {
			if s := &stories[j]; j < from {
				s.step[0], s.step[1] = s.step[0]/total, s.step[1]/total
			} else {
				s.past /= total
			}
		}
		stories = prune(stories, layers[i], from)
		layers = append(layers, len(stories))
	}
	return stories, layers
}

// prune keeps the likeliest stories of the last layer, which begins at from.
func prune(stories []story, previous, from int) []story {
	layer := stories[from:]
	if len(layer) <= maxStories {
		return stories
	}
	for i := range layer {
		// A failure that is not explained yet will cost something later.
		layer[i].future, layer[i].next[0] = math.Ldexp(layer[i].past, bits.OnesCount64(layer[i].explained)), i
	}
	slices.SortStableFunc(layer, func(a, b story) int { return cmp.Compare(b.future, a.future) })
	moved := slices.Repeat([]int{-1}, len(layer))
	for i, s := range layer[:maxStories] {
		moved[s.next[0]] = from + i
	}
	for i := previous; i < from; i++ {
		for bad, next := range stories[i].next {
			stories[i].next[bad] = moved[next-from]
		}
	}
	return stories[:from+maxStories]
}
