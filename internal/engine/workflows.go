package engine

import (
	"context"
	"errors"
	"path"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/decide/coverage"
	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/git/assemble"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// parsedWorkflows are those of one tree. They serve any other that is the same at the paths which were read.
type parsedWorkflows struct {
	set   actions.Set
	tree  queue.SHA
	paths []string
}

// workflows reads those of a tree, with the local actions that they use.
func (c *clone) workflows(ctx context.Context, tree queue.SHA) (actions.Set, error) {
	for _, known := range c.parsed {
		if same, err := c.builder.SamePaths(ctx, known.tree, tree, known.paths); same || err != nil {
			return known.set, err
		}
	}
	files, err := c.builder.ReadFiles(ctx, tree, assemble.FileSet{Folder: actions.Folder, InFolder: actions.IsFile})
	if err != nil {
		return nil, err
	}
	texts := map[string][]byte{}
	for name, text := range files {
		texts[path.Base(name)] = text
	}
	p := parsedWorkflows{tree: tree, paths: []string{actions.Folder}}
	p.set, err = actions.Read(texts, func(paths []string) (map[string][]byte, error) {
		p.paths = append(p.paths, paths...)
		return c.builder.ReadFiles(ctx, tree, assemble.FileSet{Paths: paths})
	})
	if err == nil {
		c.parsed = append(c.parsed, p)
	}
	return p.set, err
}

// change compares two trees.
func (c *clone) change(ctx context.Context, before, after queue.SHA) (change coverage.Change, err error) {
	if change.Before, err = c.workflows(ctx, before); err != nil {
		return change, err
	}
	if change.After, err = c.workflows(ctx, after); err != nil {
		return change, err
	}
	change.Paths, err = c.repo.Paths(ctx, after, []queue.SHA{before})
	if change.Unlisted = errors.Is(err, git.ErrTooLarge); change.Unlisted {
		return change, nil
	}
	return change, err
}

func (a applier) readChange(ctx context.Context, s *decide.State, e queue.ReadChange) (coverage.Change, error) {
	if s.Run.StatusOnly && e.From == e.To && a.clone.repo == nil { // a look at an idle queue makes no clone
		set, err := a.gh.Folder(ctx, queue.Branch(e.To), actions.Folder)
		if err != nil {
			return coverage.Change{}, err
		}
		workflows, err := actions.Read(set, func(paths []string) (map[string][]byte, error) {
			texts, _, err := a.gh.Texts(ctx, e.To, paths)
			return texts, err
		})
		return coverage.Change{Before: workflows, After: workflows}, err
	}
	if err := a.clone.open(ctx, s.Repo.Self); err != nil {
		return coverage.Change{}, err
	}
	trees, err := a.clone.builder.Trees(ctx, e.From, e.To)
	if err != nil {
		return coverage.Change{}, err
	}
	return a.clone.change(ctx, trees[0], trees[1])
}
