package text

import "strings"

// Blank overwrites each comment with spaces, keeping every offset and line break. A "<!--" in a code span,
// after a backslash or with no "-->" to follow is text that people see, and stays.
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
