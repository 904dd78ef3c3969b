package notes

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/submitqueue/submit-queue/internal/queue"
)

func pull(n int, title, body string, labels ...queue.Label) queue.PullRequest {
	return queue.PullRequest{
		Number: queue.Number(n), URL: fmt.Sprint("https://example.com/pull/", n),
		Title: title, Body: body, Author: "ann", Labels: labels,
	}
}

func TestMarkdown(t *testing.T) {
	leak := pull(7, "Leak", block("Fixed `a<b>`; see [the KEP](https://example.com/k).\n# Thanks @all"), "kind/bug")
	got := Compile([]queue.PullRequest{
		pull(9, "1. Drop <b>*all*</b>", ""),
		leak, leak,
		pull(3, "Flags", block("- Added x\n  and y\n- Added z"), "kind/bug", "Kind/Feature"),
		pull(4, "Tidy", block("NONE"), "kind/cleanup"),
		pull(5, "Typo", "", LabelNone),
		pull(6, "Guide", "", "kind/user-docs"),
		pull(2, "Crash", "", "kind/bug"),
		pull(8, "Rename", block("Action required: rename it."), "kind/feature"),
	}).Markdown()
	want := strings.ReplaceAll(`## Action required

- Action required: rename it. ([#8](https://example.com/pull/8), @ann)

## Feature

- Flags ([#3](https://example.com/pull/3), @ann)
  - Added x
    and y
  - Added z

## Bug

- Crash ([#2](https://example.com/pull/2), @ann)
- Fixed 'a<b>'; see [the KEP](https://example.com/k).
  \# Thanks '@all' ([#7](https://example.com/pull/7), @ann)

## User docs

- Guide ([#6](https://example.com/pull/6), @ann)

## Other

- 1\. Drop &lt;b&gt;\*all\*&lt;/b&gt; ([#9](https://example.com/pull/9), @ann)
`, "'", "`")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestJSON(t *testing.T) {
	for want, pulls := range map[string][]queue.PullRequest{
		`{"groups":[]}`: nil,
		`{"groups":[{"kind":"other","title":"Other","entries":[{"number":1,"url":"https://example.com/pull/1",` +
			`"title":"*a*","author":"ann","note":"One.\nTwo.","kinds":[]}]}]}`: {pull(1, "*a*", block("One.\nTwo."))},
	} {
		var out, got bytes.Buffer
		encoder := json.NewEncoder(&out)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(Compile(pulls)); err != nil {
			t.Fatal(err)
		}
		if err := json.Compact(&got, out.Bytes()); err != nil || got.String() != want {
			t.Errorf("got %s (%v), want %s", &got, err, want)
		}
	}
}

// FuzzMarkdown renders a document and checks that the users' text added nothing to its structure.
func FuzzMarkdown(f *testing.F) {
	for _, text := range []string{
		"<script>x</script>", "a\n===\n## b\n```", "<!--", "![x](https://example.com/x.png)", "[x](javascript:y)",
		"``a`<b>`@c`<i>`", "a|b\n-|-", "a\n:-:", "- [ ] a\n- - -\n1) b", "[#1]: https://example.com", "a\\\n\x1b[2J",
	} {
		f.Add(text, text)
	}
	renderer := goldmark.New(goldmark.WithExtensions(extension.Table, extension.TaskList, extension.Strikethrough),
		goldmark.WithRendererOptions(html.WithUnsafe()))
	allowed := regexp.MustCompile(`</?(?:code|ul|li)>|<a href="https?://[^"<]*">|</a>`)
	f.Fuzz(func(t *testing.T, title, note string) {
		doc := Compile([]queue.PullRequest{pull(1, title, Note{Present, note}.Block(), queue.Label("kind/"+title)), pull(2, "Last", "")})
		var out strings.Builder
		if err := renderer.Convert([]byte(doc.Markdown()), &out); err != nil {
			t.Fatal(err)
		}
		rest := allowed.ReplaceAllString(out.String(), "")
		last := "\n<li>Last (<a href=\"https://example.com/pull/2\">#2</a>, @ann)</li>\n</ul>\n"
		if n := len(doc.Groups); strings.Count(rest, "<h2>") != n || strings.Count(rest, "<") != 2*n || !strings.HasSuffix(out.String(), last) {
			t.Errorf("%s\nbecame\n%s", doc.Markdown(), &out)
		}
	})
}

func BenchmarkDocument(b *testing.B) {
	for _, size := range []int{100, 1000} {
		var pulls []queue.PullRequest
		for n := range size {
			pulls = append(pulls, pull(n, "Leak", template(block("Fixed a leak in `kubelet` when a watch ends early.")), "kind/bug"))
		}
		b.Run(fmt.Sprint(size, " pulls"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Compile(pulls).Markdown()
			}
		})
	}
}
