package command

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxBody is the longest text that is read, in bytes: GitHub's 65,536 characters at their widest.
const MaxBody = 4 << 16

const cancelWord = "cancel"

var (
	names = []Name{
		Merge, Cancel, Retry, Try, LGTM, Approve, Hold, Assign, Unassign, CC, UnCC, CherryPick,
		Kind, Sig, Area, Priority, RemoveKind, RemoveSig, RemoveArea, RemovePriority,
	}
	undoings  = map[string]Name{"unhold": Hold, "remove-hold": Hold, "remove-lgtm": LGTM, "remove-approve": Approve}
	borsWords = map[string]Name{"r+": Merge, "merge": Merge, "r-": Cancel, "cancel": Cancel, "retry": Retry, "try": Try}
	newlines  = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// candidate is a line that is a command unless Markdown makes it something else.
type candidate struct {
	Command
	offset   int // of its first letter or slash
	indented bool
}

// Parse returns the commands in a Markdown text, in order.
//
// A command starts its line, in any letter case. A line in a quote, code, a link or HTML is none,
// and nor is an unknown word. "bors r+" and "bors merge" are Merge; "bors r-" and "bors cancel"
// are Cancel; "bors retry" and "bors try" are Retry and Try. A text over MaxBody has no commands.
func Parse(body string) []Command {
	if len(body) > MaxBody {
		return nil
	}
	body = strings.TrimPrefix(body, "\ufeff")
	if strings.Contains(body, "\r") {
		body = newlines.Replace(body)
	}
	var candidates []candidate
	offset := 0
	for line := range strings.Lines(body) {
		rest := strings.TrimLeft(line, " \u00a0")
		indent := line[:len(line)-len(rest)]
		if c, ok := parseLine(rest); ok && utf8.RuneCountInString(indent) < 4 {
			candidates = append(candidates, candidate{c, offset + len(indent), indent != ""})
		}
		offset += len(line)
	}
	if len(candidates) == 0 {
		return nil
	}
	return inProse(body, candidates)
}

func parseLine(line string) (Command, bool) {
	slash := strings.HasPrefix(line, "/")
	if !slash && !strings.EqualFold(line[:min(len(line), 4)], "bors") {
		return Command{}, false
	}
	visible, _, _ := strings.Cut(line, "<!--")
	words := strings.Fields(visible)
	first := strings.Map(lowerASCII, words[0])
	c := Command{Line: strings.TrimSpace(line)}
	switch word := first[1:]; {
	case !slash:
		if (first != "bors" && first != "bors:") || len(words) < 2 {
			return Command{}, false
		}
		words = words[1:]
		c.Name = borsWords[strings.Map(lowerASCII, words[0])]
	case slices.Contains(names, Name(word)):
		c.Name = Name(word)
	case word == "cherrypick":
		c.Name = CherryPick
	default:
		c.Name, c.Args = undoings[word], []string{cancelWord}
	}
	c.Args = append(c.Args, words[1:]...)
	return c, c.Name != ""
}

// lowerASCII leaves other scripts alone, since some of their capitals fold to ASCII letters.
func lowerASCII(r rune) rune {
	if r > unicode.MaxASCII {
		return r
	}
	return unicode.ToLower(r)
}
