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
	for _, line := range items[start:] {
		key, value, _ := strings.Cut(line, ": ")
		found[key] = append(found[key], value)
	}
	return found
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
