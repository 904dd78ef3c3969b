package owners

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Error says why a file is broken. Path and Cause can hold a user's text.
type Error struct {
	Path  string
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Cause) }

// reader walks one file's YAML and keeps its first fault, after which everything reads as empty.
type reader struct {
	path    string
	aliases aliases
	named   map[queue.Login]int
	entries int
	err     *Error
}

type pair struct{ key, value *yaml.Node }

var syntaxError = regexp.MustCompile(`^(?:yaml: )?(?:line \d+: )?`)

func (r *reader) fail(at *yaml.Node, format string, args ...any) {
	if r.err == nil {
		r.err = &Error{Path: r.path, Line: at.Line, Cause: fmt.Sprintf(format, args...)}
	}
}

// spend counts entries against the limit and reports whether to go on.
func (r *reader) spend(at *yaml.Node, entries int) bool {
	if r.entries += entries; r.entries > MaxEntries {
		r.fail(at, "more than %d entries once aliases are expanded", MaxEntries)
	}
	return r.err == nil
}

// documents gives the first two documents that hold anything.
func (r *reader) documents(content []byte) (root, second *yaml.Node) {
	if len(content) > MaxFileSize {
		r.fail(&yaml.Node{Line: 1}, "the file is larger than %d KiB", MaxFileSize>>10)
		return nil, nil
	}
	documents, err := decode(content)
	if err != nil {
		r.syntax(content, err)
	}
	for _, document := range documents {
		if root == nil {
			root = r.resolve(document)
		} else if r.resolve(document) != nil {
			return root, document
		}
	}
	return root, nil
}

func decode(content []byte) (documents []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, document.Content...)
	}
}

// syntax records a YAML error. The library gives no line for some and the enclosing block's for
// others, so the line is the first up to which the file fails in the same way.
func (r *reader) syntax(content []byte, err error) {
	lines := slices.Collect(bytes.Lines(content))
	i := sort.Search(len(lines)-1, func(i int) bool {
		_, partial := decode(bytes.Join(lines[:i+1], nil))
		return partial != nil && partial.Error() == err.Error()
	})
	cause := syntaxError.ReplaceAllString(err.Error(), "")
	if strings.Contains(cause, "cannot start any token") {
		cause += ": indent with spaces, and write logins without @"
	}
	r.fail(&yaml.Node{Line: i + 1}, "%s", cause)
}

// resolve follows a reference to an anchor, and gives nil for no value.
func (r *reader) resolve(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if r.err != nil || node == nil || node.ShortTag() == "!!null" {
		return nil
	}
	return node
}

// pairs reads a mapping. Of a key that is given twice the last counts, as in Prow.
func (r *reader) pairs(node *yaml.Node) (pairs []pair) {
	at := map[string]int{}
	for _, p := range r.merged(node) {
		if i, twice := at[p.key.Value]; twice {
			pairs[i] = p
		} else {
			at[p.key.Value], pairs = len(pairs), append(pairs, p)
		}
	}
	return pairs
}

// merged lists a mapping's pairs, with those that << brings in its place.
func (r *reader) merged(node *yaml.Node) (pairs []pair) {
	if node = r.resolve(node); node == nil || !r.spend(node, len(node.Content)/2) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		r.fail(node, "expected keys with values, such as approvers: [ann]")
		return nil
	}
	for p := range slices.Chunk(node.Content, 2) {
		switch key, value := cmp.Or(p[0].Alias, p[0]), p[1]; {
		case key.Kind != yaml.ScalarNode:
			r.fail(key, "expected a plain key, not a list or a mapping")
			return nil
		case key.ShortTag() != "!!merge":
			pairs = append(pairs, pair{key, value})
		case value.Kind != yaml.SequenceNode:
			pairs = append(pairs, r.merged(value)...)
		case r.spend(value, len(value.Content)):
			for _, source := range slices.Backward(value.Content) { // the first of them wins
				pairs = append(pairs, r.merged(source)...)
			}
		}
	}
	if r.err != nil {
		return nil
	}
	return pairs
}

func (r *reader) fields(node *yaml.Node) map[string]pair {
	fields := map[string]pair{}
	for _, p := range r.pairs(node) {
		name := fieldName(p.key)
		if first, twice := fields[name]; twice {
			r.fail(p.key, "%.60q is already given on line %d", name, first.key.Line)
		}
		fields[name] = p
	}
	return fields
}

func fieldName(key *yaml.Node) string {
	return strings.ReplaceAll(strings.ToLower(key.Value), "-", "_")
}

// list gives the scalars of a list, or a lone scalar, without the empty ones.
func (r *reader) list(node *yaml.Node) (scalars []*yaml.Node) {
	if node = r.resolve(node); node == nil || !r.spend(node, len(node.Content)) {
		return nil
	}
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	for _, item := range items {
		switch item = r.resolve(item); {
		case item == nil:
		case item.Kind != yaml.ScalarNode:
			r.fail(item, "expected a name or a list of names")
		case strings.TrimSpace(item.Value) != "":
			scalars = append(scalars, item)
		}
	}
	return scalars
}

// boolean takes YAML 1.1's words too, as Prow does.
func (r *reader) boolean(node *yaml.Node) bool {
	if node = r.resolve(node); node == nil {
		return false
	}
	switch strings.ToLower(node.Value) {
	case "true", "yes", "y", "on":
		return true
	case "false", "no", "n", "off":
	default:
		r.fail(node, "expected true or false")
	}
	return false
}
