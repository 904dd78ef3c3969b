package sandbox_test

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

func TestRenamingABranch(t *testing.T) {
	h := sandboxtest.New(t, nil)
	h.Open("one", files{"one": ""})
	h.Open("two", files{"two": ""})
	play(t, h, []step{
		{"bob", "POST branches/main/rename", `{"new_name": "trunk"}`, 403, "", ""},
		{"owner", "POST branches/main/rename", `{"new_name": "one"}`, 422, "", ""},
		{"owner", "POST branches/none/rename", `{"new_name": "trunk"}`, 404, "", ""},
		{"owner", "POST branches/main/rename", `{"new_name": "trunk"}`, 201, "name", "trunk"},
		{"bob", "GET /repos/owner/repo", "", 200, "default_branch", "trunk"},
		{"bob", "GET pulls/1", "", 200, "base.ref state", "trunk open"},
		{"bob", "POST branches/two/rename", `{"new_name": "second"}`, 201, "name", "second"},
		{"bob", "GET pulls/2", "", 200, "state", "closed"},
	}...)
}
