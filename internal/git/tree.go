package git

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"maps"
	"path"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Entry is what a tree holds under one name. The zero Entry is nothing.
type Entry struct {
	Mode string
	ID   queue.SHA
}

// IsFile reports whether the entry is a regular file.
func (e Entry) IsFile() bool { return strings.HasPrefix(e.Mode, "100") }

// IsBlob reports whether the entry is a file or a link, and not a folder or a submodule.
func (e Entry) IsBlob() bool { return e.IsFile() || e.Mode == "120000" }

// subtree is the entry's id if it is a folder.
func (e Entry) subtree() objectID {
	if e.Mode == "40000" {
		return e.ID
	}
	return ""
}

// IDs lists the ids of the files and links among some entries.
func IDs(entries map[string]Entry) (ids []queue.SHA) {
	for _, entry := range entries {
		if entry.IsBlob() {
			ids = append(ids, entry.ID)
		}
	}
	return ids
}

type tree map[string]Entry

const (
	maxCachedEntries = 100_000
	// A few small trees that hold each other many times over can name billions of paths.
	maxDiffEntries = 1_000_000
)

// readTree reads one level of a tree. The empty id is the empty tree.
func (r *Repo) readTree(ctx context.Context, id objectID) (tree, error) {
	r.mu.Lock()
	t, cached := r.trees[id]
	r.mu.Unlock()
	if cached || id == "" {
		return t, nil
	}
	o, err := r.readOrFetch(ctx, "tree", id)
	if err != nil {
		return nil, err
	}
	t = tree{}
	for rest := string(o.data); rest != ""; rest = rest[sha1.Size:] {
		var header string
		if header, rest, _ = strings.Cut(rest, "\x00"); len(rest) < sha1.Size {
			return nil, fmt.Errorf("tree %s is malformed", id)
		}
		mode, name, _ := strings.Cut(header, " ")
		t[name] = Entry{strings.TrimLeft(mode, "0"), objectID(hex.EncodeToString([]byte(rest[:sha1.Size])))}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.entries += len(t); r.trees == nil || r.entries > maxCachedEntries {
		r.trees, r.entries = map[objectID]tree{}, len(t)
	}
	r.trees[id] = t
	return t, nil
}

// Lookup finds a slash-separated path in a tree.
func (r *Repo) Lookup(ctx context.Context, root queue.SHA, path string) (Entry, error) {
	var entry Entry
	for name := range strings.SplitSeq(path, "/") {
		t, err := r.readTree(ctx, root)
		if err != nil {
			return Entry{}, err
		}
		entry = t[name]
		root = entry.subtree()
	}
	return entry, nil
}

// List gives what a folder of a tree holds, by name.
func (r *Repo) List(ctx context.Context, root queue.SHA, folder string) (map[string]Entry, error) {
	entry, err := r.Lookup(ctx, root, folder)
	if err != nil {
		return nil, err
	}
	t, err := r.readTree(ctx, entry.subtree())
	return maps.Clone(t), err
}

// Changes lists the paths at which a tree differs from every one of its parents' trees, with what it holds there.
// It reads no file. It is a guide to what to fetch, and stops early on an absurdly large change.
func (r *Repo) Changes(ctx context.Context, root queue.SHA, parents []queue.SHA) (map[string]Entry, error) {
	d := differ{repo: r, found: map[string]Entry{}}
	if len(parents) == 0 {
		parents = []queue.SHA{""}
	}
	return d.found, d.walk(ctx, "", append([]objectID{root}, parents...))
}

type differ struct {
	repo  *Repo
	found map[string]Entry
	seen  int
}

// walk compares the first of the trees with the rest.
func (d *differ) walk(ctx context.Context, dir string, ids []objectID) error {
	trees := make([]tree, len(ids))
	for i, id := range ids {
		var err error
		if trees[i], err = d.repo.readTree(ctx, id); err != nil {
			return err
		}
	}
	for name := range changedNames(trees[0], trees[1:]) {
		if d.seen++; d.seen > maxDiffEntries {
			return nil
		}
		subtrees := make([]objectID, len(trees))
		folder, leaf := false, false
		for i, t := range trees {
			subtrees[i] = t[name].subtree()
			folder = folder || subtrees[i] != ""
			leaf = leaf || subtrees[i] != t[name].ID
		}
		if leaf {
			d.found[path.Join(dir, name)] = trees[0][name]
		}
		if folder {
			if err := d.walk(ctx, path.Join(dir, name), subtrees); err != nil {
				return err
			}
		}
	}
	return nil
}

func changedNames(t tree, parents []tree) map[string]bool {
	names := map[string]bool{}
	for _, side := range []tree{t, parents[0]} {
	next:
		for name := range side {
			for _, parent := range parents {
				if parent[name] == t[name] {
					continue next
				}
			}
			names[name] = true
		}
	}
	return names
}
