package text

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// role is what GitHub makes of a byte of Markdown.
type role byte

const (
	asMarkup role = iota // such as a link's title; also a paragraph that is too costly to read
	asText
	asCode
	asHTML
	asRemark // the idiom "[//]: # (a remark)", which defines a link only so as to show nothing
)

// markdown is a text with the role of each of its bytes.
type markdown struct {
	source []byte
	roles  []role
}

// Parsing is quadratic in nesting, in unclosed brackets and in the cells of a table. Past these limits a part is
// not parsed, and whatever looks like a comment in it is taken for one.
const (
	maxMarkdownCost = 1 << 23 // of a paragraph or a heading: its openers times its bytes
	maxCellsPerByte = 2       // of a table, whose short rows are filled up
)

var (
	deeplyNested = regexp.MustCompile(`^(?:[ \t]*(?:>|(?:[-+*]|\d+[.)])[ \t]|\[\^[^\]]+\]:)){32}`)
	commentEnd   = regexp.MustCompile(`--!?>`)
)

// Tables and footnotes decide where code begins and ends. Emphasis does not.
var markdownParser = parser.NewParser(
	parser.WithBlockParsers(append(parser.DefaultBlockParsers(),
		util.Prioritized(extension.NewFootnoteBlockParser(), 999))...),
	parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(parser.NewLinkParser(), 200),
		util.Prioritized(parser.NewAutoLinkParser(), 300),
		util.Prioritized(parser.NewRawHTMLParser(), 400),
	),
	parser.WithParagraphTransformers(append(parser.DefaultParagraphTransformers(),
		util.Prioritized(skipCostly{}, 0), util.Prioritized(extension.NewTableParagraphTransformer(), 200))...),
)

func readMarkdown(source []byte) markdown {
	d := markdown{source, make([]role, len(source))}
	read := readableLength(source)
	d.mark(asHTML, text.NewSegment(read, len(source)))
	root := markdownParser.Parse(text.NewReader(source[:read]))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			d.markNode(node)
		}
		return ast.WalkContinue, nil
	})
	return d
}

func (d markdown) markNode(node ast.Node) {
	all := func(s *text.Segments) []text.Segment { return s.Sliced(0, s.Len()) }
	switch n := node.(type) {
	case *ast.Text:
		if n.Parent().Kind() == ast.KindCodeSpan {
			d.mark(asCode, n.Segment)
		} else {
			d.mark(asText, n.Segment)
		}
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		d.mark(asCode, all(n.Lines())...)
	case *ast.RawHTML:
		// In a tag, the opening of a comment is only part of an attribute.
		if bytes.HasPrefix(n.Segments.Value(d.source), []byte("<!--")) {
			d.mark(asHTML, all(n.Segments)...)
		}
	case *ast.HTMLBlock:
		if d.mark(asHTML, all(n.Lines())...); n.HasClosure() {
			d.mark(asHTML, n.ClosureLine)
		}
	case *ast.LinkReferenceDefinition:
		if target := string(n.Destination); target == "" || target == "#" {
			d.mark(asRemark, all(n.Lines())...)
		}
	}
}

func (d markdown) mark(r role, segments ...text.Segment) {
	for _, s := range segments {
		for i := s.Start; i < s.Stop; i++ {
			d.roles[i] = r
		}
	}
}

// withoutComments removes the comments that GitHub hides.
func (d markdown) withoutComments() (shown markdown) {
	unclosed := 0 // up to here, no comment in markup ends
	for i := 0; i < len(d.source); i++ {
		r := d.roles[i]
		opens := bytes.HasPrefix(d.source[i:], []byte("<!--"))
		if opens && r == asHTML {
			i = d.endInHTML(i) - 1
			continue
		}
		if opens && r == asMarkup && i >= unclosed {
			end, closed := d.endInMarkup(i)
			if closed {
				i = end - 1
				continue
			}
			unclosed = end
		}
		if r != asRemark {
			shown.source, shown.roles = append(shown.source, d.source[i]), append(shown.roles, r)
		}
	}
	return shown
}

// endInHTML finds the end of the comment that opens at start. Only HTML can close it, since GitHub escapes an
// arrow in text, and one that is never closed hides the rest.
func (d markdown) endInHTML(start int) int {
	for at := start + len("<!"); ; { // "<!-->" is a whole comment
		found := commentEnd.FindIndex(d.source[at:])
		if found == nil {
			return len(d.source)
		}
		if at += found[1]; d.roles[at-1] == asHTML {
			return at
		}
	}
}

// endInMarkup finds the end of the comment that opens at start, or else of the markup that it is in.
func (d markdown) endInMarkup(start int) (end int, closed bool) {
	for end = start; end < len(d.source) && d.roles[end] == asMarkup; end++ {
		if bytes.HasPrefix(d.source[end:], []byte("-->")) {
			return end + len("-->"), true
		}
	}
	return end, false
}

// readableLength measures the text before the first line that nests too deeply, or may be a costly heading.
func readableLength(source []byte) (length int) {
	for line := range bytes.Lines(source) {
		heading := bytes.Contains(line, []byte("# ")) || bytes.Contains(line, []byte("#\t"))
		rule := len(bytes.Trim(line, "- \t\n")) == 0 || len(bytes.Trim(line, "* \t\n")) == 0
		if heading && costly(line) || !rule && deeplyNested.Match(line) {
			break
		}
		length += len(line)
	}
	return length
}

func costly(source []byte) bool {
	openers := 0
	for _, opener := range []byte("<[]`") {
		openers += bytes.Count(source, []byte{opener})
	}
	return openers > 0 && len(source) > maxMarkdownCost/openers
}

// skipCostly empties a paragraph that would take too long to read.
type skipCostly struct{}

func (skipCostly) Transform(p *ast.Paragraph, reader text.Reader, _ parser.Context) {
	lines := p.Lines()
	source, columns := lines.Value(reader.Source()), 0
	for line := range bytes.Lines(source) {
		columns = max(columns, bytes.Count(line, []byte("|")))
	}
	if costly(source) || columns*lines.Len() > maxCellsPerByte*len(source) {
		// Keep one empty line: the block parsers expect a paragraph to have some.
		first := lines.At(0)
		lines.Set(0, first.WithStop(first.Start))
		lines.SetSliced(0, 1)
	}
}

// Blank overwrites each HTML comment with spaces, keeping every offset and line break. A "<!--" in a code span,
// after a backslash or with no "-->" to follow is text that people see, and stays.
//
// It scans by hand so as to take linear time: it must also serve where goldmark would be too costly.
func Blank(paragraph string) string {
	if !strings.Contains(paragraph, "<!--") {
		return paragraph
	}
	out := []byte(paragraph)
	lastClose, spanEnds := strings.LastIndex(paragraph, "-->"), spanEnds(paragraph)
	for i := 0; i < lastClose; {
		switch rest := paragraph[i:]; {
		case rest[0] == '\\':
			i += 2
		case spanEnds[i] > 0:
			i = spanEnds[i]
		case strings.HasPrefix(rest, "<!--") && i+2 <= lastClose:
			// The dashes may be shared: "<!-->" is a whole comment.
			for end := i + 2 + strings.Index(rest[2:], "-->") + len("-->"); i < end; i++ {
				if out[i] != '\n' {
					out[i] = ' '
				}
			}
		default:
			i++
		}
	}
	return string(out)
}

// spanEnds maps the start of each run of backticks to the end of the next run of its length, if there is one.
func spanEnds(text string) map[int]int {
	ends, lastOfLength := map[int]int{}, map[int]int{}
	for i := 0; i < len(text); i++ {
		length := len(text[i:]) - len(strings.TrimLeft(text[i:], "`"))
		if length == 0 {
			continue
		}
		if start, ok := lastOfLength[length]; ok {
			ends[start] = i + length
		}
		lastOfLength[length] = i
		i += length
	}
	return ends
}
