package wording

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// JobLog is the end of a failed Actions job's log.
type JobLog struct{ Job, Text string }

const (
	logLines     = 30
	logLineWidth = 200
	logBytes     = 6000
)

var (
	logStamp    = regexp.MustCompile(`^\x{FEFF}?\d{4}-\d\d-\d\dT[\d:.]+Z ?`)
	logEscape   = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\))`)
	logFolding  = regexp.MustCompile(`^##\[(end)?group\]`)
	runnerError = "##[error]"
)

func excerpts(logs []JobLog) string { return text.Paragraphs(queue.Map(logs, JobLog.excerpt)...) }

// excerpt ends at the runner's last error, since all that follows is clean-up.
func (l JobLog) excerpt() string {
	var lines []string
	for line := range strings.Lines(strings.ToValidUTF8(l.Text, "\uFFFD")) {
		line = logStamp.ReplaceAllString(strings.TrimRight(line, "\r\n"), "")
		lines = append(lines, logEscape.ReplaceAllString(line, ""))
	}
	for i, line := range slices.Backward(lines) {
		if strings.HasPrefix(line, runnerError) {
			lines = lines[:i+1]
			break
		}
	}
	var kept []string
	size := 0
	for _, line := range slices.Backward(lines) {
		line = line[strings.LastIndexByte(line, '\r')+1:] // a progress bar's last state
		line = strings.Replace(logFolding.ReplaceAllString(line, ""), runnerError, "Error: ", 1)
		line = strings.TrimRight(text.Cut(text.Line(strings.ReplaceAll(line, "\t", "    ")), logLineWidth), " ")
		if line == "" && len(kept) == 0 {
			continue
		}
		if size += len(line) + 1; len(kept) == logLines || size > logBytes {
			kept = append(kept, "[earlier lines are in the job's log]")
			break
		}
		kept = append(kept, line)
	}
	if len(kept) == 0 {
		return ""
	}
	slices.Reverse(kept)
	job := html.EscapeString(text.Cut(text.Line(l.Job), 100))
	return "<details open><summary>The end of the log of <code>" + job + "</code></summary>\n\n" +
		text.Fenced("text", strings.Join(kept, "\n")) + "\n\n</details>"
}
