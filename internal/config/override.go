package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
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
	var r reader
	changed := *f
	if apply := k.read(&r, key, node); apply != nil {
		others := slices.DeleteFunc(slices.Clone(f.top), func(a assignment) bool { return a.key == key })
		changed.top = append(others, assignment{key: key, apply: apply})
		r.problems = changed.contradictions()
	}
	for i := range r.problems {
		r.problems[i].Position = Position{} // the fault is the input's, not a line's
	}
	if err := report("", r.problems); err != nil {
		return err
	}
	*f = changed
	return nil
}

func inputList(value string) *yaml.Node {
	if strings.HasPrefix(value, "[") || strings.HasPrefix(value, "- ") {
		if root, problems := document([]byte(value)); problems == nil && root.Kind == yaml.SequenceNode {
			return root
		}
	}
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, item := range split(value, ",") {
		list.Content = append(list.Content, textNode(item, Position{}))
	}
	return list
}
