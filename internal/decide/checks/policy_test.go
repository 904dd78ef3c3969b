package checks_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	q "github.com/submitqueue/submit-queue/internal/queue"
)

func names(o checks.Options) string {
	var all []string
	for _, r := range o.Required {
		all = append(all, strings.TrimSuffix(fmt.Sprintf("%s@%d", r.Name, r.App), "@0"))
	}
	return strings.Join(all, " ")
}

func TestEveryCheckOfTheRulesMustPassSomewhere(t *testing.T) {
	rules := []q.Requirement{{Name: "ci"}, {Name: "cla"}, {Name: "submit-queue"}}
	ci, cla := []string{"ci"}, []string{"CLA"}
	for name, c := range map[string]struct {
		policy        checks.Policy
		trials, heads string
	}{
		"the rules alone":                  {checks.Policy{Rules: rules}, "ci cla", ""},
		"the config names fewer":           {checks.Policy{Rules: rules, Checks: ci}, "ci cla", ""},
		"a workflow":                       {checks.Policy{Rules: rules, Workflows: []string{"ci.yml"}, PRChecks: cla}, "ci.yml ci", "CLA"},
		"the rules less pr-checks":         {checks.Policy{Rules: rules, PRChecks: cla}, "ci", "CLA"},
		"pr-checks would leave none":       {checks.Policy{Rules: rules[:1], PRChecks: ci}, "ci", "ci"},
		"landing by API":                   {checks.Policy{Rules: rules, PRChecks: cla, Landing: q.API}, "ci", "CLA ci"},
		"a pin outlasts the config's name": {checks.Policy{Rules: []q.Requirement{{Name: "ci", App: 7}}, Checks: ci, PRChecks: ci}, "ci ci@7", "ci ci@7"},
	} {
		if trials, heads := names(c.policy.OnTrials()), names(c.policy.OnHeads()); trials != c.trials || heads != c.heads {
			t.Errorf("%s: trials need %q and heads %q, want %q and %q", name, trials, heads, c.trials, c.heads)
		}
	}
}

func TestOnlyAPassIsCopied(t *testing.T) {
	p := checks.Policy{PRChecks: []string{"cla"}, Rules: []q.Requirement{{Name: "build"}, {Name: "cla"}}}
	dispatched := func(o q.Outcome) q.Signal {
		s := job("ci.yml", 1, "build", o)
		s.Event = "workflow_dispatch"
		return s
	}
	build, cla := checks.Copy{Name: "build", From: checks.DispatchedJob}, checks.Copy{Name: "cla", From: checks.EveryHead}
	for name, c := range map[string]struct {
		signals []q.Signal
		want    []checks.Copy
	}{
		"a dispatched job":         {[]q.Signal{dispatched(q.OutcomeSuccess)}, []checks.Copy{build, cla}},
		"one that failed":          {[]q.Signal{dispatched(q.OutcomeFailure)}, []checks.Copy{cla}},
		"a job that the rules see": {[]q.Signal{job("ci.yml", 1, "build", q.OutcomeSuccess)}, []checks.Copy{cla}},
		"never over a status":      {[]q.Signal{status("cla", q.OutcomeFailure)}, nil},
	} {
		if got := p.Copies(c.signals); !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

func TestWhatIsLeftOutCountsOnlyIfItReports(t *testing.T) {
	p := checks.Policy{Workflows: []string{"a.yml", "b.yml"}, Rules: []q.Requirement{{Name: "test-a"}, {Name: "test-b"}},
		LeftOut: []q.Requirement{{Name: "b.yml", Workflow: true}, {Name: "TEST-B"}}}
	passed := []q.Signal{run("a.yml", 1, q.OutcomeSuccess), job("a.yml", 1, "test-a", q.OutcomeSuccess)}
	if got := names(p.OnTrial(passed)); got != "a.yml test-a" {
		t.Errorf("it waits for %s", got)
	}
	if got := names(p.OnTrial(append(passed, run("b.yml", 2, q.OutcomePending)))); got != "a.yml b.yml test-a" {
		t.Errorf("once b.yml has started, it waits for %s", got)
	}
	unneeded := checks.Copy{Name: "test-b", From: checks.Nowhere}
	for form, want := range map[q.Form][]checks.Copy{
		q.Exact: {unneeded}, q.OneCommit: {{Name: "test-a", From: checks.SameTree}, unneeded},
	} {
		p.Form = form
		if got := p.Copies(passed); !slices.Equal(got, want) {
			t.Errorf("%s: %v, want %v", form, got, want)
		}
	}
}

func TestACheckOfHeadsDoesNotCountOnTheOneCommit(t *testing.T) {
	p := checks.Policy{Checks: []string{"ci"}, PRChecks: []string{"cla"}, Rules: []q.Requirement{{Name: "cla"}}, Form: q.OneCommit}
	red := []q.Signal{status("cla", q.OutcomeFailure)}
	if got := p.Copies(red); names(p.OnTrial(red)) != "ci" || !slices.Equal(got, []checks.Copy{{Name: "cla", From: checks.EveryHead}}) {
		t.Errorf("it waits for %s, and copies %v", names(p.OnTrial(red)), got)
	}
}

func TestARulesCheckIsLateTenMinutesAfterTheRest(t *testing.T) {
	started := time.Unix(1e9, 0)
	passed := status("ci", q.OutcomeSuccess)
	passed.At = started.Add(time.Hour)
	o := checks.Policy{Checks: []string{"ci"}, Rules: []q.Requirement{{Name: "cla"}}}.OnTrials()
	for name, c := range map[string]struct {
		signals []q.Signal
		age     time.Duration
		late    bool
	}{
		"nine minutes":              {[]q.Signal{passed}, 69 * time.Minute, false},
		"ten minutes":               {[]q.Signal{passed}, 70 * time.Minute, true},
		"the rest is still running": {[]q.Signal{status("ci", q.OutcomePending)}, 70 * time.Minute, false},
		"a run may yet report it":   {[]q.Signal{passed, run("ci.yml", 1, q.OutcomePending)}, 70 * time.Minute, false},
		"it has started":            {[]q.Signal{passed, status("cla", q.OutcomePending)}, 70 * time.Minute, false},
	} {
		j := checks.Judge(o, c.signals, started, started.Add(c.age), 2*time.Hour)
		if j.State != q.Running || j.Results[0].Late || j.Results[1].Late != c.late {
			t.Errorf("%s: %+v", name, j)
		}
	}
}
