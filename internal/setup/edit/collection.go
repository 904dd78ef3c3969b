package edit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// addItem adds to a list, or makes one of a single value. The item is YAML.
func (d *document) addItem(list entry, item string) ([]byte, error) {
	added, old := parse(item), *list.value
	same := func(n *yaml.Node) bool { return n.Value == added.Value }
	switch {
	case same(&old), slices.ContainsFunc(old.Content, same):
		return []byte(d.text), nil
	case old.Kind == yaml.SequenceNode:
		return d.prepend(list, item)
	}
	start, end := d.start(&old), d.end(&old)
	*list.value = yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{&old, added}}
	return d.confirm(d.text[:start] + "[" + d.text[start:end] + ", " + item + "]" + d.text[end:])
}

// prepend puts YAML first in a list or mapping, where no comment or nested block can be in the way.
func (d *document) prepend(to entry, source string) ([]byte, error) {
	n := to.value
	if len(n.Content) == 0 {
		return nil, errLayout
	}
	first, added := n.Content[0], parse(source)
	if n.Kind == yaml.MappingNode {
		n.Content = slices.Concat(added.Content, n.Content)
	} else {
		n.Content = slices.Concat([]*yaml.Node{added}, n.Content)
	}
	above := to.key.Line
	if n.Style&yaml.FlowStyle != 0 {
		above, source = n.Line, source+","
	}
	if first.Line == above {
		return d.confirm(d.insert(d.start(first), source+" "))
	}
	indent := d.text[d.lineStart(first.Line):d.start(first)] // with a list's dash
	ending := lineBreak.FindString(d.text[d.lineStart(above):])
	return d.confirm(d.insert(d.lineStart(above+1), indent+source+ending))
}

// listToMapping turns a list of names, or a single one, into a mapping that has them as keys.
func (d *document) listToMapping(list entry) ([]byte, error) {
	old, text := *list.value, d.text
	names, flow := old.Content, old.Style&yaml.FlowStyle != 0
	switch {
	case old.Kind == yaml.ScalarNode:
		start, end := d.start(&old), d.end(&old)
		names, text = []*yaml.Node{&old}, text[:start]+"{"+text[start:end]+": {}}"+text[end:]
	case len(names) == 0:
		return nil, errLayout
	case flow:
		last := d.end(names[len(names)-1])
		text = text[:last] + strings.Replace(text[last:], "]", "}", 1)
		for _, name := range slices.Backward(names) {
			text = text[:d.end(name)] + ": {}" + text[d.end(name):]
		}
		text = text[:d.start(&old)] + strings.Replace(text[d.start(&old):], "[", "{", 1)
	default:
		for _, name := range slices.Backward(names) {
			line, start, end := d.lineStart(name.Line), d.start(name), d.end(name)
			text = text[:line] + strings.Replace(text[line:start], "-", " ", 1) + text[start:end] + ": {}" + text[end:]
		}
	}
	*list.value = yaml.Node{Kind: yaml.MappingNode}
	for _, name := range names {
		list.value.Content = append(list.value.Content, name, &yaml.Node{Kind: yaml.MappingNode})
	}
	return d.confirm(text)
}

// parse reads this package's own snippets.
func parse(source string) *yaml.Node {
	d, err := read([]byte(source))
	if err != nil {
		panic(err)
	}
	return d.root
}
