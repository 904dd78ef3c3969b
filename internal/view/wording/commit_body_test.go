package wording_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/submitqueue/submit-queue/internal/view/text"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// inCommit is what a commit keeps of a description.
func inCommit(body string) string {
	message, _ := wording.CommitMessage(wording.CommitOptions{Template: "Title\n\n{body}"}, commitPull("", body), nil, "")
	return strings.TrimLeft(strings.TrimPrefix(message, "Title"), "\n")
}

const scotland = "🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F"

// Where want is empty, all of the body is kept.
var descriptions = map[string]struct{ body, want string }{
	"a code span":         {body: "Parse `<!--` here.\n\nFixes #99 `-->`"},
	"a fence":             {body: "```html\n<!-- a -->\n<!-- b\n```\nFixes #99"},
	"a fence in a list":   {body: "- a\n  > ~~~\n  > <!-- a -->\n  > ~~~"},
	"an indented block":   {body: "So:\n\n    <!-- a -->\n\nEnd"},
	"escaped":             {body: `A \<!-- b --> &lt;!-- c -->`},
	"unclosed in a line":  {body: "A <!-- b\n\nc --> d"},
	"in a link's words":   {body: "[`<!--`](u) b -->"},
	"in an attribute":     {body: `A <a title="<!--">b</a> c`},
	"code in a table":     {body: "a | b\n-|-\n`<!-- c -->` | d"},
	"a link's definition": {body: "[a]\n\n[a]: https://example.com"},
	"a generic type":      {body: "Vec<String> and <?php ?> <!-- a -->", want: "Vec<String> and <?php ?>"},

	"inline":               {"a <!-- b\nc --> d `e`", "a  d `e`"},
	"a block":              {"a\n\n<!-- b\n\n```\nc -->d\n\ne", "a\n\nd\n\ne"},
	"an unclosed block":    {"a\n<!-- b\n\nc", "a"},
	"unclosed in HTML":     {"<div><!-- a\n\nb --> c\n\n<!-- d -->e", "<div>e"},
	"in HTML's code":       {"<pre>\n<!-- a -->\n`<!-- b -->`</pre>", "<pre>\n\n``</pre>"},
	"empty ones":           {"a<!-->b<!--->c<!---->d", "abcd"},
	"in a heading":         {"# a <!-- b -->", "# a"},
	"in a link's title":    {`[a](b "<!-- c -->")`, `[a](b "")`},
	"between odd ticks":    {"a ``<!-- b -->` c", "a ``` c"},
	"ticks in other cells": {"a | b\n-|-\n` | <!-- c -->\n` | d", "a | b\n-|-\n` |\n` | d"},
	"in a footnote":        {"a[^1]\n\n[^1]: b c\n\n    <!-- d -->", "a[^1]\n\n[^1]: b c"},
	"a link as a remark":   {"a\n\n[//]: # (b)\n[c]: <> (d)\n\ne", "a\n\ne"},
	"a false line end":     {"a\u2028\u2028    <!-- b -->c", "a\n\n    c"},
	"a costly paragraph": {strings.Repeat("[", 4000) + "<!-- a -->\n\n`<!--`",
		strings.Repeat("[", 4000) + "\n\n`<!--`"},
	"deep nesting": {strings.Repeat(">", 40) + " a<!-- b -->", strings.Repeat(">", 40) + " a"},

	"emoji":           {body: "👩\u200d💻 ❤\ufe0f 1\ufe0f\u20e3 " + scotland},
	"scripts":         {body: "می\u200cخواهم C++\u200e שלום\u200f ไทย\u200bไทย"},
	"a bot's quoting": {body: "@\u200bann fixes #\u200b12"},
	"tags":            {"a\U000E0041🏴\U000E0067\U000E007F", "a🏴"},
	"overrides":       {"a\u202eb\u2066c\fd", "abc d"},
	"scissors": {"# ------------------------ >8 ------------------------",
		"> # ------------------------ >8 ------------------------"},
}

func TestWhatPeopleSeeIsKept(t *testing.T) {
	for name, c := range descriptions {
		if got, want := inCommit(c.body), cmp.Or(c.want, c.body); got != want {
			t.Errorf("%s: got %.200q, want %.200q", name, got, want)
		}
	}
}

func TestACutDescriptionClosesTheSameIssues(t *testing.T) {
	kept := "Closes #1 " + strings.Repeat("x", text.CommitBodyLimit-len("Closes #1  Fixes #99")) + " Fixes"
	got := inCommit(kept + " #991, resolves: o/r#2, `fixes #3` <!-- fixes #4 --> prefix #5, see #6.\n\n" +
		"CLOSED https://github.com/o/r/issues/7 Fixes #991")
	want := "\n\n(The description was cut short.)\n\nFixes #991\nresolves: o/r#2\n" +
		"CLOSED https://github.com/o/r/issues/7"
	if got = strings.TrimPrefix(got, kept); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzNoCommentReachesACommit(f *testing.F) {
	const comment = "<!--secret-->"
	for _, c := range descriptions {
		if len(c.body) < 200 {
			f.Add(c.body, "")
			f.Add(c.body[:len(c.body)/2], c.body[len(c.body)/2:])
		}
	}
	page := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Footnote),
		goldmark.WithRendererOptions(html.WithUnsafe()))
	f.Fuzz(func(t *testing.T, before, after string) {
		var shown strings.Builder
		body := strings.ReplaceAll(before+comment+after, "\r", "\n")
		if err := page.Convert([]byte(body), &shown); err != nil || strings.Contains(inCommit(before+after), "secret") {
			return
		}
		if got := inCommit(body); strings.Contains(shown.String(), comment) && strings.Contains(got, comment) {
			t.Fatalf("%q gives %q", body, got)
		}
	})
}

func BenchmarkCostlyDescriptions(b *testing.B) {
	const size = 64 << 10 // GitHub's limit, in characters
	fill := func(unit string) string { return strings.Repeat(unit, size/len(unit)) }
	var stairs strings.Builder
	for i := range 150 {
		stairs.WriteString(strings.Repeat("  ", i) + "- a\n")
	}
	for name, body := range map[string]string{
		"ordinary":   strings.Repeat("Some `code` and [a link](b).\n\n<!-- A hint. -->\n\n", 40),
		"brackets":   fill("[a]("),
		"paragraphs": fill(strings.Repeat("[a](", 1000) + "\n\n"),
		"tags":       fill(strings.Repeat("<a b='", 1000) + "\n\n"),
		"heading":    "# " + fill("[a]("),
		"quotes":     fill(">"),
		"stairs":     stairs.String() + strings.Repeat("\n", 40_000) + "a",
		"tables": fill(strings.Repeat("a|", 50) + "\n" + strings.Repeat("-|", 50) + "\n" +
			strings.Repeat("a\n", 600) + "\n"),
		"definitions": fill("[a]: b\n"),
		"footnotes":   fill("[^a]: "),
		"openings":    fill("a<!--"),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				inCommit(body)
			}
		})
	}
}
