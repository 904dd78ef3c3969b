package doctor_test

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

func TestSorting(t *testing.T) {
	rule := func(bypass, checks string) []string {
		return []string{ruleset("~DEFAULT_BRANCH", bypass, requires(checks, ""))}
	}
	const (
		title, e2e, pinned = `{"context": "title"}`, `{"context": "e2e"}`, `{"context": "cla", "integration_id": 77}`
		skipped            = `{test: {}, title: &skip {if: "github.event_name == 'pull_request'"}, e2e: *skip}`
	)
	other := sandboxtest.Files{otherPath: flow("pull_request", "{title: {}, e2e: {}}")}
	sorted := func(prChecks string) string { return "{workflows: ci.yml, pr-checks: " + prChecks + "}" }
	cases{
		"sorted": {setup{config: sorted("title"), files: other, admin: rule("", title)}, nil},
		"unsorted, with a bypass": {setup{with: asApp, files: other, admin: rule(appBypass, title)},
			finds("^problem: the ruleset.*`title` would never report.*add it to `pr-checks`")},
		"unsorted, by the button": {setup{config: "{workflows: ci.yml, landing: api}", files: other,
			admin: rule("", title)},
			finds("^problem.*`title` would never report on a trial")},
		"a CLA that nobody has seen": {setup{admin: rule("", `{"context": "license/cla"}`)},
			finds("^problem.*only on pull requests.*add it to `pr-checks`")},
		"the rules less pr-checks": {setup{with: asApp, config: "pr-checks: title", files: other,
			admin: rule("", title+`, {"context": "test"}`)}, nil},
		"nothing left for trials": {setup{with: asApp, config: "pr-checks: title", files: other,
			admin: rule("", title)},
			finds("^problem.*`title` would never report.*set `workflows` or `checks`")},

		"CI on heads alone": {setup{config: sorted("e2e"), files: other, admin: rule("", e2e)},
			finds("^problem.*`e2e` tests the code.*Add other.yml to `workflows`")},
		"outside CI on heads alone": {setup{config: sorted("ci/jenkins"), admin: rule("", `{"context": "ci/jenkins"}`)},
			finds("^problem.*`ci/jenkins` tests the code")},
		"on purpose": {setup{config: "{workflows: ci.yml, pr-checks: e2e, allow-skipped: e2e}", files: other,
			admin: rule("", e2e)}, nil},
		"CI on both": {setup{config: sorted("test"), admin: rule("", `{"context": "test"}`)}, nil},
		"skipped on trials": {setup{jobs: skipped, admin: rule("", title+","+e2e)},
			finds("^problem.*`e2e` is skipped on a trial.*Add `\\|\\|", "^problem.*`title` is skipped.*only makes sense")},
		"skipped everywhere": {setup{jobs: `{test: {}, e2e: {if: "false"}}`, admin: rule("", e2e)},
			finds("^problem.*`e2e` is skipped on a trial, so it passes there")},
		"skipped, and sorted": {setup{config: sorted("[title, e2e]"), jobs: skipped, admin: rule("", title+","+e2e)},
			finds("^problem.*`e2e` tests the code.*the `if:` of `e2e`")},

		"a pin that no copy meets": {setup{with: asApp, config: sorted("cla"), admin: rule("", pinned)},
			finds("^problem.*`cla` only from one App.*landing: api.*bypass list")},
		"a pin that a skipped job meets": {setup{with: asApp, config: sorted("title"),
			jobs:  `{test: {}, title: {if: "false"}}`,
			admin: rule("", `{"context": "title", "integration_id": 15368}`)}, nil},
		"a pin, with a bypass": {setup{with: asApp, config: sorted("cla"), admin: rule(appBypass, pinned)}, nil},
		"a pin, by the button": {setup{config: "{workflows: ci.yml, pr-checks: cla, landing: api}",
			admin: rule("", pinned)}, nil},

		"never on a head": {setup{config: sorted("test"), on: "workflow_dispatch"},
			finds("^problem.*never report on a pull request, where `pr-checks`")},
		"nor for the button": {setup{config: "{workflows: ci.yml, landing: api}", on: "workflow_dispatch",
			admin: rule("", `{"context": "test"}`)}, finds("^problem.*never report on a pull request, where the " +
			"merge button")},
	}.run(t)
}

func TestSortingGoesByWhereChecksHaveReported(t *testing.T) {
	admin := []string{ruleset("~DEFAULT_BRANCH", `{"actor_id": 5, "actor_type": "RepositoryRole"}, `+appBypass,
		requires(`{"context": "snyk"}, {"context": "vercel"}`, ""))}
	for config, want := range map[string][]string{
		"{workflows: ci.yml, pr-checks: snyk}": nil,
		"workflows: ci.yml": {"^problem.*`snyk`, which seems to report only on pull " +
			"requests"},
		"{workflows: ci.yml, pr-checks: [snyk, vercel]}": {"^problem.*`vercel` tests the code"},
		"{workflows: ci.yml, pr-checks: [snyk, snik]}":   {"^warning.*`snik` has not reported.*`snyk`"},
	} {
		hub := setup{with: asApp, config: config, admin: admin}.start(t)
		tip, head := hub.Must("owner", "GET branches/main", "").Get("commit.sha"),
			hub.Open("a", sandboxtest.Files{"a": "a"})
		const status = `{"context": %q, "state": "success", "description": %q}`
		hub.Must("owner", "POST statuses/"+head, status, "snyk", "")
		hub.Must("owner", "POST statuses/"+head, status, "vercel", "")
		hub.Must("owner", "POST statuses/"+tip, status, "vercel", "")
		hub.Must("app", "POST statuses/"+tip, status, "snyk",
			"Passed on each pull request's head; copied by submit-queue")
		expect(t, examine(t, hub, github.Options{Token: "app"}), want...)
	}
}

func TestRulesThatABypassLifts(t *testing.T) {
	bypassed := func(rules string) []string { return []string{ruleset("~DEFAULT_BRANCH", appBypass, rules)} }
	const (
		squash  = "{workflows: ci.yml, method: squash}"
		api     = "{workflows: ci.yml, method: squash, landing: api}"
		history = `{"type": "required_linear_history"}, {"type": "required_signatures"}`
		pattern = `{"type": "commit_message_pattern"}`
	)
	kept := pullRequestRule + `, {"type": "deletion"}, {"type": "non_fast_forward"}, ` + requires(`{"context": "test"}`, "")
	others := `{"type": "required_deployments"}, {"type": "code_scanning"}, {"type": "workflows"}, {"type": "merge_queue"}, ` +
		`{"type": "update"}, {"type": "max_file_size"}, ` + pattern
	cases{
		"those that the queue keeps": {setup{with: asApp, config: squash, admin: bypassed(kept)}, nil},
		"all the others": {setup{with: asApp, config: squash, admin: bypassed(kept + "," + others)},
			finds("^warning.*bypass lifts.*: `required_deployments`, `code_scanning`, `workflows`, `merge_queue`, " +
				"`update`, " +
				"`max_file_size`, `commit_message_pattern`\\.")},
		"by merge commits": {setup{with: asApp, admin: bypassed(kept + "," + history)},
			finds("^warning.*: `allowed_merge_methods`, `required_linear_history`, `required_signatures`\\.")},
		"by the button": {setup{with: asApp, config: api, admin: bypassed(history + "," + pattern)},
			finds("^warning.*: `commit_message_pattern`\\.")},
		"unseen": {setup{with: asApp, admin: bypassed(pattern), token: "alice"},
			finds("^warning.*If the queue has a bypass")},
		"without a bypass": {setup{with: asApp, admin: []string{onMain(pattern)}}, nil},
	}.run(t)
}
