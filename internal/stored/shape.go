package stored

import (
	"fmt"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Shape is what must match between a trial's commit and its recomputation. The rest of the message
// and the dates are left out, so that editing a title does not spoil a trial.
type Shape struct {
	Parents []queue.SHA
	Tree    queue.SHA
	Pull    queue.Number // from the pull trailer; zero without one
	Head    queue.SHA
	Author  string // in a recomputation, empty where any author will do
}

// Compare names the first way in which a commit differs from its recomputation.
func Compare(got, want Shape) error {
	switch {
	case !slices.Equal(got.Parents, want.Parents):
		return fmt.Errorf("its parents are %v, not %v", got.Parents, want.Parents)
	case got.Tree != want.Tree:
		return fmt.Errorf("its tree is %s, not %s", got.Tree, want.Tree)
	case got.Pull != want.Pull || got.Head != want.Head:
		return fmt.Errorf("its trailer names %s, not %s", got.member(), want.member())
	case want.Author != "" && got.Author != want.Author:
		return fmt.Errorf("its author is %q, not %q", got.Author, want.Author)
	}
	return nil
}

func (s Shape) member() string {
	if s.Pull == 0 {
		return "no pull request"
	}
	return fmt.Sprintf("%s at %s", s.Pull, s.Head)
}
