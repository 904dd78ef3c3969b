package gate

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// filePattern is a required reviewer's pattern or one in CODEOWNERS. Both are written like the lines of a .gitignore.
type filePattern struct {
	itself, inside string // globs for a file that it names, and for one in a folder that it names
	negated        bool
}

// Braces mean nothing in a .gitignore. An escape is listed so that what it escapes is left alone.
var literalBraces = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)

func readPatterns(lines []string) (patterns []filePattern) {
	for _, line := range lines {
		glob, negated := strings.CutPrefix(literalBraces.Replace(strings.TrimSpace(line)), "!")
		if glob == "" || strings.HasPrefix(line, "#") {
			continue
		}
		glob, folder := anchor(glob)
		p := filePattern{itself: glob, inside: glob + "/**/*", negated: negated}
		switch {
		case !doublestar.ValidatePattern(glob) && negated:
			continue
		case !doublestar.ValidatePattern(glob): // nobody can tell what it was meant to leave out
			p = filePattern{itself: "**"}
		case folder, strings.HasSuffix(glob, "/**"):
			p.itself = ""
		case negated && strings.ContainsAny(path.Base(glob), "*?["): // else !*.md would free a folder called x.md
			p.inside = ""
		}
		patterns = append(patterns, p)
	}
	return patterns
}

// anchor turns a pattern into a glob from the root, and says whether it names only folders.
func anchor(pattern string) (glob string, folder bool) {
	glob, folder = strings.CutSuffix(pattern, "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	return strings.TrimPrefix(glob, "/"), folder
}

func (p filePattern) matches(file string) bool {
	return doublestar.MatchUnvalidated(p.itself, file) || doublestar.MatchUnvalidated(p.inside, file)
}

// covers goes by the last pattern that matches a file.
func covers(patterns []filePattern, file string) (covered bool) {
	for _, p := range patterns {
		if p.matches(file) {
			covered = !p.negated
		}
	}
	return covered
}
