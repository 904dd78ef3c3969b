// Package yamlfile owns the reading of YAML that anyone may have written: it follows aliases within a budget, resolves
// merge keys and finds the line of a syntax error. What the keys mean is up to the caller.
package yamlfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Position is a place in a file, counted from 1. It is zero where there is none to name.
type Position struct{ Line, Column int }

// At is where a node starts.
func At(n *yaml.Node) Position { return Position{n.Line, n.Column} }

// Problem is one fault in a file.
type Problem struct {
	Position
	Cause string
}

// Rules say how one kind of file is read.
type Rules struct {
	MaxSize    int                  // in bytes
	Budget     int                  // for Cost, since aliases can make a small file stand for a huge one
	Cost       func(*yaml.Node) int // of each visit to a node, apart from the visits to its children
	OverBudget string               // the cause to report
	// Lenient reads as Prow does: unknown tags pass, the last of a repeated or merged key counts, and after the first
	// problem everything reads as absent.
	Lenient bool
}

// Reader walks one file, and collects its problems.
type Reader struct {
	Rules
	Problems []Problem
	spent    int
}

// Refuse reports a problem at a node.
func (r *Reader) Refuse(n *yaml.Node, format string, args ...any) {
	r.Problems = append(r.Problems, Problem{At(n), fmt.Sprintf(format, args...)})
}

// Stopped reports whether the rest of the file goes unread.
func (r *Reader) Stopped() bool { return r.spent > r.Budget || r.Lenient && len(r.Problems) > 0 }

// Spend counts a cost against the budget, and reports whether to go on.
func (r *Reader) Spend(at *yaml.Node, cost int) bool {
	if r.Stopped() {
		return false
	}
	if r.spent += cost; r.spent > r.Budget {
		r.Refuse(at, "%s", r.OverBudget)
	}
	return !r.Stopped()
}

// Target is what an alias stands for, or any other node itself.
func Target(n *yaml.Node) *yaml.Node { return cmp.Or(n.Alias, n) }

// Visit pays for a node's target and returns it. It returns nil for no node, or once it has reported a problem.
func (r *Reader) Visit(n *yaml.Node) *yaml.Node {
	if n == nil || !r.Spend(Target(n), r.Cost(Target(n))) {
		return nil
	}
	if n = Target(n); !r.Lenient && n.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.Tag, "!!") {
		r.Refuse(n, "YAML reads %s as a tag; put the value in quotes", Quote(n.Tag))
		return nil
	}
	return n
}

// Empty reports whether a node is absent or null.
func Empty(n *yaml.Node) bool { return n == nil || n.ShortTag() == "!!null" }

// Pair is a key with its value, which has not been visited.
type Pair struct{ Key, Value *yaml.Node }

// Pairs lists each key of a mapping once, in file order. Those that << brings in come first and yield to the mapping's
// own, unless the rules are lenient.
func (r *Reader) Pairs(mapping *yaml.Node) []Pair {
	var merged, pairs []Pair
	lines := map[string]int{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := r.Visit(pair[0])
		if key == nil {
			continue
		}
		switch line, twice := lines[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			r.Refuse(key, "expected a plain key, not a list or a mapping")
		case twice && !r.Lenient:
			r.Refuse(key, "duplicate key %s; it is already set on line %d", Quote(key.Value), line)
		case key.Tag != "!!merge":
			lines[key.Value], pairs = key.Line, append(pairs, Pair{key, pair[1]})
		case r.Lenient:
			pairs = append(pairs, firstOfEach(r.merged(pair[1]))...)
		default:
			lines[key.Value], merged = key.Line, firstOfEach(r.merged(pair[1]))
		}
	}
	if r.Stopped() {
		return nil
	}
	pairs = append(merged, pairs...)
	slices.Reverse(pairs) // the last of each key counts
	pairs = firstOfEach(pairs)
	slices.Reverse(pairs)
	return pairs
}

func firstOfEach(pairs []Pair) []Pair {
	seen := map[string]bool{}
	return slices.DeleteFunc(pairs, func(p Pair) bool {
		repeat := seen[p.Key.Value]
		seen[p.Key.Value] = true
		return repeat
	})
}

// merged lists the pairs of the mappings that follow <<.
func (r *Reader) merged(node *yaml.Node) (pairs []Pair) {
	switch n := r.Visit(node); {
	case n == nil, r.Lenient && Empty(n):
	case n.Kind == yaml.MappingNode:
		return r.Pairs(n)
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			pairs = append(pairs, r.merged(item)...)
		}
	default:
		r.Refuse(n, "<<: expected a mapping, found %s", Describe(n))
	}
	return pairs
}

// Describe says what was found in place of what was expected.
func Describe(n *yaml.Node) string {
	switch {
	case n.Kind == yaml.SequenceNode:
		return "a list"
	case n.Kind == yaml.MappingNode:
		return `a mapping (quote text that holds ": " or starts with "{")`
	case Empty(n):
		return "nothing"
	}
	return Quote(n.Value)
}

// Quote shows the user's text on one line, cut to a readable length.
func Quote(text string) string {
	const longest = 80
	if short := fmt.Sprintf("%.*s", longest, text); len(short) < len(text) {
		return strconv.Quote(short + "...")
	}
	return strconv.Quote(text)
}
