package text

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// Line makes text safe for one line of a log or a terminal. An Actions runner takes a line that starts with two
// colons, and ##[ anywhere, for a command.
func Line(s string) string {
	s = strings.Map(func(r rune) rune {
		switch {
		case unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp):
			return ' '
		case unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, s)
	if strings.HasPrefix(strings.TrimSpace(s), "::") {
		s = strings.Replace(s, "::", ": :", 1)
	}
	return strings.ReplaceAll(s, "##[", "## [")
}

// OneLine turns each run of white space and control characters into one space, and trims the ends.
func OneLine(s string) string {
	gap := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(s, "\ufffd"), gap), " ")
}

// JSON makes encoded JSON safe for a log or a terminal without changing what it decodes to. The
// encoder leaves alone a runner's ##[, the C1 controls and the characters that reorder text.
func JSON(encoded []byte) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(string(encoded), "##[", `##\u005b`) {
		if r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

var (
	lineBreaks = strings.NewReplacer(
		"\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n", "\v", " ", "\f", " ", "\u0085", " ")
	// Tag characters can spell any text unseen. They show only in the flags of England, Scotland and Wales.
	tagCharacters = regexp.MustCompile(`(\x{1F3F4}\x{E0067}\x{E0062}(?:\x{E0065}\x{E006E}\x{E0067}|` +
		`\x{E0073}\x{E0063}\x{E0074}|\x{E0077}\x{E006C}\x{E0073})\x{E007F})|[\x{E0000}-\x{E007F}]`)
)

// visible drops what acts on a terminal or misleads a reader: control characters, those that reorder text,
// and tag characters. Joiners, zero-width spaces and direction marks stay. Emoji and many scripts need them, and
// bots use them to quote an @name or a "Fixes #1" to no effect.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		reorders := r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
		if reorders || r == '\ufeff' || unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, tagCharacters.ReplaceAllString(lineBreaks.Replace(strings.ToValidUTF8(text, "\ufffd")), "$1"))
}
