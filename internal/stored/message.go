package stored

import (
	"regexp"
	"slices"
	"strings"
)

// Scissors is the line below which git looks for no trailers.
const Scissors = "# ------------------------ >8 ------------------------"

const (
	signedOff    = "Signed-off-by: "
	cherryPicked = "(cherry picked from commit "
	gitSpace     = " \t\r\n"
)

var trailerKey = regexp.MustCompile(`^[A-Za-z0-9-]+[ \t]*:`)

// Message is a commit message in the parts that git sees in it.
type Message struct {
	Text string // all that is above the block
	// Block is the paragraph of trailers, which may hold other lines too. A folded trailer is one item.
	Block []string
	Tail  string // the comments and lists of conflicts below the block, which git passes over
}

// IsTrailer reports whether an item of a block is a trailer, or the line that git cherry-pick -x adds.
func IsTrailer(item string) bool {
	return trailerKey.MatchString(item) || strings.HasPrefix(item, cherryPicked)
}

// SplitMessage finds a message's trailers by the rules of git log --format=%(trailers).
func SplitMessage(message string) Message {
	lines := strings.Split(message, "\n")
	end := endOfWords(lines)
	start, items := blockOf(lines[:end])
	if items == nil {
		return Message{Text: strings.TrimRight(message, gitSpace)}
	}
	return Message{
		Text:  strings.TrimRight(strings.Join(lines[:start], "\n"), gitSpace),
		Block: items,
		Tail:  strings.Trim(strings.Join(lines[end:], "\n"), gitSpace),
	}
}

// blockOf gives the last paragraph of some lines and where it starts, if it is a block. The subject never is.
func blockOf(lines []string) (start int, items []string) {
	start = len(lines)
	for start > 0 && !blank(lines[start-1]) {
		start--
	}
	if items = unfolded(lines[start:]); start == 0 || !isBlock(items) {
		return 0, nil
	}
	return start, items
}

func blank(line string) bool { return strings.Trim(line, gitSpace) == "" }

// endOfWords counts the lines above those that git itself leaves at the end of a message.
func endOfWords(lines []string) int {
	end, conflicts := 0, false
scan:
	for i, line := range lines {
		switch {
		case line == Scissors:
			break scan
		case line == "Conflicts:":
			conflicts = true
		case line == "", line[0] == '#', conflicts && line[0] == '\t':
		default:
			end, conflicts = i+1, false
		}
	}
	for end > 0 && blank(lines[end-1]) {
		end--
	}
	return end
}

// unfolded joins each trailer with the indented lines that continue it.
func unfolded(lines []string) (items []string) {
	for len(lines) > 0 {
		n := 1
		if IsTrailer(lines[0]) {
			for n < len(lines) && strings.ContainsAny(lines[n][:1], gitSpace) {
				n++
			}
		}
		items, lines = append(items, strings.Join(lines[:n], "\n")), lines[n:]
	}
	return items
}

// isBlock holds if a paragraph is all trailers, or a quarter trailers with one that git writes among them.
func isBlock(items []string) bool {
	trailers, others := 0, 0
	for _, item := range items {
		if IsTrailer(item) {
			trailers++
		} else if item[0] != '#' {
			others++
		}
	}
	byGit := slices.ContainsFunc(items, func(item string) bool {
		return strings.HasPrefix(item, signedOff) || strings.HasPrefix(item, cherryPicked)
	})
	return trailers > 0 && others == 0 || byGit && 3*trailers >= others
}

// MissingTrailers lists, once each, those of some trailers that a message does not end with already.
// The case of a key and the spacing make no difference.
func MissingTrailers(message string, trailers []string) (missing []string) {
	identity := func(trailer string) string {
		key, value, _ := strings.Cut(trailer, ":")
		return strings.ToLower(strings.TrimSpace(key)) + ":" + strings.Join(strings.Fields(value), " ")
	}
	seen := map[string]bool{}
	for _, item := range finalBlock(message) {
		seen[identity(item)] = true
	}
	for _, trailer := range trailers {
		if id := identity(trailer); !seen[id] {
			seen[id], missing = true, append(missing, trailer)
		}
	}
	return missing
}

// finalBlock is a message's block, if nothing comes after it.
func finalBlock(message string) []string {
	if m := SplitMessage(message); m.Tail == "" {
		return m.Block
	}
	return nil
}
