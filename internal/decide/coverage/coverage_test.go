package coverage_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/decide/coverage"
	"github.com/submitqueue/submit-queue/internal/queue"
)

func job(id, keys string) string {
	return fmt.Sprintf("  %s: {runs-on: x, %s steps: [{uses: actions/checkout@v5}, {run: make test}]}\n", id, keys)
}

const anyEvent = "on: [pull_request, workflow_dispatch]\njobs:\n"

var texts = map[string]string{
	"plain.yml":  anyEvent + job("unit", ""),
	"pushed.yml": "on: [pull_request, push]\njobs:\n" + job("pushed", ""),
	"server.yml": "on: {pull_request: {paths: [server/**]}, push: {paths: [server/go.mod]}, workflow_dispatch: }\njobs:\n" + job("server", ""),
	"picks.yml": anyEvent + "  scan: {runs-on: x, steps: [{uses: dorny/paths-filter@v3}]}\n" +
		job("test", "needs: scan, if: needs.scan.outputs.code,") + job("nightly", "continue-on-error: true,") + job("alarm", "needs: test, if: failure(),"),
	"always.yml":  "on: {pull_request: {paths: [a]}, push: , workflow_dispatch: }\njobs:\n" + job("always", "if: github.event_name != 'workflow_dispatch',"),
	"skips.yml":   anyEvent + job("suite", "if: github.event_name == 'pull_request',"),
	"gated.yml":   "on: {pull_request: {paths: [site/**]}, workflow_dispatch: }\njobs:\n" + job("site", "if: github.event_name == 'pull_request',"),
	"release.yml": "on: {push: {branches: [main], paths: [VERSION]}, workflow_dispatch: {inputs: {Base-SHA: , full: , other: }}}\njobs:\n" + job("release", ""),
}

func workflows(replaced ...string) actions.Set {
	all := map[string][]byte{}
	for name, text := range texts {
		all[name] = []byte(text)
	}
	for pair := range slices.Chunk(replaced, 2) {
		all[pair[0]] = []byte(pair[1])
	}
	return actions.Parse(all)
}

func change(paths ...string) coverage.Change {
	return coverage.Change{Before: workflows(), After: workflows(), Paths: paths}
}

// setup is for an App's token, unless the config opens with "# actions".
func setup(t *testing.T, yaml string, rules ...queue.Requirement) coverage.Setup {
	t.Helper()
	file, err := config.Parse("config", []byte(strings.ReplaceAll(yaml, "; ", "\n")))
	if err != nil {
		t.Fatal(err)
	}
	c := file.For("main", true)
	policy := checks.Policy{Checks: c.Checks, Workflows: c.Workflows, PRChecks: c.PRChecks, Rules: rules}
	s := coverage.Setup{Repository: "o/r", DefaultBranch: "main", Base: "main", Settings: c,
		Required: policy.OnTrials().Required, Dispatches: strings.HasPrefix(yaml, "# actions")}
	pins := queue.Map(queue.Filter(rules, func(r queue.Requirement) bool { return r.App != 0 }),
		func(r queue.Requirement) queue.Pin { return queue.Pin{Check: r} })
	s.Pinned = coverage.Pinned(s, pins, func(queue.RulesetID) bool { return false })
	return s
}

func TestTheForm(t *testing.T) {
	type rules = []queue.Requirement
	outside, actionsJob := rules{{Name: "circle", App: 7}}, rules{{Name: "test", App: queue.ActionsApp}}
	for _, c := range []struct {
		config string
		rules  rules
		want   string
	}{
		{"workflows: plain.yml", nil, "exact whole"},
		{"workflows: plain.yml", rules{{Name: "unit"}}, "exact whole"},
		{"checks: pushed", nil, "exact whole"},
		{"# actions; checks: pushed", nil, "one-commit unknown"},
		{"checks: unit", nil, "one-commit unknown"},
		{"workflows: plain.yml", rules{{Name: "circle"}}, "one-commit unknown"},
		{"workflows: gone.yml", nil, "one-commit unknown"},
		{"workflows: [plain.yml, picks.yml]", nil, "one-commit selective"},
		{"workflows: server.yml", nil, "one-commit selective"},
		{"checks: ci; check-paths: {CI: src}", nil, "one-commit selective"},
		{"workflows: picks.yml; checks: ci; trial: exact", nil, "exact whole"},
		{"workflows: server.yml; trial: exact", nil, "exact selective"},
		{"workflows: plain.yml; trial: one-commit", nil, "one-commit unknown"},

		{"workflows: plain.yml", outside, "exact unknown"},
		{"workflows: picks.yml", outside, "exact selective alone"},
		{"workflows: plain.yml; trial: one-commit", outside, "exact unknown alone"},
		{"workflows: picks.yml; method: rebase", outside, " selective alone"},
		{"workflows: picks.yml; landing: api", outside, "one-commit selective"},
		{"workflows: picks.yml; pr-checks: circle", outside, "exact selective alone"},
		{"workflows: picks.yml", actionsJob, "exact selective alone"},
		{"# actions; workflows: picks.yml", actionsJob, "one-commit selective"},
	} {
		choice := setup(t, c.config, c.rules...).Form(workflows())
		got := fmt.Sprint(choice.Form, " ", []string{"whole", "unknown", "selective"}[choice.CI], map[bool]string{true: " alone"}[choice.Alone])
		if got != c.want {
			t.Errorf("%s with %v: got %q, want %q", c.config, c.rules, got, c.want)
		}
	}
}

func TestAMemberThatMakesCISelectiveChangesItsOwnTrial(t *testing.T) {
	c := change(".github/workflows/plain.yml")
	c.After = workflows("plain.yml", texts["picks.yml"])
	r := queue.Record{Members: []queue.Member{{Pull: 1}, {Pull: 2}}}
	if shape := setup(t, "workflows: plain.yml").Shape(r, c); shape.Form != queue.OneCommit || !shape.Record.Selective {
		t.Errorf("got %+v", shape)
	}
	pinned := setup(t, "workflows: plain.yml", queue.Requirement{Name: "unit", App: queue.ActionsApp})
	if o := pinned.Shape(r, c).Obstacle; o == nil || o.Kind != queue.ConflictsWithMates {
		t.Errorf("under a pin, got %+v", o)
	}
}

func TestWhatAppliesAndWhatIsDispatched(t *testing.T) {
	for _, c := range []struct {
		config, path        string
		rule                queue.Requirement
		leftOut, dispatched string
	}{
		{config: "# actions; workflows: [server.yml, plain.yml]", path: "site/x", leftOut: "server.yml", dispatched: "plain.yml"},
		{config: "# actions; workflows: server.yml", path: "server/x", dispatched: "server.yml"},
		{config: "# actions; workflows: server.yml", path: ".github/workflows/server.yml", dispatched: "server.yml"},
		{config: "# actions; workflows: server.yml", path: "x", rule: queue.Requirement{Name: "server"}, leftOut: "server.yml server"},
		{config: "# actions; workflows: server.yml", path: "x", rule: queue.Requirement{Name: "circle"}, leftOut: "server.yml"},
		{config: "# actions; workflows: server.yml", path: "x", rule: queue.Requirement{Name: "server", App: 7}, leftOut: "server.yml"},
		{config: "# actions; workflows: gone.yml", path: "x", dispatched: "gone.yml"},
		{config: "workflows: [server.yml, pushed.yml]", path: "server/go.mod"},
		{config: "workflows: [server.yml, pushed.yml]", path: "server/x", dispatched: "server.yml"},
		{config: "workflows: always.yml", path: "x"},
		{config: "checks: server", path: "server/x", dispatched: "server.yml"},
		{config: "checks: server", path: "x", leftOut: "server"},
		{config: "checks: [a, b]; check-paths: {a: src, B: ['**', '!src']}", path: "src/deep/x", leftOut: "b"},
		{config: "checks: a; check-paths: {a: src}", path: "srcs", leftOut: "a"},
		{config: "checks: a; check-paths: {a: src}", path: "x", rule: queue.Requirement{Name: "a", App: 7}},
	} {
		s := setup(t, c.config, queue.Filter([]queue.Requirement{c.rule}, func(r queue.Requirement) bool { return r.Name != "" })...)
		r := s.Shape(queue.Record{}, change(c.path)).Record
		leftOut := strings.Join(queue.Map(r.LeftOut, func(r queue.Requirement) string { return r.Name }), " ")
		if dispatched := strings.Join(s.ToDispatch(r, change(c.path)), " "); leftOut != c.leftOut || dispatched != c.dispatched {
			t.Errorf("%+v: it leaves out %q and dispatches %q", c, leftOut, dispatched)
		}
	}
	huge := change()
	if huge.Unlisted = true; setup(t, "workflows: server.yml").LeftOut(huge) != nil {
		t.Error("a change too large to list leaves something out")
	}
}

func TestALateDispatchMustRunWhatThePushWouldHave(t *testing.T) {
	for name, want := range map[string]bool{"plain.yml": true, "pushed.yml": false, "always.yml": false, "gone.yml": false} {
		if got := setup(t, "workflows: "+name).MayDispatch(workflows().Find(name)); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestWhatAPassIsWorth(t *testing.T) {
	two := []queue.Member{{Pull: 1}, {Pull: 2}}
	server := []queue.Requirement{{Name: "server.yml", Workflow: true}}
	for name, c := range map[string]struct {
		config         string
		record         queue.Record
		shown, landing []string
		want           string
	}{
		"a true record":          {"workflows: server.yml", queue.Record{Exact: "x", LeftOut: server}, []string{"a"}, []string{"a"}, ""},
		"a false one":            {"workflows: server.yml", queue.Record{Exact: "x", LeftOut: server}, []string{"server/a"}, []string{"server/a"}, "left out server.yml"},
		"exact, plain CI":        {"workflows: plain.yml", queue.Record{Members: two}, []string{"a"}, []string{"b"}, ""},
		"exact, unknown CI":      {"checks: ci", queue.Record{Members: two}, nil, nil, ""},
		"exact, selective CI":    {"workflows: picks.yml", queue.Record{Members: two}, nil, nil, "only at its last commit"},
		"exact against the word": {"checks: ci; trial: one-commit", queue.Record{Members: two}, nil, nil, "only at its last commit"},
		"exact by the word":      {"workflows: picks.yml; trial: exact", queue.Record{Members: two}, nil, nil, ""},
		"a landed stem":          {"workflows: picks.yml", queue.Record{Exact: "x"}, []string{"a", "b"}, []string{"b"}, ""},
		"a stem taken back":      {"workflows: picks.yml", queue.Record{Exact: "x"}, []string{"b"}, []string{"a", "b"}, "takes back"},
	} {
		got := setup(t, c.config).Gap(c.record, change(c.shown...), change(c.landing...))
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAJobThatTrialsSkip(t *testing.T) {
	const skips, plain = ".github/workflows/skips.yml", ".github/workflows/plain.yml"
	for name, c := range map[string]struct {
		config, paths string
		after         []string
		want          queue.ObstacleKind
	}{
		"it is a fault":             {"workflows: skips.yml", "a", nil, queue.SkipsJob},
		"it is allowed":             {"workflows: skips.yml; allow-skipped: suite", "a", nil, ""},
		"it is a check of heads":    {"workflows: skips.yml; pr-checks: SUITE", "a", nil, ""},
		"its workflow is optional":  {"workflows: plain.yml", "a", nil, ""},
		"its filter does not match": {"workflows: gated.yml", "a", nil, ""},
		"its filter matches":        {"workflows: gated.yml", "site/a", nil, queue.SkipsJob},
		"a change to the config":    {"workflows: skips.yml", config.Path, nil, ""},
		"one to its workflow":       {"workflows: skips.yml", skips, nil, ""},
		"one to that and more":      {"workflows: skips.yml", skips + " a", nil, queue.SkipsJob},
		"one to another workflow":   {"workflows: [skips.yml, plain.yml]", plain, nil, queue.SkipsJob},
		"a cure and more":           {"workflows: skips.yml", skips + " a", []string{"skips.yml", texts["plain.yml"]}, ""},
		"a cure of one in two":      {"workflows: [skips.yml, gated.yml]", ".github/workflows/gated.yml", []string{"gated.yml", texts["plain.yml"]}, ""},
		"a new one":                 {"workflows: plain.yml", plain, []string{"plain.yml", texts["skips.yml"]}, queue.AddsSkippedJob},
		"a new one with its config": {"workflows: plain.yml", config.Path + " " + plain, []string{"plain.yml", texts["skips.yml"]}, ""},
	} {
		change := change(strings.Fields(c.paths)...)
		change.After = workflows(c.after...)
		var got queue.ObstacleKind
		if o := setup(t, "# actions; "+c.config).Obstacle(change); o != nil {
			got = o.Kind
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
	noForm := setup(t, "workflows: picks.yml; method: rebase", queue.Requirement{Name: "circle", App: 7})
	if o := noForm.Obstacle(change("a")); o == nil || o.Kind != queue.NoForm || noForm.Obstacle(change(config.Path)) != nil {
		t.Errorf("with no form, got %+v, or the config cannot be changed", o)
	}
}

func TestOnlyDecisiveFailuresGoToAControl(t *testing.T) {
	part := func(check string) queue.Part { return queue.Part{Workflow: "picks.yml", Check: check} }
	failed := []queue.Part{part("nightly"), part("test"), part("alarm"), {Check: "circle"}}
	s, c := setup(t, "workflows: picks.yml"), change()
	if got := s.Undo(queue.Undone{Failed: failed}, c); !slices.Equal(got.Failed, []queue.Part{part("test"), {Check: "circle"}}) || got.Blind {
		t.Error(got)
	}
	c.Before = workflows("picks.yml", strings.ReplaceAll(texts["picks.yml"], "make test", "nx affected"))
	if got := s.Undo(queue.Undone{Failed: failed}, c); !got.Blind {
		t.Error("a step that compares with the base may vouch")
	}
}

func TestAfterMerge(t *testing.T) {
	s := setup(t, "after-merge: [release.yml, plain.yml, gone.yml]")
	if got := s.Unneeded(change("a")); !slices.Equal(got, []string{"release.yml"}) || s.Unneeded(change("VERSION", "a")) != nil {
		t.Error(got)
	}
	in := coverage.Inputs{BaseSHA: "abc", BaseRef: "main", Pulls: []queue.Number{1, 2}}
	if got := in.For(workflows().Find("release.yml")); !maps.Equal(got, map[string]string{"Base-SHA": "abc", "full": "false"}) {
		t.Error(got)
	}
}
