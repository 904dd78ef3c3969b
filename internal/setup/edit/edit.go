package edit

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Dispatch adds `workflow_dispatch` to the events that start a workflow.
func Dispatch(data []byte) ([]byte, error) {
	const event = "workflow_dispatch"
	d, on, err := readTriggers(data)
	if err != nil {
		return nil, err
	}
	if on.value.Kind != yaml.MappingNode {
		return d.addItem(on, event)
	}
	if _, has := lookUp(on.value, event); has {
		return data, nil
	}
	if on.value.Style&yaml.FlowStyle != 0 {
		return d.prepend(on, event+": {}")
	}
	return d.prepend(on, event+":")
}

// TrialPushes has a push to a trial's branch start a workflow.
func TrialPushes(data []byte) ([]byte, error) {
	const trials = `"submit-queue/**"`
	d, on, err := readTriggers(data)
	if err != nil {
		return nil, err
	}
	if on.value.Kind != yaml.MappingNode {
		return nil, errors.New("its `on:` is a list, which cannot hold a branch filter")
	}
	if _, has := lookUp(on.value, "push"); !has {
		return d.prepend(on, "push: {branches: ["+trials+"]}")
	}
	branches, err := d.find("on", "push", "branches")
	if err != nil {
		return nil, err
	}
	return d.addItem(branches, trials)
}

func readTriggers(data []byte) (*document, entry, error) {
	d, err := read(data)
	if err != nil {
		return nil, entry{}, err
	}
	on, err := d.find("on")
	return d, on, err
}

// GroupByRef gives each branch its own concurrency group, in a job or, with no job's id, in the whole workflow.
func GroupByRef(data []byte, job string) ([]byte, error) {
	const suffix = "-${{ github.ref }}"
	d, err := read(data)
	if err != nil {
		return nil, err
	}
	path := []string{"concurrency"}
	if job != "" {
		path = []string{"jobs", job, "concurrency"}
	}
	group, err := d.find(path...)
	if err == nil && group.value.Kind == yaml.MappingNode {
		group, err = d.find(append(path, "group")...)
	}
	if err != nil {
		return nil, err
	}
	name := strings.TrimRight(group.value.Value, " \n")
	if strings.HasSuffix(name, suffix) {
		return data, nil
	}
	group.value.Value = name + suffix + group.value.Value[len(name):]
	// The tree does not say where a text ends, so try each place where its last word stands.
	word := name[strings.LastIndexAny(name, " \n")+1:]
	for offset := d.start(group.value); word != ""; {
		i := strings.Index(d.text[offset:], word)
		if i < 0 {
			break
		}
		offset += i + len(word)
		if edited, err := d.confirm(d.insert(offset, suffix)); err == nil {
			return edited, nil
		}
	}
	return nil, errLayout
}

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
	start, length := d.start(&old), len(old.Value)
	if old.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		length += len(`""`)
	}
	end := min(start+length, len(d.text))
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

// parse reads this package's own snippets.
func parse(source string) *yaml.Node {
	d, err := read([]byte(source))
	if err != nil {
		panic(err)
	}
	return d.root
}
