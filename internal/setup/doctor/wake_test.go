package doctor_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
	"github.com/submitqueue/submit-queue/internal/setup/doctor"
)

const (
	schedulePath = ".github/workflows/schedule.yml"
	dispatch     = "permissions: {actions: write}, steps: [run: gh workflow run queue.yml]"
	schedule     = "on: {schedule: [cron: 0 */12 * * *]}\njobs: {wake-submit-queue: {" + dispatch + "}}"
	always       = "always() && startsWith(github.ref, 'refs/heads/submit-queue/')"
	waker        = `wake-submit-queue: {needs: [test], if: "` + always + `", continue-on-error: true, ` + dispatch + "}"
	onlyCommands = "if: github.event_name != 'issue_comment' || " + doctor.IsCommand
	private      = `PATCH  {"private": true}`
)

// cheap is a healthy set-up that does not wait, in a private repository, with some texts in its files replaced.
func cheap(pairs ...string) setup {
	own := strings.NewReplacer("on: {", "on: {push: {branches: [main]}, ", "concurrency:", onlyCommands+"\n    concurrency:")
	files := sandboxtest.Files{
		queuePath: own.Replace(runner("wait: 0")), schedulePath: schedule, ciPath: flow(triggers, "{test: {}, "+waker+"}"),
	}
	for path, text := range files {
		files[path] = strings.NewReplacer(pairs...).Replace(text)
	}
	return setup{files: files, admin: []string{private}}
}

func (s setup) and(path, text string) setup {
	s.files = maps.Clone(s.files)
	s.files[path] = text
	return s
}

func (s setup) public() setup {
	s.admin = nil
	return s
}

func TestTheWakingJob(t *testing.T) {
	const asleep = "^problem: .*ci.yml.*Nothing wakes the queue when ci.yml ends"
	caller := func(keys string) string { return "on: release\njobs: {ci: {uses: ./" + ciPath + keys + "}}" }
	called := []string{"pull_request: ,", "pull_request: , workflow_call: ,"}
	none := []string{", " + waker, ""}
	cases{
		"healthy":            {cheap(), nil},
		"missing":            {cheap(none...), finds(asleep + ".*init --edit")},
		"by workflow_run":    {cheap(append(none, "{issue_comment:", "{workflow_run: {workflows: CI}, issue_comment:")...), finds(asleep)},
		"under another name": {cheap("wake-submit-queue: {needs", "poke: {needs"), finds("^problem.*cannot tell the job `poke` from a test")},
		"with a title":       {cheap("{needs:", "{name: Wake, needs:"), finds("^problem.*cannot tell the job")},
		"the wrong file": {cheap("run queue.yml", "run submit-queue.yml"),
			finds("^problem: .*schedule.yml.*dispatches submit-queue.yml.*Write queue.yml", "^problem: .*ci.yml.*dispatches submit")},
		"no permission":    {cheap("true, permissions: {actions: write}", "true, permissions: {}"), finds("^problem.*without `actions: write`")},
		"default rights":   {cheap("true, permissions: {actions: write}", "true"), finds("^warning.*without `actions: write`")},
		"only on a pass":   {cheap("always() && ", ""), finds("^problem.*does not run at the end of every trial")},
		"not if cancelled": {cheap("always()", "!cancelled()"), finds("^problem.*does not run at the end of every trial")},
		"everywhere":       {cheap(always, "always()"), finds("^warning.*also runs outside trials")},
		"not tolerated":    {cheap("continue-on-error: true, ", ""), finds("^warning.*continue-on-error")},
		"a later job":      {cheap("test: {}", "test: {}, lint: {}"), finds("^problem.*does not wait for `lint`")},
		"through another":  {cheap("test: {}", "test: {needs: lint}, lint: {}"), nil},
		"a job that went":  {cheap("[test]", "[test, lint]"), finds("^problem.*needs `lint`, which ci.yml does not have")},

		"no dispatch":      {cheap("issue_comment: , workflow_dispatch: ", "issue_comment: "), finds("^problem.*`wake-submit-queue` dispatches this workflow.*Add `workflow_dispatch:`")},
		"a required input": {cheap("issue_comment: , workflow_dispatch: ", "issue_comment: , workflow_dispatch: {inputs: {why: {required: true}}}"), finds("^problem.*required input `why`")},
		"a narrow if":      {cheap("github.event_name != 'issue_comment'", "github.event_name == 'push'"), finds("^problem.*`if:` is then false")},

		"a caller gives too little": {cheap(called...).and(otherPath, caller(", permissions: {contents: read}")), finds("^problem: .*other.yml.*GitHub refuses such a call")},
		"a caller may":              {cheap(called...).and(otherPath, caller("")), finds("^warning: .*other.yml")},
		"a caller gives enough":     {cheap(called...).and(otherPath, caller(", permissions: {actions: write}")), nil},
		"missing, with a caller":    {cheap(append(called, none...)...).and(otherPath, caller("")), finds(asleep + ".*first add `actions: write`.*other.yml:2")},
		"missing, called from afar": {cheap(append(called, none...)...), finds(asleep + ".*If nothing calls it")},
	}.run(t)
}

func TestChecksThatMustWakeTheQueue(t *testing.T) {
	const title = "name: Title\non: pull_request\njobs: {title: {}}"
	with := func(config, trigger string) setup {
		s := cheap("issue_comment: ,", "issue_comment: , "+trigger).public()
		s.config = "{workflows: ci.yml, " + config + "}"
		return s.and(otherPath, title)
	}
	cpp := strings.Replace(title, "Title", "C++", 1)
	const unseen = "^warning.*No job is named `jenkins`"
	cases{
		"a job on heads":  {with("pr-checks: title", ""), finds(`^warning.*Nothing wakes the queue when .title. passes.*\["Title"\]`)},
		"heard on trials": {with("pr-checks: title", "workflow_run: {workflows: Title, branches: submit-queue/**},"), finds("^warning.*no `branches:`")},
		"heard":           {with("pr-checks: title", "workflow_run: {workflows: Title},"), nil},
		"a name that is a pattern": {with("pr-checks: title", "workflow_run: {workflows: C++},").and(otherPath, cpp),
			finds(`^warning.*\["C\\\\\+\\\\\+"\]`)},
		"which is escaped":  {with("pr-checks: title", `workflow_run: {workflows: 'C\+\+'},`).and(otherPath, cpp), nil},
		"a status on heads": {with("pr-checks: cla", ""), finds("^warning.*`cla` passes.*Add `status:`")},
		"outside CI":        {with("checks: jenkins", ""), finds("^problem.*when `jenkins` reports", unseen)},
		"outside CI, heard": {with("checks: jenkins", "status: ,"), finds(unseen)},
	}.run(t)
}

func TestSchedulesAndMinutes(t *testing.T) {
	own := func(cron string) setup {
		return cheap("issue_comment: ,", "issue_comment: , schedule: [cron: '"+cron+"'],").and(schedulePath, "on: release\njobs: {a: {}}")
	}
	cases{
		"its own, in private": {own(doctor.RareCron), nil},
		"its own, in public":  {own(doctor.RareCron).public(), finds("^warning.*60 days.*second workflow.*setup.md#the-schedule")},
		"apart, in public":    {cheap("*/12", "*").public(), nil},
		"apart, by any name":  {cheap("wake-submit-queue: {permissions", "tick: {permissions"), nil},
		"hourly":              {own(doctor.HourlyCron), finds("^warning.*744 minutes a month")},
		"apart, twice paid":   {cheap("*/12", "*/6"), finds("^warning.*248 minutes a month")},
		"none":                {cheap("schedule: [cron: 0 */12 * * *]", "release: "), finds("^warning.*Without a schedule.*Add `schedule:")},
		"waits":               {cheap("wait: 0", ""), finds("^warning.*waits for CI are billed.*`wait: 0`.*`submit-queue init --edit`")},
		"on its own runner":   {cheap("wait: 0", "", "concurrency:", "runs-on: [self-hosted]\n    concurrency:"), nil},
		"comments on issues":  {cheap("github.event.issue.pull_request && ", ""), finds("^warning.*cannot be commands")},
		"every comment":       {cheap(doctor.IsCommand, "github.event.issue.pull_request"), finds("^warning.*cannot be commands")},
		"every status":        {cheap("issue_comment: ,", "issue_comment: , status: ,"), finds("^warning.*Every pending status")},
		"deaf to pushes":      {cheap("push: {branches: [main]}, issue", "issue"), finds("^warning.*the push that mends it")},
	}.run(t)
}

func TestSlimRunnersAndEnvironments(t *testing.T) {
	slim := func(pairs ...string) setup {
		return cheap(append(pairs, "concurrency:", "runs-on: ubuntu-slim\n    concurrency:")...).public()
	}
	cases{
		"no wait":          {slim(), nil},
		"a short wait":     {slim("wait: 0", "wait: 10m"), nil},
		"a close wait":     {slim("wait: 0", "wait: 14m"), finds("^warning.*after 15 minutes")},
		"the default wait": {slim("wait: 0", ""), finds("^problem.*after 15 minutes.*`wait: 10m`")},
		"built":            {slim("@v1", "@main"), finds("^warning.*has no Go")},
		"built, with Go":   {slim("@v1", "@main", "steps: [{uses", "steps: [{uses: actions/setup-go@v6}, {uses"), nil},
		"deployments":      {cheap(", deployment: false", ""), finds("^warning.*files a deployment.*name: queue, deployment: false")},
	}.run(t)
}

func TestAWorkflowThatWentQuiet(t *testing.T) {
	const disabled = ".*`disabled_inactivity`.*gh workflow enable"
	for _, c := range []struct {
		setup
		want []string
	}{
		{cheap().public(), finds("^warning: .*schedule.yml" + disabled)},
		{setup{files: sandboxtest.Files{queuePath: strings.Replace(runner(""), "on: {", "on: {schedule: [cron: 0 * * * *], ", 1)}},
			finds("^problem: .*queue.yml"+disabled+".*a workflow of its own", "^warning.*`/merge` then gets no answer")},
	} {
		hub := c.start(t)
		hub.Must("owner", "POST /_sandbox/clock", `{"advance_seconds": %d}`, 61*24*60*60)
		expect(t, examine(t, hub, github.Options{Token: "owner"}), c.want...)
	}
}

func TestTheFreePlanHasNoEnvironments(t *testing.T) {
	hub := cheap("wait: 0", asApp+", wait: 0").start(t)
	expect(t, examine(t, hub, github.Options{Token: "owner"}))
	hub.SetQuirks(sandbox.Quirks{FreePlan: true})
	expect(t, examine(t, hub, github.Options{Token: "owner"}), "^warning.*On the free plan.*without a key")
}
