package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// AttributesFile is the name under which any folder may say how its files are merged.
const AttributesFile = ".gitattributes"

// Attributes finds, by path, the files of attributes that can bear on a merge of two trees. They are ours, as in a
// checkout, and only those of folders in which the two differ. Git ignores one that is a link.
func (r *Repo) Attributes(ctx context.Context, ours, theirs queue.SHA) (map[string]Entry, error) {
	found, err := r.Named(ctx, AttributesFile, ours, theirs)
	maps.DeleteFunc(found, func(_ string, entry Entry) bool { return !entry.IsFile() })
	return found, err
}

// checkOutAttributes gives a work tree that holds only the attributes for a merge, or nothing if there are none.
// A bare repository ignores attributes, and git 2.38 cannot be told to read them from a tree. They can only pick
// among git's built-in merge drivers, since the clone's config defines no other.
func (r *Repo) checkOutAttributes(ctx context.Context, ours, theirs queue.SHA) (workTree string, err error) {
	our, err := r.ReadCommit(ctx, ours)
	if err != nil {
		return "", err
	}
	their, err := r.ReadCommit(ctx, theirs)
	if err != nil {
		return "", err
	}
	files, err := r.Attributes(ctx, our.Tree, their.Tree)
	if err != nil || len(files) == 0 {
		return "", err
	}
	if err := r.FetchObjects(ctx, IDs(files)); err != nil {
		return "", err
	}
	// Named after its content, it serves every merge that has the same attributes.
	workTree = filepath.Join(r.dir, fmt.Sprintf("attributes-%x", sha256.Sum256(fmt.Appendf(nil, "%q", files))))
	if err := os.MkdirAll(workTree, 0o700); err != nil {
		return "", err
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if err := r.checkOut(ctx, workTree, path, files[path].ID); err != nil {
			return "", fmt.Errorf("checking out %q: %w", path, err)
		}
	}
	return workTree, nil
}

// checkOut writes one file into a work tree. It leaves out a path that no checkout could hold, which git would
// not read either.
func (r *Repo) checkOut(ctx context.Context, workTree, path string, blob objectID) error {
	if !filepath.IsLocal(path) {
		return nil
	}
	data, err := r.readAll(ctx, blob)
	if err == nil {
		err = r.store(filepath.Join(workTree, path), data)
	}
	if errors.Is(err, syscall.ENAMETOOLONG) {
		return nil
	}
	return err
}

// readAll is ReadFile without its limit.
func (r *Repo) readAll(ctx context.Context, blob objectID) ([]byte, error) {
	data, whole, err := r.ReadFile(ctx, blob)
	if whole || err != nil {
		return data, err
	}
	out, err := r.run(ctx, command{args: []string{"cat-file", "blob", string(blob)}})
	return []byte(out.stdout), err
}
