package actions

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// references lists the lower-case names that the expressions in a text read, such as needs.plan.outputs.test.
func references(source string) (names []string) {
	for _, part := range split(source) {
		names = append(names, part.references()...)
	}
	return names
}

func (p piece) references() (names []string) {
	if p.node == nil {
		return nil
	}
	inner := map[actionlint.ExprNode]bool{}
	actionlint.VisitExprNode(p.node, func(node, _ actionlint.ExprNode, entering bool) {
		if !entering {
			return
		}
		if _, lone := node.(*actionlint.VariableNode); !inner[node] && (lone || receiver(node) != nil) {
			names = append(names, strings.ToLower(dotted(node)))
		}
		inner[receiver(node)] = true
	})
	return names
}

// jobOutput also matches what holds outputs, as in toJSON(needs).
var jobOutput = regexp.MustCompile(`^needs($|\.[^.]+($|\.outputs($|\.)))`)

// matrix lists the texts of the job's matrix.
func (j *Job) matrix() (found []string) {
	if !j.hasMatrix() {
		return nil
	}
	m := j.tree.Strategy.Matrix
	found = append(found, text(m.Expression))
	for _, row := range m.Rows {
		found = append(append(found, text(row.Expression)), rawTexts(row.Values...)...)
	}
	for _, list := range []*actionlint.MatrixCombinations{m.Include, m.Exclude} {
		if list == nil {
			continue
		}
		found = append(found, text(list.Expression))
		for _, combination := range list.Combinations {
			found = append(found, text(combination.Expression))
			for _, assign := range combination.Assigns {
				found = append(found, rawTexts(assign.Value)...)
			}
		}
	}
	slices.Sort(found)
	return found
}

func rawTexts(values ...actionlint.RawYAMLValue) (found []string) {
	for _, v := range values {
		switch v := v.(type) {
		case *actionlint.RawYAMLString:
			found = append(found, v.Value)
		case *actionlint.RawYAMLArray:
			found = append(found, rawTexts(v.Elems...)...)
		case *actionlint.RawYAMLObject:
			found = append(found, rawTexts(slices.Collect(maps.Values(v.Props))...)...)
		}
	}
	return found
}

// given is the inputs that the job gives to the workflow that it calls.
func (j *Job) given() map[string]string {
	values := map[string]string{}
	if j.tree.WorkflowCall != nil {
		for name, in := range j.tree.WorkflowCall.Inputs {
			values[name] = text(in.Value)
		}
	}
	return values
}

// outputFlow follows the outputs of jobs through one run's conditions, matrices and calls.
type outputFlow struct {
	inputs map[*place]map[string]bool // of each call, those that hold an output
	jobs   map[calledJob]bool         // whether outputs decide that it runs
}

type calledJob struct {
	caller *place
	job    *Job
}

// carries reports whether a text in a workflow that caller calls reads an output, be it through an input.
func (flow outputFlow) carries(caller *place, source string) bool {
	return slices.ContainsFunc(references(source), func(name string) bool {
		input, isInput := strings.CutPrefix(name, "inputs.")
		return jobOutput.MatchString(name) || isInput && flow.inputs[caller][input]
	})
}

func (flow outputFlow) decides(caller *place, j *Job) bool {
	key := calledJob{caller, j}
	if known, seen := flow.jobs[key]; seen || j == nil {
		return known
	}
	flow.jobs[key] = false // so that a cycle ends
	condition := text(j.tree.If)
	waits := !statusFunction.MatchString(condition) || strings.Contains(strings.ToLower(condition), "needs")
	flow.jobs[key] = flow.carries(caller, braced(condition)) ||
		slices.ContainsFunc(j.matrix(), func(source string) bool { return flow.carries(caller, source) }) ||
		waits && slices.ContainsFunc(j.needs, func(needed *Job) bool { return flow.decides(caller, needed) })
	return flow.jobs[key]
}

// findFollowers finds the jobs of which outputs decide whether they run.
func (f *File) findFollowers() map[*place]bool {
	flow := outputFlow{map[*place]map[string]bool{}, map[calledJob]bool{}}
	found := map[*place]bool{}
	for _, p := range f.places() { // callers come first
		flow.inputs[p] = map[string]bool{}
		for name, source := range p.given() {
			flow.inputs[p][name] = flow.carries(p.caller, source)
		}
		// A workflow that cannot be read may do anything with its inputs.
		unread := p.callee() == nil && slices.Contains(slices.Collect(maps.Values(flow.inputs[p])), true)
		found[p] = found[p.caller] || flow.decides(p.caller, p.Job) || unread
	}
	return found
}

// FollowsOutputs gives the job behind a check, if another job's outputs decide whether it runs: through its condition,
// its matrix, a job that it needs, or the inputs of a called workflow.
func (f *File) FollowsOutputs(check string) (queue.SkippedJob, bool) {
	for _, p := range f.behind(check) {
		if f.followers()[p] {
			return p.skipped(), true
		}
	}
	return queue.SkippedJob{}, false
}
