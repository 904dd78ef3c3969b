package actions

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// scope looks up a lower-case name such as github.ref.
type scope func(name string) value

// condition evaluates an `if:`, where the braces are optional.
func (s scope) condition(source string) Answer {
	if source = strings.TrimSpace(source); source == "" {
		return Yes
	}
	if !strings.Contains(source, "${{") {
		source = "${{" + source + "}}"
	}
	return truth(s.template(source))
}

// template evaluates text with ${{ }} in it. A lone expression keeps its type.
func (s scope) template(source string) value {
	var parts []value
	for {
		before, rest, found := strings.Cut(source, "${{")
		if before != "" {
			parts = append(parts, before)
		}
		if !found {
			break
		}
		lexer := actionlint.NewExprLexer(rest)
		node, fault := actionlint.NewExprParser().Parse(lexer)
		if fault != nil {
			return anything
		}
		parts, source = append(parts, s.evaluate(node)), rest[lexer.Offset():]
	}
	if len(parts) == 1 {
		return parts[0]
	}
	if slices.ContainsFunc(parts, isUnknown) {
		return anything
	}
	return strings.Join(queue.Map(parts, asText), "")
}

func (s scope) evaluate(node actionlint.ExprNode) value {
	switch n := node.(type) {
	case *actionlint.NullNode:
		return nil
	case *actionlint.BoolNode:
		return n.Value
	case *actionlint.IntNode:
		return float64(n.Value)
	case *actionlint.FloatNode:
		return n.Value
	case *actionlint.StringNode:
		return n.Value
	case *actionlint.NotOpNode:
		if t := truth(s.evaluate(n.Operand)); t != Maybe {
			return t == No
		}
	case *actionlint.CompareOpNode:
		if a, b := s.evaluate(n.Left), s.evaluate(n.Right); n.Kind.IsEqualityOp() && !isUnknown(a) && !isUnknown(b) {
			return equal(a, b) == (n.Kind == actionlint.CompareOpNodeKindEq)
		}
	case *actionlint.LogicalOpNode:
		return logical(n.Kind == actionlint.LogicalOpNodeKindAnd, s.evaluate(n.Left), s.evaluate(n.Right))
	case *actionlint.FuncCallNode:
		if args := queue.Map(n.Args, s.evaluate); !slices.ContainsFunc(args, isUnknown) {
			return call(strings.ToLower(n.Callee), args)
		}
	default:
		return s(strings.ToLower(dotted(node)))
	}
	return anything
}

// logical gives one of its operands, as && and || do.
func logical(and bool, left, right value) value {
	switch t := truth(left); {
	case t == Maybe && and:
		return unknown{min(t, truth(right))}
	case t == Maybe:
		return unknown{max(t, truth(right))}
	case and == (t == Yes):
		return right
	}
	return left
}

func dotted(node actionlint.ExprNode) string {
	switch n := node.(type) {
	case *actionlint.VariableNode:
		return n.Name
	case *actionlint.ObjectDerefNode:
		return dotted(n.Receiver) + "." + n.Property
	case *actionlint.ArrayDerefNode:
		return dotted(n.Receiver) + ".*"
	case *actionlint.IndexAccessNode:
		if key, ok := n.Index.(*actionlint.StringNode); ok {
			return dotted(n.Operand) + "." + key.Value
		}
		return dotted(n.Operand) + ".*"
	}
	return "?"
}

// call evaluates a function for a run in which nothing fails.
func call(name string, args []value) value {
	switch {
	case name == "success", name == "always":
		return true
	case name == "failure", name == "cancelled":
		return false
	case name == "fromjson" && len(args) == 1:
		var decoded any
		if json.Unmarshal([]byte(asText(args[0])), &decoded) == nil {
			return decoded
		}
	case name == "format" && len(args) > 0:
		var pairs []string
		for i, arg := range args[1:] {
			pairs = append(pairs, fmt.Sprintf("{%d}", i), asText(arg))
		}
		return strings.NewReplacer(pairs...).Replace(asText(args[0]))
	case len(args) == 2:
		if list, isList := args[0].([]any); isList && name == "contains" {
			return slices.ContainsFunc(list, func(item any) bool { return equal(item, args[1]) })
		}
		if test := textTests[name]; test != nil {
			return test(strings.ToLower(asText(args[0])), strings.ToLower(asText(args[1])))
		}
	}
	return anything
}

var textTests = map[string]func(string, string) bool{
	"contains": strings.Contains, "startswith": strings.HasPrefix, "endswith": strings.HasSuffix,
}
