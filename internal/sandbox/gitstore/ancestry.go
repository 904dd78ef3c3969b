package gitstore

import (
	"slices"
	"strings"
)

// node is a commit's place in the graph. A parent's generation is always lower than its child's, so a walk in that
// order can stop early, whatever the commit dates say.
type node struct {
	sha        string
	parents    []*node
	generation int
}

// bulkAfter is how many commits are read one by one before a single rev-list is cheaper.
const bulkAfter = 300

func (s *Store) node(sha string) *node {
	budget := bulkAfter
	if n := s.load(sha, &budget); budget >= 0 {
		return n
	}
	out, _ := s.Run(nil, "rev-list", "--parents", "--topo-order", "--reverse", sha)
	for line := range strings.Lines(out) {
		if shas := strings.Fields(line); s.nodes[shas[0]] == nil {
			s.link(shas[0], shas[1:])
		}
	}
	return s.nodes[sha]
}

func (s *Store) load(sha string, budget *int) *node {
	if n := s.nodes[sha]; n != nil {
		return n
	}
	c := s.Commit(sha)
	if *budget--; c == nil || *budget < 0 {
		return nil
	}
	for _, parent := range c.Parents {
		if s.load(parent, budget); *budget < 0 {
			return nil
		}
	}
	return s.link(sha, c.Parents)
}

func (s *Store) link(sha string, parents []string) *node {
	n := &node{sha: sha}
	for _, name := range parents {
		if parent := s.nodes[name]; parent != nil {
			n.parents, n.generation = append(n.parents, parent), max(n.generation, parent.generation+1)
		}
	}
	s.nodes[sha] = n
	return n
}

type side int

const (
	left side = 1 << iota
	right
	both = left | right
)

// walk visits commits children first, with the sides they are reachable from, until visit returns false or all that is
// left is reachable from the left.
func (s *Store) walk(lefts []string, tip string, visit func(*node, side) bool) {
	sides := map[*node]side{}
	var frontier []*node
	rightOnly := 0
	reach := func(n *node, from side) {
		if n == nil {
			return
		}
		was := sides[n]
		sides[n] |= from
		if was == 0 {
			i, _ := slices.BinarySearchFunc(frontier, n, func(a, b *node) int { return a.generation - b.generation })
			frontier = slices.Insert(frontier, i, n)
		}
		if was == right {
			rightOnly--
		}
		if sides[n] == right {
			rightOnly++
		}
	}
	for _, sha := range lefts {
		reach(s.node(sha), left)
	}
	reach(s.node(tip), right)
	for rightOnly > 0 {
		n := frontier[len(frontier)-1]
		frontier = frontier[:len(frontier)-1]
		if sides[n] == right {
			rightOnly--
		}
		if !visit(n, sides[n]) {
			return
		}
		for _, parent := range n.parents {
			reach(parent, sides[n])
		}
	}
	for _, n := range slices.Backward(frontier) {
		if !visit(n, sides[n]) {
			return
		}
	}
}

// Range lists the commits reachable from tip and from none of the others, parents first.
func (s *Store) Range(tip string, not ...string) []string {
	var shas []string
	s.walk(not, tip, func(n *node, from side) bool {
		if from == right {
			shas = append(shas, n.sha)
		}
		return true
	})
	slices.Reverse(shas)
	return shas
}

// MergeBase returns a best common ancestor, or "".
func (s *Store) MergeBase(a, b string) (base string) {
	s.walk([]string{a}, b, func(n *node, from side) bool {
		if from == both {
			base = n.sha
		}
		return base == ""
	})
	return base
}

// Contains reports whether commit is tip or one of its ancestors.
func (s *Store) Contains(tip, commit string) bool {
	return commit != "" && s.MergeBase(tip, commit) == commit
}

// History visits tip and its ancestors, newest commit date first as git log does, until visit returns false.
func (s *Store) History(tip string, visit func(*Commit) bool) {
	seen := map[string]bool{}
	var frontier []*Commit
	reach := func(sha string) {
		if c := s.Commit(sha); c != nil && !seen[sha] {
			seen[sha] = true
			byDate := func(a, b *Commit) int { return a.Committer.When.Compare(b.Committer.When) }
			i, _ := slices.BinarySearchFunc(frontier, c, byDate)
			frontier = slices.Insert(frontier, i, c)
		}
	}
	for reach(tip); len(frontier) > 0; {
		c := frontier[len(frontier)-1]
		frontier = frontier[:len(frontier)-1]
		if !visit(c) {
			return
		}
		for _, parent := range c.Parents {
			reach(parent)
		}
	}
}
