package sandbox_test

import (
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

func TestAStatusCountsLate(t *testing.T) {
	h := sandboxtest.New(t, nil)
	h.Must("owner", "POST rulesets", rulesetBody, checkRule, "")
	pass := func(sha string) { h.Must("actions", "POST statuses/"+sha, `{"context": "Test", "state": "success"}`) }

	h.SetQuirks(sandbox.Quirks{StatusDelaySeconds: 3})
	sha := h.Commit("trial", files{"one": ""})
	pass(sha)
	equal(t, h.Must("actions", "GET commits/"+sha+"/status", "").Get("state"), "success")
	h.Advance(2 * time.Second)
	holds(t, land(h, "actions", sha), `"Test" is expected`)
	h.Advance(time.Second)
	equal(t, land(h, "actions", sha), "")

	h.SetQuirks(sandbox.Quirks{StatusDelayTimes: 2})
	pass(h.Open("two", files{"two": ""}))
	for range 2 {
		holds(t, h.Do("actions", "PUT pulls/1/merge", "").Body, "is expected")
	}
	h.Must("actions", "PUT pulls/1/merge", "")
	sha = h.Commit("next", files{"three": ""})
	pass(sha)
	for range 2 {
		holds(t, land(h, "actions", sha), "is expected")
	}
	equal(t, land(h, "actions", sha), "")
}

func TestNotMergeablePasses(t *testing.T) {
	h := sandboxtest.New(t, nil)
	for _, name := range []string{"a", "b", "c"} {
		h.Open(name, files{name: ""})
	}
	const refusal = "Pull Request is not mergeable"
	play(t, h, []step{
		{"", "POST /_sandbox/quirks", `{"not_mergeable_times": 1, "merged_anyway_times": 1}`, 200, "", ""},
		{"app", "PUT pulls/1/merge", "", 405, "message", refusal},
		{"app", "GET pulls/1", "", 200, "merged", "false"},
		{"app", "PUT pulls/1/merge", "", 405, "message", refusal},
		{"app", "GET pulls/1", "", 200, "merged", "true"},
		{"", "POST /_sandbox/clock", `{"advance_seconds": 5}`, 200, "", ""},
		{"", "POST /_sandbox/quirks", `{"not_mergeable_seconds": 5}`, 200, "", ""},
		{"app", "PUT pulls/2/merge", "", 200, "", ""},
		{"app", "PUT pulls/3/merge", "", 405, "message", refusal},
		{"", "POST /_sandbox/clock", `{"advance_seconds": 5}`, 200, "", ""},
		{"", "POST /_sandbox/push", `{"branch": "c", "message": "Again"}`, 200, "", ""},
		{"app", "PUT pulls/3/merge", "", 405, "message", refusal},
		{"", "POST /_sandbox/clock", `{"advance_seconds": 5}`, 200, "", ""},
		{"app", "PUT pulls/3/merge", "", 200, "", ""},
	}...)
}

func TestTheSearchForWorkflowsTimesOut(t *testing.T) {
	h := sandboxtest.New(t, nil)
	dir := clone(t, h)
	h.SetQuirks(sandbox.Quirks{WorkflowTimeoutTimes: 2})
	h.MustGit(dir, "app", "push", "origin", "main:old")
	h.MustGit(dir, "actions", "push", "origin", ":old")
	for range 2 {
		out, _ := sandboxtest.Git(dir, "actions", "push", "origin", "main:one", "main:two")
		equal(t, strings.Count(out, "(Unable to determine if workflow can be created or updated due to timeout;"), 2)
	}
	h.MustGit(dir, "actions", "push", "origin", "main:one", "main:two")
}
