package command

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Parsing Markdown is quadratic in nesting and in unclosed brackets, and anyone can write a comment.
const (
	maxNesting       = 32      // quote and list marks on one line; the text is read up to such a line
	maxParagraphCost = 1 << 21 // openers times bytes; such a paragraph is read up to its first opener
	openers          = "<[]`"
)

// Emphasis is left out: it hides nothing.
var markdown = parser.NewParser(
	parser.WithBlockParsers(parser.DefaultBlockParsers()...),
	parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(parser.NewLinkParser(), 200),
		util.Prioritized(parser.NewRawHTMLParser(), 400),
	),
	parser.WithParagraphTransformers(append(parser.DefaultParagraphTransformers(), util.Prioritized(costGuard{}, 0))...),
)

var (
	deepLine = regexp.MustCompile(`^(?:[ \t]*(?:>|(?:[-+*]|\d+[.)])[ \t])){` + strconv.Itoa(maxNesting) + `}`)
	htmlMark = regexp.MustCompile(`(?i)<!--|-->|</?(?:blockquote|q|pre|code|samp|kbd|tt)(?:[\s>]|$)`)
)

// inProse keeps the candidates that a reader sees as the author's own words.
func inProse(body string, candidates []candidate) []Command {
	source := joinBlankLines([]byte(shallowPart(body)))
	var commands []Command
	var html htmlState
	lists := 0
	_ = ast.Walk(markdown.Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			if node.Kind() == ast.KindList {
				lists--
			}
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Blockquote, *ast.CodeSpan, *ast.Link, *ast.Image:
			return ast.WalkSkipChildren, nil
		case *ast.List:
			lists++
		case *ast.RawHTML:
			html.read(n.Segments.Value(source))
		case *ast.HTMLBlock:
			html.read(n.Lines().Value(source))
			if n.HasClosure() {
				html.read(n.ClosureLine.Value(source))
			}
		case *ast.Text:
			for len(candidates) > 0 && candidates[0].offset < n.Segment.Stop {
				c := candidates[0]
				candidates = candidates[1:]
				// At the margin, a line straight after a list is meant as a line of its own.
				if c.offset >= n.Segment.Start && !html.hides() && (lists == 0 || !c.indented) {
					commands = append(commands, c.Command)
				}
			}
		}
		return ast.WalkContinue, nil
	})
	return commands
}

// htmlState follows the comments, quotes and code that HTML holds open across Markdown's blocks.
type htmlState struct {
	comment bool
	depth   int
}

func (h *htmlState) hides() bool { return h.comment || h.depth > 0 }

func (h *htmlState) read(html []byte) {
	for _, mark := range htmlMark.FindAll(html, -1) {
		switch {
		case mark[0] == '-':
			h.comment = false
		case h.comment:
		case mark[1] == '!':
			h.comment = true
		case mark[1] == '/':
			h.depth = max(h.depth-1, 0)
		default:
			h.depth++
		}
	}
}

// shallowPart is the text before the first line that nests too deeply.
func shallowPart(body string) string {
	end := 0
	for line := range strings.Lines(body) {
		if len(line) > maxNesting && deepLine.MatchString(line) && !isRule(line) {
			break
		}
		end += len(line)
	}
	return body[:end]
}

// joinBlankLines makes each run of blank lines one line, keeping every offset.
// The parser would visit every open list for each of them.
func joinBlankLines(source []byte) []byte {
	var previous []byte // if it was blank
	for line := range bytes.Lines(source) {
		if len(bytes.Trim(line, " \t\n")) > 0 {
			previous = nil
			continue
		}
		if previous != nil {
			previous[len(previous)-1] = ' '
		}
		previous = line
	}
	return source
}

// isRule tells "- - - -", a horizontal rule, from nested lists.
func isRule(line string) bool {
	return strings.Trim(line, "- \t\n") == "" || strings.Trim(line, "* \t\n") == ""
}

// costGuard cuts a costly paragraph down to the lines before its first opener, which nothing can hide.
type costGuard struct{}

func (costGuard) Transform(p *ast.Paragraph, reader text.Reader, _ parser.Context) {
	lines := p.Lines()
	size, count, plain := 0, 0, 0
	for i := range lines.Len() {
		segment := lines.At(i)
		line := segment.Value(reader.Source())
		size += len(line)
		for _, opener := range []byte(openers) {
			count += bytes.Count(line, []byte{opener})
		}
		if count == 0 {
			plain++
		}
	}
	if count == 0 || size <= maxParagraphCost/count {
		return
	}
	if plain == 0 {
		// Keep one empty line: the block parsers expect a paragraph to have some.
		first := lines.At(0)
		lines.Set(0, first.WithStop(first.Start))
	}
	lines.SetSliced(0, max(plain, 1))
}
