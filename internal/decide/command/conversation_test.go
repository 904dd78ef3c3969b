package command

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

func TestADescription(t *testing.T) {
	for _, c := range []struct {
		body               string
		edited, everywhere bool
		want               string // each command, with its time: opened at 1, edited at 2
	}{
		{body: "/hold\n/merge", want: "hold@1"},
		{body: "/hold\n/merge", everywhere: true, want: "hold@1 merge@1"},
		{body: "Needs v1.2. /hold", want: "hold@1"},
		{body: "/kind bug /hold", want: "hold@1"},
		{body: "- [x] /hold", want: "hold@1"},
		{body: "/hold", edited: true, want: "hold@1 hold@2"},
		{body: "/hold\n/cancel", edited: true, everywhere: true, want: "hold@1 cancel@1 hold@2 cancel@2"},
		{body: "Comment /hold to wait, or /cancel to leave."},
		{body: "Commands: /merge, /hold, /cancel", everywhere: true},
		{body: "- [ ] /hold"},
		{body: "| /hold | Waits |"},
		{body: "<!--\n/hold\n-->"},
	} {
		pr := queue.PullRequest{Body: c.body, Created: time.Unix(1, 0), BodyEdited: c.edited}
		if c.edited {
			pr.Edited = time.Unix(2, 0)
		}
		var all []string
		for _, g := range In(pr, c.everywhere) {
			all = append(all, fmt.Sprintf("%s@%d", g.Name, g.At.Unix()))
		}
		if got := strings.Join(all, " "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
