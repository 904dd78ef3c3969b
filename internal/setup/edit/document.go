// Package edit makes small additions to a workflow file. It works on the text, so comments, layout and line endings
// stay, and it reads the result back to see that nothing else has changed.
package edit

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

const bom = "\ufeff"

// lineBreak matches all that the YAML library counts as one.
var lineBreak = regexp.MustCompile("\r\n|[\r\n\u0085\u2028\u2029]")

var errLayout = errors.New("its layout is too unusual to change safely")

// document is a file's text with its tree. An edit first changes the tree, and then looks for text that means the same.
type document struct {
	text string
	root *yaml.Node
}

func read(data []byte) (*document, error) {
	if !utf8.Valid(data) {
		return nil, errors.New("it is not in UTF-8")
	}
	var top yaml.Node
	if err := yaml.Unmarshal(data, &top); err != nil {
		return nil, err
	}
	if len(top.Content) == 0 {
		return nil, errors.New("it is empty")
	}
	return &document{string(data), top.Content[0]}, nil
}

// entry is a key with its value.
type entry struct{ key, value *yaml.Node }

func lookUp(mapping *yaml.Node, name string) (entry, bool) {
	if mapping.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(mapping.Content, 2) {
			if pair[0].Value == name {
				return entry{pair[0], pair[1]}, true
			}
		}
	}
	return entry{}, false
}

// find follows keys from the top. It stops at an anchor, since a change there would show in other places too.
func (d *document) find(path ...string) (entry, error) {
	at := entry{value: d.root}
	for _, name := range path {
		var found bool
		if at, found = lookUp(at.value, name); !found {
			return at, fmt.Errorf("it has no `%s:` of its own", name)
		}
		if at.value.Anchor != "" || at.value.Alias != nil {
			return at, fmt.Errorf("its `%s:` is shared through an anchor", name)
		}
	}
	return at, nil
}

// lineStart is the offset of a line, counted from 1.
func (d *document) lineStart(line int) int {
	if line == 1 {
		return len(d.text) - len(strings.TrimPrefix(d.text, bom))
	}
	breaks := lineBreak.FindAllStringIndex(d.text, line-1)
	return breaks[len(breaks)-1][1]
}

// start is the offset of a node. The library counts columns in characters.
func (d *document) start(n *yaml.Node) int {
	offset := d.lineStart(n.Line)
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(d.text[offset:])
		offset += size
	}
	return offset
}

// end is the offset after a name that stands on one line and has no escapes.
func (d *document) end(n *yaml.Node) int {
	length := len(n.Value)
	if n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		length += len(`""`)
	}
	return min(d.start(n)+length, len(d.text))
}

func (d *document) insert(offset int, text string) string {
	return d.text[:offset] + text + d.text[offset:]
}

// confirm returns the text if it means just what the tree now does.
func (d *document) confirm(text string) ([]byte, error) {
	var want, got any
	if d.root.Decode(&want) != nil || yaml.Unmarshal([]byte(text), &got) != nil || !reflect.DeepEqual(want, got) {
		return nil, errLayout
	}
	return []byte(text), nil
}
