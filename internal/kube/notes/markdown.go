package notes

import (
	"regexp"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

const (
	urlPattern     = `https?://[\w.~:/?#@!$&+,;=%-]*[\w/]`
	linkPattern    = `\[([^\[\]]+)\]\((` + urlPattern + `)\)`
	mentionPattern = `\B@\w[\w/-]*`
)

var (
	plainURL    = regexp.MustCompile(`^` + urlPattern + `$`)
	titleMarkup = regexp.MustCompile(mentionPattern)
	noteMarkup  = regexp.MustCompile("`[^`]+`" + `|` + linkPattern + `|` + urlPattern + `|` + mentionPattern)
	bullet      = regexp.MustCompile(`^\s*[-*+]\s+`)
	blockMark   = regexp.MustCompile(`^(?:[-+=:]|\d+[.)](?: |$))`)
)

// Markdown is the document with a second-level heading for each group and a list item for each entry.
// A note keeps its code spans, web links and bullets; all else in it, and all of a title, is text.
func (d Document) Markdown() string {
	if len(d.Groups) == 0 {
		return "No release notes.\n"
	}
	return strings.Join(queue.Map(d.Groups, Group.markdown), "\n")
}

func (g Group) markdown() string {
	return "## " + inline(g.Title, titleMarkup) + "\n\n" + strings.Join(queue.Map(g.Entries, Entry.markdown), "")
}

func (e Entry) markdown() string {
	items := [][]string{nil} // the lines of the lead, then of each bullet
	for line := range strings.Lines(e.Note) {
		mark := bullet.FindString(line)
		if line = inline(line[len(mark):], noteMarkup); line == "" {
			continue
		}
		if mark != "" {
			items = append(items, nil)
		}
		items[len(items)-1] = append(items[len(items)-1], line)
	}
	if items[0] == nil {
		items[0] = []string{inline(e.Title, titleMarkup)}
	}
	var out strings.Builder
	out.WriteString("- " + strings.TrimSpace(strings.Join(items[0], "\n  ")+" "+e.credit()) + "\n")
	for _, lines := range items[1:] {
		out.WriteString("  - " + strings.Join(lines, "\n    ") + "\n")
	}
	return out.String()
}

func (e Entry) credit() string {
	credit := e.Number.String()
	if plainURL.MatchString(e.URL) {
		credit = "[" + credit + "](" + e.URL + ")"
	}
	if e.Author != "" {
		credit += ", @" + text.Escape(text.OneLine(string(e.Author)))
	}
	return "(" + credit + ")"
}

// inline makes text one line that opens no block, and escapes all but what markup matches.
func inline(s string, markup *regexp.Regexp) string {
	s = text.OneLine(s)
	var out strings.Builder
	done := 0
	for _, at := range markup.FindAllStringSubmatchIndex(s, -1) {
		out.WriteString(text.Escape(s[done:at[0]]))
		kept := s[at[0]:at[1]]
		switch kept[0] {
		case '@': // as code, it notifies nobody when the notes are published
			kept = "`" + kept + "`"
		case '[':
			kept = "[" + text.Escape(s[at[2]:at[3]]) + "](" + s[at[4]:at[5]] + ")"
		case 'h':
			kept = "<" + kept + ">"
		}
		// Backticks that touch would form a longer delimiter, and pair up differently.
		if kept[0] == '`' && strings.HasSuffix(out.String(), "`") {
			out.WriteString(" ")
		}
		out.WriteString(kept)
		done = at[1]
	}
	out.WriteString(text.Escape(s[done:]))
	return blockMark.ReplaceAllStringFunc(out.String(), func(mark string) string {
		rest := strings.TrimLeft(mark, "0123456789")
		return mark[:len(mark)-len(rest)] + `\` + rest
	})
}
