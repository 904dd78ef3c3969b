package wording

import (
	"fmt"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// pointer says where the failures pointed, if at the pull request alone. A batch's says more than its own.
func pointer(q queue.BaseQueue, e queue.Ejection) (words string) {
	for _, t := range slices.Backward(q.Trials) {
		if t.Hint == nil || !slices.Contains(e.Failures, t.ID) || !slices.Equal(t.Hint.Pulls, []queue.Number{e.Pull}) {
			continue
		}
		// A hint leaves out members that have landed, as those of a stem may have.
		shared := slices.ContainsFunc(t.Members, func(m queue.Member) bool { return m.Pull != e.Pull }) &&
			!slices.ContainsFunc(t.Members, func(m queue.Member) bool { return m.Commit != "" })
		switch h := t.Hint; {
		case shared && h.Path != "":
			return fmt.Sprintf("In trial %d, the failure names %s, which only %s changes.", t.ID, text.Code(h.Path),
				e.Pull)
		case shared && h.Filter != "":
			return fmt.Sprintf("In trial %d, %s failed, and only %s matches its path filter.", t.ID, text.Code(h.Filter),
				e.Pull)
		case words == "" && h.Path != "":
			words = fmt.Sprintf("In trial %d, the failure names %s, which %s changes.", t.ID, text.Code(h.Path), e.Pull)
		}
	}
	return words
}
