package queue

import "testing"

func TestLabelMatches(t *testing.T) {
	for _, c := range []struct {
		label, pattern Label
		want           bool
	}{
		{"Do-Not-Merge/Hold", "do-not-merge/*", true},
		{"do-not-merge/a/b", "do-not-merge/*", true},
		{"do-not-merge-yet", "do-not-merge", false},
		{"[wip]", "[wip]", true},
		{"w", "[wip]", false},
		{"a-b-c", "*-b-*", true},
		{"aba", "ab*ba", false},
	} {
		if got := c.label.Matches(c.pattern); got != c.want {
			t.Errorf("%q matches %q: %v", c.label, c.pattern, got)
		}
	}
}
