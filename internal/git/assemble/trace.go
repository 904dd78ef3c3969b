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
	if err := b.repo.FetchObjects(ctx, git.IDs(slices.Values(entries))); err != nil {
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

// edit is one hunk of a landed change, followed through the later versions of its file.
type edit struct {
	removed, added []string
	at             git.Span // where it is in the newest version
	size           int      // how many lines there are its own; the rest are neighbours that were edited with it
	reverted       bool
}

// advance follows the edit into the next version, which has these lines and differs by these hunks.
// Lines that are neither the old ones nor the new ones build on whichever stood there last.
func (e *edit) advance(hunks []git.Hunk, lines []string) {
	reach, shift, growth, touched := e.at, 0, 0, false
	for _, h := range hunks {
		switch {
		case e.touchedBy(h.Old):
			reach = git.Span{Start: min(reach.Start, h.Old.Start), End: max(reach.End, h.Old.End)}
			growth += h.New.Len() - h.Old.Len()
			touched = true
		case h.Old.End <= e.at.Start:
			shift += h.New.Len() - h.Old.Len()
		}
	}
	e.size = max(e.size+growth, 0)
	e.at = git.Span{Start: reach.Start + shift, End: reach.End + shift + growth}
	if !touched {
		return
	}
	if at, ok := find(lines, e.at, e.added); ok {
		e.at, e.size, e.reverted = at, at.Len(), false
	} else if at, ok := find(lines, e.at, e.removed); ok {
		e.at, e.size, e.reverted = at, at.Len(), true
	} else if e.size == 0 && (len(e.removed) == 0 || len(e.added) == 0) {
		e.reverted = len(e.removed) == 0
	}
}

// touchedBy reports whether replacing some lines changes the edit. Lines that are gone can return at either end.
func (e *edit) touchedBy(replaced git.Span) bool {
	s := e.at
	if e.size == 0 {
		return replaced.Start <= s.Start && s.Start <= replaced.End
	}
	return replaced.Start < s.End && s.Start < replaced.End
}

// find looks for a run of one or more lines within a span.
func find(lines []string, within git.Span, run []string) (git.Span, bool) {
	for i := within.Start; len(run) > 0 && i+len(run) <= within.End; i++ {
		if slices.Equal(lines[i:i+len(run)], run) {
			return git.Span{Start: i, End: i + len(run)}, true
		}
	}
	return git.Span{}, false
}
