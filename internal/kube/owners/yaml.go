package owners

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/yamlfile"
)

// Error says why a file is broken. Path and Cause can hold a user's text.
type Error struct {
	Path  string
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Cause) }

// yamlRules count each key of a mapping and each item of a list as one entry.
var yamlRules = yamlfile.Rules{
	Lenient: true, MaxSize: MaxFileSize, Budget: MaxEntries,
	OverBudget: fmt.Sprintf("more than %d entries once aliases are expanded", MaxEntries),
	Cost: func(n *yaml.Node) int {
		if n.Kind == yaml.MappingNode {
			return len(n.Content) / 2
		}
		return len(n.Content)
	},
}

// reader reads one OWNERS file, or OWNERS_ALIASES.
type reader struct {
	yamlfile.Reader
	path    string
	aliases aliases
	named   map[queue.Login]int
}

func newReader(path string, known aliases) *reader {
	return &reader{yamlfile.Reader{Rules: yamlRules}, path, known, map[queue.Login]int{}}
}

// err is the file's first problem, or nil.
func (r *reader) err() *Error {
	if len(r.Problems) == 0 {
		return nil
	}
	return &Error{Path: r.path, Line: max(r.Problems[0].Line, 1), Cause: r.Problems[0].Cause}
}

func explain(e yamlfile.SyntaxError) yamlfile.Problem {
	if strings.Contains(e.Cause, "cannot start any token") {
		e.Cause += ": indent with spaces, and write logins without @"
	}
	return yamlfile.Problem{Position: yamlfile.Position{Line: e.Line}, Cause: e.Cause}
}

// pairs reads a mapping, which may be absent.
func (r *reader) pairs(node *yaml.Node) []yamlfile.Pair {
	switch node = r.Visit(node); {
	case yamlfile.Empty(node):
	case node.Kind == yaml.MappingNode:
		return r.Pairs(node)
	default:
		r.Refuse(node, "expected keys with values, such as approvers: [ann]")
	}
	return nil
}

// fields reads a mapping whose keys may be spelt in any letter case, and with - or _.
func (r *reader) fields(node *yaml.Node) map[string]yamlfile.Pair {
	fields := map[string]yamlfile.Pair{}
	for _, p := range r.pairs(node) {
		name := fieldName(p.Key)
		if first, twice := fields[name]; twice {
			r.Refuse(p.Key, "%.60q is already given on line %d", name, first.Key.Line)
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
	if node = r.Visit(node); yamlfile.Empty(node) {
		return nil
	}
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	for _, item := range items {
		switch item = yamlfile.Target(item); {
		case yamlfile.Empty(item):
		case item.Kind != yaml.ScalarNode:
			r.Refuse(item, "expected a name or a list of names")
		case strings.TrimSpace(item.Value) != "":
			scalars = append(scalars, item)
		}
	}
	return scalars
}

// boolean takes YAML 1.1's words too, as Prow does.
func (r *reader) boolean(node *yaml.Node) bool {
	if node = r.Visit(node); yamlfile.Empty(node) {
		return false
	}
	switch strings.ToLower(node.Value) {
	case "true", "yes", "y", "on":
		return true
	case "false", "no", "n", "off":
	default:
		r.Refuse(node, "expected true or false")
	}
	return false
}
