// Package text makes what users and GitHub wrote safe to show: in a log, in Markdown and in a commit message.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Line makes text safe for one line of a log or a terminal. A runner obeys a line that starts
// with two colons, and ##[ anywhere.
func Line(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsControl(r), r == '\u2028', r == '\u2029':
			return ' '
		case unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text)
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = strings.Replace(text, "::", ": :", 1)
	}
	return strings.ReplaceAll(text, "##[", "## [")
}

// Text makes one line of Markdown that shows as it was written, and mentions nobody.
func Text(text string) string {
	var out strings.Builder
	for _, r := range strings.TrimSpace(Line(text)) {
		switch {
		case r == '@':
			out.WriteString("@&#8203;")
		case strings.ContainsRune("&<>", r):
			fmt.Fprintf(&out, "&#%d;", r)
		case strings.ContainsRune("\\`*_[]()#|~!$", r), out.Len() == 0 && strings.ContainsRune("-+=", r):
			out.WriteString("\\" + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Code makes a Markdown code span.
func Code(text string) string {
	text = Line(text)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Link makes a Markdown link from words that are Markdown already. Only a web address is linked.
func Link(words, url string) string {
	if !strings.HasPrefix(url, "https://") && !strings.HasPrefix(url, "http://") {
		return words
	}
	var safe strings.Builder
	for _, b := range []byte(url) {
		if b <= ' ' || b >= utf8.RuneSelf-1 || strings.IndexByte("()<>[]`\\\"|", b) >= 0 {
			fmt.Fprintf(&safe, "%%%02X", b)
		} else {
			safe.WriteByte(b)
		}
	}
	return "[" + words + "](" + safe.String() + ")"
}

// Cut shortens text to at most limit characters.
func Cut(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

// MaxListed keeps a comment readable, and far inside GitHub's limit.
const MaxListed = 20

// List joins items as a sentence would.
func List[T any](items []T, show func(T) string) string {
	var shown []string
	for _, item := range items[:min(len(items), MaxListed)] {
		shown = append(shown, show(item))
	}
	if more := len(items) - MaxListed; more > 0 {
		shown = append(shown, fmt.Sprintf("%d more", more))
	}
	if len(shown) < 2 {
		return strings.Join(shown, "")
	}
	return strings.Join(shown[:len(shown)-1], ", ") + " and " + shown[len(shown)-1]
}

// Codes lists code spans.
func Codes(items []string) string {
	return List(items, func(s string) string { return Code(Cut(s, 300)) })
}

// Numbers lists pull requests.
func Numbers(pulls []queue.Number) string { return List(pulls, queue.Number.String) }

// Count gives a number with its noun, as in "2 trials".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Mention notifies an account. Bots and deleted accounts have nobody to notify.
func Mention(who queue.Login) string {
	if who == "" || who.Bot() {
		return ""
	}
	return "@" + string(who) + " "
}

// Paragraphs joins those that are not empty.
func Paragraphs(all ...string) string {
	var kept []string
	for _, p := range all {
		if p != "" {
			kept = append(kept, p)
		}
	}
	return strings.Join(kept, "\n\n")
}
