package cherrypick

import (
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/queue"
)

func TestACherryPicksSubjectIsTheWholeTitle(t *testing.T) {
	title := "::a ##[b " + strings.Repeat("x", 240) + " fixes #12"
	p := Pick{Pull: queue.PullRequest{Title: title}, Target: "release-1"}
	if got := p.Message(); !strings.HasPrefix(got, "[release-1] "+title+"\n\n") {
		t.Error(got)
	}
}
