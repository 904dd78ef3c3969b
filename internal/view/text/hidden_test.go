package text

import "testing"

func TestBlank(t *testing.T) {
	for text, want := range map[string]string{
		"a <!-- b --> c":          "a            c",
		"a<!--\nb\n-->c<!---->":   "a    \n \n   c       ",
		"a <!--> b -->":           "a       b -->",
		"a <!-- b":                "a <!-- b",
		"`<!--` and `-->`":        "`<!--` and `-->`",
		"``a`<!--`` b -->":        "``a`<!--`` b -->",
		"it`s <!-- b -->":         "it`s           ",
		"<!-- ` --> a ` <!--b-->": "           a `         ",
		`\<!-- b -->`:             `\<!-- b -->`,
		"\\`<!--b-->`":            "\\`        `",
		"<!-->":                   "     ",
	} {
		if got := Blank(text); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}
