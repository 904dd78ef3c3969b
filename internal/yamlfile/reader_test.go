package yamlfile

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
)

// read gives a mapping's pairs, or else its problems.
func read(text string, lenient bool) string {
	r := Reader{Rules: Rules{MaxSize: 1 << 10, Budget: 50, Cost: func(*yaml.Node) int { return 1 }, OverBudget: "too much", Lenient: lenient}}
	root, _ := r.Documents([]byte(text), func(e SyntaxError) Problem { return Problem{Position{Line: e.Line}, strings.TrimSpace(e.Text)} })
	var found []string
	if root = r.Visit(root); root != nil {
		for _, p := range r.Pairs(root) {
			found = append(found, p.Key.Value+"="+p.Value.Value)
		}
	}
	if len(r.Problems) > 0 {
		found = nil
	}
	for _, p := range r.Problems {
		found = append(found, fmt.Sprintf("%d: %s", p.Line, p.Cause))
	}
	return strings.Join(found, ", ")
}

func TestPairs(t *testing.T) {
	const badKey = "expected a plain key, not a list or a mapping"
	for _, c := range []struct{ text, strict, lenient string }{
		{"---\n---\nb: 1\na: 2", "b=1, a=2", "b=1, a=2"},
		{"a: 1\na: 2", `2: duplicate key "a"; it is already set on line 1`, "a=2"},
		{"a: 1\n<<: {a: 2, b: 3}", "b=3, a=1", "a=2, b=3"},
		{"<<: [{a: 1}, {a: 2, b: 3}]", "a=1, b=3", "a=1, b=3"},
		{"a: 1\n<<:", "2: <<: expected a mapping, found nothing", "a=1"},
		{"!x a: 1", `1: YAML reads "!x" as a tag; put the value in quotes`, "a=1"},
		{"[a]: 1\n[b]: 2", "1: " + badKey + ", 2: " + badKey, "1: " + badKey},
		{"&a {<<: [*a, *a]}", "1: too much", "1: too much"},
		{strings.Repeat("#", 1025), "0: the file is larger than 1 KiB", "0: the file is larger than 1 KiB"},
	} {
		if strict, lenient := read(c.text, false), read(c.text, true); strict != c.strict || lenient != c.lenient {
			t.Errorf("%q: got %q and %q, want %q and %q", c.text, strict, lenient, c.strict, c.lenient)
		}
	}
}

func TestASyntaxErrorNamesItsOwnLine(t *testing.T) {
	const text = "a:\n  - b\n  - c\n - d\ne: f\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, spelt := range []string{text, "\ufeff" + text, utf16, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r")} {
		if got := read(spelt, false); got != "4: - d" {
			t.Errorf("%q: got %q", spelt, got)
		}
	}
}
