package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// SyntaxError is the YAML library's complaint, with the line at fault.
type SyntaxError struct {
	Line        int
	Text, Cause string // Text is that line's
}

// Documents returns the root of the first document that holds anything, and the second such document. It reports a
// file that is too large, and a syntax error as explain words it.
func (r *Reader) Documents(data []byte, explain func(SyntaxError) Problem) (root, second *yaml.Node) {
	if len(data) > r.MaxSize {
		r.Problems = append(r.Problems, Problem{Cause: fmt.Sprintf("the file is larger than %d KiB", r.MaxSize>>10)})
		return nil, nil
	}
	documents, err := decode(string(data))
	if err != nil {
		r.Problems = append(r.Problems, explain(locate(data, err)))
	}
	if len(documents) > 0 {
		root = documents[0].Content[0]
	}
	if len(documents) > 1 {
		second = documents[1]
	}
	return root, second
}

// decode leaves byte order marks, UTF-16 and line endings to the library.
func decode(text string) (documents []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			return documents, err
		case !Empty(document.Content[0]): // a stray "---" says nothing
			documents = append(documents, &document)
		}
	}
}

var errorPrefix = regexp.MustCompile(`^(?:yaml: )?(?:line \d+: )?`)

// locate finds the first line up to which the file fails in the same way. The library gives no line for some errors,
// and the enclosing block's for others.
func locate(data []byte, err error) SyntaxError {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(data)) // so that UTF-16 splits too
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	lines := strings.SplitAfter(strings.TrimSuffix(text, "\n"), "\n")
	i := sort.Search(len(lines)-1, func(i int) bool {
		_, partial := decode(strings.Join(lines[:i+1], ""))
		return partial != nil && partial.Error() == err.Error()
	})
	return SyntaxError{i + 1, lines[i], errorPrefix.ReplaceAllString(err.Error(), "")}
}
