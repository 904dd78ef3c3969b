package render

import (
	"fmt"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Summary is a run's job summary.
func Summary(view queue.View, deeds []queue.Deed) string {
	var out strings.Builder
	out.WriteString("## submit-queue\n\n")
	for _, d := range deeds {
		out.WriteString("- " + Text(Deed(d)) + "\n")
	}
	for _, lane := range view.Lanes {
		fmt.Fprintf(&out, "\n### %s\n\n%s\n\n", Code(string(lane.Base)), Stall(lane))
		for _, v := range lane.Verdicts {
			fmt.Fprintf(&out, "- %s %s: %s\n", Link(v.Pull.Number.String(), v.Pull.URL), Text(v.Pull.Title), Headline(v))
		}
	}
	return out.String()
}
