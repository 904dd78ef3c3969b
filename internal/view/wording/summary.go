package wording

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/report"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// GitHub drops a summary over 1 MiB without a word, and refuses an issue over 65,536 characters.
const (
	maxSummary = 1<<20 - 4096
	maxIssue   = 60_000
)

// DashboardTitle is the title of the dashboard issue.
const DashboardTitle = "Merge queue"

// Summary is a run's job summary. Its faults come first.
func Summary(view queue.View, deeds []queue.LogEntry) string {
	b := Board(view)
	isFault := func(d queue.LogEntry) bool { return d.Kind == queue.DidFail }
	faults := slices.DeleteFunc(slices.Clone(deeds), func(d queue.LogEntry) bool { return !isFault(d) })
	deeds = slices.DeleteFunc(slices.Clone(deeds), isFault)
	heading := "### What this run did"
	if slices.ContainsFunc(deeds, func(d queue.LogEntry) bool { return d.Planned }) {
		heading = "### What a real run would do\n\nThis was a dry run, and changed nothing."
	}
	item := func(d queue.LogEntry) string { return "- " + text.Text(text.Cut(LogLine(d), 1000)) }
	return fit(maxSummary, func(rows int) string {
		var wrong, did string
		switch {
		case len(deeds) > 0:
			did = limited(deeds, rows, item)
		case len(view.Bases) == 0:
			did = "It stopped before it had read the queue. The job's log says why."
		case len(faults) > 0:
			did = "Nothing."
		default:
			did = "Nothing: there was nothing new."
		}
		if len(faults) > 0 {
			wrong = text.Paragraphs("### What went wrong", limited(faults, rows, item))
		}
		return text.Paragraphs("## submit-queue", wrong, heading, did, lanes(b, rows))
	})
}

// Dashboard is the body of the dashboard issue. Its gist leaves out all that changes with time alone,
// so the issue needs an edit only when the gist differs.
func Dashboard(view queue.View) (body, gist string) {
	write := func(b report.Board) string {
		return fit(maxIssue, func(rows int) string {
			return text.Paragraphs(lanes(b, rows), "The queue last had news for this issue on "+Moment(b.Time)+". Close it to stop the edits.")
		})
	}
	b := Board(lasting(view))
	body, b.Time = write(b), time.Time{}
	for _, lane := range b.Lanes {
		for i := range lane.Queue {
			lane.Queue[i].Ready, lane.Queue[i].Estimate = time.Time{}, time.Time{}
		}
	}
	return body, write(b)
}

// lasting leaves out what one cycle sees and the next does not read again, which would look like news.
func lasting(view queue.View) queue.View {
	all := view.Bases
	view.Bases = nil
	for _, lane := range all {
		lane.Verdicts = slices.DeleteFunc(slices.Clone(lane.Verdicts), func(v queue.Verdict) bool {
			return v.State == queue.Unconsented || !v.State.InQueue() && !v.Label.In(v.Pull.Labels)
		})
		empty := len(lane.Verdicts)+len(lane.Trials) == 0
		if empty {
			lane.Pause = nil
		}
		if lane.Default || !empty {
			view.Bases = append(view.Bases, lane)
		}
	}
	return view
}

// fit shortens the lists of a document until it is within limit bytes.
func fit(limit int, write func(rows int) string) string {
	for rows := 1000; rows > 0; {
		s := write(rows) + "\n"
		if len(s) <= limit {
			return s
		}
		rows = min(rows*3/4, rows*limit/len(s))
	}
	return "The queue is too large to show here. `submit-queue status` shows all of it.\n"
}

// limited shows the first rows items, a line each, and says how many it left out.
func limited[T any](items []T, rows int, show func(T) string) string {
	var lines []string
	for _, item := range items[:min(len(items), rows)] {
		lines = append(lines, show(item))
	}
	if more := len(items) - rows; more > 0 {
		lines = append(lines, "", fmt.Sprintf("%d more did not fit here. `submit-queue status` shows the whole queue.", more))
	}
	return strings.Join(lines, "\n")
}

func lanes(b report.Board, rows int) string {
	var parts []string
	for _, lane := range b.Lanes {
		parts = append(parts, "### "+text.Code(string(lane.Base))+": "+Health(lane.Health)+", "+Load(lane))
		if p := lane.Pause; p != nil {
			parts = append(parts, "> [!WARNING]\n> Paused while "+titled(p.Number, p.Title, p.URL)+" is open.")
		}
		if lane.Stall != "" {
			parts = append(parts, "> [!CAUTION]\n> "+lane.Stall)
		}
		parts = append(parts,
			markdownTable([]string{"Place", "Pull request", "State", "Ready since", "Merges, if nothing fails"}, lane.Queue, rows, func(p report.Pull) []string {
				return []string{fmt.Sprint(p.Place), titled(p.Number, p.Title, p.URL), Progress(p), Moment(p.Ready), Moment(p.Estimate)}
			}),
			markdownTable([]string{"Not in the queue", "Why"}, held(lane), rows, func(p report.Pull) []string {
				return []string{titled(p.Number, p.Title, p.URL), text.Link(p.Headline, p.Ejection)}
			}),
			graph(lane, rows),
			markdownTable([]string{"Trial", "State", "Tests", "Why it was started"}, lane.Trials, rows, func(t report.Trial) []string {
				return []string{text.Link(fmt.Sprint(t.ID), t.URL), string(t.State), Contents(t), text.Text(text.Cut(t.Reason, 200))}
			}))
	}
	return text.Paragraphs(parts...)
}

// titled puts a title inside the link, where GitHub makes no links of its own.
func titled(n queue.Number, title, url string) string {
	return text.Link(n.String()+" "+text.Text(text.Cut(title, 120)), url)
}

func markdownTable[T any](headings []string, items []T, rows int, cells func(T) []string) string {
	if len(items) == 0 {
		return ""
	}
	row := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }
	return row(headings) + "\n|" + strings.Repeat("---|", len(headings)) + "\n" +
		limited(items, rows, func(item T) string { return row(cells(item)) })
}
