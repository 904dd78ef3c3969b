package command

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	names = []Name{
		Merge, Cancel, Retry, Try, LGTM, Approve, Hold, Assign, Unassign, CC, UnCC, CherryPick, ReleaseNoteNone,
		Kind, Sig, Area, Priority, RemoveKind, RemoveSig, RemoveArea, RemovePriority,
	}
	borsWords = map[string]Name{"r+": Merge, "merge": Merge, "retry": Retry, "try": Try}
	plainWord = regexp.MustCompile(`^(/|bors:? )([a-z-]+\+?)(.*)$`)
)

// plain reads a line that is spelt as documented. A grant may end in a full stop or a word of thanks.
func plain(words []string) (Command, bool) {
	match := plainWord.FindStringSubmatch(strings.Map(lowerASCII, strings.Join(words, " ")))
	if match == nil {
		return Command{}, false
	}
	word, rest := match[2], match[3]
	c := Command{Args: words[len(words)-strings.Count(rest, " "):]}
	var implied []string
	switch {
	case match[1] != "/":
		c.Name = borsWords[word]
	case word == "cherrypick":
		c.Name = CherryPick
	case word == "unhold", word == "remove-hold":
		c.Name, implied = Hold, []string{cancelWord}
	case word == string(Hold):
		var lifts bool
		if rest, lifts = strings.CutPrefix(rest, " "+cancelWord); !lifts || !courteous(fold(rest)) {
			return Command{}, false
		}
		c.Name, implied = Hold, []string{cancelWord}
	case word == string(LGTM):
		c.Name, rest = LGTM, strings.TrimPrefix(rest, " no-issue") // which means nothing to Prow either
	case slices.Contains(names, Name(word)):
		c.Name = Name(word)
	}
	switch {
	case slices.Contains(grants, c.Name) && courteous(fold(rest)):
		c.Args = nil
	case rest != "" && rest[0] != ' ':
		return Command{}, false
	}
	c.Args = append(implied, c.Args...)
	return c, c.Name != ""
}

// lowerASCII leaves other scripts alone, since some of their capitals fold to ASCII letters.
func lowerASCII(r rune) rune {
	if r > unicode.MaxASCII {
		return r
	}
	return unicode.ToLower(r)
}
