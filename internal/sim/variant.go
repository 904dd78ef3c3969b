package sim

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Signals are what CI tells beside its verdicts. Their strengths are assumed, but where a variant says otherwise.
type Signals struct {
	Early bool // a failure shows between 20% and 100% of the way through its run
	// A failure points at its first bad member with the chance Hit, and at any member with the chance Noise.
	Hit, Noise float64
	// Marked is the share of all pull requests that look risky, and MarkedBad that of the bad ones.
	Marked, MarkedBad float64
	Reuse             float64 // share of good arrivals at an idle queue whose own runs tested the tree that lands
	// Scopes has, in turn for each pull request, the workflows whose path filters it matches. A bad one breaks one.
	Scopes []queue.Scopes
}

// variant adds signals to a workload.
type variant struct {
	name string
	add  func(*Signals)
}

func hinted(hit, noise float64) func(*Signals) {
	return func(s *Signals) { s.Early, s.Hit, s.Noise = true, hit, noise }
}

func marked(ofBad float64) func(*Signals) {
	return func(s *Signals) {
		hinted(0.8, 0.15)(s)
		s.Marked, s.MarkedBad = 0.2, ofBad
	}
}

var variants = []variant{
	{"early", func(s *Signals) { s.Early = true }},
	{"hint", hinted(0.8, 0.15)},
	{"risk", marked(0.7)},
	{"reuse", func(s *Signals) { s.Reuse = 0.7 }},
	{"filters", func(s *Signals) { s.Scopes = arrowScopes() }},
	{"measured-hint", hinted(0.79, 0.15)}, // as on the output of real tests, which points at 82% of culprits in all
	{"weak-hint", hinted(0.62, 0.22)},     // and on that of the harder of those repositories alone: 70%
	{"useless-hint", hinted(0, 0.15)},
	{"useless-risk", marked(0.2)},
}

// Variants names what can follow a workload's name and a plus sign.
func Variants() []string { return queue.Map(variants, func(v variant) string { return v.name }) }

// Named finds a built-in workload, such as busy, or a variant of one, such as busy+hint or busy+early+filters.
func Named(name string) (w Workload, found bool) {
	words, all := strings.Split(strings.ToLower(name), "+"), Workloads()
	i := slices.IndexFunc(all, func(w Workload) bool { return w.Name == words[0] })
	if i < 0 {
		return w, false
	}
	w = all[i]
	for _, word := range words[1:] {
		if i = slices.Index(Variants(), word); i < 0 {
			return w, false
		}
		w.Name += "+" + word
		variants[i].add(&w.Signals)
	}
	return w, true
}

// The workflows that each of 309 changes to apache/arrow in June 2020 matched, from that project's public git history.
//
//go:embed arrow.txt
var arrowChanges string

func arrowScopes() (changes []queue.Scopes) {
	var names []string
	for line := range strings.Lines(arrowChanges) {
		var scopes queue.Scopes
		for _, name := range strings.Fields(strings.TrimPrefix(line, "none")) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
			scopes |= 1 << slices.Index(names, name)
		}
		changes = append(changes, scopes)
	}
	return changes
}
