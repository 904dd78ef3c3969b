package actions

import (
	"regexp"
	"strings"

	"github.com/rhysd/actionlint"
)

// Step is a step that uses an action.
type Step struct {
	Job  *Job
	Line int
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
				steps = append(steps, Step{Job: j, Line: line(step.Pos), With: with})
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
