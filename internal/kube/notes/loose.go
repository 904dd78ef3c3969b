package notes

import (
	"bytes"
	"regexp"

	"github.com/yuin/goldmark/ast"

	"github.com/submitqueue/submit-queue/internal/view/text"
)

var (
	looseOpening = regexp.MustCompile("(?i)(?:release note\\*\\*:\\s*)?```release-notes?:?|release note\\*\\*:\\s*```")
	quoteLine    = regexp.MustCompile(`(?m)^[ \t]*>.*`)
)

// looseBlock finds a note as Prow does, which knows no Markdown: from the first tagged fence, or fence after a bold
// "Release note", to the next three backticks. Unlike Prow it looks past comments, quotes and the text in other fences.
func looseBlock(document ast.Node, source []byte) []string {
	seen := bytes.Clone(source)
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		lines := node.Lines()
		if lines.Len() == 0 {
			continue
		}
		start, stop := lines.At(0).Start, lines.At(lines.Len()-1).Stop
		html, _ := node.(*ast.HTMLBlock)
		if html != nil && html.HasClosure() {
			stop = html.ClosureLine.Stop
		}
		switch part := seen[start:stop]; {
		case node.Kind() == ast.KindFencedCodeBlock, html != nil && html.HTMLBlockType == ast.HTMLBlockType2:
			copy(part, spaces(part))
		default:
			copy(part, text.Blank(string(part)))
		}
	}
	opening := looseOpening.FindIndex(quoteLine.ReplaceAllFunc(seen, spaces))
	if opening == nil {
		return nil
	}
	if note, _, closed := bytes.Cut(source[opening[1]:], []byte("```")); closed {
		return []string{string(note)}
	}
	return nil
}

func spaces(text []byte) []byte { return bytes.Repeat([]byte(" "), len(text)) }
