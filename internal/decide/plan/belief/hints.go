package belief

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// A failure is taken to point at its first bad member by some strength, and at any member by chance. Both are learned,
// apart for each kind of hint, so a kind that says nothing soon moves nothing.

// hintKind is what a hint was taken from.
type hintKind int

const (
	byName hintKind = iota
	byFilter
	hintKinds
)

func kindOf(h *queue.Hint) hintKind {
	if h.Filter != "" && h.Path == "" {
		return byFilter
	}
	return byName
}

// assumedHints is where the rates start. Their keys in a memo are a stored format.
var assumedHints = [hintKinds]struct {
	hintRates
	// steady is how many members the learned noise is worth beside a failure's own. Some filters match nearly all.
	steady                     float64
	keyHit, keyNoise, keyCount string
}{
	byName:   {hintRates{hit: 0.6, noise: 0.15}, 12, "named", "namednoise", "namedseen"},
	byFilter: {hintRates{hit: 0.9, noise: 0.5}, 2, "filtered", "filterednoise", "filteredseen"},
}

const (
	// hitWeight is how many culprits the assumed rates are worth.
	hitWeight = 4
	// maxStrength keeps a member that is not pointed at a suspect.
	maxStrength = 0.95
)

// hintRates are how often failures have pointed at their culprit, and at an innocent member.
type hintRates struct {
	hit, noise float64
	culprits   int
}

type allHints [hintKinds]hintRates

func recallHints(m memo) (all allHints) {
	for kind, a := range assumedHints {
		all[kind] = hintRates{cmp.Or(m.share(a.keyHit), a.hit), cmp.Or(m.share(a.keyNoise), a.noise),
			int(m.read(a.keyCount, maxConvicted))}
	}
	return all
}

func (all *allHints) write(m queue.Memo) {
	for kind, a := range assumedHints {
		if r := all[kind]; r != a.hintRates {
			m[a.keyHit], m[a.keyNoise], m[a.keyCount] = perMillion(r.hit), perMillion(r.noise), r.culprits
		}
	}
}

// observe takes a failure whose members have all landed, but for the culprit, which is 0 after a flake.
func (all *allHints) observe(t *Trial, culprit queue.Number) {
	if t.Hint == nil {
		return
	}
	r := &all[kindOf(t.Hint)]
	for _, m := range t.Members {
		pointed := 0.0
		if slices.Contains(t.Hint.Pulls, m.Pull) {
			pointed = 1
		}
		if m.Pull == culprit {
			r.culprits = min(r.culprits+1, maxConvicted)
			r.hit += (pointed - r.hit) / float64(hitWeight+r.culprits)
		} else {
			r.noise += (pointed - r.noise) / float64(4*(hitWeight+r.culprits))
		}
	}
}

// likelihoods are the factors by which a failure's hint favours a member that it points at, and one that it does not,
// as the first to explain it.
func (all *allHints) likelihoods(t *Trial) (pointed, spared float64) {
	r, steady := all[kindOf(t.Hint)], assumedHints[kindOf(t.Hint)].steady
	strength := min(max((r.hit-r.noise)/(1.001-r.noise), 0), maxStrength)
	others := float64(min(max(len(t.Hint.Pulls), 1), len(t.Members)) - 1)
	noise := (others + steady*max(r.noise, 0.02)) / (float64(len(t.Members)-1) + steady)
	return 1 - strength + strength/noise, 1 - strength
}

// weighHints notes for each suspect what each of its failures says of it.
func (all *allHints) weighHints(suspects []*Pull, scopes int) {
	for _, p := range suspects {
		for _, t := range p.Failures {
			if t.Hint == nil {
				continue
			}
			pointed, likelihood := all.likelihoods(t)
			if slices.Contains(t.Hint.Pulls, p.Pull) {
				likelihood += (pointed - likelihood) * t.narrowness(p, scopes)
			}
			p.clues = append(p.clues, clue{t, likelihood})
		}
	}
}

// narrowness is how much likelier p is to have broken the failed workflow than the others that match its filter. The
// more workflows a change matches, the more it could have broken in its place.
func (t *Trial) narrowness(p *Pull, scopes int) float64 {
	if scopes == 0 || kindOf(t.Hint) != byFilter {
		return 1
	}
	share := func(p *Pull) float64 { return 1 / float64(max(1, scopes-bits.OnesCount64(uint64(p.Spared)))) }
	var sum, pointed float64
	for _, mate := range t.Pending {
		if slices.Contains(t.Hint.Pulls, mate.Pull) {
			sum, pointed = sum+share(mate), pointed+1
		}
	}
	return share(p) * pointed / sum
}

// clue is what the hint of one failure says of one of its members.
type clue struct {
	failure    *Trial
	likelihood float64
}

// explaining is the factor by which the hints favour p as the first to explain its failures, but for some that others
// have explained. One culprit fails the same way each time, so a hint that is repeated counts once.
func (p *Pull) explaining(explained uint64) float64 {
	most, least := 1.0, 1.0
	for _, c := range p.clues {
		if c.failure.bit&^explained != 0 {
			most, least = max(most, c.likelihood), min(least, c.likelihood)
		}
	}
	return most * least
}

// bestClue stands in for that where it is not known which failures p explains. Those of others must not clear it.
func (p *Pull) bestClue() float64 {
	if len(p.clues) == 0 {
		return 1
	}
	return slices.MaxFunc(p.clues, func(a, b clue) int { return cmp.Compare(a.likelihood, b.likelihood) }).likelihood
}
