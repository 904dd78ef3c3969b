package gate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// CodeOwnersPaths are where GitHub looks for CODEOWNERS. It uses the first that exists.
var CodeOwnersPaths = []string{".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"}

// maxCodeOwners is the size from which GitHub does not load the file, and so asks for no owner.
const maxCodeOwners = 3 << 20

// CodeOwnersText picks GitHub's choice among the files at CodeOwnersPaths. It is empty if GitHub loads none.
func CodeOwnersText(files map[string][]byte) string {
	i := slices.IndexFunc(CodeOwnersPaths, func(path string) bool { _, exists := files[path]; return exists })
	if i < 0 || len(files[CodeOwnersPaths[i]]) >= maxCodeOwners {
		return ""
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), files[CodeOwnersPaths[i]])
	return string(text)
}

// CodeOwners are the lines of a CODEOWNERS file that can own something.
type CodeOwners []ownersLine

type ownersLine struct {
	filePattern
	literal string // is part of every path that matches, and far quicker to look for
	owners  []queue.CodeOwner
	// doubtful lines look invalid, and GitHub has not said so. They bind, and so do the lines that they would override.
	doubtful bool
}

var (
	patternWord = regexp.MustCompile(`^(\\.|\S)+`)
	validOwner  = regexp.MustCompile(`^(@[\w-]+(/[\w.-]+)?|[^@]+@[^@]+)$`)
	oddPattern  = regexp.MustCompile(`^!|^\\#|(^|[^\\])\[|\*\*\*`)
	// CODEOWNERS has no ranges, and no braces. An escape is listed so that what it escapes is left alone.
	literalBrackets = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, `\]`, `\]`, "[", `\[`, "]", `\]`)
)

// ReadCodeOwners reads the file, and leaves out the lines and the owners that GitHub finds fault with.
func ReadCodeOwners(text string, faults queue.CodeOwnersFaults) (file CodeOwners) {
	invalid, unknown := map[string]bool{}, map[queue.Login]bool{}
	for _, line := range faults.Lines {
		invalid[strings.TrimSpace(line)] = true
	}
	for _, owner := range faults.Owners {
		unknown[queue.Login(owner).Key()] = true
	}
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || invalid[line] {
			continue
		}
		pattern := patternWord.FindString(line)
		rest, _, _ := strings.Cut(line[len(pattern):], "#")
		words := strings.Fields(rest)
		valid := queue.Filter(words, validOwner.MatchString)
		l := ownersLineFor(pattern)
		l.doubtful = len(valid) < len(words) || oddPattern.MatchString(pattern)
		for _, owner := range valid {
			if !unknown[queue.Login(owner).Key()] {
				l.owners = append(l.owners, queue.CodeOwner(owner))
			}
		}
		// A line with no owner frees its files. It is not known that one whose owners are all unknown does.
		if len(l.owners) > 0 || len(words) == 0 {
			file = append(file, l)
		}
	}
	return file
}

func ownersLineFor(pattern string) (l ownersLine) {
	glob, folder := anchor(literalBrackets.Replace(literalBraces.Replace(pattern)))
	if pattern == "/" || !doublestar.ValidatePattern(glob) {
		return l
	}
	l.itself, l.inside = glob, glob+"/**/*"
	switch {
	case folder, strings.HasSuffix(glob, "/**"):
		l.itself = ""
	case glob == "*", strings.HasSuffix(glob, "/*"): // unlike in a .gitignore, this stops at the folder's own files
		l.inside = ""
	}
	for part := range strings.FieldsFuncSeq(glob, func(r rune) bool { return strings.ContainsRune(`*?\/`, r) }) {
		if len(part) >= len(l.literal) {
			l.literal = part
		}
	}
	return l
}

// Of lists whose approval a change to some files takes. Files with the same owners share an entry.
func (c CodeOwners) Of(files []string) (owned []queue.Ownership) {
	seen := map[int]bool{}
	for _, file := range files {
		for i := len(c) - 1; i >= 0; i-- {
			line := &c[i]
			if !strings.Contains(file, line.literal) || !line.matches(file) {
				continue
			}
			same := func(o queue.Ownership) bool { return slices.Equal(o.Owners, line.owners) }
			if !seen[i] && len(line.owners) > 0 && !slices.ContainsFunc(owned, same) {
				owned = append(owned, queue.Ownership{File: file, Owners: line.owners})
			}
			if seen[i] = true; !line.doubtful {
				break
			}
		}
	}
	return owned
}
