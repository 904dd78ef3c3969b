package notes

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gmtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/submitqueue/submit-queue/internal/view/text"
)

// MaxBody is the longest description that is read, in bytes: GitHub's 65,536 characters at their widest.
const MaxBody = 4 << 16

// Without lists, quotes and inline markup the parse takes linear time. A quoted fence is then
// a paragraph, and so no note.
var blocks = parser.NewParser(parser.WithBlockParsers(
	util.Prioritized(parser.NewCodeBlockParser(), 1),
	util.Prioritized(parser.NewATXHeadingParser(), 2),
	util.Prioritized(parser.NewFencedCodeBlockParser(), 3),
	util.Prioritized(parser.NewHTMLBlockParser(), 4),
	util.Prioritized(parser.NewParagraphParser(), 5),
))

const tagPattern = `release[-_ ]?notes?`

var (
	tag     = regexp.MustCompile(`(?i)^` + tagPattern + `:?$`)
	heading = regexp.MustCompile(`(?i)(?:^|\n)[^\pL\n>]*(?:` + tagPattern +
		`(?: *\(.*\))?|does this PR introduce a user.facing change)\PL*$`)
	oneLiner = regexp.MustCompile("(?im)^``` *" + tagPattern + ":? +(.*)``` *$")
	hint     = regexp.MustCompile(`(?ms)^[ \t]*<!--.*?-->`) // that a template left in the block
	none     = regexp.MustCompile(`(?i)^[^\pL\pN]*(?:none|no|n/?a)[^\pL\pN]*$`)
	action   = regexp.MustCompile(`(?i)(\bno\s+(?:\w+\s+)?)?(?:\b|_)action[\s-]+required`)
	spacing  = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\ufeff", "")

	looseOpening = regexp.MustCompile("(?i)(?:release note\\*\\*:\\s*)?```release-notes?:?|release note\\*\\*:\\s*```")
	quoteLine    = regexp.MustCompile(`(?m)^[ \t]*>.*`)
)

// Extract reads the note from fenced blocks that are tagged release-note, or are bare and follow a
// "Release note" heading. Several blocks are joined. NONE, NO and N/A in any case say that there is
// none. Blocks in quotes and HTML comments do not count, and a description over MaxBody has no note.
// Without such a block, one that Prow would read will do.
func Extract(body string) Note {
	if len(body) > MaxBody || (!strings.Contains(body, "```") && !strings.Contains(body, "~~~")) {
		return Note{}
	}
	var note Note
	var texts []string
	for _, block := range noteBlocks([]byte(spacing.Replace(body) + "\n")) {
		switch visible := uncommented(block); {
		case visible == "":
		case none.MatchString(visible):
			note.State = max(note.State, None)
		default:
			note.State = max(note.State, stateOf(hint.ReplaceAllString(block, "")))
			texts = append(texts, strings.TrimSpace(block))
		}
	}
	note.Text = strings.Join(texts, "\n\n")
	return note
}

func uncommented(s string) string { return strings.TrimSpace(text.Blank(s)) }

func stateOf(note string) State {
	for _, match := range action.FindAllStringSubmatch(note, -1) {
		if negation := match[1]; negation == "" {
			return ActionRequired
		}
	}
	return Present
}

func noteBlocks(source []byte) (found []string) {
	above := "" // the last text that a reader sees before this block
	document := blocks.Parse(gmtext.NewReader(source))
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		content := string(node.Lines().Value(source))
		switch n := node.(type) {
		case *ast.FencedCodeBlock:
			if note, ok := fenced(n, source, content, above); ok {
				found = append(found, note)
			}
			content = ""
		case *ast.HTMLBlock:
			if n.HTMLBlockType == ast.HTMLBlockType2 {
				continue
			}
		case *ast.Paragraph:
			if strings.Contains(content, "```") {
				for _, match := range oneLiner.FindAllStringSubmatch(uncommented(content), -1) {
					found = append(found, match[1])
				}
			}
		}
		above = content
	}
	if len(found) == 0 {
		return looseBlock(document, source)
	}
	return found
}

func fenced(block *ast.FencedCodeBlock, source []byte, content, above string) (note string, ok bool) {
	fence := "```"
	if block.Info != nil {
		before := source[:block.Info.Segment.Start]
		fence = strings.TrimSpace(string(before[bytes.LastIndexByte(before, '\n')+1:]))
		ok = tag.Match(block.Info.Segment.Value(source))
	} else if first, rest, _ := strings.Cut(content, "\n"); tag.MatchString(strings.TrimSpace(first)) {
		content, ok = rest, true
	} else {
		ok = heading.MatchString(uncommented(above))
	}
	// People close the fence on the note's own line. Markdown then runs on through the template.
	note, _, _ = strings.Cut(content, fence+"\n")
	return note, ok
}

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

func spaces(part []byte) []byte { return bytes.Repeat([]byte(" "), len(part)) }
