package actions

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rhysd/actionlint"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Job is one job of a workflow.
type Job struct {
	ID   string
	File *File

	tree   *actionlint.Job
	script []step
	needs  []*Job                // nil for one that does not exist
	fixed  []string              // the parts of its title that lie between expressions
	checks func() *regexp.Regexp // the names of its checks when it runs
}

func newJob(f *File, tree *actionlint.Job) *Job {
	j := &Job{ID: text(tree.ID), File: f, tree: tree, script: queue.Map(tree.Steps, stepOf)}
	j.fixed = expression.Split(strings.TrimSpace(strings.ToValidUTF8(j.Title(), "")), -1)
	if len(strings.Join(j.fixed, ".*")) > maxTitleBytes {
		j.fixed = []string{"", ""}
	}
	j.checks = sync.OnceValue(func() *regexp.Regexp {
		suffix := strings.ReplaceAll(regexp.QuoteMeta(j.Suffix()), `\.\.\.`, ".+")
		return regexp.MustCompile("(?i)^" + strings.Join(queue.Map(j.fixed, regexp.QuoteMeta), ".*") + suffix + "$")
	})
	return j
}

// Line is where the job starts.
func (j *Job) Line() int { return line(j.tree.Pos) }

// At names that line.
func (j *Job) At() string { return j.File.At(j.Line()) }

// Condition is the job's `if:`, on one line.
func (j *Job) Condition() string { return strings.Join(strings.Fields(text(j.tree.If)), " ") }

// Environment names the environment that the job runs in, if any.
func (j *Job) Environment() string {
	return text(cmp.Or(j.tree.Environment, &actionlint.Environment{}).Name)
}

// Without one of these in its condition, a job is skipped whenever one that it needs is.
var statusFunction = regexp.MustCompile(`(?i)\b(always|cancelled|failure)\(`)

// Runs says of each job whether it runs on the occasion, if the workflow starts and nothing fails.
func (f *File) Runs(o Occasion) map[*Job]Answer {
	runs := map[*Job]Answer{}
	outer := f.scope(o)
	var visit func(j *Job) Answer
	inner := scope(func(name string) value {
		if parts := strings.Split(name, "."); len(parts) > 2 && parts[0] == "needs" {
			switch needed := visit(f.job(parts[1])); {
			case needed != Maybe && parts[2] == "result":
				return map[Answer]string{Yes: "success", No: "skipped"}[needed]
			case needed == No:
				return ""
			}
		}
		return outer(name)
	})
	visit = func(j *Job) Answer {
		if j == nil {
			return Maybe
		}
		if known, seen := runs[j]; seen {
			return known
		}
		runs[j] = Maybe // so that a cycle ends
		result := inner.condition(text(j.tree.If))
		if !statusFunction.MatchString(text(j.tree.If)) {
			for _, needed := range j.needs {
				result = min(result, visit(needed))
			}
		}
		runs[j] = result
		return result
	}
	for _, j := range f.Jobs {
		visit(j)
	}
	return runs
}

// RuledOut reports whether the job's own condition skips it, whatever the jobs that it needs do.
func (j *Job) RuledOut(o Occasion) bool { return j.File.scope(o).condition(text(j.tree.If)) == No }

var expression = regexp.MustCompile(`(?s)\$\{\{.*?\}\}`)

// Title is the job's name before GitHub adds to it.
func (j *Job) Title() string { return cmp.Or(text(j.tree.Name), j.ID) }

// Suffix shows what GitHub adds to the title to name the job's checks: a matrix's values, or a called workflow's jobs.
func (j *Job) Suffix() (suffix string) {
	if j.hasMatrix() && !expression.MatchString(j.Title()) {
		suffix = " (...)"
	}
	if j.tree.WorkflowCall != nil {
		suffix += " / ..."
	}
	return suffix
}

// Reports says whether the job has a check of this name. It is Maybe where the name is all expressions.
func (j *Job) Reports(check string) Answer {
	if !j.checks().MatchString(check) {
		return No
	}
	return max(answer(j.hasWords()), Maybe)
}

// hasWords reports whether the title is more than expressions.
func (j *Job) hasWords() bool { return strings.Trim(strings.Join(j.fixed, ""), " -/") != "" }

// Reports says whether one of the workflow's jobs is sure to have a check of this name.
func (f *File) Reports(check string) bool { return len(Set{f}.Producers(check, Yes)) > 0 }

// Producers lists the jobs that report a check, as surely as asked or more so.
func (s Set) Producers(check string, sure Answer) (jobs []*Job) {
	for _, f := range s {
		jobs = append(jobs, queue.Filter(f.Jobs, func(j *Job) bool { return j.Reports(check) >= sure })...)
	}
	return jobs
}

// MayFail reports whether a check of a workflow comes from a job whose failure may leave its run a success.
func (s Set) MayFail(file, check string) bool {
	tolerated := func(j *Job) bool { return j.File.Name == file && j.Tolerated() }
	return slices.ContainsFunc(s.Producers(check, Maybe), tolerated)
}

// Permissions gives what GITHUB_TOKEN may do in the job, and the line that says so, or 0 for the repository's default.
func (j *Job) Permissions() (level func(scope string) string, at int) {
	p := cmp.Or(j.tree.Permissions, j.File.tree.Permissions, &actionlint.Permissions{})
	return func(scope string) string {
		if named := p.Scopes[scope]; named != nil {
			return text(named.Value)
		}
		return strings.TrimSuffix(text(p.All), "-all")
	}, line(p.Pos)
}

// Step is a step that uses an action.
type Step struct {
	Job  *Job
	Line int
	Uses string
	With map[string]string // by lower-case name
}

// Literal is an input's value, or empty if only the run will know it.
func (s Step) Literal(input string) string {
	if strings.Contains(s.With[input], "${{") {
		return ""
	}
	return strings.TrimSpace(s.With[input])
}

// Using lists the steps whose `uses:` matches.
func (f *File) Using(action *regexp.Regexp) (steps []Step) {
	for _, j := range f.Jobs {
		for _, step := range j.tree.Steps {
			if exec, ok := step.Exec.(*actionlint.ExecAction); ok && action.MatchString(text(exec.Uses)) {
				with := map[string]string{}
				for name, in := range exec.Inputs {
					with[name] = text(in.Value)
				}
				steps = append(steps, Step{Job: j, Line: line(step.Pos), Uses: text(exec.Uses), With: with})
			}
		}
	}
	return steps
}

// Any owner will do, since Enterprise Server takes the Action from a copy.
var queueAction = regexp.MustCompile(`(?i)/submit-queue(@|/?$)`)

// QueueSteps lists the steps that run the queue, and not one of its other commands.
func (s Set) QueueSteps() (steps []Step) {
	for _, f := range s {
		for _, step := range f.Using(queueAction) {
			if command := step.Literal("command"); command == "" || strings.EqualFold(command, "run") {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

// RunsQueue reports whether the workflow has such a step.
func (f *File) RunsQueue() bool { return len(Set{f}.QueueSteps()) > 0 }

// Deploys reports whether each run of the job files a deployment to its environment.
func (j *Job) Deploys() bool {
	e := j.tree.Environment
	return e != nil && (e.Deployment == nil || e.Deployment.Value)
}
