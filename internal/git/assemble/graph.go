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
	sha, tree queue.SHA
	parents   []*node
	// entry is the place on the line, counted from 1, of the commit that brought this one in; 0 if none did.
	entry int

	// The rest is set once the commit has been read.
	author   git.Stamp // with the author's date, which a rebase keeps
	subject  string
	landed   queue.SHA    // the head that it is said to have brought
	marked   bool         // a trailer says so
	squashOf queue.Number // the pull request that its subject names, until that is looked up
}

// graph is the commit graph, in memory, so that questions of ancestry start no process and do not
// depend on commit dates. It looks from one commit at a time, usually the base's tip.
// That commit and its first parents are "the line".
type graph struct {
	repo    *git.Repo
	nodes   map[queue.SHA]*node
	tips    []queue.SHA        // whose ancestry has been read
	gone    map[queue.SHA]bool // landed heads that the remote no longer has
	refs    *git.Listing       // nil unless listed since the last fetch
	line    []*node            // oldest first
	brought []*node            // every node with an entry, in order of entry
}

// load adds commits with their ancestry, in one fetch. Those that the remote lacks get no node.
func (g *graph) load(ctx context.Context, commits []queue.SHA) error {
	commits = slices.DeleteFunc(slices.Clone(commits), func(sha queue.SHA) bool { return g.nodes[sha] != nil })
	missing, err := g.repo.FetchCommits(ctx, commits)
	commits = slices.DeleteFunc(commits, func(sha queue.SHA) bool { return slices.Contains(missing, sha) })
	if err != nil || len(commits) == 0 {
		return err
	}
	rows, err := g.repo.Ancestry(ctx, commits, g.tips)
	if err != nil {
		return err
	}
	for _, row := range rows {
		g.link(row[0], row[1], row[2:])
	}
	g.tips = append(g.tips, commits...)
	g.refs = nil
	return nil
}

// require loads commits, of which the first group must exist.
func (g *graph) require(ctx context.Context, needed, wanted []queue.SHA) error {
	if err := g.load(ctx, slices.Concat(needed, wanted)); err != nil {
		return err
	}
	for _, sha := range needed {
		if g.nodes[sha] == nil {
			return fmt.Errorf("commit %q %w", sha, queue.ErrNoCommit)
		}
	}
	return nil
}

// open loads bases and heads, looks from the first base, and loads the landings that may bear on the heads.
func (g *graph) open(ctx context.Context, bases, heads []queue.SHA) ([]landing, error) {
	if err := g.require(ctx, bases, heads); err != nil {
		return nil, err
	}
	g.lookFrom(bases[0])
	return g.loadLandings(ctx, heads)
}

func (g *graph) link(sha, tree queue.SHA, parents []queue.SHA) {
	n := g.node(sha)
	n.tree, n.parents = tree, make([]*node, len(parents))
	for i, parent := range parents {
		n.parents[i] = g.node(parent)
	}
}

func (g *graph) node(sha queue.SHA) *node {
	if g.nodes[sha] == nil {
		g.nodes[sha] = &node{sha: sha}
	}
	return g.nodes[sha]
}

// tree gives the tree of a loaded commit.
func (g *graph) tree(commit queue.SHA) queue.SHA { return g.nodes[commit].tree }

func (g *graph) trees(commits ...queue.SHA) []queue.SHA {
	trees := make([]queue.SHA, len(commits))
	for i, commit := range commits {
		trees[i] = g.tree(commit)
	}
	return trees
}

func (g *graph) onLine(n *node) bool { return n.entry > 0 && g.line[n.entry-1] == n }

// lookFrom makes a loaded commit the end of the line, at a cost that grows only with how far it moves.
func (g *graph) lookFrom(tip queue.SHA) {
	var added []*node
	kept := 0
	for n := g.nodes[tip]; ; n = n.parents[0] {
		if g.onLine(n) {
			kept = n.entry
			break
		}
		if added = append(added, n); len(n.parents) == 0 {
			break
		}
	}
	for last := len(g.brought) - 1; last >= 0 && g.brought[last].entry > kept; last-- {
		g.brought[last].entry, g.brought = 0, g.brought[:last]
	}
	g.line = g.line[:kept]
	for _, n := range slices.Backward(added) {
		g.line = append(g.line, n)
		inside, _ := walk([]*node{n}, held)
		for _, m := range inside {
			m.entry = len(g.line)
		}
		g.brought = append(g.brought, inside...)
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
