package chaos

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/testkit/chaos/checker"
	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
)

const (
	stable   = "stable/1.x" // a third base with a queue
	backport = "backport-approved"
)

// others is what the config sets for the bases beside the default branch. One glob matches both, and a later one
// matches only stable.
type others struct {
	method, landing            string // for both
	approvals, batch, failures int
	stableMethod               string // for stable, whose landing is the default branch's
	stableFrozen               bool   // for its first half hour
}

const stableFreeze = 30 * time.Minute

func drawOthers(d dice) *others {
	methods := []string{"merge", "squash", "rebase"}
	return &others{method: pick(d, methods...), landing: pick(d, "fast-forward", "fast-forward", "api"),
		approvals: pick(d, 0, 1), batch: pick(d, 1, 2, 32), failures: pick(d, 2, 3),
		stableMethod: pick(d, methods...), stableFrozen: d.percent(25)}
}

// branches gives the lines of the config that serve the other bases.
func (s setup) branches() string {
	o := s.others
	if o == nil {
		return "branches: [" + release + "]\n"
	}
	text := fmt.Sprintf("branches:\n  '{%s,stable/*}':\n"+
		"    {method: %s, landing: %s, approvals: %d, max-batch: %d, max-failures: %d}\n"+
		"  stable/**:\n    method: %s\n    landing: %s\n    labels: [%s, %s]\n",
		release, o.method, o.landing, o.approvals, o.batch, o.failures,
		o.stableMethod, s.Landing, s.queueLabel(), backport)
	if o.stableFrozen {
		text += fmt.Sprintf("    merge-window: []\n    freezes: [{to: '%s'}]\n", s.thaw().Format(time.RFC3339))
	}
	return text
}

func (s setup) thaw() time.Time { return start.Add(s.pause + stableFreeze) }

// served lists the bases that have a queue, as the checker is to see them.
func (s setup) served() []checker.Base {
	first := checker.Base{Name: actors.Base, Method: s.Method, API: s.Landing == "api", Approvals: s.approvals,
		MaxFailures: s.failures, MaxBatch: s.batch, Closed: s.closed}
	second, o := first, s.others
	if second.Name = release; o == nil {
		return []checker.Base{first, second}
	}
	second.Method, second.API = o.method, o.landing == "api"
	second.Approvals, second.MaxBatch, second.MaxFailures = o.approvals, o.batch, o.failures
	third := second
	third.Name, third.Method, third.API, third.SecondLabel = stable, o.stableMethod, first.API, backport
	if o.stableFrozen {
		third.Closed = func(at time.Time) bool { return at.Before(s.thaw()) }
	}
	return []checker.Base{first, second, third}
}

func (s setup) settings(base string) checker.Base {
	all := s.served()
	return all[max(0, slices.IndexFunc(all, func(b checker.Base) bool { return b.Name == base }))]
}

func (s setup) mergesByAPI() bool {
	return slices.ContainsFunc(s.served(), func(b checker.Base) bool { return b.API })
}

// someBase picks one that a story's people work on.
func (t tale) someBase() string {
	if t.others == nil {
		return actors.Base
	}
	return pick(t.bases, actors.Base, release, stable)
}

// beginAcrossBases gives one or both of the other bases a queue from the start.
func (t tale) beginAcrossBases() {
	t.dice = t.bases
	t.say("%s", strings.Join(strings.Fields(t.branches()), " "))
	for _, base := range pick(t.dice, []string{release}, []string{stable}, []string{release, stable}) {
		for range pick(t.dice, 1, 1, 2) {
			t.proposeFor(base)
		}
	}
}

func (t tale) proposeFor(base string) {
	p := t.open(t.linkKind(), actors.Proposal{Base: base, Fork: pick(t.dice, "", "", "", stranger)})
	t.drewFor(ofBases, "a pull request for "+base, p)
	t.consent(p)
}

// satisfyBase most often gives a pull request what its base's own settings ask for.
func (t tale) satisfyBase(p *proposal) {
	base := t.settings(t.checker.Trunk(p.number))
	if base.Approvals > 0 && t.bases.percent(85) {
		t.approve(actors.Reviewer, p)
	}
	if base.SecondLabel != "" && t.bases.percent(85) {
		t.label(actors.Reviewer, p, base.SecondLabel)
	}
}

func (t tale) actAcrossBases() {
	p, base := t.unlanded(), t.someBase()
	switch t.IntN(8) {
	case 0, 1:
		if len(t.pulls) < mostPulls {
			t.proposeFor(base)
		}
	case 2, 3:
		t.retarget(p, base)
		t.drewFor(ofBases, "a retarget", p)
		t.perhapsConsent(p)
	case 4:
		t.push(p, "force-push", base, t.change(t.linkKind()))
		t.retarget(p, base)
		t.drewFor(ofBases, "a retarget, with the change made anew", p)
		t.consent(p)
	case 5:
		t.pushBase(base, "move the base", "", t.change(t.somewhere(pick(t.dice, "", "", "rival", "bad"))))
	case 6:
		t.unlabel(p, backport)
	case 7:
		if p.Fork == "" && len(t.pulls) < mostPulls {
			if twin := t.openFrom(p.Branch, actors.Author, base); twin != nil {
				t.drewFor(ofBases, "one branch for two bases", twin)
				t.consent(twin)
			}
		}
	}
}

// affliction is something that goes wrong with one base, and lasts until it is cured.
type affliction func(w *world, base string) (cure func())

var afflictions = []struct {
	name string
	affliction
}{
	{"is broken", (*world).breakBase}, {"is locked", (*world).lock}, {"has no CI", (*world).silence},
	{"cannot be read", failing(http.StatusNotImplemented)}, // which, unlike a 502, costs no real time in retries
	{"is forbidden", failing(http.StatusForbidden)},
}

func (w *world) breakBase(base string) func() {
	w.pushBase(base, "break the base", "", w.change("api/bad"))
	return func() { w.mend(base) }
}

func (w *world) lock(base string) func() {
	locked := w.protect(protection{Protection: checker.Protection{Base: base}, locked: true})
	return func() { w.lift(locked) }
}

func (w *world) silence(base string) func() {
	w.silent = base
	return func() { w.silent = "" }
}

// failing has GitHub give an error for each read of the base's rules.
func failing(status int) affliction {
	return func(w *world, base string) func() {
		w.lasting = func(call sandbox.Call) *sandbox.Fault {
			if strings.HasSuffix(strings.ReplaceAll(call.Path, "%2F", "/"), "/rules/branches/"+base) {
				return &sandbox.Fault{Effect: sandbox.ServerError, Status: status}
			}
			return nil
		}
		if status == http.StatusForbidden {
			w.forbidden = base
		}
		return func() { w.lasting, w.forbidden = nil, "" }
	}
}

// afflictOneBase has a fault last on a base with a queue, until the others have landed all that they can.
func (t tale) afflictOneBase() {
	t.dice = t.bases
	bases, fault := []string{actors.Base, release, stable}, pick(t.dice, afflictions...)
	t.Shuffle(len(bases), func(i, j int) { bases[i], bases[j] = bases[j], bases[i] })
	t.proposeFor(bases[0])
	p := t.open(t.somewhere(""), actors.Proposal{Base: bases[1]})
	t.consent(p)
	t.drewFor(ofBases, "queued while another base "+fault.name, p)
	t.say("%s %s", bases[0], fault.name)
	t.outlast(bases[0], fault.affliction)
}

func (w *world) outlast(base string, fault affliction) {
	w.afflicted = true
	cure := fault(w, base)
	w.settle(w.serve, func() []error { return w.checker.HeldUp(base) })
	w.say("%s is cured", base)
	cure()
	w.pass(fixture.CITime)
}
