package page

import (
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/report"
	"github.com/submitqueue/submit-queue/internal/view/stats"
	"github.com/submitqueue/submit-queue/internal/view/text"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// maxPast is how many landings and past trials the page lists. The JSON has them all.
const maxPast = 200

func (r Report) helpers() template.FuncMap {
	return template.FuncMap{
		"text":     text.Line, // takes out the characters that reorder the text around them
		"prose":    prose,
		"health":   wording.Health,
		"load":     wording.Load,
		"moment":   wording.Moment,
		"progress": wording.Progress,
		"contents": wording.Contents,
		"numbers":  text.Numbers,
		"charts":   charts,
		"seconds":  seconds,
		"figure":   figure,
		"state":    func(s queue.State) string { return strings.ReplaceAll(string(s), "-", " ") },
		"since":    func(t time.Time) string { return wording.Span(r.Time.Sub(t)) },
		"due":      func(p report.Pull) string { return wording.Due(p, r.Time) },
		"timing":   func(t report.Trial) string { return wording.Timing(t, r.Time) },
		"commit":   func(sha queue.SHA) string { return r.URL + "/commit/" + string(sha) },
		"partial":  func(since time.Time) bool { return since.After(stats.Start(r.Time)) },
		"took":     func(l stats.Landing, m stats.Merge) string { return wording.Span(l.At.Sub(m.Queued)) },
		"landings": func(all []stats.Landing) []stats.Landing { return all[:min(len(all), maxPast)] },
		"trials":   func(all []stats.Trial) []stats.Trial { return all[:min(len(all), maxPast)] },
		"open": func(pulls []report.Pull) []report.Pull {
			return slices.DeleteFunc(slices.Clone(pulls), func(p report.Pull) bool { return p.State == queue.Merged || p.State == queue.Closed })
		},
	}
}

// prose shows one of render's sentences, whose only markup is code spans.
func prose(sentence string) template.HTML {
	var out strings.Builder
	for {
		start := strings.IndexByte(sentence, '`')
		if start < 0 {
			break
		}
		rest := strings.TrimLeft(sentence[start:], "`")
		fence := sentence[start : len(sentence)-len(rest)]
		code, after, closed := strings.Cut(rest, fence)
		if !closed {
			break
		}
		out.WriteString(template.HTMLEscapeString(sentence[:start]) + "<code>" + template.HTMLEscapeString(strings.TrimSpace(code)) + "</code>")
		sentence = after
	}
	return template.HTML(out.String() + template.HTMLEscapeString(sentence))
}
