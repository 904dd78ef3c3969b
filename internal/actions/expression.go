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

// braced gives an `if:` the braces that are optional there.
func braced(condition string) string {
	if condition = strings.TrimSpace(condition); condition == "" || strings.Contains(condition, "${{") {
		return condition
	}
	return "${{" + condition + "}}"
}

// condition evaluates an `if:`.
func (s scope) condition(source string) Answer {
	if source = braced(source); source == "" {
		return Yes
	}
	return truth(s.template(source))
}

// piece is plain text, an expression, or the rest of a text that cannot be read.
type piece struct {
	text string
	node actionlint.ExprNode
	bad  bool
}

// split parses text with ${{ }} in it.
func split(source string) (pieces []piece) {
	for {
		before, rest, found := strings.Cut(source, "${{")
		if before != "" {
			pieces = append(pieces, piece{text: before})
		}
		if !found {
			return pieces
		}
		lexer := actionlint.NewExprLexer(rest[:min(len(rest), maxTextBytes)])
		node, fault := actionlint.NewExprParser().Parse(lexer)
		if fault != nil {
			return append(pieces, piece{bad: true})
		}
		pieces, source = append(pieces, piece{node: node}), rest[lexer.Offset():]
	}
}

// template evaluates text with ${{ }} in it. A lone expression keeps its type.
func (s scope) template(source string) value {
	parts := queue.Map(split(source), func(p piece) value {
		switch {
		case p.bad:
			return anything
		case p.node != nil:
			return s.evaluate(p.node)
		}
		return p.text
	})
	if len(parts) == 1 {
		return parts[0]
	}
	return join(parts, "")
}

func join(parts []value, separator string) value {
	var joined strings.Builder
	for i, part := range parts {
		if i > 0 {
			joined.WriteString(separator)
		}
		if joined.WriteString(asText(part)); isUnknown(part) || joined.Len() > maxTextBytes {
			return anything
		}
	}
	return joined.String()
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
		return compare(n.Kind, s.evaluate(n.Left), s.evaluate(n.Right))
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

func compare(op actionlint.CompareOpNodeKind, a, b value) value {
	if isUnknown(a) || isUnknown(b) {
		// What is sure not to be empty differs from what is sure to be.
		differ := a == something && truth(b) == No || b == something && truth(a) == No
		if differ && op.IsEqualityOp() {
			return op == actionlint.CompareOpNodeKindNotEq
		}
		return anything
	}
	if op.IsEqualityOp() {
		return equal(a, b) == (op == actionlint.CompareOpNodeKindEq)
	}
	_, firstIsText := a.(string)
	if _, secondIsText := b.(string); firstIsText && secondIsText {
		return anything
	}
	x, y := asNumber(a), asNumber(b)
	return map[actionlint.CompareOpNodeKind]bool{
		actionlint.CompareOpNodeKindLess: x < y, actionlint.CompareOpNodeKindLessEq: x <= y,
		actionlint.CompareOpNodeKindGreater: x > y, actionlint.CompareOpNodeKindGreaterEq: x >= y,
	}[op]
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

// dotted spells a name such as github.ref. It starts with ? if it is taken from something else than a context.
func dotted(node actionlint.ExprNode) string {
	var parts []string
	for ; node != nil; node = receiver(node) {
		part := "?"
		switch n := node.(type) {
		case *actionlint.VariableNode:
			part = n.Name
		case *actionlint.ObjectDerefNode:
			part = n.Property
		case *actionlint.ArrayDerefNode:
			part = "*"
		case *actionlint.IndexAccessNode:
			part = "*"
			if key, ok := n.Index.(*actionlint.StringNode); ok {
				part = key.Value
			}
		}
		parts = append(parts, part)
	}
	slices.Reverse(parts)
	return strings.Join(parts, ".")
}

// receiver is what a property or an index is taken from.
func receiver(node actionlint.ExprNode) actionlint.ExprNode {
	switch n := node.(type) {
	case *actionlint.ObjectDerefNode:
		return n.Receiver
	case *actionlint.ArrayDerefNode:
		return n.Receiver
	case *actionlint.IndexAccessNode:
		return n.Operand
	}
	return nil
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
		longest := 0
		for i, arg := range args[1:] {
			pairs = append(pairs, fmt.Sprintf("{%d}", i), asText(arg))
			longest = max(longest, len(asText(arg)))
		}
		if layout := asText(args[0]); len(layout)+strings.Count(layout, "{")*longest <= maxTextBytes {
			return strings.NewReplacer(pairs...).Replace(layout)
		}
	case name == "tojson" && len(args) == 1:
		if encoded, err := json.Marshal(args[0]); err == nil && len(encoded) <= maxTextBytes {
			return string(encoded)
		}
	case name == "join" && len(args) > 0:
		if list, isList := args[0].([]any); isList {
			return join(queue.Map(list, func(item any) value { return item }), asText(append(args, ",")[1]))
		}
		return asText(args[0])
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
