package sandbox_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

type files = sandboxtest.Files

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// pull asks for some fields of a pull request and picks paths from them.
func pull(h *sandboxtest.Hub, number int, fields string, paths ...string) string {
	r := h.Query("app", fmt.Sprintf(`{repository(owner: "owner", name: "repo") {pullRequest(number: %d) {%s}}}`, number, fields), nil)
	if strings.Contains(r.Body, `"errors"`) {
		return r.Body
	}
	for i, path := range paths {
		paths[i] = "data.repository.pullRequest." + path
	}
	return r.Get(paths...)
}

func clone(t *testing.T, h *sandboxtest.Hub, flags ...string) string {
	dir := t.TempDir()
	h.MustGit(dir, "app", append([]string{"clone", "-q", h.Remote(), "."}, flags...)...)
	return dir
}

func TestPushingAMergeMarksThePullRequestMerged(t *testing.T) {
	h := sandboxtest.New(t, nil)
	head := h.Open("one", files{"dir/one": "1\n"})
	h.Open("two", files{"two": "2\n"})
	dir := clone(t, h, "--filter=tree:0")
	equal(t, h.MustGit(dir, "app", "config", "remote.origin.promisor"), "true")
	h.MustGit(dir, "app", "fetch", "origin", "refs/pull/1/head")
	h.MustGit(dir, "app", "merge", "--no-ff", "-m", "Merge one", head)
	h.MustGit(dir, "app", "push", "origin", "main")
	tip := h.MustGit(dir, "app", "rev-parse", "HEAD")
	equal(t, h.Must("bob", "GET pulls/1", "").Get("merged", "state", "merge_commit_sha", "merged_by.login"), "true closed "+tip+" app[bot]")
	equal(t, pull(h, 1, "state mergedBy {__typename login} changedFiles", "state", "mergedBy.__typename", "mergedBy.login", "changedFiles"), "MERGED Bot app 1")
	equal(t, pull(h, 2, "state mergeable", "state", "mergeable"), "OPEN MERGEABLE")
	equal(t, h.Must("bob", "GET activity?ref=main&activity_type=push", "").Get("*.after", "*.actor.login"), tip+" app[bot]")
	equal(t, h.Usage("app").Pushes, 1)
	h.MustGit(h.Dir, "", "fsck", "--strict")
}

func TestPushesAreJudgedRefByRef(t *testing.T) {
	h := sandboxtest.New(t, nil)
	head := h.Open("one", files{"one": "1\n"})
	dir := clone(t, h)
	out, _ := sandboxtest.Git(dir, "mallory", "push", "origin", "main:other")
	holds(t, out, "denied to mallory", "403")
	out, _ = sandboxtest.Git(dir, "app", "push", "--porcelain", "-f", "origin", "main:refs/pull/1/head", "main:refs/heads/one/x", "main:refs/heads/fine")
	holds(t, out, "deny updating a hidden ref", "'refs/heads/one' exists", "refs/heads/fine\t[new branch]")
	out, _ = sandboxtest.Git(dir, "app", "push", "--porcelain", "--atomic", "origin", "main:refs/heads/lost", ":main")
	holds(t, out, "atomic transaction failed", "refusing to delete the current branch")
	h.MustGit(h.Dir, "", "pack-refs", "--all")
	h.MustGit(dir, "app", "push", "origin", ":fine")
	equal(t, h.Must("bob", "GET branches", "").Get("*.name"), "main one")
	equal(t, h.MustGit(h.Dir, "", "rev-parse", "refs/pull/1/head"), head)
}

func TestAPushLosesToOneThatOvertakesIt(t *testing.T) {
	h := sandboxtest.New(t, nil)
	dir := clone(t, h)
	h.MustGit(dir, "app", "commit", "--allow-empty", "-m", "Mine")
	h.SetHook(func(c sandbox.Call) *sandbox.Fault {
		if c.Kind == sandbox.KindPush && !c.After {
			h.Commit("main", files{"theirs": ""})
		}
		return nil
	})
	out, _ := sandboxtest.Git(dir, "app", "push", "--force-with-lease", "origin", "main")
	holds(t, out, "remote rejected", "but expected")
	h.Must("bob", "GET contents/theirs", "")
}

func TestAPushThatIsHeldPastTheCloseWritesNothing(t *testing.T) {
	h := sandboxtest.New(t, nil)
	dir := clone(t, h)
	h.MustGit(dir, "app", "commit", "--allow-empty", "-m", "Mine")
	before, ended := h.MustGit(h.Dir, "", "count-objects"), make(chan error)
	h.SetHook(func(c sandbox.Call) *sandbox.Fault {
		if c.Kind == sandbox.KindPush && !c.After {
			equal(t, fmt.Sprint(h.Close()), "<nil>")
		} else if c.Kind == sandbox.KindPush {
			close(ended)
		}
		return nil
	})
	if out, err := sandboxtest.Git(dir, "app", "push", "origin", "main"); err == nil {
		t.Errorf("the push went through:\n%s", out)
	}
	<-ended
	equal(t, h.MustGit(h.Dir, "", "count-objects"), before)
}

func TestADirectChangeIsAPushByTheAuthor(t *testing.T) {
	h := sandboxtest.New(t, nil)
	first := h.Open("one", files{"one": "1\n"})
	other := h.Commit("other", files{"one": "2\n"})
	before := h.Now().Format("2006-01-02T15:04:05Z")
	h.MustGit(h.Dir, "", "update-ref", "refs/heads/one", other)
	h.Must("", "POST /_sandbox/clock", `{"advance_seconds": 3600}`)
	equal(t, pull(h, 1, `updatedAt timelineItems(last: 1, itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT]) {
		nodes {... on HeadRefForcePushedEvent {actor {login} beforeCommit {oid} afterCommit {oid}}}}`,
		"updatedAt", "timelineItems.nodes.0.actor.login", "timelineItems.nodes.0.beforeCommit.oid", "timelineItems.nodes.0.afterCommit.oid"),
		before+" alice "+first+" "+other)
	h.MustGit(h.Dir, "", "update-ref", "-d", "refs/heads/one")
	r := h.Must("bob", "GET pulls/1", "")
	equal(t, r.Get("state", "merged")+" "+r.Header.Get("Date"), "closed false Thu, 01 Jan 2026 13:00:00 GMT")
}

func TestForks(t *testing.T) {
	h := sandboxtest.New(t, nil)
	equal(t, h.Must("carol", "POST forks", "").Get("full_name"), "carol/repo")
	dir := clone(t, h)
	h.MustGit(dir, "carol", "commit", "--allow-empty", "-m", "From a fork")
	h.MustGit(dir, "carol", "push", h.URLs().Server+"/carol/repo.git", "main:fix")
	h.Must("carol", "POST pulls", `{"title": "Fix", "head": "carol:fix", "base": "main"}`)
	head := h.Must("", "POST /_sandbox/push", `{"fork": "carol", "branch": "fix", "files": {"a": "a"}}`).Get("sha")
	equal(t, pull(h, 1, "headRefOid isCrossRepository headRepositoryOwner {login}", "headRefOid", "isCrossRepository", "headRepositoryOwner.login"), head+" true carol")
	equal(t, h.Must("app", "GET /repos/carol/repo/activity?ref=refs/heads/fix", "").Get("*.activity_type"), "push branch_creation")
	equal(t, strings.Contains(h.MustGit(dir, "app", "ls-remote", "origin"), "fix"), false)
	h.MustGit(dir, "app", "-c", "protocol.version=0", "fetch", "origin", head)
	h.SetQuirks(sandbox.Quirks{ForkActivityHidden: true})
	equal(t, h.Do("app", "GET /repos/carol/repo/activity", "").Status, 404)
}

func TestCustomRefs(t *testing.T) {
	const ref, workflow = "refs/submit-queue/main/1", ".github/workflows/ci.yml"
	h := sandboxtest.New(t, files{workflow: "on: push\njobs: {a: {}}"})
	dir := clone(t, h)
	h.MustGit(dir, "app", "commit", "--allow-empty", "-m", "Exact")
	sha := h.MustGit(dir, "app", "rev-parse", "HEAD")
	listed := func() string {
		return h.Must("app", "GET git/matching-refs/submit-queue/", "").Get("*.ref", "*.object.sha")
	}
	out, _ := sandboxtest.Git(dir, "app", "push", "--atomic", "origin", "HEAD:"+ref, "HEAD:refs/heads/main/x")
	holds(t, out, "atomic transaction failed")
	equal(t, listed(), "")
	h.MustGit(dir, "app", "push", "--atomic", "origin", "HEAD:"+ref, "HEAD^:refs/heads/trial")
	equal(t, listed(), ref+" "+sha)
	equal(t, h.Must("app", "GET actions/runs?head_sha="+sha, "").Get("total_count"), "0")

	h.Must("actions", "POST statuses/"+sha, `{"state": "success", "context": "ci"}`)
	equal(t, h.Must("actions", "GET commits/"+sha+"/status", "").Get("statuses.*.context"), "ci")
	r := h.Query("actions", `query($ref: String!, $sha: GitObjectID) {r: repository(owner: "owner", name: "repo") {
		ref(qualifiedName: $ref) {name} object(oid: $sha) {... on Commit {status {state}}}}}`, map[string]any{"ref": ref, "sha": sha})
	equal(t, r.Get("data.r.ref", "data.r.object.status.state"), "<nil> SUCCESS")
	h.MustGit(dir, "actions", "push", "--atomic", "origin", ":"+ref, ":refs/heads/trial")
	equal(t, listed(), "")

	fork := h.Must("", "POST /_sandbox/push", `{"fork": "carol", "branch": "ci", "files": {%q: "on: workflow_dispatch"}}`, workflow).Get("sha")
	h.MustGit(dir, "app", "fetch", "origin", fork)
	h.MustGit(dir, "app", "push", "origin", fork+":refs/submit-queue/main/2") // no branch, so it excuses nothing
	out, _ = sandboxtest.Git(dir, "actions", "push", "origin", fork+":"+ref)
	holds(t, out, "without `workflows` permission")
	h.MustGit(dir, "app", "push", "origin", fork+":refs/heads/ci")
	h.MustGit(dir, "actions", "push", "origin", fork+":"+ref)
}
