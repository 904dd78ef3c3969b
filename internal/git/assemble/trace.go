package assemble

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// trace is what has become of one file that a landed head changed.
type trace struct {
	before, after git.Entry   // without the change, and in the head
	later         []git.Entry // its versions on the line since
	paths         []string    // those that it has had, from the head's on
}

func (t trace) last() git.Entry {
	if len(t.later) == 0 {
		return t.after
	}
	return t.later[len(t.later)-1]
}

// follow traces a path through renames. The trees are the merge base's, the head's, and the line's from the landing on.
func (b *Builder) follow(ctx context.Context, path string, trees []queue.SHA) (trace, error) {
	var t trace
	var previous git.Entry
	for i, tree := range trees {
		entry, err := b.repo.Lookup(ctx, tree, path)
		if err == nil && previous.IsBlob() && !entry.IsBlob() {
			var renames map[string]string
			renames, err = cached(ctx, b.renames, b.repo.Renames, trees[i-1], tree)
			if err == nil && renames[path] != "" {
				path = renames[path]
				entry, err = b.repo.Lookup(ctx, tree, path)
			}
		}
		switch {
		case err != nil:
			return trace{}, err
		case i == 0:
			t.before = entry
		case i == 1:
			t.after = entry
		case entry != previous:
			t.later = append(t.later, entry)
		}
		if previous = entry; i > 0 && !slices.Contains(t.paths, path) {
			t.paths = append(t.paths, path)
		}
	}
	return t, nil
}

// takenBack reports whether any hunk of the change to a file is as it was before.
func (b *Builder) takenBack(ctx context.Context, t trace) (bool, error) {
	if t.before.Mode != t.after.Mode && t.last().Mode == t.before.Mode && t.before.IsFile() == t.after.IsFile() {
		return true, nil
	}
	entries := append([]git.Entry{t.before, t.after}, t.later...)
	if t.before.ID != "" && t.after.ID != "" {
		// Deleting a file that was there before does not restore its old lines.
		entries = slices.DeleteFunc(entries, func(e git.Entry) bool { return e.ID == "" })
	}
	var blobs []queue.SHA
	for _, entry := range entries {
		if entry.IsBlob() {
			blobs = append(blobs, entry.ID)
		}
	}
	if err := b.repo.FetchObjects(ctx, blobs); err != nil {
		return false, err
	}
	var edits []edit
	var previous version
	for i, entry := range entries {
		next, hunks, err := b.nextVersion(ctx, previous, entry)
		if err != nil {
			return false, err
		}
		for j := range edits {
			edits[j].advance(hunks, next.lines)
		}
		if i == 1 {
			for _, h := range hunks {
				removed, added := previous.lines[h.Old.Start:h.Old.End], next.lines[h.New.Start:h.New.End]
				edits = append(edits, edit{removed: removed, added: added, at: h.New, size: len(added)})
			}
		}
		previous = next
	}
	return slices.ContainsFunc(edits, func(e edit) bool { return e.reverted }), nil
}

// version is a file's lines. What is not text, or is empty, has its id for its only line.
type version struct {
	lines []string
	text  queue.SHA // the file, if it is text
}

// nextVersion reads an entry, and compares it with the version before.
func (b *Builder) nextVersion(ctx context.Context, previous version, entry git.Entry) (version, []git.Hunk, error) {
	var next version
	if entry.ID != "" {
		next.lines = []string{string(entry.ID)}
	}
	if entry.IsBlob() {
		data, whole, err := b.repo.ReadFile(ctx, entry.ID)
		if err != nil {
			return version{}, nil, err
		}
		if whole && len(data) > 0 && !bytes.Contains(data, []byte{0}) {
			next = version{strings.Split(strings.TrimSuffix(string(data), "\n"), "\n"), entry.ID}
		}
	}
	if previous.text == "" || next.text == "" {
		return next, []git.Hunk{{Old: git.Span{End: len(previous.lines)}, New: git.Span{End: len(next.lines)}}}, nil
	}
	hunks, err := cached(ctx, b.hunks, b.repo.Hunks, previous.text, next.text)
	return next, hunks, err
}
