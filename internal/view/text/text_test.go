package text_test

import (
	"bytes"
	"html"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"

	"github.com/submitqueue/submit-queue/internal/view/text"
)

func FuzzUsersTextStaysText(f *testing.F) {
	for _, seed := range []string{"::error::x", " \t::stop", "a ###[group]", "a\r\n::set-output", "<img src=x>", "[a](b) *c* `d`", "``", "@team", "- x", "1. x", "\x1b[2J", "&amp;"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		line := text.Line(s)
		if strings.ContainsAny(line, "\r\n\x1b") || strings.Contains(line, "##[") || strings.HasPrefix(strings.TrimSpace(line), "::") {
			t.Fatalf("a runner or a terminal would obey %q", line)
		}
		if !utf8.ValidString(s) || strings.TrimSpace(line) == "" {
			return
		}
		for tag, markdown := range map[string]string{"": text.Text(s), "code": text.Code(s)} {
			var out bytes.Buffer
			if err := goldmark.Convert([]byte("x "+markdown), &out); err != nil {
				t.Fatal(err)
			}
			shown := strings.TrimSuffix(strings.TrimPrefix(out.String(), "<p>x "), "</p>\n")
			if tag != "" {
				shown = strings.TrimSuffix(strings.TrimPrefix(shown, "<code>"), "</code>")
			}
			plain := func(s string) string { return strings.TrimSpace(strings.ReplaceAll(s, "\u200b", "")) }
			if strings.Contains(shown, "<") || plain(html.UnescapeString(shown)) != plain(line) {
				t.Fatalf("%q is shown as %q", markdown, shown)
			}
		}
	})
}

func TestLinkTakesOnlyWebAddresses(t *testing.T) {
	for url, want := range map[string]string{"javascript:alert(1)": "a", "": "a", "https://ci/x) [y](z": "[a](https://ci/x%29%20%5By%5D%28z)"} {
		if got := text.Link("a", url); got != want {
			t.Errorf("%q gave %q", url, got)
		}
	}
}
