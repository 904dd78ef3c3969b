package git

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Merged is the outcome of a merge: a tree, or why there is none.
type Merged struct {
	Tree      queue.SHA
	Conflicts []string  // the paths, which some conflicts over folders do not have
	Partial   queue.SHA // beside conflicts: the tree, in which only the other paths are merged
	Refused   string    // git's words, if it would not even try
}

// Merge merges two commits as git merge would with ours checked out.
func (r *Repo) Merge(ctx context.Context, ours, theirs queue.SHA) (Merged, error) {
	if !usable(ours) || !usable(theirs) {
		return Merged{}, fmt.Errorf("cannot merge %q and %q: not commit ids", ours, theirs)
	}
	workTree, err := r.checkOutAttributes(ctx, ours, theirs)
	if errors.Is(err, ErrTooLarge) {
		return Merged{Refused: err.Error()}, nil
	} else if err != nil {
		return Merged{}, err
	}
	c := command{workTree: workTree, args: []string{
		"merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", string(ours), string(theirs)}}
	first, err := r.run(ctx, c)
	if merged, ok := mergeOutcome(first); ok {
		return merged, nil
	}
	if err != nil && !errors.As(err, new(*failure)) {
		return Merged{}, err
	}
	// Renames and criss-cross histories may need objects that were not fetched in advance.
	c.access = lazy
	var merged Merged
	err = retry(ctx, func() (bool, error) {
		out, err := r.run(ctx, c)
		var ok bool
		if merged, ok = mergeOutcome(out); ok {
			return false, nil
		}
		if out.code == 128 && out.stderr == first.stderr && !containsAny(out.stderr, "no space left", "out of memory") {
			merged.Refused = oneLine(strings.TrimPrefix(out.stderr, "fatal: "))
			return false, nil
		}
		if err == nil {
			err = &failure{c.args[0], out}
		}
		return transient(err), nameRateLimit(err)
	})
	return merged, err
}

var complaint = regexp.MustCompile(`(?m)^(error|fatal):`)

// mergeOutcome trusts a result only if git complained of nothing: before 2.45 it takes a tree that it
// cannot read for an empty one, and goes on. It also exits 1 for faults, but then prints no tree.
func mergeOutcome(out output) (Merged, bool) {
	fields := strings.Split(strings.TrimRight(out.stdout, "\x00"), "\x00")
	tree := objectID(fields[0])
	switch {
	case !usable(tree) || complaint.MatchString(out.stderr):
		return Merged{}, false
	case out.code == 0:
		return Merged{Tree: tree}, true
	}
	return Merged{Conflicts: slices.Compact(fields[1:]), Partial: tree}, out.code == 1
}

// AttributesFile is the name under which any folder may say how its files are merged.
const AttributesFile = ".gitattributes"

// Attributes finds, by path, the .gitattributes files that can bear on a merge of two trees. They are ours, as in a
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
	our, ourErr := r.ReadCommit(ctx, ours)
	their, theirErr := r.ReadCommit(ctx, theirs)
	if err := cmp.Or(ourErr, theirErr); err != nil {
		return "", err
	}
	files, err := r.Attributes(ctx, our.Tree, their.Tree)
	if err != nil || len(files) == 0 {
		return "", err
	}
	if err := r.FetchObjects(ctx, IDs(maps.Values(files))); err != nil {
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
	data, whole, err := r.ReadFile(ctx, blob)
	if !whole && err == nil {
		var out output
		out, err = r.git(ctx, "cat-file", "blob", string(blob))
		data = []byte(out.stdout)
	}
	if err == nil {
		err = r.store(filepath.Join(workTree, path), data)
	}
	if errors.Is(err, syscall.ENAMETOOLONG) {
		return nil
	}
	return err
}
