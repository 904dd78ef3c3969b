package doctor

import (
	"fmt"
	"slices"
	"strings"
)

type permission struct{ scope, level, use string }

var needed = []permission{
	{"actions", "write", "start and cancel CI"},
	{"checks", "read", "read results"},
	{"contents", "write", "push trials and land them"},
	{"issues", "write", "read the pause and close linked issues"},
	{"pull-requests", "write", "label and comment"},
	{"statuses", "write", "record where a pull request stands"},
}

// Permissions is the `permissions:` of a job that runs the queue with GITHUB_TOKEN.
func Permissions() string {
	var all []string
	for _, p := range needed {
		all = append(all, p.scope+": "+p.level)
	}
	return "{" + strings.Join(all, ", ") + "}"
}

func lacking(level func(scope string) string) string {
	var all []string
	for _, p := range needed {
		if !slices.Contains([]string{p.level, "write"}, level(p.scope)) {
			all = append(all, fmt.Sprintf("`%s: %s` (to %s)", p.scope, p.level, p.use))
		}
	}
	return strings.Join(all, ", ")
}

func (e *exam) permissions() {
	switch {
	case e.Identity == GitHubToken && e.Runner != nil:
		job, fix := e.Runner.Job, "Give the job `permissions: "+Permissions()+"`."
		if level, line := job.Permissions(); line == 0 {
			e.warn(job.At(), "The job has the repository's default permissions, which in a newer repository are read-only.", fix)
		} else if lacks := lacking(level); lacks != "" {
			e.problem(job.File.At(line), "GITHUB_TOKEN lacks "+lacks+".", fix)
		}
	case e.Remote == nil:
	case e.Remote.Granted != nil:
		const where, fix = "the App", "Add that to the App's repository permissions, then accept the request on its installation."
		if lacks := lacking(func(scope string) string { return e.Remote.Granted[strings.ReplaceAll(scope, "-", "_")] }); lacks != "" {
			e.problem(where, "The App lacks "+lacks+".", fix)
		}
		if e.Remote.Granted["workflows"] != "write" {
			e.warn(where, "The App lacks `workflows: write`, so a pull request from a fork that edits a workflow is set aside.", fix)
		}
	case e.Remote.AsQueue && e.Remote.ReadOnly:
		e.problem("the input token", "The token's account cannot push to "+e.Repository+".", "Give that account the write role.")
	}
}
