package config

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// readList reads a list, or a scalar with one item a line. Repeats are dropped.
func readList[T comparable](r *reader, name string, node *yaml.Node, parse parser[T]) (values []T, ok bool) {
	items, ok := r.items(name, node)
	if len(items) > maxItems {
		r.refuse(node, "%s: holds %d items; the limit is %d", name, len(items), maxItems)
		return nil, false
	}
	seen := map[T]bool{}
	for _, item := range items {
		value, valid := readScalar(r, name, item, parse)
		if ok = ok && valid; valid && !seen[value] {
			seen[value], values = true, append(values, value)
		}
	}
	return values, ok
}

func (r *reader) items(name string, node *yaml.Node) ([]*yaml.Node, bool) {
	n := r.visit(node)
	switch {
	case n == nil:
		return nil, false
	case n.Kind == yaml.SequenceNode:
		return n.Content, r.uncut(name, n)
	case n.Kind != yaml.ScalarNode || isNull(n):
		// An empty value might mean "none" or "the default".
		r.refuse(n, "%s: expected a list such as [a, b], or [] for none, found %s", name, describe(n))
		return nil, false
	}
	var items []*yaml.Node
	for _, line := range split(n.Value, "") {
		if len(split(line, ",;")) > 1 || strings.HasSuffix(line, ",") {
			r.refuse(n, "%s: %s could be one name or several; write [a, b] for several, or [\"a, b\"] for one", name, quote(line))
			return nil, false
		}
		if strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]") {
			r.refuse(n, "%s: %s is a list inside text; remove the quotes or the | around it", name, quote(line))
			return nil, false
		}
		items = append(items, textNode(line, position(n)))
	}
	return items, true
}

// uncut catches [test (a, b)], which YAML reads as the two names "test (a" and "b)".
func (r *reader) uncut(name string, list *yaml.Node) bool {
	if list.Style&yaml.FlowStyle == 0 {
		return true
	}
	for _, item := range list.Content {
		if item.Style == 0 && strings.Count(item.Value, "(") > strings.Count(item.Value, ")") {
			r.refuse(item, "%s: a comma ends the name %s inside its parentheses; put the whole name in quotes", name, quote(item.Value))
			return false
		}
	}
	return true
}

func textNode(value string, at Position) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value, Line: at.Line, Column: at.Column}
}

// split cuts s at line breaks, and at separators outside brackets: a matrix job is named "test (a, b)".
// It trims the parts and drops the empty ones.
func split(s, separators string) []string {
	var parts []string
	start, depth := 0, 0
	for i, c := range s + "\n" {
		switch {
		case c == '(' || c == '{':
			depth++
		case (c == ')' || c == '}') && depth > 0:
			depth--
		case c == '\n' || depth == 0 && strings.ContainsRune(separators, c):
			if part := strings.TrimSpace(s[start:i]); part != "" {
				parts = append(parts, part)
			}
			start, depth = i+1, 0
		}
	}
	return parts
}
