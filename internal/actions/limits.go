package actions

import (
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Anyone who can open a pull request can write a workflow, so the work spent on one has limits. They lie far above
// what real workflows need. A file beyond them is Broken, and a smaller part is unknown.
const (
	maxFileBytes    = 1 << 20
	maxNodes        = 100_000 // in a file, once its aliases are expanded
	maxExpanded     = 4 << 20 // bytes of text, likewise
	maxJobs         = 2000    // in a workflow, with those of every call that it makes
	maxSteps        = 50_000  // likewise
	maxActions      = 500     // local actions in a repository
	maxActionDepth  = 10      // GitHub's limit on actions that use each other
	maxTextBytes    = 21_000  // GitHub's limit on an expression; here also on what one gives
	maxPatternBytes = 1000    // of a line in a filter, or of a job's name
)

// document reads a YAML file that is within the limits.
func document(data []byte) (*yaml.Node, error) {
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("it is larger than %d KiB", maxFileBytes>>10)
	}
	var root yaml.Node
	if err := yaml.Unmarshal(data, &root); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	nodes, bytes := 0, 0
	for todo := []*yaml.Node{&root}; len(todo) > 0; {
		n := todo[len(todo)-1]
		todo = append(todo[:len(todo)-1], n.Content...)
		if n.Alias != nil {
			todo = append(todo, n.Alias)
		}
		if nodes, bytes = nodes+1, bytes+len(n.Value); nodes+len(todo) > maxNodes || bytes > maxExpanded {
			return nil, errors.New("it holds too much, once its aliases are expanded")
		}
	}
	return &root, nil
}

// load is the size of a workflow with all that it calls.
type load struct{ jobs, steps, depth int }

func (l load) tooMuch() bool { return l.jobs > maxJobs || l.steps > maxSteps || l.depth > maxCalls }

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
			sum.steps += len(j.tree.Steps)
			if called := j.callee(); called != nil && !sum.tooMuch() {
				inner := weigh(called)
				sum = load{sum.jobs + inner.jobs, sum.steps + inner.steps, max(sum.depth, inner.depth+1)}
			}
		}
		loads[f] = sum
		return sum
	}
	for _, f := range queue.Filter(s, func(f *File) bool { return weigh(f).tooMuch() }) {
		f.set, f.Broken = nil, "the workflows that it calls go round in a circle, or are too deep or too large"
	}
}
