package assemble

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/git"
)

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
