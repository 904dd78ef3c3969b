package coverage

import (
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

func TestWhichChangesKeepCIFromStarting(t *testing.T) {
	const (
		jobs   = "\njobs: {test: {runs-on: x, steps: [run: make]}}\n"
		both   = "on: [push, workflow_dispatch]" + jobs
		needs  = "on: {push: , workflow_dispatch: {inputs: {target: {required: true}}}}" + jobs
		onMain = "on: {push: {branches: [main]}}" + jobs
	)
	workflow, check := queue.Requirement{Name: "ci.yml", Workflow: true}, queue.Requirement{Name: "test"}
	for name, c := range map[string]struct {
		required            queue.Requirement
		dispatches          bool
		before, file, after string
		want                string
	}{
		"nothing changes":                    {workflow, true, both, "ci.yml", both, ""},
		"it is renamed":                      {workflow, false, both, "build.yml", both, "gone"},
		"its YAML is broken":                 {workflow, false, both, "ci.yml", "on: [push" + jobs, "line"},
		"the dispatch trigger goes":          {workflow, true, both, "ci.yml", "on: push" + jobs, "no workflow_dispatch"},
		"it goes, and a push starts it":      {workflow, false, both, "ci.yml", "on: push" + jobs, ""},
		"it goes, and a push does not":       {workflow, false, both, "ci.yml", onMain, "no push trigger"},
		"only a dispatch is left":            {workflow, false, both, "ci.yml", "on: workflow_dispatch" + jobs, ""},
		"an input is required":               {workflow, true, both, "ci.yml", needs, "a value for target"},
		"that, and a push starts it":         {workflow, false, both, "ci.yml", needs, ""},
		"the queue fills the input":          {workflow, true, both, "ci.yml", strings.Replace(needs, "target", "base-sha", 1), ""},
		"it could not start before":          {workflow, true, onMain, "ci.yml", onMain, ""},
		"a check's job is renamed":           {check, false, both, "ci.yml", strings.Replace(both, "test", "unit", 1), "no job named test"},
		"a check's workflow is renamed":      {check, false, both, "build.yml", both, ""},
		"a check's workflow is broken":       {check, false, both, "ci.yml", "on: [push" + jobs, "line"},
		"a check's name is made up in a run": {check, false, both, "ci.yml", strings.Replace(both, "test: {", "a: {name: '${{ vars.N }}', ", 1), ""},
		"a check may move to outside CI":     {check, false, both, "other.yml", strings.Replace(both, "test", "unit", 1), ""},
		"a check of Actions' may not":        {queue.Requirement{Name: "test", App: queue.ActionsApp}, false, both, "other.yml", strings.Replace(both, "test", "unit", 1), "gone"},
	} {
		s := Setup{DefaultBranch: "main", Base: "main", Required: []queue.Requirement{c.required}, Dispatches: c.dispatches}
		got := s.Unstartable(Change{Before: actions.Parse(map[string][]byte{"ci.yml": []byte(c.before)}),
			After: actions.Parse(map[string][]byte{c.file: []byte(c.after)}), Paths: []string{".github/workflows/ci.yml"}})
		if (got == nil) != (c.want == "") || got != nil && (!strings.Contains(got.Detail, c.want) || got.Part.Workflow != "ci.yml") {
			t.Errorf("%s: got %+v, want %q", name, got, c.want)
		}
	}
}
