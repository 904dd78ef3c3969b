package assemble

import (
	"context"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Trees gives the trees of commits, which it downloads without their files.
func (b *Builder) Trees(ctx context.Context, commits ...queue.SHA) ([]queue.SHA, error) {
	if err := b.graph.require(ctx, commits, nil); err != nil {
		return nil, err
	}
	trees := b.graph.trees(commits...)
	return trees, b.repo.FetchObjects(ctx, trees)
}

// ReadFiles reads those files of a set that a tree has, by path, up to git.MaxText bytes of each.
func (b *Builder) ReadFiles(ctx context.Context, tree queue.SHA, set FileSet) (map[string][]byte, error) {
	found, err := b.find(ctx, set, tree, "")
	if err != nil {
		return nil, err
	}
	files, err := b.readAll(ctx, found)
	texts := map[string][]byte{}
	for path, f := range files[0] {
		if f.IsBlob() {
			texts[path] = f.Data
		}
	}
	return texts, err
}

// SamePaths reports whether two trees hold the same at some paths, which may be folders. It reads no file.
func (b *Builder) SamePaths(ctx context.Context, a, z queue.SHA, paths []string) (bool, error) {
	changed, err := b.touches(ctx, FileSet{Paths: paths}, a, z)
	return !changed, err
}
