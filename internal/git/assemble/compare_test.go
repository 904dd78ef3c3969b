package assemble_test

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/queue"
)

func TestAHeadThatUndoesTheLinkBelowIsAnotherChange(t *testing.T) {
	w := newWorld(t, queue.Merge)
	start := w.base
	oldLink := w.open(start, files{"mid": "1\n"})
	before := w.open(oldLink.Head, files{"top": "1\n"})
	w.base = w.Commit("Outer", files{"outer": "1\n"}, before.Head)
	w.Set("main", w.base)
	link := w.open(w.base, files{"README": "a fix that has yet to land\n"})
	head := w.open(link.Head, files{"README": "hello\n"}) // undoes the link
	below := []queue.Link{{Pull: link.Number, Heads: []queue.SHA{link.Head, oldLink.Head}}}
	claim := queue.Comparison{Claim: queue.SameChange, Head: head.Head, Before: before.Head}
	same, err := w.Confirm(t.Context(), w.base, below, claim)
	w.ok(err)
	if same {
		t.Error("a head that undoes the link below counts as the same change")
	}
}
