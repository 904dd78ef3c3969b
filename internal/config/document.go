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
	bareBot       = regexp.MustCompile(`\[[^"'\]\n]*\[bot\]`)
	bareStar      = regexp.MustCompile(`(?m)(?:^ *|[-:,] +|\[ *)\*(?:[^\w-]|$)`)
	tabIndent     = regexp.MustCompile(`(?m)^ *\t+[^\s#]`)
)

// syntaxProblem turns the library's error, which has a line at best, into a problem with advice for the usual slips.
func syntaxProblem(err error, data []byte) Problem {
	match := syntaxError.FindStringSubmatch(err.Error())
	cause := "invalid YAML: " + match[2]
	if anchor := unknownAnchor.FindStringSubmatch(match[2]); anchor != nil {
		return Problem{offsetPosition(data, bytes.Index(data, []byte("*"+anchor[1]))), "invalid YAML: unknown anchor " + quote(anchor[1]) + "; quote a name that starts with *"}
	}
	if strings.Contains(cause, "UTF-") || strings.Contains(cause, "Unicode") || strings.Contains(cause, "control characters") {
		return Problem{Cause: cause + "; save the file as UTF-8 text"}
	}
	for _, slip := range []struct {
		pattern *regexp.Regexp
		advice  string
	}{
		{bareBot, "quote a name that holds [bot], or leave [bot] out"},
		{bareStar, "quote a name that starts with *"},
		{tabIndent, "indent with spaces, not tabs"},
	} {
		if found := slip.pattern.FindIndex(data); found != nil {
			return Problem{offsetPosition(data, found[0]), cause + "; " + slip.advice}
		}
	}
	line, _ := strconv.Atoi(match[1]) // the library leaves out line 1
	return Problem{Position{max(line, 1), 1}, cause}
}

func offsetPosition(data []byte, offset int) Position {
	if offset < 0 {
		return Position{}
	}
	before := data[:offset]
	return Position{bytes.Count(before, []byte("\n")) + 1, offset - bytes.LastIndexByte(before, '\n')}
}
