package text

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/submitqueue/submit-queue/internal/stored"
)

const commitCIName = `(?:ci|actions|azp|azurepipelines|travis|travis[ -]?ci|appveyor|circleci|netlify|vercel)`

var (
	// The markers of GitHub Actions, and those of other CI services that have the same form.
	commitSkipMarker = regexp.MustCompile(`(?i)\[ *(?:(?:skip|no)[ _-]+` + commitCIName + `|` + commitCIName + `[ _-]+skip) *\]`)
	commitAzureSkip  = regexp.MustCompile(`(?i)\*\*\*NO_CI\*\*\*`)
	// Lines that the queue or GitHub would act on.
	commitLiveTrailer = regexp.MustCompile(`(?im)^[ \t]*(?:submit-queue-[a-z0-9-]*|skip-checks)[ \t]*:`)
	commitScissors    = regexp.MustCompile(`(?m)^` + stored.Scissors)
	commitBlankLines  = regexp.MustCompile(`\n{3,}`)
	commitBreaks      = strings.NewReplacer(
		"\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n", "\v", " ", "\f", " ", "\u0085", " ")
	// Tag characters can spell any text unseen. They show only in the flags of England, Scotland and Wales.
	commitTags = regexp.MustCompile(`(\x{1F3F4}\x{E0067}\x{E0062}(?:\x{E0065}\x{E006E}\x{E0067}|` +
		`\x{E0073}\x{E0063}\x{E0074}|\x{E0077}\x{E006C}\x{E0073})\x{E007F})|[\x{E0000}-\x{E007F}]`)
)

// CommitText makes anyone's text a safe and tidy commit message: it holds no control characters, stops no CI
// and forges no trailer of the queue's. What is defused stays readable.
func CommitText(text string) string {
	lines := strings.Split(commitVisible(text), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRightFunc(line, unicode.IsSpace)
	}
	return commitDefuse(strings.TrimSpace(commitBlankLines.ReplaceAllString(strings.Join(lines, "\n"), "\n\n")))
}

// CommitLine makes text one line of a commit message. Spaces other than ASCII's are part of how it is written.
func CommitLine(text string) string {
	space := func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }
	return strings.TrimSpace(strings.Join(strings.FieldsFunc(commitVisible(text), space), " "))
}

// CommitTrailers lists the trailers of a commit's message that a copy of it may carry, made safe.
func CommitTrailers(message string) []string {
	trailers := slices.DeleteFunc(stored.CarriedTrailers(commitVisible(message)), commitLiveTrailer.MatchString)
	for i, trailer := range trailers {
		trailers[i] = commitDefuse(trailer)
	}
	return trailers
}

// commitCopyLimit is how many bytes of a rebased commit's message are kept, besides its trailers.
const commitCopyLimit = 256 << 10

// CommitCopy makes a commit's own message safe, and leaves its layout alone. Its trailers come last, so that more
// can join them: what stood below them, or had to be quoted, moves above them.
func CommitCopy(message string) string {
	m := stored.SplitMessage(commitVisible(message))
	var live, block []string
	for _, item := range m.Block {
		if commitLiveTrailer.MatchString(item) {
			live = append(live, item)
		} else {
			block = append(block, item)
		}
	}
	text := Paragraphs(m.Text, strings.Join(live, "\n"), m.Tail)
	if len(text) > commitCopyLimit {
		text = Paragraphs(text[:wordStart(text, commitCopyLimit)], "(The message was cut short.)")
	}
	text = Paragraphs(text, strings.Join(block, "\n"))
	// Blank lines at the top are no part of the subject.
	top := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	return commitDefuse(strings.TrimRightFunc(text[strings.LastIndexByte(text[:top], '\n')+1:], unicode.IsSpace))
}

// commitDefuse disarms what CI, git or the queue would act on. The first line is never read as a trailer.
func commitDefuse(text string) string {
	text = commitSkipMarker.ReplaceAllStringFunc(text, func(marker string) string {
		return "(" + marker[1:len(marker)-1] + ")"
	})
	text = commitAzureSkip.ReplaceAllString(text, "(NO_CI)")
	text = commitScissors.ReplaceAllString(text, "> $0")
	if subject, rest, more := strings.Cut(text, "\n"); more {
		return subject + "\n" + commitLiveTrailer.ReplaceAllString(rest, "> $0")
	}
	return text
}

// commitVisible drops what acts on a terminal or misleads a reader: control characters, those that reorder text,
// and tag characters. Joiners, zero-width spaces and direction marks stay. Emoji and many scripts need them, and
// bots use them to quote an @name or a "Fixes #1" to no effect.
func commitVisible(text string) string {
	return strings.Map(func(r rune) rune {
		reorders := r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
		if reorders || r == '\ufeff' || unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, commitTags.ReplaceAllString(commitBreaks.Replace(strings.ToValidUTF8(text, "\ufffd")), "$1"))
}
