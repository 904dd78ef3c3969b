package sandbox_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

// repository asks for some fields of the repository, which the answer has under data.r.
func repository(h *sandboxtest.Hub, token, fields string) sandboxtest.Response {
	return h.Query(token, `{r: repository(owner: "owner", name: "repo") {`+fields+`}}`, nil)
}

func TestEitherAnswer(t *testing.T) {
	h := sandboxtest.New(t, nil)
	head := h.Open("one", files{"one": ""})
	h.Must("bob", "POST issues/1/labels", `["x"]`)
	h.Must("bob", "POST issues/1/comments", `{"body": "Hello"}`)
	h.Must("bob", "POST issues", `{"title": "Two"}`)
	dir := clone(t, h)
	h.MustGit(dir, "app", "commit", "--allow-empty", "-m", "Old form", "--author", "Bob <bob@users.noreply.github.com>")
	h.MustGit(dir, "app", "push", "origin", "HEAD:refs/heads/old-form", "HEAD:refs/tags/one")
	tagged := h.MustGit(dir, "app", "rev-parse", "HEAD")
	const author = `{... on Commit {author {user {login}}}}`
	for _, c := range []struct{ quirk, fields, paths, off, on string }{
		{
			"timeline_counts_all_types",
			`p: pullRequest(number: 1) {t: timelineItems(last: 1, itemTypes: [LABELED_EVENT]) {
				totalCount pageInfo {hasPreviousPage} nodes {__typename}}}`,
			"p.t.totalCount p.t.pageInfo.hasPreviousPage p.t.nodes.*.__typename",
			"1 false LabeledEvent", "3 true LabeledEvent",
		},
		{
			"unknown_labels_ignored",
			`i: issues(labels: ["y"]) {totalCount} p: pullRequests(labels: ["y"]) {totalCount}
				x: issues(labels: ["x", "y"]) {totalCount}`,
			"i.totalCount p.totalCount x.totalCount", "0 0 0", "1 1 0",
		},
		{
			"no_reply_needs_id",
			`a: object(expression: "old-form") ` + author + ` b: object(expression: "refs/heads/one") ` + author,
			"a.author.user.login b.author.user.login", "bob alice", "<absent> alice",
		},
		{
			"tags_before_branches",
			`a: object(expression: "one") {oid} b: ref(qualifiedName: "one") {prefix}
				c: ref(qualifiedName: "refs/heads/one") {prefix}`,
			"a.oid b.prefix c.prefix", head + " refs/heads/ refs/heads/", tagged + " refs/tags/ refs/heads/",
		},
	} {
		paths := strings.Fields("data.r." + strings.ReplaceAll(c.paths, " ", " data.r."))
		equal(t, repository(h, "app", c.fields).Get(paths...), c.off)
		h.Must("", "POST /_sandbox/quirks", `{%q: true}`, c.quirk)
		equal(t, repository(h, "app", c.fields).Get(paths...), c.on)
	}
	const status = `{"state": "success", "target_url": "https://example.com/1"}`
	play(t, h, []step{
		{"", "POST /_sandbox/quirks", `{"longest_target_url": 21}`, 200, "", ""},
		{"app", "POST statuses/" + head, status, 201, "", ""},
		{"", "POST /_sandbox/quirks", `{"longest_target_url": 20}`, 200, "", ""},
		{"app", "POST statuses/" + head, status, 422, "errors.*.field", "target_url"},
	}...)
}

func TestWhatMovesUpdatedAt(t *testing.T) {
	h := sandboxtest.New(t, nil)
	head := h.Open("one", files{"one": ""})
	updated := func() string { return pull(h, 1, "updatedAt", "updatedAt") }
	h.Advance(time.Minute)
	h.Must("bob", "POST statuses/"+head, `{"state": "success"}`)
	equal(t, updated(), "2026-01-01T12:00:00Z")
	h.Must("bob", "POST pulls/1/reviews", `{"event": "APPROVE"}`)
	equal(t, updated(), "2026-01-01T12:01:00Z")
	h.SetQuirks(sandbox.Quirks{ReviewDelaySeconds: 13})
	h.Advance(time.Minute)
	h.Must("owner", "POST pulls/1/reviews", `{"event": "APPROVE"}`)
	equal(t, updated(), "2026-01-01T12:01:00Z")
	h.Advance(time.Minute)
	equal(t, updated(), "2026-01-01T12:02:13Z")
}

func TestAHeavyQueryIsCut(t *testing.T) {
	h := sandboxtest.New(t, nil)
	page := func(size int) sandboxtest.Response {
		return repository(h, "actions", fmt.Sprintf(`pullRequests(first: %d) {nodes {labels(first: 1) {totalCount}
			comments(first: 1) {totalCount} reviews(first: 1) {totalCount} commits(first: 1) {totalCount}
			assignees(first: 1) {totalCount}}}`, size))
	}
	equal(t, page(100).Status, 200) // there is nothing to resolve yet
	for i := range 100 {
		h.Open(fmt.Sprint("change", i), files{"one": ""})
	}
	began := h.Now()
	equal(t, page(25).Status, 200)
	equal(t, page(100).Status, 502)
	cut := page(100)
	equal(t, cut.Status, 504)
	equal(t, cut.Header.Get("X-RateLimit-Used"), "36")
	equal(t, h.Usage("actions"), sandbox.Usage{GraphQL: 4, Points: 5 + 1 + 15 + 15, Cut: 2})
	equal(t, h.Now().Sub(began), 20*time.Second)
	h.SetQuirks(sandbox.Quirks{HeaviestQuery: 100})
	equal(t, page(25).Status, 502)
	equal(t, page(12).Status, 200)
}

func TestEveryAnswerShowsTheRateLimit(t *testing.T) {
	h := sandboxtest.New(t, nil)
	shown := func(r sandboxtest.Response) string {
		return r.Header.Get("X-RateLimit-Resource") + " " + r.Header.Get("X-RateLimit-Remaining")
	}
	equal(t, shown(h.Do("actions", "GET pulls/9", "")), "core 999")
	equal(t, shown(h.Do("actions", "GET /rate_limit", "")), "core 999")
	equal(t, shown(repository(h, "actions", "name")), "graphql 999")
	equal(t, shown(repository(h, "actions", "nonsense")), "graphql 999")
	equal(t, h.AddFault(sandbox.Fault{Effect: sandbox.SecondaryLimit}), nil)
	equal(t, shown(h.Do("actions", "GET pulls", "")), "core 999")
}

func TestTheUpdateRule(t *testing.T) {
	h := sandboxtest.New(t, nil)
	h.Must("owner", "PUT branches/main/protection", `{"required_status_checks": null, "enforce_admins": false,
		"required_pull_request_reviews": null, "restrictions": null}`)
	count := func(token string) string {
		return repository(h, token, `ref(qualifiedName: "main") {u: refUpdateRule {n: requiredApprovingReviewCount}}`).
			Get("data.r.ref.u.n")
	}
	equal(t, count("app"), "0")
	equal(t, count("owner"), "<absent>")
	h.SetQuirks(sandbox.Quirks{AdminSeesUpdateRule: true})
	equal(t, count("owner"), "0")
}

func TestSixtyQuietDaysDisableAScheduledWorkflow(t *testing.T) {
	const day, jobs = 24 * time.Hour, "\njobs: {a: {}}"
	workflows := files{
		".github/workflows/plain.yml": "on: workflow_dispatch" + jobs,
		".github/workflows/timed.yml": "on: {push: , workflow_dispatch: , schedule: [{cron: '0 0 * * *'}]}" + jobs,
	}
	states := func(want string) step {
		return step{"app", "GET actions/workflows", "", 200, "workflows.*.state", want}
	}
	const timed, schedule = "actions/workflows/timed.yml", `{"workflow": "timed.yml", "event": "schedule"}`
	h := sandboxtest.New(t, workflows)
	h.Advance(59 * day)
	h.Commit("one", files{"one": ""})
	h.Advance(59 * day)
	play(t, h, states("active active"), step{"", "POST /_sandbox/runs", schedule, 200, "", ""})
	equal(t, h.CompleteRun(h.Runs()[0].ID, "failure", ""), nil)
	h.Advance(day)
	h.Commit("two", files{"two": ""})
	play(t, h, []step{
		states("active disabled_inactivity"),
		{"", "POST /_sandbox/runs", schedule, 422, "", ""},
		{"app", "POST " + timed + "/dispatches", `{"ref": "main"}`, 422, "", ""},
		{"owner", "PUT " + timed + "/enable", "", 204, "", ""},
		{"app", "POST " + timed + "/dispatches", `{"ref": "main"}`, 204, "", ""},
		{"app", "GET " + timed + "/runs", "", 200, "workflow_runs.*.event", "workflow_dispatch schedule push"},
		{"app", "GET " + timed + "/runs", "", 200, "workflow_runs.*.status", "queued queued completed"},
		{"app", "GET " + timed + "/runs", "", 200, "workflow_runs.*.conclusion", "<nil> <nil> failure"},
		{"owner", "PUT actions/workflows/plain.yml/disable", "", 204, "", ""},
		states("disabled_manually active"),
	}...)

	private := sandboxtest.New(t, workflows)
	private.Must("owner", "PATCH ", `{"private": true}`)
	private.Advance(90 * day)
	play(t, private, states("active active"))
}
