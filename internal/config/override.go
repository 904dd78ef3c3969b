package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/submitqueue/submit-queue/internal/yamlfile"
)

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
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, item := range split(value, ",") {
		list.Content = append(list.Content, textNode(item, Position{}))
	}
	return list
}

// WithInputsOf gives the config as it would be under the inputs and flags that override another.
func (f *File) WithInputsOf(other *File) *File {
	changed := *f
	changed.top = slices.Clone(f.top)
	for _, a := range other.top {
		if a.at == (Position{}) { // only an override has no line
			changed.top = append(changed.top, a)
		}
	}
	return &changed
}
