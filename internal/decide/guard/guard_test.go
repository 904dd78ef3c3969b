package guard_test

import (
	"cmp"
	"maps"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/guard"
	"github.com/submitqueue/submit-queue/internal/kube/owners"
)

// texts are files by path. These texts stand for what is no regular file.
type texts map[string]string

const gone, link, folder = "(gone)", "(link)", "(folder)"

func files(layers ...texts) guard.Files {
	all, out := texts{}, guard.Files{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	types := map[string]guard.Type{link: guard.Link, folder: guard.Folder}
	for name, text := range all {
		if text != gone {
			out[name] = guard.File{Type: cmp.Or(types[text], guard.Regular), Data: []byte(text)}
		}
	}
	return out
}

// expect compares a breach with the start of "PATH: DETAIL". Nothing stands for none.
func expect(t *testing.T, name string, breach *guard.Breach, want string) {
	t.Helper()
	got := ""
	if breach != nil {
		got = breach.Path + ": " + breach.Detail
	}
	if !strings.HasPrefix(got, want) || want == "" && got != "" {
		t.Errorf("%s: got %q, want %q", name, got, want)
	}
}

func TestOwners(t *testing.T) {
	const aliases, bad = owners.AliasesPath, "approvers: [a"
	start := texts{
		"OWNERS": "approvers: [leads]", "a/OWNERS": "labels: [x]\nreviewers: [team]",
		aliases: "aliases: {leads: [ann], team: [tom], spare: [sam]}",
	}
	for name, c := range map[string]struct {
		base, change texts
		head, want   string
	}{
		"a sound edit": {change: texts{"a/OWNERS": gone, "b/OWNERS": "", aliases: "aliases: {leads: [bob], x: {}}"}},
		"bad aliases":  {change: texts{aliases: "aliases:\n  a: [b"}, want: "OWNERS_ALIASES: OWNERS_ALIASES:2: "},
		"a bad file":   {change: texts{"b/c/OWNERS": "\n" + bad}, want: "b/c/OWNERS: b/c/OWNERS:2: "},
		"too large": {change: texts{"a/OWNERS": strings.Repeat("#", 300<<10)},
			want: "a/OWNERS: a/OWNERS:1: the file is larger"},
		"a link": {change: texts{"b/OWNERS": link}, want: "b/OWNERS: b/OWNERS is not a regular file"},
		"a folder for it": {change: texts{aliases: folder},
			want: "OWNERS_ALIASES: OWNERS_ALIASES is not a regular file"},
		"a new folder": {change: texts{"b/OWNERS": folder}},
		"no aliases":   {change: texts{aliases: gone}, want: `OWNERS: OWNERS:1: the alias "leads" would be gone`},
		"one alias less": {change: texts{aliases: "aliases: {leads: [ann]}"},
			want: `a/OWNERS: a/OWNERS:2: the alias "team"`},
		"an alias that the base has dropped": {change: texts{"b/OWNERS": "approvers: [old]"},
			head: "aliases: {old: [olga]}",
			want: `b/OWNERS: b/OWNERS:1: the alias "old"`},
		"a name that dangled before": {base: texts{"b/OWNERS": "approvers: [old]"},
			change: texts{"b/OWNERS": "approvers: [old, bob]"}, head: "aliases: {old: [olga]}"},
		"an alias for its namesake": {base: texts{aliases: "aliases: {leads: [leads]}"}, change: texts{aliases: gone}},
		"an alias that outgrows a file": {base: texts{"a/OWNERS": "approvers: [" + strings.Repeat("team,",
			15_000) + "]", aliases: "aliases: {team: []}"},
			change: texts{aliases: "aliases: {team: [a, b]}"}, want: "a/OWNERS: a/OWNERS:1: more than"},
		"no root": {change: texts{"OWNERS": gone}, want: "OWNERS: OWNERS:1: it would name no approver"},
		"nobody leads": {change: texts{aliases: "aliases: {leads: {}, team: [tom]}"},
			want: "OWNERS: OWNERS:1: it would name no"},
		"never had a root": {base: texts{"OWNERS": gone}, change: texts{"a/OWNERS": ""}},

		"one repair of two": {base: texts{"a/OWNERS": bad, "b/OWNERS": bad},
			change: texts{"a/OWNERS": "approvers: [a]"}},
		"repaired aliases": {base: texts{aliases: "[", "b/OWNERS": bad}, change: texts{aliases: start[aliases]}},
		"beside bad aliases": {base: texts{aliases: "["}, change: texts{"b/OWNERS": "approvers: [team]"},
			head: start[aliases]},
		"a repair that fails": {base: texts{"a/OWNERS": bad}, change: texts{"a/OWNERS": bad + ", b"},
			want: "a/OWNERS: a/OWNERS:1: "},
	} {
		change := guard.Change{Before: files(start, c.base), After: files(start, c.base, c.change)}
		change.HeadAliases = []byte(c.head)
		expect(t, name, guard.Rules{Owners: true}.Check(change), c.want)
		expect(t, name+", without owners", guard.Rules{}.Check(change), "")
	}
}

func TestOwnersAreGuardedOnceTheyAreTurnedOn(t *testing.T) {
	const cfg, aliases, off, on = config.Path, owners.AliasesPath, "checks: [ci]", "checks: [ci]\nowners: true"
	start := texts{cfg: off, "OWNERS": "approvers: [ann]"}
	now, err := config.Parse(cfg, []byte(off))
	if err != nil {
		t.Fatal(err)
	}
	rules := guard.Rules{Setup: &guard.Setup{Base: "main", Config: now, Parse: config.Parse}}
	for name, c := range map[string]struct {
		base, change texts
		want         string
	}{
		"sound files":             {change: texts{cfg: on}},
		"left off":                {change: texts{cfg: off + "\nmax-batch: 2", aliases: "["}},
		"broken by the change":    {change: texts{cfg: on, aliases: "["}, want: aliases + ": "},
		"broken before":           {base: texts{"a/OWNERS": "["}, change: texts{cfg: on}, want: "a/OWNERS: "},
		"on earlier in the batch": {base: texts{cfg: on}, change: texts{aliases: "["}, want: aliases + ": "},
		"the root goes":           {change: texts{cfg: on, "OWNERS": gone}, want: "OWNERS: "},
	} {
		change := guard.Change{Before: files(start, c.base), After: files(start, c.base, c.change)}
		expect(t, name, rules.Check(change), c.want)
	}
}

func TestSetup(t *testing.T) {
	const (
		cfg, own, other = config.Path, ".github/workflows/queue.yml", ".github/workflows/other.yml"
		nothing         = ": nothing would be required to pass on main"
		byHand          = "on: push\njobs: {q: {runs-on: x, steps: [{run: submit-queue run}]}}"
	)
	with := func(inputs string) string {
		return "on: push\njobs:\n  q: {runs-on: x, steps: [{uses: o/submit-queue@v1, with: {" + inputs + "}}]}"
	}
	const third = ".github/workflows/third.yml"
	on := func(events string) string { return strings.Replace(with("wait: 0"), "push", events, 1) }
	wakes := func(name string) string {
		return "on: push\njobs: {wake-submit-queue: {steps: [run: gh workflow run " + name + "]}}"
	}
	woken := texts{own: on("workflow_dispatch"), third: wakes("queue.yml")}
	start := texts{cfg: "checks: [ci]\nowners: true", own: with("wait: 0"), "OWNERS": "approvers: [ann]"}
	for name, c := range map[string]struct {
		base, change texts
		local, input string // the run's --config and --checks
		rules        bool
		want         string
	}{
		"a sound edit": {change: texts{cfg: "workflows: [other.yml]", other: byHand}},
		"a bad key":    {change: texts{cfg: "\nchekcs: [ci]"}, want: cfg + ": " + cfg + ":2:"},
		"a link":       {change: texts{cfg: link}, want: cfg + ": " + cfg + " is not a regular file"},
		"no checks":    {change: texts{cfg: "max-batch: 2"}, want: cfg + nothing},
		"no checks for main": {change: texts{cfg: "checks: [ci]\nbranches: {main: {checks: []}}"}, input: "ci",
			want: cfg + nothing},
		"no config":            {change: texts{cfg: gone}, want: cfg + nothing},
		"the rules have some":  {change: texts{cfg: gone}, rules: true},
		"the inputs have some": {change: texts{cfg: gone}, input: "ci"},
		"no such workflow": {change: texts{cfg: "workflows: [cl.yml]"},
			want: cfg + `: it requires the workflow "cl.yml"`},
		"required before": {base: texts{cfg: "workflows: [org.yml]"}, change: texts{cfg: "workflows: org.yml"}},

		"a required one goes": {base: texts{cfg: "workflows: [other.yml]", other: byHand}, change: texts{other: gone},
			want: other + ": " + other + " is a required workflow"},
		"or becomes a link": {base: texts{cfg: "workflows: [other.yml]", other: byHand}, change: texts{other: link},
			want: other + ": "},
		"one that the inputs require": {base: texts{own: with("workflows: other.yml"), other: byHand},
			change: texts{other: gone}, want: other + ": "},
		"it goes with the setting": {base: texts{cfg: "workflows: [other.yml]", other: byHand},
			change: texts{cfg: "checks: [ci]", other: gone}},
		"another goes": {base: texts{other: byHand}, change: texts{other: gone}},

		"a config elsewhere":   {local: "/etc/queue.yml", change: texts{cfg: gone}},
		"an unread bad config": {local: "/etc/queue.yml", change: texts{cfg: "["}, want: cfg + ": "},
		"a checked-out config": {local: "./q.yml", base: texts{"q.yml": "checks: [ci]"},
			change: texts{"q.yml": ""}, want: "q.yml" + nothing},
		"a checked-out config goes": {local: "q.yml", base: texts{"q.yml": "checks: [ci]"},
			change: texts{"q.yml": gone}, want: "q.yml: q.yml is"},

		"checks move to the inputs": {change: texts{cfg: gone, own: with("checks: ci")}},
		"to an expression":          {change: texts{cfg: gone, own: with("checks: '${{ vars.CI }}'")}},
		"to another config":         {change: texts{cfg: gone, own: with("config: q.yml")}},
		"the input goes": {base: texts{cfg: gone, own: with("checks: ci")}, input: "ci",
			change: texts{own: with("wait: 0")}, want: own + nothing},
		"a bad input":     {change: texts{own: with("workflows: ci.txt")}, want: own + ": " + own + ":3: workflows"},
		"bad YAML":        {change: texts{own: "on: push\njobs: [a"}, want: own + ": " + own + ": line "},
		"an empty file":   {change: texts{own: ""}, want: own + ": " + own + ": line "},
		"a linked one":    {change: texts{own: link}, want: own + ": " + own + " is not a regular file"},
		"a newer key":     {change: texts{own: with("wait: 0") + "\nnovelty: true"}},
		"another's YAML":  {change: texts{other: "["}},
		"deleted":         {change: texts{own: gone}, want: own + ": no workflow would be left"},
		"renamed":         {change: texts{own: gone, other: with("wait: 1m")}},
		"renamed, unread": {base: texts{own: byHand}, change: texts{own: gone, other: byHand}},
		"renamed to text": {change: texts{own: gone, other + ".txt": start[own]}, want: own + ": no workflow"},
		"a team leaves":   {change: texts{own: gone, cfg: gone, "OWNERS": gone}},

		"renamed under a waking job": {base: woken, change: texts{own: gone, other: woken[own]},
			want: own + ": " + own + " would be gone, so the job wake-submit-queue at " + third + ":2"},
		"renamed with it": {base: woken, change: texts{own: gone, other: woken[own], third: wakes("other.yml")}},
		"deaf to it":      {base: woken, change: texts{own: on("push")}, want: own + ": " + own + " would have no"},
		"wanting an input": {base: woken, change: texts{own: on("{workflow_dispatch: {inputs: {a: {required: true}}}}")},
			want: own + ": " + own + " would require an input"},
		"deaf before":          {base: texts{third: wakes("queue.yml")}, change: texts{own: on("issues")}},
		"only a waker is left": {base: woken, change: texts{own: gone}, want: own + ": no workflow would be left"},
		"the schedule goes":    {base: woken, change: texts{third: gone}},
		"a team leaves it":     {base: woken, change: texts{own: gone, cfg: gone, "OWNERS": gone}},

		"owners go with the setting": {change: texts{cfg: "checks: [ci]", "OWNERS": gone}},
		"owners go without it": {change: texts{cfg: "checks: ci\nowners: true", "OWNERS": gone},
			want: "OWNERS: "},
	} {
		change := guard.Change{Before: files(start, c.base), After: files(start, c.base, c.change)}
		now, err := config.Parse(cmp.Or(c.local, cfg), change.Before[cfg].Data)
		if err != nil || now.Override("checks", c.input) != nil {
			t.Fatal(name, err)
		}
		setup := guard.Setup{Base: "main", Config: now, Workflow: "queue.yml", RuleChecks: c.rules, Parse: config.Parse}
		expect(t, name, guard.Rules{Setup: &setup, Owners: true}.Check(change), c.want)
	}
}
