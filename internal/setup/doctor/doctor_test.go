package doctor_test

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
	"github.com/submitqueue/submit-queue/internal/setup/doctor"
)

const (
	ciPath    = ".github/workflows/ci.yml"
	otherPath = ".github/workflows/other.yml"
	queuePath = ".github/workflows/queue.yml"

	triggers = `{pull_request: , workflow_dispatch: , push: {branches: [main, "submit-queue/**"]}}`
	// ciStops is found where trials do not run ci.yml.
	ciStops = "^warning.*ci.yml runs on a push to main, and would stop"
	asApp   = `app-id: 1, private-key: "${{ secrets.KEY }}"`
)

func flow(on, jobs string) string { return "name: CI\non: " + on + "\njobs: " + jobs + "\n" }

func runner(with string) string {
	return `on: {issue_comment: , workflow_dispatch: }
jobs:
  queue:
    concurrency: submit-queue
    environment: {name: queue, deployment: false}
    permissions: ` + doctor.Permissions() + `
    steps: [{uses: submitqueue/submit-queue@v1, with: {` + with + `}}]
`
}

func ruleset(branches, bypass, rules string) string {
	return fmt.Sprintf(`POST rulesets {"name": "R", "enforcement": "active", "bypass_actors": [%s], "conditions": {"ref_name": {"include": [%q]}}, "rules": [%s]}`, bypass, branches, rules)
}

func onMain(rules string) string { return ruleset("~DEFAULT_BRANCH", "", rules) }

func requires(check, more string) string {
	return fmt.Sprintf(`{"type": "required_status_checks", "parameters": {"required_status_checks": [%s]%s}}`, check, cmp.Or(more, `, "strict_required_status_checks_policy": false`))
}

const (
	pullRequestRule = `{"type": "pull_request", "parameters": {"allowed_merge_methods": ["squash"], "required_approving_review_count": 1, "dismiss_stale_reviews_on_push": false,
		"require_code_owner_review": false, "require_last_push_approval": false, "required_review_thread_resolution": false}}`
	appBypass = `{"actor_id": 1, "actor_type": "Integration", "bypass_mode": "always"}`
	classic   = `PUT branches/main/protection {"required_status_checks": {"strict": false, "contexts": ["test"]}, "enforce_admins": true, "restrictions": null, "required_pull_request_reviews": `
)

// setup is a healthy set-up with some things changed.
type setup struct {
	with, config, on, jobs string
	files                  sandboxtest.Files
	admin                  []string // requests by the owner, each with its body
	token                  string   // the doctor's; by default the owner's
}

func (s setup) start(t *testing.T) *sandboxtest.Hub {
	files := sandboxtest.Files{
		queuePath: runner(s.with), config.Path: cmp.Or(s.config, "workflows: ci.yml"),
		ciPath: flow(cmp.Or(s.on, triggers), cmp.Or(s.jobs, "{test: {}}")),
	}
	maps.Copy(files, s.files)
	hub := sandboxtest.New(t, files)
	for _, request := range s.admin {
		line, body, _ := strings.Cut(request, " {")
		hub.Must("owner", line, "{%s", body)
	}
	return hub
}

func examine(t *testing.T, hub *sandboxtest.Hub, as github.Options) string {
	t.Helper()
	return doctor.List(doctor.Faults(findings(t, hub, as)))
}

func findings(t *testing.T, hub *sandboxtest.Hub, as github.Options) []doctor.Finding {
	t.Helper()
	as.Repository, as.APIURL = hub.URLs().Repository, hub.URLs().API
	client, err := github.New(as)
	if err != nil {
		t.Fatal(err)
	}
	before := len(hub.Events(0))
	facts, err := doctor.Gather(t.Context(), doctor.Options{Client: client})
	if err != nil {
		t.Fatal(err)
	}
	if events := hub.Events(before); len(events) > 0 {
		t.Errorf("the doctor changed something: %v", events)
	}
	return doctor.Examine(facts)
}

// expect holds a list of findings to one pattern each, in order.
func expect(t *testing.T, list string, want ...string) {
	t.Helper()
	got := strings.SplitAfter(list, "\n\n")
	ok := len(got)-1 == len(want)
	for i := 0; ok && i < len(want); i++ {
		ok = regexp.MustCompile("(?s)" + want[i]).MatchString(got[i])
	}
	if !ok {
		t.Errorf("got\n%s\nwant %q", list, want)
	}
}

type cases map[string]struct {
	setup
	want []string
}

func (all cases) run(t *testing.T) {
	for name, c := range all {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expect(t, examine(t, c.start(t), github.Options{Token: cmp.Or(c.token, "owner")}), c.want...)
		})
	}
}

func finds(patterns ...string) []string { return patterns }

func TestTheQueuesWorkflow(t *testing.T) {
	edited := func(with, old, replacement string) sandboxtest.Files {
		return sandboxtest.Files{queuePath: strings.Replace(runner(with), old, replacement, 1)}
	}
	wakes := func(title string) sandboxtest.Files {
		files := edited(asApp+", wait: 0", "on: {", "on: {workflow_run: {workflows: ["+title+"], types: [completed]}, ")
		files[schedulePath] = schedule
		return files
	}
	cases{
		"healthy":             {setup{}, nil},
		"healthy as an App":   {setup{with: asApp}, nil},
		"inputs count":        {setup{with: "workflows: gone.yml"}, finds("^problem.*names gone.yml.*`ci.yml`", ciStops)},
		"no queue":            {setup{with: "command: doctor"}, finds("^problem.*No workflow runs the queue.*submit-queue init")},
		"bad config":          {setup{config: "max-trails: 2"}, finds(`^problem.*1:1: unknown key "max-trails"`)},
		"a permission":        {setup{files: edited("", "statuses: write", "statuses: read")}, finds("^problem: .*queue.yml:6.*lacks `statuses: write` [^`]*Fix")},
		"write-all":           {setup{files: edited("", doctor.Permissions(), "write-all")}, nil},
		"default permissions": {setup{files: edited("", "permissions:", "#")}, finds("^warning.*default permissions")},
		"cannot carry on":     {setup{files: edited("", ", workflow_dispatch: ", "")}, finds("^problem.*carry on.*workflow_dispatch")},
		"no concurrency":      {setup{files: edited("", "concurrency:", "#")}, finds("^warning.*concurrency: submit-queue")},
		"key in reach":        {setup{files: edited(asApp, "environment:", "#")}, finds("^warning.*read the queue's key")},
		"half an App":         {setup{with: "app-id: 1"}, finds("^problem.*both `app-id` and `private-key`")},
		"times without sense": {setup{with: "wait: 50, poll: 0"}, finds("^problem.*`wait: 50m`", "^problem.*`poll: 15s`")},
		"left on dry-run":     {setup{with: "dry-run: true"}, finds("^warning.*Remove `dry-run`")},
		"woken":               {setup{files: wakes("CI")}, nil},
		"woken by file name":  {setup{files: wakes("ci.yml")}, finds(`^problem.*Nothing wakes.*workflows: \["CI"\]`)},
	}.run(t)
}

func TestCI(t *testing.T) {
	other := func(on, jobs string) sandboxtest.Files {
		return sandboxtest.Files{otherPath: strings.Replace(flow(on, jobs), "CI", "Other", 1)}
	}
	const (
		onPulls = `{if: "github.event_name == 'pull_request'"}`
		ships   = "{ship: {steps: [run: npm publish]}}"
	)
	cases{
		"nothing to pass":        {setup{config: "approvals: 1"}, finds("^problem.*Neither `workflows` nor `checks`", ciStops)},
		"broken":                 {setup{on: "["}, finds("^problem.*cannot be read")},
		"no dispatch":            {setup{on: "[push, pull_request]"}, finds("^problem.*would not start.*Add `workflow_dispatch:`")},
		"a required input":       {setup{on: "{workflow_dispatch: {inputs: {env: {required: true}}}}"}, finds("^problem.*required input `env`")},
		"no push":                {setup{with: asApp, on: "{push: {branches: main}}"}, finds("^problem.*would not start.*Add `workflow_dispatch:`")},
		"an App dispatches too":  {setup{with: asApp, on: "[pull_request, workflow_dispatch]"}, nil},
		"a filter, dispatched":   {setup{with: asApp, on: "{push: {paths: [src]}, workflow_dispatch: }"}, nil},
		"a path filter":          {setup{with: asApp, on: "{push: {paths: [src]}}"}, finds("^problem.*path filter of `push:`.*Add `workflow_dispatch:`")},
		"a check not started":    {setup{config: "checks: test"}, finds("^problem.*`test` would never report.*Add ci.yml to `workflows`", ciStops)},
		"a matrix's bare name":   {setup{with: "checks: test", jobs: "{test: {strategy: {matrix: {os: [a]}}}}"}, finds(`^problem.*test \(\.\.\.\)`)},
		"an unheard-of check":    {setup{config: "checks: jenkins"}, finds("^warning.*No job is named `jenkins`", ciStops)},
		"all skipped":            {setup{jobs: "{test: " + onPulls + "}"}, finds("^problem.*Every job.*`workflow_dispatch` event")},
		"one skipped":            {setup{jobs: "{test: {}, e2e: " + onPulls + "}"}, finds("^problem.*`e2e` is skipped")},
		"one skipped on purpose": {setup{config: "{workflows: ci.yml, allow-skipped: e2e}", jobs: "{test: {}, e2e: " + onPulls + "}"}, nil},
		"one kept for bors":      {setup{jobs: `{test: {}, e2e: {if: "github.ref_name == 'staging' || github.ref_name == 'trying'"}}`}, finds("^problem.*`e2e` is skipped")},
		"one kept for a deploy":  {setup{on: "[push, workflow_dispatch]", jobs: `{test: {}, ship: {if: "github.ref_name == 'staging'"}}`}, nil},
		"a check skipped":        {setup{with: "checks: e2e", jobs: "{test: {}, e2e: " + onPulls + "}"}, finds("^problem.*`e2e` is skipped.*set every pull request aside")},
		"a check never run":      {setup{with: "checks: e2e", jobs: "{test: {}, e2e: {if: 'false'}}"}, finds("^problem.*required check `e2e` is skipped")},
		"publishes":              {setup{with: asApp, files: other("push", ships)}, finds("^problem: .*other.yml:3.*`ship` would publish.*npm publish")},
		"publishes from main":    {setup{with: asApp, files: other("{push: {branches: main}}", ships)}, nil},
		"publishes after CI":     {setup{with: asApp, files: other("{workflow_run: {workflows: [CI]}}", ships)}, finds(`^problem.*would publish.*branches-ignore: \["submit-queue/\*\*"\]`)},
		"a silenced deploy":      {setup{files: other("push", ships)}, finds("^warning.*Add other.yml to `after-merge`")},
		"after-merge unstarted":  {setup{with: "after-merge: other.yml", files: other("push", ships)}, finds("^problem.*would not run after a landing")},
		"trials cancel":          {setup{on: triggers + "\nconcurrency: {group: '${{ github.head_ref }}', cancel-in-progress: true}"}, finds("^problem: .*ci.yml:3.*cancels the one before")},
		"trials wait":            {setup{jobs: "{test: {concurrency: rig}}"}, finds("^problem.*one at a time")},
		"one trial at a time":    {setup{config: "{workflows: ci.yml, max-trials: 1}", jobs: "{test: {concurrency: rig}}"}, nil},
	}.run(t)
}

func TestRules(t *testing.T) {
	const api = "{workflows: ci.yml, landing: api, method: squash}"
	const squash = "{workflows: ci.yml, method: squash}"
	bypassed := []string{ruleset("~DEFAULT_BRANCH", appBypass, pullRequestRule)}
	one := func(request string) []string { return []string{request} }
	cases{
		"a pull request":         {setup{admin: one(onMain(pullRequestRule))}, finds(`^problem: the ruleset "R".*landing: api.*GITHUB_TOKEN cannot`)},
		"by the merge button":    {setup{config: api, admin: one(onMain(pullRequestRule))}, nil},
		"by another method":      {setup{config: "{workflows: ci.yml, landing: api}", admin: one(onMain(pullRequestRule))}, finds("^problem.*one of `squash`")},
		"a method turned off":    {setup{config: api, admin: one(`PATCH  {"allow_squash_merge": false}`)}, finds("^problem.*one of `merge`, `rebase`")},
		"a bypass, as the admin": {setup{with: asApp, config: squash, admin: bypassed}, nil},
		"a bypass, as the App":   {setup{with: asApp, config: squash, admin: bypassed, token: "app"}, nil},
		"a bypass, as a writer": {setup{with: asApp, config: squash, admin: bypassed, token: "alice"},
			finds("^warning.*cannot see whether")},
		"no bypass":          {setup{with: asApp, admin: one(onMain(pullRequestRule)), token: "app"}, finds("^problem.*bypass list")},
		"linear history":     {setup{admin: one(onMain(`{"type": "required_linear_history"}`))}, finds("^problem.*method: squash")},
		"signatures":         {setup{admin: one(onMain(`{"type": "required_signatures"}`))}, finds("^problem.*signing-key")},
		"signed":             {setup{with: "token: '${{ secrets.T }}', signing-key: '${{ secrets.S }}'", admin: one(onMain(`{"type": "required_signatures"}`))}, nil},
		"no updates":         {setup{config: api, admin: one(onMain(`{"type": "update"}`))}, finds("^problem.*Restrict updates")},
		"GitHub's queue":     {setup{admin: one(onMain(`{"type": "merge_queue"}`))}, finds("^problem.*Require merge queue")},
		"checks that report": {setup{admin: one(onMain(requires(`{"context": "test"}, {"context": "submit-queue"}`, "")))}, nil},
		"a pinned check":     {setup{admin: one(onMain(requires(`{"context": "test", "integration_id": 15368}`, "")))}, finds("^warning.*Any source")},
		"up to date":         {setup{config: api, admin: one(onMain(requires(`{"context": "test"}`, `, "strict_required_status_checks_policy": true`)))}, finds("^problem.*up to date")},
		"a check of pull requests": {setup{files: sandboxtest.Files{otherPath: flow("pull_request", "{title: {}}")}, admin: one(onMain(requires(`{"context": "title"}`, "")))},
			finds("^problem.*`title` would never report.*pr-checks")},
		"all branches": {setup{admin: one(ruleset("~ALL", "", `{"type": "creation"}, {"type": "deletion"}, {"type": "non_fast_forward"}`))},
			finds(`^problem.*creation, and restricts their deletion.*submit-queue/\*\*/\*`)},
		"branch names": {setup{admin: one(ruleset("~ALL", "", `{"type": "branch_name_pattern", "parameters": {"operator": "regex", "pattern": "^(main|feat/)"}}`))},
			finds("^problem.*refuses their names")},
		"classic checks":  {setup{admin: one(classic + "null}")}, nil},
		"classic reviews": {setup{admin: one(classic + `{"required_approving_review_count": 0}}`)}, finds(`^problem: the branch protection rule "main".*requires a pull request`)},
	}.run(t)
}

func TestChecksFromOutsideActions(t *testing.T) {
	hub := setup{config: "checks: [jenkins, cla, jenkinz]"}.start(t)
	hub.Must("owner", "POST statuses/"+hub.Commit("main", sandboxtest.Files{"a": "a"}), `{"context": "jenkins", "state": "success"}`)
	hub.Must("owner", "POST statuses/"+hub.Open("fix", sandboxtest.Files{"b": "b"}), `{"context": "cla", "state": "success"}`)
	expect(t, examine(t, hub, github.Options{Token: "alice"}), "^problem.*`jenkinz`.*seen on main: `jenkins`",
		"^warning.*`cla`, which seems to report only on pull requests.*from `checks` to `pr-checks`", ciStops)
}

func TestEachBaseHasItsOwnWorkflows(t *testing.T) {
	hub := setup{config: "{workflows: ci.yml, branches: release-*}"}.start(t)
	hub.Commit("release-1", sandboxtest.Files{ciPath: flow("pull_request", "{test: {}}")})
	hub.Commit("submit-queue", sandboxtest.Files{"a": "a"})
	expect(t, examine(t, hub, github.Options{Token: "alice"}), "^problem: branch submit-queue", "^problem: .*ci.yml on release-1.*workflow_dispatch")
}

func TestTheFreePlanHasNoRules(t *testing.T) {
	hub := setup{}.start(t)
	hub.SetQuirks(sandbox.Quirks{FreePlan: true})
	expect(t, examine(t, hub, github.Options{Token: "actions"}))
}

func TestTheAppsPermissions(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	encode := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	hub := setup{with: asApp}.start(t)
	hub.Must("owner", "POST /_sandbox/app", `{"public_key": %q}`, encode("RSA PUBLIC KEY", x509.MarshalPKCS1PublicKey(&key.PublicKey)))
	app := github.Options{App: &github.App{ID: "1", PrivateKey: encode("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key))}}
	expect(t, examine(t, hub, app))

	hub.Must("owner", "POST /_sandbox/tokens/app", `{"permissions": {"contents": "read", "metadata": "read"}}`)
	expect(t, examine(t, hub, app), "^problem: the App.*`checks: read`.*`contents: write`", "^problem: the token.*403", "^warning.*`workflows: write`")
}

func TestUsersTextStaysText(t *testing.T) {
	report := doctor.List([]doctor.Finding{{Severity: doctor.Problem, Where: "a\n::stop", Cause: "b\n::error::x ##[group]", Fix: "c\r::d"}})
	if strings.Contains(report, "##[") || regexp.MustCompile(`(?m)(^|\r)\s*::`).MatchString(report) {
		t.Errorf("a runner would obey:\n%s", report)
	}
}

// Whoever sets the queue up is often an admin, from whom GraphQL may hide the classic protection that exempts them.
func TestClassicProtectionThatExemptsTheDoctor(t *testing.T) {
	const protect = `PUT branches/main/protection {"required_status_checks": {"strict": false, "contexts": ["license/cla"]}, "enforce_admins": false,
		"restrictions": null, "required_linear_history": true, "required_pull_request_reviews": {"required_approving_review_count": 0}}`
	for _, hidden := range []bool{false, true} {
		hub := setup{admin: []string{protect}}.start(t)
		hub.SetQuirks(sandbox.Quirks{AdminSeesUpdateRule: !hidden})
		expect(t, examine(t, hub, github.Options{Token: "owner"}),
			`^problem: the branch protection rule "main".*wait for .license/cla.`, "^problem.*requires a pull request", "^problem.*linear history")
	}
}
