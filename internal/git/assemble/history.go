package assemble

import (
	"context"
	"fmt"
	"slices"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// node is a commit in the graph.
type node struct {
	sha     queue.SHA
	parents []*node
	// entry is the place on the line, counted from 1, of the commit that brought this one in; 0 if none did.
	entry int

	// The rest is set once the commit has been read.
	identity string       // what a rebase keeps: the author, the author's date and the subject
	landed   queue.SHA    // the head that it is said to have brought
	marked   bool         // a trailer says so
	squashOf queue.Number // the pull request that its subject names, until that is looked up
}

// history is the commit graph, in memory, so that questions of ancestry start no process and do not
// depend on commit dates. It looks from one commit at a time, whose first parents are "the line".
type history struct {
	repo    *git.Repo
	nodes   map[queue.SHA]*node
	tips    []queue.SHA                // whose ancestry has been read
	gone    map[queue.SHA]bool         // landed heads that the remote no longer has
	pulls   map[queue.Number]queue.SHA // nil unless listed since the last fetch
	line    []*node                    // oldest first
	brought []*node                    // every node with an entry, in order of entry
}

func newHistory(repo *git.Repo) *history {
	return &history{repo: repo, nodes: map[queue.SHA]*node{}, gone: map[queue.SHA]bool{}}
}

// load adds commits with their ancestry, in one fetch. Those that the remote lacks get no node.
func (h *history) load(ctx context.Context, commits []queue.SHA) error {
	commits = slices.DeleteFunc(slices.Clone(commits), func(sha queue.SHA) bool { return h.nodes[sha] != nil })
	missing, err := h.repo.FetchCommits(ctx, commits)
	commits = slices.DeleteFunc(commits, func(sha queue.SHA) bool { return slices.Contains(missing, sha) })
	if err != nil || len(commits) == 0 {
		return err
	}
	rows, err := h.repo.Ancestry(ctx, commits, h.tips)
	if err != nil {
		return err
	}
	for _, row := range rows {
		h.link(row[0], row[1:])
	}
	h.tips = append(h.tips, commits...)
	h.pulls = nil
	return nil
}

// require loads commits, of which the first group must exist.
func (h *history) require(ctx context.Context, needed, wanted []queue.SHA) error {
	if err := h.load(ctx, slices.Concat(needed, wanted)); err != nil {
		return err
	}
	for _, sha := range needed {
		if h.nodes[sha] == nil {
			return fmt.Errorf("commit %q cannot be fetched", sha)
		}
	}
	return nil
}

func (h *history) link(sha queue.SHA, parents []queue.SHA) {
	n := h.node(sha)
	n.parents = make([]*node, len(parents))
	for i, parent := range parents {
		n.parents[i] = h.node(parent)
	}
}

func (h *history) node(sha queue.SHA) *node {
	if h.nodes[sha] == nil {
		h.nodes[sha] = &node{sha: sha}
	}
	return h.nodes[sha]
}

func (h *history) onLine(n *node) bool { return n.entry > 0 && h.line[n.entry-1] == n }

// lookFrom makes a loaded commit the end of the line, at a cost that grows only with how far it moves.
func (h *history) lookFrom(tip queue.SHA) {
	var added []*node
	kept := 0
	for n := h.nodes[tip]; ; n = n.parents[0] {
		if h.onLine(n) {
			kept = n.entry
			break
		}
		if added = append(added, n); len(n.parents) == 0 {
			break
		}
	}
	for last := len(h.brought) - 1; last >= 0 && h.brought[last].entry > kept; last-- {
		h.brought[last].entry, h.brought = 0, h.brought[:last]
	}
	h.line = h.line[:kept]
	for _, n := range slices.Backward(added) {
		h.line = append(h.line, n)
		inside, _ := walk([]*node{n}, held)
		for _, m := range inside {
			m.entry = len(h.line)
		}
		h.brought = append(h.brought, inside...)
	}
}

// held reports whether the end of the line reaches n.
func held(n *node) bool { return n.entry > 0 }

// walk lists the ancestors of starts, parents first, down to the edge at which stop holds.
func walk(starts []*node, stop func(*node) bool) (inside, edge []*node) {
	seen := map[*node]bool{}
	var visit func(*node)
	visit = func(n *node) {
		if seen[n] {
			return
		}
		seen[n] = true
		if stop(n) {
			edge = append(edge, n)
			return
		}
		for _, parent := range n.parents {
			visit(parent)
		}
		inside = append(inside, n)
	}
	for _, n := range starts {
		visit(n)
	}
	return inside, edge
}
