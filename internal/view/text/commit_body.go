package text

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"
)

// CommitBodyLimit is how many bytes of a pull request's description reach a commit message.
const CommitBodyLimit = 16 << 10

var (
	markdownLineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// GitHub's keywords that close an issue, with the issue.
	closingPhrase = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+` +
		`(?:(?:[\w.-]+/[\w.-]+)?#|GH-|https?://[\w.:-]+/[\w.-]+/[\w.-]+/(?:issues|pull)/)\d+\b`)
)

// CommitBody is a description as reviewers saw it, cut to the limit. It still closes the issues that it named.
func CommitBody(body string) string {
	if len(body) > CommitBodyLimit || strings.Contains(body, "<!--") || strings.Contains(body, "]:") {
		d := readMarkdown([]byte(markdownLineEnds.Replace(body))).withoutComments()
		if body = string(bytes.TrimRight(d.source, " \t\n")); len(body) > CommitBodyLimit {
			cut := wordStart(body, CommitBodyLimit)
			body = Paragraphs(body[:cut], "(The description was cut short.)", closingAfter(d, cut))
		}
	}
	return strings.TrimSpace(commitVisible(body))
}

// closingAfter lists, one to a line, the phrases that close an issue and end after a place. Code closes none.
func closingAfter(d markdown, place int) string {
	var phrases []string
	seen := map[string]bool{}
	for _, at := range closingPhrase.FindAllIndex(d.source, -1) {
		if phrase := string(d.source[at[0]:at[1]]); at[1] > place && d.roles[at[0]] != asCode && !seen[phrase] {
			seen[phrase], phrases = true, append(phrases, phrase)
		}
	}
	return strings.Join(phrases, "\n")
}

// wordStart moves a cut back to the start of the word that it falls in: half of #991 is another issue.
// In text without spaces, it moves it to the start of the character.
func wordStart(text string, cut int) int {
	const longestWord = 500
	if space := strings.LastIndexAny(text[:cut+1], " \t\n"); space > max(cut-longestWord, 0) {
		return space
	}
	for cut > 0 && !utf8.RuneStart(text[cut]) {
		cut--
	}
	return cut
}
