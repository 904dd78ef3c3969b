package notes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/queue"
)

func block(text string) string { return "```release-note\n" + text + "\n```\n" }

// template has the shape of Kubernetes' pull request template.
func template(note string) string {
	return "<!-- Thank you! -->\n#### What type of PR is this?\n\n/kind bug\n\n" +
		"#### Does this PR introduce a user-facing change?\n<!--\nWrite NONE, or a note. Say \"action required\" if so:\n\n" +
		block("An example") + "-->\n" + note + "\n#### Documentation\n\n```docs\n\n```\n"
}

var bodies = []struct {
	name, body string
	want       Note
}{
	{"no block", "Fixes #12\n\n```\ngo test\n```", Note{}},
	{"untouched template", template(block("")), Note{}},
	{"only a comment", block("<!-- your note -->"), Note{}},
	{"template", template(block("Fixed a leak.")), Note{Present, "Fixed a leak."}},
	{"bare in the template", template("```\nFixed a leak.\n```"), Note{Present, "Fixed a leak."}},
	{"space before the tag", "``` Release-Notes \r\nOne.\r\nTwo.\r\n```", Note{Present, "One.\nTwo."}},
	{"bold heading", "Why.\n**Release note**:\n<!-- or NONE -->\n```\nnone\n```", Note{State: None}},
	{"underlined heading", "Release notes\n---\n\n~~~\nOne.\n~~~", Note{Present, "One."}},
	{"other heading", "## Release note\n\n## Logs\n```\npanic\n```", Note{}},
	{"other language", "## Release note\n```go\nx()\n```", Note{}},
	{"tag on the next line", "```\nrelease-note\nOne.\n```", Note{Present, "One."}},
	{"one line", "```release-note NONE```", Note{State: None}},
	{"closed early", template("```release-note\nNONE```"), Note{State: None}},
	{"never closed", "```release-note\nOne.", Note{Present, "One."}},
	{"dressed none", block("\u00a0\"None.\""), Note{State: None}},
	{"starts with none", block("None of the flags is needed."), Note{Present, "None of the flags is needed."}},
	{"another script", block("修复 no"), Note{Present, "修复 no"}},
	{"action", block("[ACTION REQUIRED] Rename it."), Note{ActionRequired, "[ACTION REQUIRED] Rename it."}},
	{"no action", block("Faster; no user action required."), Note{Present, "Faster; no user action required."}},
	{"several", block("One.") + block("NONE") + block("Action required: two."), Note{ActionRequired, "One.\n\nAction required: two."}},
	{"quoted", "> ```release-note\n> One.\n> ```", Note{}},
	{"an example", "````md\n" + block("One.") + "````", Note{}},
	{"inner fence", "````release-note\nRun:\n```\n/merge\n```\n````", Note{Present, "Run:\n```\n/merge\n```"}},
	{"a note that opens like a comment", block("<!-- is escaped."), Note{Present, "<!-- is escaped."}},
	{"action after one", block("`<!--` is text. Action required: drop `-->`."),
		Note{ActionRequired, "`<!--` is text. Action required: drop `-->`."}},
	{"none before one", block("No <!-- is kept."), Note{Present, "No <!-- is kept."}},
	{"none and a hint", block("NONE <!-- or a note -->"), Note{State: None}},
	{"action in a hint", block("<!-- action required? -->\nOne."), Note{Present, "<!-- action required? -->\nOne."}},
	{"a span above one line", "Reads `<!--`.\n```release-note NONE```", Note{State: None}},
	{"a span above a heading", "Reads `<!--`.\nRelease note:\n```\nOne.\n```", Note{Present, "One."}},
	{"a fence above", "```html\n<!--\n```\n" + block("One."), Note{Present, "One."}},
	{"Prow: a span after the heading", "**Release note**: ```No```", Note{State: None}},
	{"Prow: a span under the heading", "**Release note**:\n\n ```One.```", Note{Present, "One."}},
	{"Prow: on the fence's line", "**Release note**:\n<!-- a\nb -->\n```NONE\n```", Note{State: None}},
	{"Prow: after the tag", "```release-note NONE\n```", Note{State: None}},
	{"Prow: the label as the tag", "```release-note-none\n```", Note{State: None}},
	{"Prow: mid-line", "Note: ```release-note\nOne.\n```", Note{Present, "One."}},
	{"Prow: in a list", "- ```release-note\n  NONE\n  ```", Note{State: None}},
	{"Prow: indented", "    ```release-note\n    NONE\n    ```", Note{State: None}},
	{"Prow: in HTML", "<details>\n" + block("One.") + "</details>", Note{Present, "One."}},
	{"commented out", "<!--\n" + block("One.") + "-->\n\n<div><!--\n" + block("Two.") + "--></div>", Note{}},
	{"in a comment that never ends", "<!--\n" + block("One."), Note{}},
	{"over the limit", block("One.") + strings.Repeat(" ", MaxBody), Note{}},
}

func TestExtract(t *testing.T) {
	for _, c := range bodies {
		t.Run(c.name, func(t *testing.T) {
			if got := Extract(c.body); got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
			if got := Extract("Cherry-pick of #12.\n\n" + c.want.Block()); got != c.want {
				t.Errorf("carried over as %+v", got)
			}
		})
	}
}

func TestOf(t *testing.T) {
	for _, c := range []struct {
		body   string
		labels []queue.Label
		want   State
	}{
		{"", nil, Missing},
		{"", []queue.Label{LabelNone}, None},
		{block(""), []queue.Label{LabelNeeded, "Release-Note-None"}, None},
		{"", []queue.Label{LabelNote}, Missing},
		{block("One."), []queue.Label{LabelNone}, Present},
		{block("One."), []queue.Label{queue.DeprecationLabel}, Present},
		{block("NONE"), []queue.Label{queue.DeprecationLabel}, Missing},
		{"", []queue.Label{LabelNone, queue.DeprecationLabel}, Missing},
	} {
		if got := Of(queue.PullRequest{Body: c.body, Labels: c.labels}).State; got != c.want {
			t.Errorf("%q with %v: got %v, want %v", c.body, c.labels, got, c.want)
		}
	}
}

func TestRelabel(t *testing.T) {
	for _, c := range []struct {
		state   State
		current []queue.Label
		want    string
	}{
		{Missing, nil, "[do-not-merge/release-note-label-needed] []"},
		{None, []queue.Label{"lgtm", "Release-Note-None"}, "[] []"},
		{Present, []queue.Label{LabelNeeded, "lgtm"}, "[release-note] [do-not-merge/release-note-label-needed]"},
		{ActionRequired, []queue.Label{"Release-Note"}, "[release-note-action-required] [Release-Note]"},
	} {
		if got := fmt.Sprint(Note{State: c.state}.Relabel(c.current)); got != c.want {
			t.Errorf("%v: got %s, want %s", c.current, got, c.want)
		}
	}
}

func FuzzExtract(f *testing.F) {
	for _, c := range bodies {
		if len(c.body) < 1000 {
			f.Add(c.body)
		}
	}
	f.Fuzz(func(t *testing.T, body string) {
		note := Extract(body)
		if (note.Text != "") != (note.State >= Present) {
			t.Errorf("state and text disagree: %+v", note)
		}
		if got := Extract(note.Block()); got != note {
			t.Errorf("%#v was carried over as %#v", note, got)
		}
	})
}

func BenchmarkExtract(b *testing.B) {
	const prose = "The kubelet kept a watch open for each `Pod`; see #12.\n\n"
	for _, c := range []struct{ name, before string }{
		{"usual", strings.Repeat(prose, 30)},
		{"tenfold", strings.Repeat(prose, 360)},
		{"nesting", strings.Repeat("> - [", 13000) + "\n\n"},
		{"fences", strings.Repeat("a\n```\n```\n", 6500)},
	} {
		body := c.before + template(block("Fixed a leak."))
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Extract(body)
			}
		})
	}
}
