package assemble

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/decide/guard"
	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/kube/owners"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// Guards protect the files that the queue itself depends on. The zero value protects none.
type Guards = guard.Rules

// checkGuards keeps out a change that would stop the queue once it had landed. It reads files only if the
// change alters a guarded one: in one fetch, or two if OWNERS files are about to start counting.
func (b *Builder) checkGuards(
	ctx context.Context, g Guards, before, after queue.SHA, pr queue.PullRequest,
) (*queue.Obstacle, error) {
	change, err := b.guardedChange(ctx, g, before, after, pr.Head)
	if errors.Is(err, git.ErrTooLarge) {
		return cannotBuild(pr, "it changes too many files to list"), nil
	}
	if change == nil || err != nil {
		return nil, err
	}
	breach := g.Check(*change)
	if breach == nil {
		return nil, nil
	}
	return &queue.Obstacle{Kind: queue.BreaksConfig, Pull: pr.Number, Files: []string{breach.Path},
		Detail: breach.Detail}, nil
}

type entries = map[string]git.Entry

// guardedChange is nil if the two trees have the same guarded files.
func (b *Builder) guardedChange(ctx context.Context, g Guards, before, after, head queue.SHA) (*guard.Change, error) {
	if touched, err := b.touchesGuarded(ctx, g, before, after); !touched || err != nil {
		return nil, err
	}
	change, err := b.readChange(ctx, g, before, after, head)
	if err != nil || g.Owners || !g.OwnersAfter(*change) {
		return change, err
	}
	g.Owners = true
	return b.readChange(ctx, g, before, after, head)
}

// touchesGuarded reports whether a change alters a guarded file or takes a workflow away. It reads only trees.
func (b *Builder) touchesGuarded(ctx context.Context, g Guards, before, after queue.SHA) (bool, error) {
	g.Owners = g.Owners || g.Setup != nil // a change ahead in the batch may have turned them on
	was, wasErr := b.guarded(ctx, g, before, after)
	is, isErr := b.guarded(ctx, g, after, before)
	if err := errors.Join(wasErr, isErr); err != nil || g.Setup == nil || !maps.Equal(was, is) {
		return !maps.Equal(was, is), err
	}
	err := errors.Join(b.addWorkflows(ctx, was, before), b.addWorkflows(ctx, is, after))
	for path, entry := range was {
		if entry.IsFile() && !is[path].IsFile() {
			return true, err
		}
	}
	return false, err
}

func (b *Builder) readChange(ctx context.Context, g Guards, before, after, head queue.SHA) (*guard.Change, error) {
	was, wasErr := b.guarded(ctx, g, before, "")
	is, isErr := b.guarded(ctx, g, after, "")
	own, ownErr := b.headAliases(ctx, g, head)
	if err := errors.Join(wasErr, isErr, ownErr); err != nil {
		return nil, err
	}
	if g.Setup != nil {
		if err := errors.Join(b.addWorkflows(ctx, was, before), b.addWorkflows(ctx, is, after)); err != nil {
			return nil, err
		}
	}
	if err := b.repo.FetchObjects(ctx, slices.Concat(git.IDs(was), git.IDs(is), git.IDs(own))); err != nil {
		return nil, err
	}
	old, wasErr := b.readEntries(ctx, was)
	now, isErr := b.readEntries(ctx, is)
	heads, ownErr := b.readEntries(ctx, own)
	change := guard.Change{Before: old, After: now, HeadAliases: heads[owners.AliasesPath].Data}
	return &change, errors.Join(wasErr, isErr, ownErr)
}

// guarded finds a tree's guarded files. It passes over the OWNERS of folders that another tree has just the same.
func (b *Builder) guarded(ctx context.Context, g Guards, tree, other queue.SHA) (found entries, err error) {
	found = entries{}
	if g.Owners {
		if found, err = b.repo.Named(ctx, owners.FileName, tree, other); err != nil {
			return nil, err
		}
	}
	for _, path := range g.Paths() {
		if found[path], err = b.repo.Lookup(ctx, tree, path); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (b *Builder) headAliases(ctx context.Context, g Guards, head queue.SHA) (entries, error) {
	commit, err := b.repo.ReadCommit(ctx, head)
	if !g.Owners || err != nil {
		return nil, err
	}
	entry, err := b.repo.Lookup(ctx, commit.Tree, owners.AliasesPath)
	return entries{owners.AliasesPath: entry}, err
}

func (b *Builder) addWorkflows(ctx context.Context, to entries, tree queue.SHA) error {
	inside, err := b.repo.List(ctx, tree, actions.Folder)
	for name, entry := range inside {
		if actions.IsFile(name) {
			to[actions.Folder+"/"+name] = entry
		}
	}
	return err
}

func (b *Builder) readEntries(ctx context.Context, found entries) (guard.Files, error) {
	files := guard.Files{}
	for path, entry := range found {
		var f guard.File
		switch {
		case entry.IsFile():
			f.Type = guard.Regular
		case entry.IsBlob():
			f.Type = guard.Link
		case entry.ID != "":
			f.Type = guard.Folder
		}
		if entry.IsBlob() {
			var err error
			if f.Data, _, err = b.repo.ReadFile(ctx, entry.ID); err != nil {
				return nil, err
			}
		}
		files[path] = f
	}
	return files, nil
}
