package render

import (
	"regexp"
	"strings"
	"unicode"
)

// CommitBodyLimit is how many bytes of a pull request's description reach a commit message.
const CommitBodyLimit = 16 << 10

var (
	// The markers of GitHub Actions, and those of other CI services that have the same form.
	commitSkipMarker = regexp.MustCompile(`(?i)\[ *(?:(?:skip|no)[ _-]+` + commitCIName + `|` + commitCIName + `[ _-]+skip) *\]`)
	commitAzureSkip  = regexp.MustCompile(`(?i)\*\*\*NO_CI\*\*\*`)
	// Lines that the queue or GitHub would act on.
	commitLiveTrailer = regexp.MustCompile(`(?im)^[ \t]*(?:submit-queue-[a-z0-9-]*|skip-checks)[ \t]*:`)
	commitBlankLines  = regexp.MustCompile(`\n{3,}`)
	commitLineEnds    = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n")
)

const commitCIName = `(?:ci|actions|azp|azurepipelines|travis|travis[ -]?ci|appveyor|circleci|netlify|vercel)`

// CommitText makes anyone's text safe in a commit message: it holds no control characters, stops no CI
// and forges no trailer of the queue's. What is defused stays readable.
func CommitText(text string) string {
	lines := strings.Split(commitVisible(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRightFunc(line, unicode.IsSpace)
	}
	text = strings.TrimSpace(commitBlankLines.ReplaceAllString(strings.Join(lines, "\n"), "\n\n"))
	text = commitSkipMarker.ReplaceAllStringFunc(text, func(marker string) string { return "(" + marker[1:len(marker)-1] + ")" })
	text = commitAzureSkip.ReplaceAllString(text, "(NO_CI)")
	return commitLiveTrailer.ReplaceAllString(text, "> $0")
}

// commitVisible drops what a reader cannot see: control characters, those that reorder text, and tag characters.
func commitVisible(text string) string {
	return strings.Map(func(r rune) rune {
		hidden := unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\ufeff' || r == '\u200b' || r >= 0xe0000 && r <= 0xe007f
		if hidden && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, commitLineEnds.Replace(text))
}

func commitOneLine(text string) string { return strings.Join(strings.Fields(commitVisible(text)), " ") }

// commitBody is a description as reviewers saw it, cut to the limit.
func commitBody(body string) string {
	body = strings.TrimSpace(commitDropComments(commitVisible(body)))
	if len(body) > CommitBodyLimit {
		body = strings.ToValidUTF8(body[:CommitBodyLimit], "") + "\n\n(The description was cut short.)"
	}
	return body
}

// commitDropComments removes HTML comments. An unclosed one hides the rest, as it does on GitHub.
// It looks for the opening in its own output, since removing one comment can join the halves of another.
func commitDropComments(text string) string {
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		out = append(out, text[i])
		if len(out) < 4 || string(out[len(out)-4:]) != "<!--" {
			continue
		}
		out = out[:len(out)-4]
		end := strings.Index(text[i+1:], "-->")
		if end < 0 {
			break
		}
		i += end + len("-->")
	}
	return string(out)
}
