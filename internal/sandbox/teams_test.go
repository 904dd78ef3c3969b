package sandbox_test

import (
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
