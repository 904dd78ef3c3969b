package guard

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// Setup is how the queue runs today, on the default branch.
type Setup struct {
	Base       queue.Branch
	Config     *config.File // with the run's inputs
	Workflow   string       // the file name of the queue's own; empty outside Actions
	RuleChecks bool         // the base's rules require a check, which is enough to test by
	Parse      func(name string, data []byte) (*config.File, error)
}

// configPath is where the run's config is, if it is in the repository at all: --config may name a checked-out file.
func (s *Setup) configPath() string { return path.Clean(cmp.Or(s.Config.Name(), config.Path)) }

func (s *Setup) workflowPath() string { return actions.Folder + "/" + s.Workflow }

func (s *Setup) paths() []string {
	paths := slices.Compact([]string{config.Path, s.configPath()})
	if s.Workflow != "" {
		paths = append(paths, s.workflowPath())
	}
	return paths
}

// leaves reports whether a change removes the whole queue, which nobody does by accident.
func (s *Setup) leaves(c Change) bool {
	return c.deletes(s.workflowPath()) && c.deletes(s.configPath())
}

// check gives the config that the next run would have, or nil if only that run can know.
func (s *Setup) check(c Change) (*config.File, *Breach) {
	// Commands that are given no --config read this file, whatever the run does.
	if c.alters(config.Path) {
		if _, breach := s.parse(c, config.Path); breach != nil {
			return nil, breach
		}
	}
	flows := workflows(c.After)
	step, breach := s.nextStep(c, flows)
	if breach == nil && c.alters(s.workflowPath()) {
		breach = checkWakers(workflows(c.Before), flows)
	}
	if breach != nil {
		return nil, breach
	}
	name := s.configPath()
	if step != nil {
		name = path.Clean(cmp.Or(strings.TrimSpace(step.With["config"]), config.Path))
	}
	switch {
	case name == config.Path || c.After[name].Type != Absent:
	case c.deletes(name):
		return nil, &Breach{name, name + " is the queue's config, and would be gone"}
	default:
		return nil, nil
	}
	next, breach := s.parse(c, name)
	if breach != nil {
		return nil, breach
	}
	if step == nil {
		next = next.WithInputsOf(s.Config)
		// A change ahead in the batch may have given the workflow other inputs than this run's.
		if own := flows.Find(s.Workflow); own != nil && c.dropsWorkflow() {
			if ahead := s.stepIn(actions.Set{own}); ahead != nil {
				applyInputs(next, ahead)
			}
		}
	} else if known, breach := applyInputs(next, step); !known {
		return nil, breach
	}
	if step != nil && !c.alters(name) {
		name = step.Job.File.Path()
	}
	if breach := checkDropped(c, next.For(s.Base, true)); breach != nil {
		return nil, breach
	}
	if problem := s.checkRequired(next.For(s.Base, true), flows); problem != "" {
		return nil, &Breach{name, problem}
	}
	return next, nil
}

func (s *Setup) parse(c Change, name string) (*config.File, *Breach) {
	f := c.After[name]
	if f.Type != Regular && f.Type != Absent {
		return nil, notAFile(name)
	}
	file, err := s.Parse(name, f.Data)
	if err != nil {
		return nil, &Breach{name, err.Error()}
	}
	return file, nil
}

// nextStep checks a change to the queue's own workflow, and finds the step that would run the queue after it.
// There is none if the workflow stays as it is, or runs the queue in a way that cannot be read.
func (s *Setup) nextStep(c Change, flows actions.Set) (*actions.Step, *Breach) {
	own := s.workflowPath()
	if !c.alters(own) {
		return nil, nil
	}
	switch f := flows.Find(s.Workflow); {
	case c.deletes(own):
		if len(flows.QueueSteps()) == 0 && !renames(c, own, flows) {
			return nil, &Breach{own, "no workflow would be left to run the queue. To stop using the queue, " +
				"merge this by hand, or delete its config file in the same change"}
		}
	case f == nil:
		return nil, notAFile(own)
	case f.Broken != "":
		return nil, &Breach{own, own + ": " + f.Broken}
	default:
		flows = actions.Set{f}
	}
	return s.stepIn(flows), nil
}

func (s *Setup) stepIn(flows actions.Set) *actions.Step {
	for _, step := range flows.QueueSteps() {
		if base := step.With["base"]; base == "" || base == string(s.Base) {
			return &step
		}
	}
	return nil
}

func renames(c Change, name string, flows actions.Set) bool {
	return slices.ContainsFunc(flows, func(f *actions.File) bool {
		return bytes.Equal(c.After[f.Path()].Data, c.Before[name].Data)
	})
}

// applyInputs overrides a config as a step would. The result is not known if an input is an expression, or bad.
func applyInputs(file *config.File, step *actions.Step) (known bool, breach *Breach) {
	known = true
	for _, key := range []string{"workflows", "checks", "after-merge"} {
		if err := file.Override(key, step.Literal(key)); err != nil {
			return false, &Breach{step.Job.File.Path(), fmt.Sprintf("%s: %v", step.Job.File.At(step.Line), err)}
		}
		known = known && step.Literal(key) == strings.TrimSpace(step.With[key])
	}
	return known, nil
}

// droppedWorkflows lists the paths of the workflows that a change takes away.
func (c Change) droppedWorkflows() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.Before)), func(name string) bool {
		return !isWorkflow(name) || !c.drops(name)
	})
}

func (c Change) dropsWorkflow() bool { return len(c.droppedWorkflows()) > 0 }

func checkDropped(c Change, next config.Settings) *Breach {
	for _, name := range c.droppedWorkflows() {
		same := func(other string) bool { return strings.EqualFold(other, path.Base(name)) }
		if slices.ContainsFunc(next.Workflows, same) && !slices.ContainsFunc(workflows(c.After).Names(), same) {
			return &Breach{name, name + " is a required workflow, and would be gone, so no trial could pass"}
		}
	}
	return nil
}

// checkRequired says why no trial could pass under the next settings.
func (s *Setup) checkRequired(next config.Settings, flows actions.Set) string {
	if len(next.Checks)+len(next.Workflows) == 0 && !s.RuleChecks {
		return fmt.Sprintf("nothing would be required to pass on %s, so every run would stop. "+
			"Set workflows or checks, or require checks in the branch's rules", s.Base)
	}
	known := slices.Concat(flows.Names(), s.Config.For(s.Base, true).Workflows)
	for _, name := range next.Workflows {
		if !queue.HasFold(known, name) {
			return fmt.Sprintf("it requires the workflow %q, which is not in %s, so no trial could pass", name,
				actions.Folder)
		}
	}
	return ""
}

func isWorkflow(name string) bool { return path.Dir(name) == actions.Folder && actions.IsFile(name) }

func workflows(files Files) actions.Set {
	texts := map[string][]byte{}
	for name, f := range files {
		if isWorkflow(name) && f.Type == Regular {
			texts[path.Base(name)] = f.Data
		}
	}
	return actions.Parse(texts)
}
