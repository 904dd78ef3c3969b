package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/yamlfile"
)

// InputKeys are the keys that are also inputs of the Action, and flags.
var InputKeys = []string{"workflows", "checks", "after-merge"}

// Override replaces a top-level key with the value of an Action input or a flag; keys under branches still win.
// A list is separated by commas or line breaks, or written as [a, b]. A blank value is an unset input, and
// changes nothing. Nor does a bad one, whose error is an *Error.
func (f *File) Override(key, value string) error {
	k, known := keys[key]
	switch value = strings.TrimSpace(value); {
	case key == keyBranches:
		return report("", []Problem{{Cause: keyBranches + ": can only be set in the file"}})
	case !known:
		return report("", []Problem{{Cause: unknownKey(key)}})
	case value == "":
		return nil
	}
	node := textNode(value, Position{})
	if k.isList {
		node = inputList(value)
	}
	r := yamlfile.Reader{Rules: rules}
	changed := *f
	if apply := k.read(&r, key, node); apply != nil {
		others := slices.DeleteFunc(slices.Clone(f.top), func(a assignment) bool { return a.key == key })
		changed.top = append(others, assignment{key: key, apply: apply})
		r.Problems = changed.contradictions()
	}
	for i := range r.Problems {
		r.Problems[i].Position = Position{} // the fault is the input's, not a line's
	}
	if err := report("", r.Problems); err != nil {
		return err
	}
	*f = changed
	return nil
}

func inputList(value string) *yaml.Node {
	if strings.HasPrefix(value, "[") || strings.HasPrefix(value, "- ") {
		r := yamlfile.Reader{Rules: rules}
		root, second := r.Documents([]byte(value), explain)
		if r.Problems == nil && second == nil && root.Kind == yaml.SequenceNode {
			return root
		}
	}
	item := func(name string) *yaml.Node { return textNode(name, Position{}) }
	return &yaml.Node{Kind: yaml.SequenceNode, Content: queue.Map(split(value, ","), item)}
}

// WithInputsOf gives the config as it would be under the inputs and flags that override another.
func (f *File) WithInputsOf(other *File) *File {
	changed := *f
	isOverride := func(a assignment) bool { return a.at == Position{} } // only an override has no line
	changed.top = slices.Concat(f.top, queue.Filter(other.top, isOverride))
	return &changed
}
