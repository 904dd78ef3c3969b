package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// document returns the root of the file's one YAML document, or nil if it has none.
// The YAML library takes care of byte order marks, UTF-16 and line endings.
func document(data []byte) (*yaml.Node, []Problem) {
	if len(data) > MaxSize {
		return nil, []Problem{{Cause: fmt.Sprintf("the file is larger than %d KiB", MaxSize>>10)}}
	}
	var root *yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return root, []Problem{syntaxProblem(err, data)}
		case isNull(doc.Content[0]): // a stray "---" says nothing
		case root != nil:
			return root, []Problem{{position(&doc), "a second YAML document starts here; remove the \"---\""}}
		default:
			root = doc.Content[0]
		}
	}
}

var (
	syntaxError   = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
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

// syntaxProblem places the library's error, which has a line at best, and adds advice where there is some.
func syntaxProblem(err error, data []byte) Problem {
	match := syntaxError.FindStringSubmatch(err.Error())
	cause := "invalid YAML: " + match[2]
	lines := strings.Split(string(data), "\n")
	if anchor := unknownAnchor.FindStringSubmatch(match[2]); anchor != nil {
		problem := Problem{Cause: "invalid YAML: unknown anchor " + quote(anchor[1]) + "; " + starAdvice}
		for i, line := range lines {
			if column := strings.Index(line, "*"+anchor[1]); column >= 0 {
				problem.Position = Position{i + 1, column + 1}
				break
			}
		}
		return problem
	}
	if badEncoding.MatchString(cause) {
		return Problem{Cause: cause + "; save the file as UTF-8 text"}
	}
	// The library leaves out line 1, and for some errors names the line before the fault.
	reported, _ := strconv.Atoi(match[1])
	reported = max(reported, 1)
	for line := reported; line <= min(reported+1, len(lines)); line++ {
		for _, slip := range slips {
			if found := slip.pattern.FindStringIndex(lines[line-1]); found != nil {
				return Problem{Position{line, found[0] + 1}, cause + "; " + slip.advice}
			}
		}
	}
	return Problem{Position{reported, 1}, cause}
}
