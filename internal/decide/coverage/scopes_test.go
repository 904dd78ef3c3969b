package coverage_test

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/coverage"
	"github.com/submitqueue/submit-queue/internal/queue"
)

func TestScopes(t *testing.T) {
	file := func(job, filter string) []byte {
		return []byte("on: {workflow_dispatch: {}, pull_request: {" + filter + "}}\njobs:\n  " + job +
			": {runs-on: x, steps: [run: make]}\n")
	}
	set := actions.Parse(map[string][]byte{"lint.yml": file("lint", ""), "server.yml": file("api", "paths: [server/**]")})
	s := coverage.Setup{Base: "main", Dispatches: true,
		Settings: config.Settings{Workflows: []string{"lint.yml", "server.yml"},
			CheckPaths: map[string][]string{"mobile": {"mobile"}}},
		Required: []queue.Requirement{{Name: "lint.yml", Workflow: true}, {Name: "server.yml", Workflow: true},
			{Name: "api", ByRule: true}, {Name: "mobile"}}}
	scopes := s.Scopes(set)
	if len(scopes) != 3 {
		t.Fatalf("a workflow and its job are one scope, yet they are %v", scopes)
	}
	for path, want := range map[string]queue.Scopes{"README.md": 0b110, "server/a": 0b100, "mobile/a": 0b010} {
		if got := s.Spared(scopes, coverage.Change{Before: set, Paths: []string{path}}); got != want {
			t.Errorf("%s is spared %b, not %b", path, got, want)
		}
	}
	if got := s.Spared(scopes, coverage.Change{Before: set, Unlisted: true}); got != 0 {
		t.Errorf("a change that is too large to list is spared %b", got)
	}
	if s.Required = s.Required[:1]; s.Scopes(set) != nil {
		t.Error("there are scopes though nothing has a filter")
	}
}
