package config

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// reader walks YAML nodes, following aliases within a budget, and collects the problems it meets.
type reader struct {
	problems []Problem
	expanded int // bytes visited, an alias counting as what it stands for
}

func position(n *yaml.Node) Position { return Position{n.Line, n.Column} }

func (r *reader) refuse(n *yaml.Node, format string, args ...any) {
	r.problems = append(r.problems, Problem{position(n), fmt.Sprintf(format, args...)})
}

func (r *reader) exhausted() bool { return r.expanded > maxExpanded }

// visit returns the node that n stands for, or nil after reporting a problem.
func (r *reader) visit(n *yaml.Node) *yaml.Node {
	if r.exhausted() {
		return nil
	}
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	const nodeCost = 16
	if r.expanded += nodeCost + len(n.Value); r.exhausted() {
		r.refuse(n, "the config is larger than %d KiB once its aliases and lists are expanded", maxExpanded>>10)
		return nil
	}
	if n.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.Tag, "!!") {
		r.refuse(n, "YAML reads %s as a tag; put the value in quotes", quote(n.Tag))
		return nil
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

func describe(n *yaml.Node) string {
	switch {
	case n.Kind == yaml.SequenceNode:
		return "a list"
	case n.Kind == yaml.MappingNode:
		return "a mapping (quote text that holds \": \" or starts with \"{\")"
	case isNull(n):
		return "nothing"
	}
	return quote(n.Value)
}

type entry struct{ key, value *yaml.Node }

// entries returns a mapping's pairs in file order, after those it takes in with << and does not set itself.
func (r *reader) entries(mapping *yaml.Node) []entry {
	var own, merged []entry
	seen := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		k := r.visit(pair[0])
		if k == nil {
			continue
		}
		switch line, twice := seen[k.Value]; {
		case k.Kind != yaml.ScalarNode:
			r.refuse(k, "expected a key, found %s", describe(k))
		case twice:
			r.refuse(k, "duplicate key %s; it is already set on line %d", quote(k.Value), line)
		case k.Tag == "!!merge":
			seen[k.Value], merged = k.Line, r.merged(pair[1])
		default:
			seen[k.Value], own = k.Line, append(own, entry{k, pair[1]})
		}
	}
	merged = slices.DeleteFunc(merged, func(e entry) bool {
		_, shadowed := seen[e.key.Value]
		seen[e.key.Value] = e.key.Line
		return shadowed
	})
	return append(merged, own...)
}

func (r *reader) merged(node *yaml.Node) []entry {
	n := r.visit(node)
	switch {
	case n == nil:
		return nil
	case n.Kind == yaml.MappingNode:
		return r.entries(n)
	case n.Kind == yaml.SequenceNode:
		var all []entry
		for _, item := range n.Content {
			all = append(all, r.merged(item)...)
		}
		return all
	}
	r.refuse(n, "<<: expected a mapping, found %s", describe(n))
	return nil
}

func readScalar[T any](r *reader, name string, node *yaml.Node, parse parser[T]) (value T, ok bool) {
	n := r.visit(node)
	if n == nil {
		return value, false
	}
	if n.Kind != yaml.ScalarNode || isNull(n) {
		r.refuse(n, "%s: expected one value, found %s", name, describe(n))
		return value, false
	}
	value, err := parse(strings.TrimSpace(n.Value))
	if err != nil {
		r.refuse(n, "%s: %v", name, err)
	}
	return value, err == nil
}
