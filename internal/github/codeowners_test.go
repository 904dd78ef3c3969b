package github

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/queue"
)

func TestTheOwnerThatAnErrorPointsAt(t *testing.T) {
	const line = "/größe/ @ann\t@org/web#note\r\n"
	owners := map[int]queue.CodeOwner{9: "@ann", 11: "@ann", 14: "@org/web", 16: "@org/web", 0: "", 1: "", 10: "", 99: ""}
	for column, want := range owners {
		if got := (codeOwnersError{Source: line, Column: column}).owner(); got != want {
			t.Errorf("column %d is %q, not %q", column, got, want)
		}
	}
}
