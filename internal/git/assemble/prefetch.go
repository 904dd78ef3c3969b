package assemble

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// touched holds the paths that each head's commits change.
type touched map[queue.SHA]map[string]bool

// prepare downloads what merging heads onto bases[0] will read, in one fetch each for commits, trees and files.
// Left alone, git would fetch several times for each merge. To push the result it also needs every new file.
func (b *Builder) prepare(ctx context.Context, bases, heads []queue.SHA, toPush bool) (touched, error) {
	g := b.graph
	if _, err := g.open(ctx, bases, heads); err != nil {
		return nil, err
	}
	var changes []change
	for _, head := range heads {
		if n := g.nodes[head]; n != nil {
			if lacked, edge := walk([]*node{n}, held); len(edge) > 0 {
				changes = append(changes, change{head, lacked, edge})
			}
		}
	}
	return b.prefetch(ctx, bases, changes, toPush)
}

// change is some commits that end in head, and the older ones that they rest on.
type change struct {
	head          queue.SHA
	commits, edge []*node
}

func (b *Builder) prefetch(ctx context.Context, bases []queue.SHA, changes []change, toPush bool) (touched, error) {
	g := b.graph
	trees := g.trees(bases...)
	for _, c := range changes {
		trees = slices.Concat(trees, g.trees(shas(c.commits)...), g.trees(shas(c.edge)...))
	}
	if err := b.repo.FetchObjects(ctx, trees); err != nil {
		return nil, err
	}

	paths := touched{}
	files := versions{}
	var wanted []queue.SHA
	for _, c := range changes {
		paths[c.head] = map[string]bool{}
		for _, n := range c.commits {
			changed, err := b.repo.Changes(ctx, n.tree, g.trees(shas(n.parents)...))
			if err != nil {
				return nil, err
			}
			for path, entry := range changed {
				paths[c.head][path] = true
				files.note(path, entry)
				if entry.IsBlob() && (toPush || strings.HasSuffix(path, git.AttributesFile)) {
					wanted = append(wanted, entry.ID)
				}
			}
		}
		for _, side := range slices.Concat(bases, shas(c.edge), []queue.SHA{c.head}) {
			for path := range paths[c.head] {
				entry, err := b.repo.Lookup(ctx, g.tree(side), path)
				if err != nil {
					return nil, err
				}
				files.note(path, entry)
			}
		}
		attributes, err := b.repo.Attributes(ctx, trees[0], g.tree(c.head))
		if err != nil && !errors.Is(err, git.ErrTooLarge) { // the merge will say so
			return nil, err
		}
		wanted = append(wanted, git.IDs(maps.Values(attributes))...)
	}
	return paths, b.repo.FetchObjects(ctx, append(wanted, files.contested()...))
}

// versions holds what has stood at each path, nothing included.
type versions map[string][]git.Entry

func (v versions) note(path string, entry git.Entry) {
	if !slices.Contains(v[path], entry) {
		v[path] = append(v[path], entry)
	}
}

// contested lists the files that a merge may open. It settles a path with only two versions by their ids.
func (v versions) contested() []queue.SHA {
	var blobs []queue.SHA
	for _, entries := range v {
		if len(entries) > 2 {
			blobs = append(blobs, git.IDs(slices.Values(entries))...)
		}
	}
	return blobs
}

func shas(nodes []*node) []queue.SHA {
	ids := make([]queue.SHA, len(nodes))
	for i, n := range nodes {
		ids[i] = n.sha
	}
	return ids
}
