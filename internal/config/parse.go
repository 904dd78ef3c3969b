package config

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/yamlfile"
)

// The limits. A pull request can propose a config, so the work of reading one is bounded.
const (
	MaxSize     = 256 << 10 // bytes in the file
	maxExpanded = 1 << 20   // bytes once aliases are followed
	nodeCost    = 16        // bytes that each key and value counts, besides its text
	maxItems    = 200       // in one list, or globs under branches
)

var rules = yamlfile.Rules{
	MaxSize: MaxSize, Budget: maxExpanded, Cost: func(n *yaml.Node) int { return nodeCost + len(n.Value) },
	OverBudget: fmt.Sprintf("the config is larger than %d KiB once its aliases and lists are expanded",
		maxExpanded>>10),
}

// Parse reads a config. Empty data gives the defaults. The error is an *Error, which names every fault.
func Parse(name string, data []byte) (*File, error) {
	r, f := &yamlfile.Reader{Rules: rules}, &File{name: name}
	root, second := r.Documents(data, explain)
	if second != nil {
		r.Refuse(second, `a second YAML document starts here; remove the "---"`)
	}
	f.top = readSection(r, root, f)
	if !r.Stopped() {
		r.Problems = append(r.Problems, f.contradictions()...)
	}
	if err := report(name, r.Problems); err != nil {
		return nil, err
	}
	return f, nil
}

// readSection reads a mapping of keys. Only at the top level is there a file to take the branches.
func readSection(r *yamlfile.Reader, node *yaml.Node, top *File) section {
	n := r.Visit(node)
	if yamlfile.Empty(n) {
		return nil
	}
	if n.Kind != yaml.MappingNode {
		r.Refuse(n, "expected lines of \"key: value\", found %s", yamlfile.Describe(n))
		return nil
	}
	var s section
	for _, e := range r.Pairs(n) {
		name := e.Key.Value
		switch k, known := keys[name]; {
		case top == nil && (name == keyBranches || name == keyPreset):
			r.Refuse(e.Key, "%s: belongs at the top level, not under branches", name)
		case name == keyBranches:
			top.branches = readBranches(r, e.Value)
		case !known:
			r.Refuse(e.Key, "%s", unknownKey(name))
		default:
			if apply := k.read(r, name, e.Value); apply != nil {
				s = append(s, assignment{name, yamlfile.At(e.Value), apply})
			}
		}
	}
	return s
}

// readBranches reads globs with their keys, or a plain list of globs.
func readBranches(r *yamlfile.Reader, node *yaml.Node) []branchSection {
	n := r.Visit(node)
	if yamlfile.Empty(n) {
		return nil
	}
	var sections []branchSection
	if n.Kind == yaml.MappingNode {
		for _, e := range r.Pairs(n) {
			overrides := readSection(r, e.Value, nil)
			if pattern, ok := readScalar(r, keyBranches, e.Key, glob); ok {
				sections = append(sections, branchSection{pattern, overrides})
			}
		}
	} else {
		patterns, _ := readList(r, keyBranches, n, glob)
		sections = queue.Map(patterns, func(pattern string) branchSection { return branchSection{glob: pattern} })
	}
	if len(sections) > maxItems {
		r.Refuse(n, "%s: holds %d globs; the limit is %d", keyBranches, len(sections), maxItems)
		return nil
	}
	return sections
}

func readScalar[T any](r *yamlfile.Reader, name string, node *yaml.Node, parse parser[T]) (value T, ok bool) {
	n := r.Visit(node)
	if n == nil {
		return value, false
	}
	if n.Kind != yaml.ScalarNode || yamlfile.Empty(n) {
		r.Refuse(n, "%s: expected one value, found %s", name, yamlfile.Describe(n))
		return value, false
	}
	value, err := parse(strings.TrimSpace(n.Value))
	if err != nil {
		r.Refuse(n, "%s: %v", name, err)
	}
	return value, err == nil
}

// readList reads a list, or a scalar with one item a line. Repeats are dropped.
func readList[T comparable](r *yamlfile.Reader, name string, node *yaml.Node, parse parser[T]) (values []T, ok bool) {
	items, ok := readItems(r, name, node)
	if len(items) > maxItems {
		r.Refuse(node, "%s: holds %d items; the limit is %d", name, len(items), maxItems)
		return nil, false
	}
	for _, item := range items {
		value, valid := readScalar(r, name, item, parse)
		if ok = ok && valid; valid {
			values = append(values, value)
		}
	}
	return queue.Unique(values), ok
}

func readItems(r *yamlfile.Reader, name string, node *yaml.Node) ([]*yaml.Node, bool) {
	n := r.Visit(node)
	switch {
	case n == nil:
		return nil, false
	case n.Kind == yaml.SequenceNode:
		return n.Content, namesAreWhole(r, name, n)
	case n.Kind != yaml.ScalarNode || yamlfile.Empty(n):
		// An empty value might mean "none" or "the default".
		r.Refuse(n, "%s: expected a list such as [a, b], or [] for none, found %s", name, yamlfile.Describe(n))
		return nil, false
	}
	var items []*yaml.Node
	for _, line := range split(n.Value, "") {
		if len(split(line, ",;")) > 1 || strings.HasSuffix(line, ",") {
			r.Refuse(n, `%s: %s could be one name or several; write [a, b] for several, or ["a, b"] for one`,
				name, quote(line))
			return nil, false
		}
		if strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]") {
			r.Refuse(n, "%s: %s is a list inside text; remove the quotes or the | around it", name, quote(line))
			return nil, false
		}
		items = append(items, textNode(line, yamlfile.At(n)))
	}
	return items, true
}

// namesAreWhole refuses [test (a, b)], which YAML reads as the two names "test (a" and "b)".
func namesAreWhole(r *yamlfile.Reader, name string, list *yaml.Node) bool {
	for _, item := range list.Content {
		unclosed := strings.Count(item.Value, "(") > strings.Count(item.Value, ")")
		if unclosed && list.Style&yaml.FlowStyle != 0 && item.Style == 0 {
			r.Refuse(item, "%s: a comma ends the name %s inside its parentheses; put the whole name in quotes",
				name, quote(item.Value))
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
