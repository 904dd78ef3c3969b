package edit

import (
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
		if data, err = d.listToMapping(on); err != nil {
			return nil, err
		}
		return TrialPushes(data)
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
