package page

import (
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/board"
	"github.com/submitqueue/submit-queue/internal/history"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/render"
)

// maxPast is how many landings and past trials the page lists. The JSON has them all.
const maxPast = 200

func (r Report) helpers() template.FuncMap {
	return template.FuncMap{
		"text":     render.Line, // takes out the characters that reorder the text around them
		"prose":    prose,
		"health":   render.Health,
		"load":     render.Load,
		"moment":   render.Moment,
		"progress": render.Progress,
		"contents": render.Contents,
		"numbers":  render.Numbers,
		"charts":   charts,
		"seconds":  seconds,
		"figure":   figure,
		"state":    func(s queue.State) string { return strings.ReplaceAll(string(s), "-", " ") },
		"since":    func(t time.Time) string { return render.Span(r.Time.Sub(t)) },
		"due":      func(p board.Pull) string { return render.Due(p, r.Time) },
		"timing":   func(t board.Trial) string { return render.Timing(t, r.Time) },
		"commit":   func(sha queue.SHA) string { return r.URL + "/commit/" + string(sha) },
		"partial":  func(since time.Time) bool { return since.After(history.Start(r.Time)) },
		"took":     func(l history.Landing, m history.Merge) string { return render.Span(l.At.Sub(m.Queued)) },
		"landings": func(all []history.Landing) []history.Landing { return all[:min(len(all), maxPast)] },
		"trials":   func(all []history.Trial) []history.Trial { return all[:min(len(all), maxPast)] },
		"open": func(pulls []board.Pull) []board.Pull {
			return slices.DeleteFunc(slices.Clone(pulls), func(p board.Pull) bool { return p.State == queue.Merged || p.State == queue.Closed })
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
