package checks

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Policy is what a base's config and rules ask of CI. Every check of the rules must pass somewhere, since a bypass
// would carry a landing past it: on each head if PRChecks names it, and otherwise on the trial.
type Policy struct {
	Checks, Workflows, PRChecks, AllowSkipped []string
	Rules                                     []queue.Requirement
	Landing                                   queue.LandingMode
	LeftOut                                   []queue.Requirement // of one trial, by their path filters
	Form                                      queue.Form          // of that trial
}

// OnTrials is what a trial waits for, if no filter leaves anything out.
func (p Policy) OnTrials() Options {
	o := Options{Required: named(p.Checks), AllowSkipped: p.AllowSkipped}
	for _, file := range p.Workflows {
		o.Required = append(o.Required, queue.Requirement{Name: file, Workflow: true})
	}
	_, others := p.split()
	switch {
	case len(o.Required) > 0:
		return o.withRules(others)
	case len(others) > 0:
		o.Required = others
	default: // or nothing would be tested
		o.Required = p.rules()
	}
	return o
}

// OnTrial is what one trial waits for. What it was not to get counts if it reports all the same: a check that was
// left out, and on the commit that lands one of the heads, as GitHub would count it there.
func (p Policy) OnTrial(signals []queue.Signal) Options {
	absent := func(r queue.Requirement) bool { return len(newest(r, signals)) == 0 }
	ofHeads, _ := p.split()
	o := p.OnTrials().withRules(slices.DeleteFunc(ofHeads, func(r queue.Requirement) bool {
		return p.Form == queue.OneCommit || absent(r)
	}))
	o.Required = slices.DeleteFunc(o.Required, func(r queue.Requirement) bool { return p.leavesOut(r) && absent(r) })
	return o
}

func (p Policy) leavesOut(r queue.Requirement) bool { return slices.ContainsFunc(p.LeftOut, r.Is) }

// OnHeads is what must pass on a pull request's own head.
func (p Policy) OnHeads() Options {
	ofHeads, _ := p.split()
	if p.Landing == queue.API { // the merge endpoint looks for all of them there
		ofHeads = p.rules()
	}
	return Options{Required: named(p.PRChecks), AllowSkipped: p.AllowSkipped}.withRules(ofHeads)
}

// Origin is where a check passed, when the queue repeats that pass as a status.
type Origin int

// The origins.
const (
	DispatchedJob Origin = iota // on the trial, in a run whose jobs branch rules ignore
	EveryHead
	TheQueue          // the rules ask for its own status
	SameTree          // on the one commit that stood for this one
	SkippedOnSameTree // which the rules take for a pass
	Nowhere           // its path filter does not match
)

// Copy is a status that the rules will look for on a landing commit.
type Copy struct {
	Name, URL string
	From      Origin
}

// Copies lists the statuses that a passed trial lacks on the commit that lands, for members whose own checks have
// passed. The signals are those on its tip, which is that commit unless the form is OneCommit.
func (p Policy) Copies(signals []queue.Signal) (copies []Copy) {
	apart, awaited := p.Form == queue.OneCommit, p.OnTrials().Required
	for _, r := range Results(Options{Required: p.Rules}, signals) {
		has := func(source queue.Source, event string) bool {
			return slices.ContainsFunc(signals, func(s queue.Signal) bool {
				return s.Source == source && s.Event == event && strings.EqualFold(s.Name, r.Name)
			})
		}
		passed := r.Outcome == queue.OutcomeSuccess || r.Outcome == queue.OutcomeSkipped
		copied := slices.ContainsFunc(copies, func(c Copy) bool { return strings.EqualFold(c.Name, r.Name) })
		switch {
		case copied, !apart && has(queue.FromStatus, ""):
		case strings.EqualFold(r.Name, stored.HeadContext):
			copies = append(copies, Copy{r.Name, r.URL, TheQueue})
		case stored.OwnContext(r.Name):
		case queue.HasFold(p.PRChecks, r.Name) &&
			(r.Outcome == queue.OutcomeMissing || apart && !slices.ContainsFunc(awaited, r.Is)):
			copies = append(copies, Copy{Name: r.Name, From: EveryHead})
		case r.Outcome == queue.OutcomeMissing && p.leavesOut(r.Requirement):
			copies = append(copies, Copy{r.Name, r.URL, Nowhere})
		case r.Outcome == queue.OutcomeSkipped && apart:
			copies = append(copies, Copy{r.Name, r.URL, SkippedOnSameTree})
		case passed && apart:
			copies = append(copies, Copy{r.Name, r.URL, SameTree})
		case passed && has(queue.FromCheckRun, "workflow_dispatch"):
			copies = append(copies, Copy{r.Name, r.URL, DispatchedJob})
		}
	}
	return copies
}

// rules leaves out the queue's own statuses.
func (p Policy) rules() (rules []queue.Requirement) {
	for _, r := range p.Rules {
		if !stored.OwnContext(r.Name) {
			r.ByRule = !queue.HasFold(p.Checks, r.Name)
			rules = append(rules, r)
		}
	}
	return rules
}

// split returns the rules' checks that must pass on heads, and those that must pass on trials.
func (p Policy) split() (ofHeads, others []queue.Requirement) {
	for _, r := range p.rules() {
		if queue.HasFold(p.PRChecks, r.Name) {
			ofHeads = append(ofHeads, r)
		}
		if !queue.HasFold(p.PRChecks, r.Name) || queue.HasFold(p.Checks, r.Name) {
			others = append(others, r)
		}
	}
	return ofHeads, others
}

// withRules adds the checks of branch rules, which pass when skipped, as on GitHub. A check that is required already
// keeps its own terms, and is added again only if the rule pins it to another App.
func (o Options) withRules(rules []queue.Requirement) Options {
	o.Required, o.AllowSkipped = slices.Clone(o.Required), slices.Clone(o.AllowSkipped)
	for _, r := range rules {
		namesake := func(have queue.Requirement) bool { return !have.Workflow && strings.EqualFold(have.Name, r.Name) }
		if !slices.ContainsFunc(o.Required, namesake) {
			o.AllowSkipped = append(o.AllowSkipped, r.Name)
		}
		covers := func(have queue.Requirement) bool { return namesake(have) && (r.App == 0 || r.App == have.App) }
		if !slices.ContainsFunc(o.Required, covers) {
			o.Required = append(o.Required, r)
		}
	}
	return o
}

func named(names []string) (all []queue.Requirement) {
	for _, name := range names {
		all = append(all, queue.Requirement{Name: name})
	}
	return all
}
