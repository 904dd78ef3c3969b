package limits

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/rhysd/actionlint"
	"go.yaml.in/yaml/v3"
)

// workflow is what the runner needs of a workflow file. It is read with none of the queue's own code.
type workflow struct {
	On   map[string]yaml.Node
	Jobs map[string]job
}

type job struct {
	Name, If string
	Steps    []struct {
		Uses, Run string
		With, Env map[string]string
	}
}

// queueInputs has the inputs of the step that runs the queue, if the job has one.
func (j job) queueInputs() (map[string]string, bool) {
	for _, step := range j.Steps {
		if strings.Contains(step.Uses, "/submit-queue@") {
			return step.With, true
		}
	}
	return nil, false
}

var dispatchCommand = regexp.MustCompile(`/workflows/([\w.-]+)/dispatches`)

// wakes is the workflow that the job dispatches, or "".
func (j job) wakes() string {
	for _, step := range j.Steps {
		if match := dispatchCommand.FindStringSubmatch(step.Run); match != nil {
			return match[1]
		}
	}
	return ""
}

// contexts hold what expressions can see, by names such as github.ref and failure().
type contexts map[string]any

// allow evaluates a job's `if:`. Without a status function, that holds only if nothing has failed.
func (c contexts) allow(condition string) bool {
	condition = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(condition), "${{"), "}}")
	if !statusFunction.MatchString(condition) && !truthy(c["success()"]) {
		return false
	}
	if condition == "" {
		return true
	}
	node, fault := actionlint.NewExprParser().Parse(actionlint.NewExprLexer(condition + "}}"))
	if fault != nil {
		panic(fault)
	}
	return truthy(c.value(node))
}

var statusFunction = regexp.MustCompile(`(always|success|failure|cancelled)\(\)`)

func truthy(value any) bool { return value != nil && value != false && value != "" }

// value panics on what it does not know, so that a new recipe cannot be billed by a guess.
func (c contexts) value(node actionlint.ExprNode) any {
	text := func(n actionlint.ExprNode) string { return strings.ToLower(fmt.Sprint(c.value(n))) }
	switch n := node.(type) {
	case *actionlint.StringNode:
		return n.Value
	case *actionlint.VariableNode, *actionlint.ObjectDerefNode:
		return c.lookUp(dotted(n))
	case *actionlint.NotOpNode:
		return !truthy(c.value(n.Operand))
	case *actionlint.LogicalOpNode:
		if left := c.value(n.Left); truthy(left) == (n.Kind == actionlint.LogicalOpNodeKindOr) {
			return left
		}
		return c.value(n.Right)
	case *actionlint.CompareOpNode:
		if n.Kind.IsEqualityOp() {
			return (text(n.Left) == text(n.Right)) == (n.Kind == actionlint.CompareOpNodeKindEq)
		}
	case *actionlint.FuncCallNode:
		switch n.Callee {
		case "startsWith":
			return strings.HasPrefix(text(n.Args[0]), text(n.Args[1]))
		case "contains":
			return strings.Contains(text(n.Args[0]), text(n.Args[1]))
		case "fromJSON":
			var value any
			if err := json.Unmarshal([]byte(c.value(n.Args[0]).(string)), &value); err != nil {
				panic(err)
			}
			return value
		}
		return c.lookUp(n.Callee + "()")
	}
	panic(fmt.Sprintf("the runner cannot evaluate a %T", node))
}

func (c contexts) lookUp(name string) any {
	value, known := c[name]
	if !known {
		panic("the runner does not know " + name)
	}
	return value
}

func dotted(node actionlint.ExprNode) string {
	if n, ok := node.(*actionlint.ObjectDerefNode); ok {
		return dotted(n.Receiver) + "." + n.Property
	}
	return node.(*actionlint.VariableNode).Name
}
