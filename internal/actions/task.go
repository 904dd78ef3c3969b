package actions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// task is a job or a step, in a run on some occasion. For a job, step holds its line, condition and inputs.
type task struct {
	step
	job    *Job
	isJob  bool
	path   string // of the file in which it is written
	parent *task  // a step's job or composite step, or the job that calls a job
	scope  scope
	runs   Answer // if nothing fails
}

// tasks lists all jobs and steps, with those of the local workflows and actions that they use. The list has the same
// shape on every occasion, so two can be compared side by side.
func (f *File) tasks(o Occasion) []*task { return f.tasksUnder(nil, o) }

func (f *File) tasksUnder(caller *task, o Occasion) (all []*task) {
	runs := f.Runs(o)
	for _, j := range f.Jobs {
		all = append(all, j.tasks(caller, o, min(runs[j], caller.answer()))...)
	}
	return all
}

func (j *Job) tasks(caller *task, o Occasion, runs Answer) []*task {
	t := &task{
		step: step{line: j.Line(), condition: text(j.tree.If), with: j.given(), env: variables(j.tree.Env)},
		job:  j, isJob: true, path: j.File.Path(), parent: caller, scope: j.stepScope(o), runs: runs,
	}
	if called := j.callee(); called != nil {
		return append([]*task{t}, called.tasksUnder(t, j.calling(o))...)
	}
	return append([]*task{t}, t.stepTasks(t.path, j.script, t.scope, map[*composite]bool{})...)
}

// stepTasks opens each action only once in a job, which ends a circle and bounds the work.
func (t *task) stepTasks(path string, steps []step, s scope, opened map[*composite]bool) (all []*task) {
	for _, one := range steps {
		child := &task{step: one, job: t.job, path: path, parent: t, scope: s}
		child.runs = min(t.runs, s.condition(one.condition))
		all = append(all, child)
		if action := t.job.File.action(one); action != nil && !opened[action] {
			opened[action] = true
			all = append(all, child.stepTasks(action.path, action.steps, child.inside(action), opened)...)
		}
	}
	return all
}

func (t *task) inside(action *composite) scope {
	inputs := map[string]value{}
	for name, byDefault := range action.defaults {
		inputs[name] = t.scope.template(cmp.Or(t.with[name], byDefault))
	}
	return func(name string) value {
		if input, ok := strings.CutPrefix(name, "inputs."); ok {
			return inputs[input]
		}
		return t.scope(name)
	}
}

// answer is whether the task runs. No task at all stands for the run itself.
func (t *task) answer() Answer {
	if t == nil {
		return Yes
	}
	return t.runs
}

// ruledOut reports whether the task's own condition is what skips it.
func (t *task) ruledOut() bool {
	return t.parent.answer() != No && t.scope.condition(t.condition) == No
}

// commands lists the lines of the step's script, in lower case and without comments.
func (s step) commands() (lines []string) {
	for command := range strings.Lines(strings.ToLower(strings.ReplaceAll(s.script, "\\\n", " "))) {
		if command = strings.TrimSpace(command); command != "" && command[0] != '#' {
			lines = append(lines, command)
		}
	}
	return lines
}

// values is the step's script with all that it is given.
func (s step) values() string {
	return strings.Join(slices.Concat([]string{s.script}, inOrder(s.with), inOrder(s.env)), "\n")
}

func (s step) checksOut() bool { return strings.Contains(strings.ToLower(s.uses), "checkout") }

// hasStep reports whether a step that may run in the job fits.
func hasStep(all []*task, job *Job, fits func(*task) bool) bool {
	return slices.ContainsFunc(all, func(t *task) bool { return t.job == job && !t.isJob && t.runs != No && fits(t) })
}

// Spot is a job or a step that calls for attention.
type Spot struct {
	Job       *Job
	Step      string // empty for the whole job
	Path      string // of the workflow or action in which it is written
	Line      int
	Condition string // its `if:`, on one line
	What      string // the expression, command or action at issue
}

func (t *task) spot(what string) Spot {
	s := Spot{Job: t.job, Path: t.path, Line: t.line, Condition: oneLine(t.condition), What: what}
	if !t.isJob {
		s.Step = t.title()
	}
	return s
}

func oneLine(source string) string { return strings.Join(strings.Fields(source), " ") }

// Locate finds what Skipped has listed for a trial. It has a Condition only if that is what skips it.
func (f *File) Locate(skipped queue.SkippedJob, trial Occasion) Spot {
	var found Spot
	for _, t := range f.tasks(trial) {
		s := t.spot("")
		if t.job.File.Name != skipped.Workflow || t.job.ID != skipped.Job {
			continue
		}
		s.Condition = when(t.scope.condition(t.condition) == No, s.Condition)
		// Skipped gives a step of a local action the line of the step that uses the action.
		if t.isJob && found.Job == nil || s.Step == skipped.Step && t.within(skipped.Line) && s.Condition != "" {
			found = s
		}
	}
	return found
}

func (t *task) within(line int) bool { return t != nil && (t.line == line || t.parent.within(line)) }
