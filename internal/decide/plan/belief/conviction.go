package belief

import (
	"math"
	"slices"
)

// Case is what the rules still ask for, before a suspect can be ejected.
type Case struct {
	Lacks     int      // failures alone
	Concluded bool     // one of those that it has is decisive: it came on top of a pass that followed a failure
	PassSeen  bool     // such a pass is in the base, so any new trial would be decisive
	Unsettled []*Trial // failures that will count if the trials under them land
}

// decisiveOn reports whether p's failure alone on stem, which is nil for the base, would be decisive.
func (p *Pull) decisiveOn(stem *Trial) bool {
	return p.Case.PassSeen || stem != nil && p.suspect() && !stem.Started.Before(p.Failures[0].Finished)
}

// testsAlone reports whether t adds only p, to the base or to a trial that can land.
func (t *Trial) testsAlone(p *Pull) bool {
	added := t.added()
	return len(added) == 1 && added[0] == p && (len(t.Pending) == 1 || t.Stem != nil)
}

// foresee notes how p's case would stand if the open trials that test it alone were to fail. except is left out.
func (p *Pull) foresee(open []*Trial, except *Trial) {
	p.lacks, p.concluded, p.single = p.Case.Lacks, p.Case.Concluded, false
	for _, trials := range [...][]*Trial{p.Case.Unsettled, open} {
		for _, t := range trials {
			if t != except && (t.testsAlone(p) || slices.Contains(p.Case.Unsettled, t)) {
				p.lacks, p.single = p.lacks-1, p.single || t.running()
				p.concluded = p.concluded || t.Decisive
			}
		}
	}
}

// worthOfConviction is what testing p alone on stem is expected to bring towards its ejection, as foresee left it.
func (b *Belief) worthOfConviction(p *Pull, stem *Trial, decisive bool) float64 {
	worth := b.conviction * (1 + convictionPerWait*p.waited()) * p.risk
	if stem != nil {
		worth *= onStem * p.bad.with(&stem.passes) / max(p.risk, 1e-9)
	}
	concludes := decisive && !p.concluded
	switch {
	case concludes && p.lacks <= 1:
		worth *= lastFailure
	case concludes, p.lacks > 1, p.lacks == 1 && p.concluded:
	default:
		worth *= spareFailure
	}
	if p.single {
		worth *= twoAtOnce
	}
	if !p.suspect() {
		worth *= unsuspected
	}
	return worth * math.Pow(p.risk, convictionSureness)
}
