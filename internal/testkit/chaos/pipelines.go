package chaos

import (
	"fmt"
	"path"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/testkit/chaos/checker"
)

// check is one required workflow, or one status from outside Actions.
type check struct {
	checker.Check
	compares   string // lastCommit or defaultBranch, if it tests only the folders that have changed
	steps      bool   // it skips steps of one job, and not jobs
	inputs     bool   // it heeds the inputs base-sha and full
	draftsSkip string // a folder with a job of its own, which a draft does not get
}

// What CI may compare a commit with, as git diff takes it.
const (
	lastCommit    = "HEAD^"
	defaultBranch = "origin/" + actors.Base + "..."
)

// pipeline is all of a repository's CI.
type pipeline struct {
	name   string
	trial  string // the setting, if it is not the default
	checks []check
}

const workflows = ".github/workflows/"

var (
	packages   = []string{"api", "web"} // the folders that have tests of their own. The folder docs has none
	everything = append([]string{"."}, packages...)

	wholeWorkflow = checker.Check{Name: workflows + "ci.yml", Folders: everything}
	wholeStatus   = checker.Check{Name: "ci", Folders: everything, Outside: true}
	choosy        = checker.Check{Name: workflows + "ci.yml", Folders: packages}
	opaque        = checker.Check{Name: workflows + "ci.yml", Folders: packages, Opaque: true}

	plain          = pipeline{"plain CI", "", []check{{Check: wholeWorkflow}}}
	plainOneCommit = pipeline{"plain CI, one-commit", "one-commit", plain.checks}
	jobsByLast     = pipeline{"jobs by HEAD^", "", []check{{Check: choosy, compares: lastCommit}}}
	stepsByLast    = pipeline{"steps by HEAD^", "", []check{{Check: choosy, compares: lastCommit, steps: true}}}
	jobsByMain     = pipeline{"jobs by main...", "", []check{{Check: choosy, compares: defaultBranch}}}
	stepsByMain    = pipeline{"steps by main...", "", []check{{Check: choosy, compares: defaultBranch, steps: true}}}
	scriptByMain   = pipeline{"one step by main...", "", []check{{Check: opaque, compares: defaultBranch}}}
	jobsByInputs   = pipeline{"jobs by inputs", "", []check{{Check: choosy, compares: defaultBranch, inputs: true}}}
	filtered       = pipeline{"filters on push", "", []check{workflowFor("api", false), workflowFor("web", false)}}
	filteredPulls  = pipeline{"filters on pull_request", "", []check{workflowFor("api", true), workflowFor("web", true)}}

	outside         = pipeline{"outside CI", "", []check{{Check: wholeStatus}}}
	outsideExact    = pipeline{"outside CI, exact", "exact", outside.checks}
	outsideFiltered = pipeline{"check-paths", "", []check{statusFor("api"), statusFor("web")}}
	mixed           = pipeline{"a filter and check-paths", "", []check{workflowFor("api", false), statusFor("web")}}
	outsideByLast   = pipeline{"outside CI by HEAD^", "", []check{
		{Check: checker.Check{Name: "ci", Folders: packages, Outside: true}, compares: lastCommit}}}
)

func workflowFor(folder string, onPulls bool) check {
	c := checker.Check{Name: workflows + folder + ".yml", Folders: []string{folder}, Filter: folder, OnPulls: onPulls}
	return check{Check: c}
}

func statusFor(folder string) check {
	return check{Check: checker.Check{Name: "ci/" + folder, Folders: []string{folder}, Filter: folder, Outside: true}}
}

// wholeTree reports whether the queue is told that CI tests everything, or is left to judge and can see that.
func (p pipeline) wholeTree() bool {
	c := p.checks[0]
	return p.trial == "exact" || p.trial == "" && !c.Outside && c.Filter == "" && c.compares == ""
}

// write adds the workflow files, and returns the lines of the config that require the checks.
func (p pipeline) write(files actors.Files, pullCI bool) string {
	var required, statuses, filters []string
	for _, c := range p.checks {
		if !c.Outside {
			files[c.Name], required = new(c.triggers(pullCI)+c.jobs()), append(required, path.Base(c.Name))
		} else if statuses = append(statuses, c.Name); c.Filter != "" {
			filters = append(filters, fmt.Sprintf("%s: [%s/**]", c.Name, c.Filter))
		}
	}
	config := fmt.Sprintf("workflows: [%s]\nchecks: [%s]\ncheck-paths: {%s}\n",
		strings.Join(required, ", "), strings.Join(statuses, ", "), strings.Join(filters, ", "))
	if p.trial != "" {
		config += "trial: " + p.trial + "\n"
	}
	return config
}

// pathsKey is a trigger's filter for a folder, if there is one.
func pathsKey(folder string) string {
	if folder == "" {
		return ""
	}
	return "    paths: [" + folder + "/**]\n"
}

func (c check) triggers(pullCI bool) string {
	text := "on:\n  push:\n    branches: [submit-queue/**]\n"
	if pullCI && !c.OnPulls {
		text += pathsKey(c.Filter)
	}
	if c.OnPulls || pullCI {
		text += "  pull_request:\n"
	}
	if text += pathsKey(c.Filter) + "  workflow_dispatch:\n"; c.inputs {
		text += "    inputs: {base-sha: {type: string}, full: {type: boolean}}\n"
	}
	return text
}

const (
	plainJobs = "jobs:\n  job: {runs-on: ubuntu-latest, steps: [run: make]}\n"

	opaqueJob = `jobs:
  changes:
    runs-on: ubuntu-latest
    steps:
      - {name: checkout, uses: actions/checkout@v4, with: {fetch-depth: 0}}
      - name: diff
        run: %s | cut -d/ -f1 | uniq | grep -x 'api\|web' | xargs -rn1 make -C
`
	changesJob = `jobs:
  changes:
    runs-on: ubuntu-latest
    outputs: {api: "${{ steps.diff.outputs.api }}", web: "${{ steps.diff.outputs.web }}"}
    steps:
      - {name: checkout, uses: actions/checkout@v4, with: {fetch-depth: 0}}
      - name: diff
        id: diff
        run: %s | sed 's,/.*,,; s,$,=true,' >>"$GITHUB_OUTPUT"
`
	folderStep = "      - {name: %s, if: steps.diff.outputs.%[1]s, run: make -C %[1]s}\n"
	folderJob  = "  %s: {needs: changes, if: needs.changes.outputs.%[1]s, runs-on: ubuntu-latest, steps: [run: make -C %[1]s]}\n"
)

func (c check) jobs() string {
	if c.draftsSkip != "" {
		return plainJobs + fmt.Sprintf(draftlessJob, c.draftsSkip)
	}
	if c.compares == "" {
		return plainJobs
	}
	list := "git diff --name-only " + c.compares
	if c.inputs {
		list = "if ${{ inputs.full || false }}; then ls; " +
			"else git diff --name-only ${{ inputs.base-sha || '" + c.compares + "' }}; fi"
	}
	if c.Opaque {
		return fmt.Sprintf(opaqueJob, list)
	}
	text, each := fmt.Sprintf(changesJob, list), folderJob
	if c.steps {
		each = folderStep
	}
	for _, folder := range c.Folders {
		text += fmt.Sprintf(each, folder)
	}
	return text
}
