package text

import (
	"fmt"
	"strings"
	"unicode"
)

// JSON makes encoded JSON safe for a log or a terminal without changing what it decodes to. The
// encoder leaves alone a runner's ##[, the C1 controls and the characters that reorder text.
func JSON(encoded []byte) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(string(encoded), "##[", `##\u005b`) {
		if r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
