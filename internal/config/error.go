package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/yamlfile"
)

// Position is a place in the file.
type Position = yamlfile.Position

// Problem is one fault in a config.
type Problem = yamlfile.Problem

// Error lists every fault in a config, in file order.
type Error struct {
	Name     string // the file; empty for an Action input or a flag
	Problems []Problem
}

// shownProblems keeps the message short enough for a comment.
const shownProblems = 20

// Error prints one problem a line, as a compiler does.
func (e *Error) Error() string {
	var lines []string
	for _, p := range e.Problems[:min(len(e.Problems), shownProblems)] {
		switch {
		case p.Line > 0:
			lines = append(lines, fmt.Sprintf("%s:%d:%d: %s", e.Name, p.Line, p.Column, p.Cause))
		case e.Name != "":
			lines = append(lines, e.Name+": "+p.Cause)
		default:
			lines = append(lines, p.Cause)
		}
	}
	if more := len(e.Problems) - shownProblems; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// report returns the problems as an *Error, or nil without any. A value that several aliases share is reported once.
func report(name string, problems []Problem) error {
	if len(problems) == 0 {
		return nil
	}
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column), cmp.Compare(a.Cause, b.Cause))
	})
	return &Error{Name: name, Problems: slices.Compact(problems)}
}

func quote[T ~string](text T) string { return yamlfile.Quote(string(text)) }

var (
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	badEncoding   = regexp.MustCompile(`UTF-|Unicode|surrogate|control characters`)
)

const starAdvice = "quote a name that starts with *"

// slips are the usual causes of a syntax error, which the library describes in its own terms.
var slips = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`\[[^"'\]]*\[bot\]`), "quote a name that holds [bot], or leave [bot] out"},
	{regexp.MustCompile(`(?:^ *|[-:,] +|\[ *)\*(?:[^\w-]|$)`), starAdvice},
	{regexp.MustCompile(`^ *\t`), "indent with spaces, not tabs"},
	{regexp.MustCompile("^```"), "remove the Markdown fence"},
	{regexp.MustCompile(noBreakSpace), "replace the no-break space with a plain one"},
}

// explain adds a column and advice to a syntax error, where the line shows a usual cause.
func explain(e yamlfile.SyntaxError) Problem {
	at := func(offset int, cause string) Problem {
		return Problem{Position: Position{Line: e.Line, Column: max(offset, 0) + 1}, Cause: "invalid YAML: " + cause}
	}
	if anchor := unknownAnchor.FindStringSubmatch(e.Cause); anchor != nil {
		return at(strings.Index(e.Text, "*"+anchor[1]), "unknown anchor "+quote(anchor[1])+"; "+starAdvice)
	}
	if badEncoding.MatchString(e.Cause) {
		return Problem{Cause: "invalid YAML: " + e.Cause + "; save the file as UTF-8 text"}
	}
	for _, slip := range slips {
		if found := slip.pattern.FindStringIndex(e.Text); found != nil {
			return at(found[0], e.Cause+"; "+slip.advice)
		}
	}
	return at(0, e.Cause)
}
