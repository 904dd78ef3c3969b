package wording

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/submitqueue/submit-queue/internal/view/report"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// maxNodes keeps a graph readable, and inside Mermaid's 50,000 characters and 500 edges.
const maxNodes = 60

// graph draws a lane's trials in Mermaid. Only their outlines have a colour, so it suits either theme.
func graph(lane report.Lane, rows int) string {
	if len(lane.Trials) == 0 {
		return ""
	}
	lines := []string{"```mermaid", "flowchart LR", `  t0(["` + nodeText(text.Cut(string(lane.Base), 60)) + `"])`}
	shown := min(len(lane.Trials), rows, maxNodes)
	for _, t := range lane.Trials[:shown] {
		lines = append(lines, fmt.Sprintf(`  t%d --> t%d["trial %[2]d: %s<br>%s"]:::%[3]s`, t.Stem, t.ID, t.State, nodeText(text.Cut(Contents(t), 60))))
	}
	if more := len(lane.Trials) - shown; more > 0 {
		lines = append(lines, fmt.Sprintf(`  t0 -.-> more["%d more"]`, more))
	}
	return strings.Join(append(lines,
		"  classDef running stroke:#bf8700,stroke-width:2px",
		"  classDef passed stroke:#2da44e,stroke-width:2px",
		"  classDef failed stroke:#e5534b,stroke-width:2px",
		"  classDef cancelled,interrupted,silent stroke-dasharray:4",
		"```"), "\n")
}

// nodeText spells punctuation as Mermaid's entities, since a branch's name can hold quotes, HTML and backticks.
// A # can stay: an entity ends in a semicolon, and none is left as it was.
func nodeText(s string) string {
	var out strings.Builder
	for _, r := range text.Line(s) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ,./-…#", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
