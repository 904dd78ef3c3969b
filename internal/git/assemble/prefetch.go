package assemble

import (
	"context"
	"errors"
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
	commits := slices.Clone(bases)
	for _, c := range changes {
		commits = slices.Concat(commits, shas(c.commits), shas(c.edge))
	}
	trees, err := b.repo.Trees(ctx, commits...)
	if err != nil {
		return nil, err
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
			trees, err := b.repo.Trees(ctx, append([]queue.SHA{n.sha}, shas(n.parents)...)...)
			if err != nil {
				return nil, err
			}
			changed, err := b.repo.Changes(ctx, trees[0], trees[1:])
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
		sides := slices.Concat(bases, shas(c.edge), []queue.SHA{c.head})
		if err := b.noteVersions(ctx, files, sides, paths[c.head]); err != nil {
			return nil, err
		}
	}
	for _, c := range changes {
		head, err := b.tree(ctx, c.head)
		if err != nil {
			return nil, err
		}
		found, err := b.repo.Attributes(ctx, trees[0], head)
		if err != nil && !errors.Is(err, git.ErrTooLarge) { // the merge will say so
			return nil, err
		}
		wanted = append(wanted, git.IDs(found)...)
	}
	return paths, b.repo.FetchObjects(ctx, slices.Concat(wanted, files.contested()))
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
		for _, entry := range entries {
			if len(entries) > 2 && entry.IsBlob() {
				blobs = append(blobs, entry.ID)
			}
		}
	}
	return blobs
}

func (b *Builder) noteVersions(ctx context.Context, v versions, commits []queue.SHA, paths map[string]bool) error {
	trees, err := b.repo.Trees(ctx, commits...)
	if err != nil {
		return err
	}
	for _, tree := range trees {
		for path := range paths {
			entry, err := b.repo.Lookup(ctx, tree, path)
			if err != nil {
				return err
			}
			v.note(path, entry)
		}
	}
	return nil
}

func shas(nodes []*node) []queue.SHA {
	ids := make([]queue.SHA, len(nodes))
	for i, n := range nodes {
		ids[i] = n.sha
	}
	return ids
}
