package actions

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"
	"go.yaml.in/yaml/v3"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Anyone who can open a pull request can write a workflow, so the work spent on one has limits. They lie far above
// what real workflows need. A file beyond them is Broken, and a smaller part is unknown.
const (
	maxFileBytes    = 1 << 20
	maxNodes        = 100_000 // in a file, once its aliases are expanded
	maxExpanded     = 4 << 20 // bytes of text, likewise; and in all local actions together
	maxEntries      = 1000    // in a list of triggers, inputs or patterns
	maxJobs         = 2000    // in a workflow, with those of every call that it makes
	maxSteps        = 50_000  // likewise
	maxEvaluated    = 1 << 20 // bytes of conditions, matrices and the like in them
	maxActions      = 500     // local actions in a repository
	maxActionDepth  = 10      // of actions that use each other
	maxTextBytes    = 21_000  // of an expression, and of what it gives
	maxPatternBytes = 1000    // of a line in a filter
	maxTitleBytes   = 250     // of a job's title, apart from its expressions
)

// guarded turns a parser's panic into an error.
func guarded(parse func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it cannot be parsed: %v", cause)
		}
	}()
	return parse()
}

// document reads a YAML file that is within the limits, and gives its size with aliases expanded.
func document(data []byte) (*yaml.Node, int, error) {
	if len(data) > maxFileBytes {
		return nil, 0, fmt.Errorf("it is larger than %d KiB", maxFileBytes>>10)
	}
	var root yaml.Node
	if err := guarded(func() error { return yaml.Unmarshal(data, &root) }); err != nil {
		return nil, 0, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	nodes, bytes := 0, 0
	for todo := []*yaml.Node{&root}; len(todo) > 0; {
		n := todo[len(todo)-1]
		todo = append(todo[:len(todo)-1], n.Content...)
		if n.Alias != nil {
			todo = append(todo, n.Alias)
		}
		if nodes, bytes = nodes+1, bytes+len(n.Value); nodes+len(todo) > maxNodes || bytes > maxExpanded {
			return nil, 0, errors.New("it holds too much, once its aliases are expanded")
		}
	}
	return &root, nodes + bytes, nil
}

func tooManyEntries(tree *actionlint.Workflow) bool {
	return len(tree.Jobs) > maxJobs || len(tree.On) > maxEntries ||
		slices.ContainsFunc(tree.On, func(e actionlint.Event) bool {
			call, ok := e.(*actionlint.WorkflowCallEvent)
			return ok && len(call.Inputs) > maxEntries
		})
}

// load is the size of a workflow with all that it calls.
type load struct{ jobs, steps, bytes, depth int }

func (l load) tooMuch() bool {
	return l.jobs > maxJobs || l.steps > maxSteps || l.bytes > maxEvaluated || l.depth > maxCalls
}

// evaluated counts the bytes that are read anew in each place where the job runs.
func (j *Job) evaluated() int {
	sources := slices.Concat(j.matrix(), inOrder(j.given()), texts(j.tree.Needs), []string{text(j.tree.If), j.Title()})
	variables := map[string]bool{}
	for _, s := range j.script {
		sources = append(sources, s.condition)
		for _, name := range references(braced(s.condition)) {
			if variable, ok := strings.CutPrefix(name, "env."); ok && !variables[variable] {
				variables[variable], sources = true, append(sources, text(j.variable(variable)))
			}
		}
	}
	bytes := 0
	for _, source := range sources {
		bytes += len(source) + 1
	}
	return bytes
}

// cutCalls marks the workflows whose calls go round in a circle or beyond the limits, and hides the other workflows
// from them. Whatever follows calls afterwards is sure to end soon.
func (s Set) cutCalls() {
	loads := map[*File]load{}
	var weigh func(f *File) load
	weigh = func(f *File) load {
		if known, seen := loads[f]; seen {
			return known
		}
		loads[f] = load{depth: maxCalls + 1} // what a circle finds
		sum := load{jobs: len(f.Jobs), depth: 1}
		for _, j := range f.Jobs {
			sum.steps, sum.bytes = sum.steps+len(j.script), sum.bytes+j.evaluated()
			if called := j.callee(); called != nil && !sum.tooMuch() {
				inner := weigh(called)
				sum.jobs, sum.steps, sum.bytes = sum.jobs+inner.jobs, sum.steps+inner.steps, sum.bytes+inner.bytes
				sum.depth = max(sum.depth, inner.depth+1)
			}
		}
		loads[f] = sum
		return sum
	}
	for _, f := range queue.Filter(s, func(f *File) bool { return weigh(f).tooMuch() }) {
		f.set, f.Broken = nil, "with the workflows that it calls, it is too large, too deep or goes round in a circle"
	}
}
