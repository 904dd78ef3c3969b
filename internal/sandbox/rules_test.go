package sandbox_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

const (
	pullRule = `{"type": "pull_request", "parameters": {"required_approving_review_count": 1, "require_code_owner_review": true,
		"dismiss_stale_reviews_on_push": true, "require_last_push_approval": false, "required_review_thread_resolution": true}}`
	checkRule = `{"type": "required_status_checks", "parameters": {"strict_required_status_checks_policy": true,
		"required_status_checks": [{"context": "Test", "integration_id": 15368}]}}`
	rulesetBody = `{"name": "main", "enforcement": "active", "conditions": {"ref_name": {"include": ["~DEFAULT_BRANCH"]}},
		"rules": [%s], "bypass_actors": [%s]}`
)

// land pushes a commit to main and returns the refusal, if any.
func land(h *sandboxtest.Hub, token, sha string) string {
	if _, err := h.Push(sandbox.Push{User: token, Branch: "main", From: sha}); err != nil {
		return err.Error()
	}
	return ""
}

func TestRequiredChecksOnAPush(t *testing.T) {
	h := sandboxtest.New(t, files{".github/workflows/ci.yml": ci})
	h.Must("owner", "POST rulesets", rulesetBody, checkRule, "")
	sha := h.Commit("trial", files{"one": ""})
	h.Must("actions", "POST actions/workflows/ci.yml/dispatches", `{"ref": "trial"}`)
	equal(t, h.CompleteRun(h.Runs()[0].ID, "success", ""), nil)
	out, _ := sandboxtest.Git(clone(t, h), "actions", "push", "origin", sha+":main")
	holds(t, out, "remote: error: GH013", `remote: - Required status check "Test" is expected.`, "push declined due to repository rule violations")
	h.Must("bob", "POST statuses/"+sha, `{"context": "Test", "state": "success"}`)
	holds(t, land(h, "actions", sha), "not set by the expected GitHub app")
	h.Must("actions", "POST statuses/"+sha, `{"context": "Test", "state": "success"}`)
	h.SetQuirks(sandbox.Quirks{ActionsStatusMissesPin: true})
	holds(t, land(h, "actions", sha), "not set by the expected GitHub app")
	h.SetQuirks(sandbox.Quirks{})
	equal(t, land(h, "actions", sha), "")
}

func TestRequiringAPullRequest(t *testing.T) {
	h := sandboxtest.New(t, files{"CODEOWNERS": "* @bob\n/docs/ @owner\n"})
	h.Must("owner", "POST rulesets", rulesetBody, pullRule, "")
	h.Open("one", files{"docs/a/b": "1"})
	decision := func() string { return pull(h, 1, "reviewDecision", "reviewDecision") }
	h.Must("bob", "POST pulls/1/reviews", `{"event": "APPROVE"}`)
	equal(t, decision(), "REVIEW_REQUIRED")
	holds(t, h.Do("app", "PUT pulls/1/merge", "").Body, "Waiting on code owner review from owner")
	head := h.Commit("one", files{"docs/a/b": "2"})
	equal(t, h.Must("app", "GET pulls/1/reviews", "").Get("*.state"), "DISMISSED")
	h.Must("owner", "POST pulls/1/reviews", `{"event": "APPROVE"}`)
	h.Must("bob", "POST pulls/1/comments", `{"body": "Why?", "path": "docs/a/b", "line": 1, "commit_id": %q}`, head)
	equal(t, decision(), "APPROVED")
	holds(t, h.Do("app", "PUT pulls/1/merge", "").Body, "A conversation must be resolved")
	thread := pull(h, 1, "reviewThreads(first: 1) {nodes {id}}", "reviewThreads.nodes.0.id")
	resolved := h.Query("bob", `mutation($id: ID!) {resolveReviewThread(input: {threadId: $id}) {thread {isResolved}}}`, map[string]any{"id": thread})
	equal(t, resolved.Get("data.resolveReviewThread.thread.isResolved"), "true")
	dir := clone(t, h)
	h.MustGit(dir, "app", "merge", "--no-ff", "-m", "Batch", head)
	out, _ := sandboxtest.Git(dir, "app", "push", "origin", "main")
	holds(t, out, "Changes must be made through a pull request.")
	h.Must("", "POST /_sandbox/quirks", `{"batch_passes_pull_request_rule": true, "mark_merged_after_seconds": 2}`)
	h.MustGit(dir, "app", "push", "origin", "main")
	equal(t, pull(h, 1, "state", "state"), "OPEN")
	h.Advance(2 * time.Second)
	equal(t, pull(h, 1, "state", "state"), "MERGED")
}

func TestBypass(t *testing.T) {
	h := sandboxtest.New(t, nil)
	const actor = `{"actor_type": "Integration", "actor_id": %d, "bypass_mode": "always"}`
	equal(t, h.Do("owner", "POST rulesets", rulesetBody, pullRule, fmt.Sprintf(actor, 15368)).Status, 422)
	id := h.Must("owner", "POST rulesets", rulesetBody, pullRule+`, {"type": "copilot_code_review"}`, fmt.Sprintf(actor, 1)).Get("id")
	play(t, h, []step{
		{"app", "GET rulesets/" + id, "", 200, "current_user_can_bypass bypass_actors", "always <absent>"},
		{"actions", "GET rulesets/" + id, "", 200, "current_user_can_bypass", "never"},
		{"actions", "GET rules/branches/main", "", 200, "*.type", "pull_request copilot_code_review"},
		{"owner", "PUT rulesets/" + id, `{"name": "renamed"}`, 200, "name bypass_actors.*.actor_id", "renamed 1"},
		{"actions", "GET rulesets", "", 200, "*.name", "renamed"},
		{"actions", "GET rules/branches/a/b", "", 200, "*.type", ""},
	}...)
	sha := h.Commit("trial", files{"one": ""})
	holds(t, land(h, "owner", sha), "through a pull request")
	equal(t, land(h, "app", sha), "")
	h.SetQuirks(sandbox.Quirks{FreePlan: true})
	holds(t, h.Do("app", "GET rules/branches/main", "").Body, "Upgrade to GitHub Pro")
}

func TestClassicProtection(t *testing.T) {
	h := sandboxtest.New(t, nil)
	head := h.Open("one", files{"one": ""})
	h.Commit("main", files{"two": ""})
	play(t, h, []step{
		{"owner", "PUT branches/main/protection", `{"required_status_checks": {"strict": true, "contexts": ["ci"]}, "enforce_admins": false,
			"required_pull_request_reviews": null, "restrictions": null, "required_linear_history": true}`, 200, "", ""},
		{"owner", "POST branches/main/protection/required_signatures", "", 200, "", ""},
		{"actions", "GET branches/main/protection", "", 403, "", ""},
		{"owner", "GET branches/main/protection", "", 200, "required_signatures.enabled", "true"},
		{"actions", "GET branches/main", "", 200, "protected protection.required_status_checks.contexts", "true [ci]"},
		{"bob", "POST statuses/" + head, `{"context": "ci", "state": "success"}`, 201, "", ""},
		{"app", "GET pulls/1", "", 200, "mergeable_state", "behind"},
		{"app", "PUT pulls/1/merge", `{"merge_method": "squash"}`, 405, "", ""},
	}...)
	holds(t, land(h, "owner", head), "Cannot force-push")
	dir := clone(t, h)
	h.MustGit(dir, "app", "merge", "-m", "Batch", head)
	out, _ := sandboxtest.Git(dir, "app", "push", "origin", "main")
	holds(t, out, "GH006", "must not contain merge commits", "verified signatures", `"ci" is expected`, "protected branch hook declined")
	h.MustGit(dir, "owner", "push", "origin", "main")
}

func TestMergeEndpoint(t *testing.T) {
	for method, want := range map[string]string{
		"merge":  "Merge pull request #1 from owner/one|Change files|Start [skip ci]",
		"squash": "one (#1)|Change files|Start [skip ci]",
		"rebase": "Change files|First|Change files|Start [skip ci]",
	} {
		h := sandboxtest.New(t, nil)
		old := h.Must("", "POST /_sandbox/push", `{"branch": "one", "message": "First", "files": {"a": "a"}}`).Get("sha")
		head := h.Open("one", files{"b": "b"})
		h.Must("", "POST /_sandbox/push", `{"branch": "two", "from": "one", "files": {"d": "d"}}`)
		h.Commit("main", files{"c": "c"})
		h.SetQuirks(sandbox.Quirks{BaseModifiedTimes: 1})
		body := func(sha string) string { return fmt.Sprintf(`{"merge_method": %q, "sha": %q}`, method, sha) }
		play(t, h, []step{
			{"alice", "POST pulls", `{"title": "Stacked", "head": "two", "base": "one"}`, 201, "", ""},
			{"owner", "PATCH ", `{"delete_branch_on_merge": true}`, 200, "", ""},
			{"app", "PUT pulls/1/merge", body(old), 409, "", ""},
			{"app", "PUT pulls/1/merge", body(head), 405, "message", "Base branch was modified. Review and try the merge again."},
			{"app", "PUT pulls/1/merge", body(head), 200, "merged", "true"},
			{"app", "PUT pulls/1/merge", body(head), 405, "", ""},
			{"app", "GET branches", "", 200, "*.name", "main two"},
			{"app", "GET pulls/2", "", 200, "state base.ref", "open main"},
			{"app", "GET contents/", "", 200, "*.name", "README.md a b c"},
		}...)
		equal(t, strings.ReplaceAll(h.MustGit(h.Dir, "", "log", "--first-parent", "--format=%s", "main"), "\n", "|"), want)
	}
}

func TestClassicProtectionShowsWhomItLetsThrough(t *testing.T) {
	h := sandboxtest.New(t, nil)
	h.Must("owner", "PUT branches/main/protection", `{"required_status_checks": null, "enforce_admins": true,
		"required_pull_request_reviews": {"bypass_pull_request_allowances": {"apps": ["app"]}},
		"restrictions": {"users": ["bob"], "teams": []}}`)
	shown := h.Must("owner", "GET branches/main/protection", "")
	equal(t, shown.Get("restrictions.users.*.login"), "bob")
	equal(t, shown.Get("required_pull_request_reviews.bypass_pull_request_allowances.apps.*.id"), "1")
}
