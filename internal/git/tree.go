package git

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"iter"
	"maps"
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
func IDs(entries iter.Seq[Entry]) (ids []queue.SHA) {
	for entry := range entries {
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
	t, cached := r.trees[id]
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
	if r.entries += len(t); r.entries > maxCachedEntries {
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
