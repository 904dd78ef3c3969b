package sandbox_test

import (
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

const teamRule = `{"type": "pull_request", "parameters": {"required_approving_review_count": 0,
	"require_code_owner_review": false, "dismiss_stale_reviews_on_push": false, "require_last_push_approval": false,
	"required_review_thread_resolution": false, "required_reviewers": [
		{"file_patterns": ["db/", "!*.md"], "minimum_approvals": 1, "reviewer": {"id": 7, "type": "Team"}}]}}`

func TestRequiredReviewers(t *testing.T) {
	h := sandboxtest.New(t, nil)
	h.Must("", "POST /_sandbox/teams", `{"id": 7, "slug": "dba", "members": ["owner"]}`)
	h.Must("owner", "POST rulesets", rulesetBody, teamRule, "")
	head := h.Open("one", files{"db/schema.sql": ""})
	h.Open("two", files{"db/README.md": ""})
	h.Must("bob", "POST pulls/1/reviews", `{"event": "APPROVE"}`)
	holds(t, h.Do("app", "PUT pulls/1/merge", "").Body, "Waiting on required approvals from owner/dba")
	holds(t, land(h, "app", head), "through a pull request")
	decision := func() string { return pull(h, 1, "reviewDecision", "reviewDecision") }
	equal(t, decision() == "REVIEW_REQUIRED", false)
	h.SetQuirks(sandbox.Quirks{ReviewDecisionCountsTeams: true})
	equal(t, decision(), "REVIEW_REQUIRED")
	h.Must("owner", "POST pulls/1/reviews", `{"event": "APPROVE"}`)
	equal(t, decision(), "APPROVED")
	h.Must("app", "PUT pulls/1/merge", "")
	h.Must("app", "PUT pulls/2/merge", "")
}

func TestWhoSeesTeams(t *testing.T) {
	h := sandboxtest.New(t, nil)
	const members = `{"permissions": {"members": "read"}}`
	play(t, h, []step{
		{"", "POST /_sandbox/teams", `{"slug": "dba"}`, 400, "", ""},
		{"", "POST /_sandbox/teams", `{"id": 7, "slug": "dba", "members": ["carol"]}`, 200, "", ""},
		{"bob", "GET /orgs/owner/teams", "", 200, "*.id *.slug", "7 dba"},
		{"bob", "GET /orgs/other/teams", "", 404, "", ""},
		{"bob", "GET /orgs/owner/teams/other/members", "", 404, "", ""},
		{"stranger", "GET /orgs/owner/teams", "", 403, "", ""},
		{"actions", "GET /orgs/owner/teams", "", 403, "", ""},
		{"", "POST /_sandbox/tokens/actions", members, 400, "", ""},
		{"app", "GET /orgs/owner/teams/dba/members", "", 403, "", ""},
		{"", "POST /_sandbox/tokens/app", members, 200, "", ""},
		{"app", "GET /orgs/owner/teams/dba/members", "", 200, "*.login", "carol"},
	}...)
}

func TestARequestedTeamIsForbiddenToThoseWhoCannotSeeIt(t *testing.T) {
	h := sandboxtest.New(t, nil)
	h.Open("one", files{"one": ""})
	play(t, h, []step{
		{"", "POST /_sandbox/teams", `{"id": 7, "slug": "dba"}`, 200, "", ""},
		{"alice", "POST pulls/1/requested_reviewers", `{"team_reviewers": ["other"]}`, 422, "", ""},
		{"alice", "POST pulls/1/requested_reviewers", `{"reviewers": ["bob"], "team_reviewers": ["dba"]}`, 201, "", ""},
		{"alice", "GET pulls/1/requested_reviewers", "", 200, "users.*.login teams.*.slug", "bob dba"},
	}...)
	const query = `{r: repository(owner: "owner", name: "repo") {p: pullRequest(number: 1) {
		reviewRequests(first: 9) {nodes {who: requestedReviewer {__typename}}}
		timelineItems(last: 1, itemTypes: REVIEW_REQUESTED_EVENT) {nodes {
			... on ReviewRequestedEvent {who: requestedReviewer {__typename}}}}}}}`
	const reviewers = "data.r.p.reviewRequests.nodes.*.who.__typename"
	equal(t, h.Query("bob", query, nil).Get(reviewers, "errors"), "User Team <absent>")
	equal(t, h.Query("actions", query, nil).Get(reviewers, "errors.*.type"), "User <absent> FORBIDDEN FORBIDDEN")
	h.Must("alice", "DELETE pulls/1/requested_reviewers", `{"reviewers": [], "team_reviewers": ["dba"]}`)
	equal(t, pull(h, 1, "reviewRequests(first: 9) {totalCount}", "reviewRequests.totalCount"), "1")
}

func TestWritingThroughATeam(t *testing.T) {
	h := sandboxtest.New(t, nil)
	play(t, h, []step{
		{"", "POST /_sandbox/teams", `{"id": 7, "slug": "dba", "role": "boss"}`, 400, "", ""},
		{"", "POST /_sandbox/teams", `{"id": 7, "slug": "dba", "role": "write", "members": ["carol"]}`, 200, "", ""},
		{"", "POST /_sandbox/teams", `{"id": 8, "slug": "sales", "members": ["dave"]}`, 200, "", ""},
		{"", "POST /_sandbox/push", `{"user": "carol", "branch": "one", "message": "Mine"}`, 200, "", ""},
		{"app", "GET collaborators", "", 200, "*.login", "owner alice bob carol"},
		{"actions", "GET collaborators", "", 200, "*.login", "owner alice bob"},
		{"actions", "GET collaborators/carol/permission", "", 200, "permission", "write"},
		{"actions", "GET collaborators/dave/permission", "", 200, "permission", "read"},
		{"actions", "GET assignees", "", 200, "*.login", "alice bob carol dave owner"},
		{"actions", "GET assignees?per_page=2&page=2", "", 200, "*.login", "carol dave"},
		{"", "POST /_sandbox/quirks", `{"assignees_hide_teams": true}`, 200, "", ""},
		{"actions", "GET assignees", "", 200, "*.login", "alice bob owner"},
		{"", "POST /_sandbox/teams", `{"id": 7, "slug": "dba", "role": "write"}`, 200, "", ""},
		{"actions", "GET collaborators/carol/permission", "", 200, "permission", "read"},
	}...)
}

func TestCodeOwnersAloneBringNoDecision(t *testing.T) {
	h := sandboxtest.New(t, files{"CODEOWNERS": "/db/ @owner/dba\n"})
	h.Must("", "POST /_sandbox/teams", `{"id": 7, "slug": "dba", "role": "write", "members": ["carol"]}`)
	h.Must("owner", "POST rulesets", rulesetBody, strings.Replace(pullRule, `count": 1`, `count": 0`, 1), "")
	h.Open("one", files{"db/schema.sql": ""})
	h.Must("bob", "POST pulls/1/reviews", `{"event": "APPROVE"}`)
	equal(t, pull(h, 1, "reviewDecision", "reviewDecision"), "<nil>")
	holds(t, h.Do("app", "PUT pulls/1/merge", "").Body, "Waiting on code owner review")
	h.Must("carol", "POST pulls/1/reviews", `{"event": "APPROVE"}`)
	equal(t, pull(h, 1, "reviewDecision", "reviewDecision"), "<nil>")
	h.Must("app", "PUT pulls/1/merge", "")
}

func TestFaultsInCodeOwners(t *testing.T) {
	h := sandboxtest.New(t, nil)
	equal(t, h.Do("actions", "GET codeowners/errors", "").Status, 404)
	const owners = "* bob@example.com # all\n!x @owner\none owner\ntwo  @mallory @owner/none\nown @alice\n"
	h.Commit("main", files{".github/CODEOWNERS": owners})
	equal(t, h.Must("actions", "GET codeowners/errors?ref=main", "").Get("errors.*.line", "errors.*.column", "errors.*.kind"),
		"2 3 4 4 1 5 6 15 Invalid pattern Invalid owner Unknown owner Unknown owner")
	h.Must("owner", "POST rulesets", rulesetBody, strings.Replace(pullRule, `count": 1`, `count": 0`, 1), "")
	for _, name := range []string{"one", "two", "own"} {
		h.Open(name, files{name: ""})
	}
	holds(t, h.Do("app", "PUT pulls/1/merge", "").Body, "code owner review from bob.")
	h.Must("app", "PUT pulls/2/merge", "")
	holds(t, h.Do("app", "PUT pulls/3/merge", "").Body, "code owner review from alice.")
	h.SetQuirks(sandbox.Quirks{SoleOwnerNeedsNoReview: true})
	h.Must("app", "PUT pulls/3/merge", "")

	h.Must("owner", "POST rulesets", rulesetBody, strings.Replace(pullRule, `review": true`, `review": false`, 1), "")
	h.Must("owner", "POST pulls/1/reviews", `{"event": "APPROVE"}`)
	equal(t, pull(h, 1, "reviewDecision", "reviewDecision"), "REVIEW_REQUIRED")
	h.SetQuirks(sandbox.Quirks{ReviewDecisionNeedsCount: true})
	equal(t, pull(h, 1, "reviewDecision", "reviewDecision"), "APPROVED")
	equal(t, h.Do("app", "PUT pulls/1/merge", "").Status, 405)
}
