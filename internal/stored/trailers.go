package stored

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

const (
	keyPull   = "Submit-Queue-Pull"
	keyTrial  = "Submit-Queue-Trial"
	keyMember = "Submit-Queue-Member"
	keyReason = "Submit-Queue-Reason"
	keyMemo   = "Submit-Queue-Memo"
	keyNonce  = "Submit-Queue-Nonce"

	keyExact   = "Submit-Queue-Exact"
	keyLeftOut = "Submit-Queue-Left-Out"
	keyUndoes  = "Submit-Queue-Undoes"
	keyUndone  = "Submit-Queue-Undone"
	keyFailed  = "Submit-Queue-Failed"
	keyMore    = "Submit-Queue-More"
)

var trailerLine = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*: `)

// block holds the values of a message's trailers, by key.
type block map[string][]string

// FinalBlock is a message's last paragraph, if git takes that for its trailers.
func FinalBlock(message string) string { return strings.Join(finalBlock(message), "\n") }

// CarriedTrailers lists the trailers of a message that are not the queue's own, each with its folded lines.
func CarriedTrailers(message string) []string {
	return slices.DeleteFunc(SplitMessage(message).Block, func(item string) bool {
		return !IsTrailer(item) || strings.HasPrefix(strings.ToLower(item), "submit-queue-")
	})
}

// readBlock reads the plain trailers that a message ends with. The queue's always come last,
// and count even below scissors.
func readBlock(message string) block {
	_, items := blockOf(strings.Split(strings.TrimRight(message, "\n"), "\n"))
	start := len(items)
	for start > 0 && trailerLine.MatchString(items[start-1]) && !strings.Contains(items[start-1], "\n") {
		start--
	}
	found := block{}
	for line := range strings.SplitSeq(strings.ReplaceAll(strings.Join(items[start:], "\n"), fold, ""), "\n") {
		key, value, _ := strings.Cut(line, ": ")
		found[key] = append(found[key], value)
	}
	return found
}

// Columns is the longest line that the queue adds to a commit, since commit linters refuse longer ones.
const Columns = 100

// fold is put into a trailer that is too long. Git's own way, an indented line, is lost where messages are reflowed.
const fold = "\\\n" + keyMore + ": "

// folded cuts a trailer into lines that fit, after a space where there is one. No line's value starts with a space.
func folded(key, value string) string {
	value = strings.ToValidUTF8(value, "\uFFFD")
	line, room := key+": ", Columns-len(key+": ")
	for len(value) > room {
		cut := strings.LastIndexByte(value[:room-1], ' ') + 1
		if cut == 0 {
			cut = len(strings.ToValidUTF8(value[:room-2], "")) // which is between two characters
		}
		line, value, room = line+value[:cut]+fold, value[cut:], Columns-len(keyMore+": ")
	}
	return line + value + "\n"
}

// AppendTrailers ends a message with trailers. They join those that it already ends with, since git and
// GitHub look for Co-authored-by and Signed-off-by only in the last paragraph.
func AppendTrailers(message string, trailers ...string) string {
	message = strings.TrimRight(message, gitSpace)
	gap := "\n\n"
	if FinalBlock(message) != "" {
		gap = "\n"
	}
	var out strings.Builder
	for _, trailer := range trailers {
		out.WriteString(gap + strings.TrimRight(trailer, "\n"))
		gap = "\n"
	}
	return message + out.String() + "\n"
}

// PullTrailer is the line, without a line end, that marks the last commit made for a pull request.
func PullTrailer(pull queue.Number, head queue.SHA) string {
	return fmt.Sprintf("%s: %d %s", keyPull, pull, head)
}

// LandedPull reads the pull request and head that a commit was made for.
func LandedPull(message string) (queue.Number, queue.SHA, bool) {
	values := readBlock(message)[keyPull]
	if len(values) != 1 {
		return 0, "", false
	}
	member, err := parseMember(values[0])
	return member.Pull, member.Head, err == nil
}

// NonceTrailer is the line that makes a tip differ from every earlier one, so that it inherits no results.
func NonceTrailer(random [8]byte) string { return fmt.Sprintf("%s: %x", keyNonce, random) }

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
