package config

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/submitqueue/submit-queue/internal/yamlfile"
)

// The limits. A pull request can propose a config, so the work of reading one is bounded.
const (
	MaxSize     = 256 << 10 // bytes in the file
	maxExpanded = 1 << 20   // bytes once aliases are followed
	nodeCost    = 16        // bytes that each key and value counts, besides its text
	maxItems    = 200       // in one list, or globs under branches
)

var rules = yamlfile.Rules{
	MaxSize: MaxSize, Budget: maxExpanded, Cost: func(n *yaml.Node) int { return nodeCost + len(n.Value) },
	OverBudget: fmt.Sprintf("the config is larger than %d KiB once its aliases and lists are expanded",
		maxExpanded>>10),
}

// Parse reads a config. Empty data gives the defaults. The error is an *Error, which names every fault.
func Parse(name string, data []byte) (*File, error) {
	r, f := &yamlfile.Reader{Rules: rules}, &File{name: name}
	root, second := r.Documents(data, explain)
	if second != nil {
		r.Refuse(second, `a second YAML document starts here; remove the "---"`)
	}
	f.top = readSection(r, root, f)
	if !r.Stopped() {
		r.Problems = append(r.Problems, f.contradictions()...)
	}
	if err := report(name, r.Problems); err != nil {
		return nil, err
	}
	return f, nil
}

// readSection reads a mapping of keys. Only at the top level is there a file to take the branches.
func readSection(r *yamlfile.Reader, node *yaml.Node, top *File) section {
	n := r.Visit(node)
	if yamlfile.Empty(n) {
		return nil
	}
	if n.Kind != yaml.MappingNode {
		r.Refuse(n, "expected lines of \"key: value\", found %s", yamlfile.Describe(n))
		return nil
	}
	var s section
	for _, e := range r.Pairs(n) {
		name := e.Key.Value
		switch k, known := keys[name]; {
		case top == nil && (name == keyBranches || name == keyPreset):
			r.Refuse(e.Key, "%s: belongs at the top level, not under branches", name)
		case name == keyBranches:
			top.branches = readBranches(r, e.Value)
		case !known:
			r.Refuse(e.Key, "%s", unknownKey(name))
		default:
			if apply := k.read(r, name, e.Value); apply != nil {
				s = append(s, assignment{name, yamlfile.At(e.Value), apply})
			}
		}
	}
	return s
}

// readBranches reads globs with their keys, or a plain list of globs.
func readBranches(r *yamlfile.Reader, node *yaml.Node) []branchSection {
	n := r.Visit(node)
	if yamlfile.Empty(n) {
		return nil
	}
	var sections []branchSection
	if n.Kind == yaml.MappingNode {
		for _, e := range r.Pairs(n) {
			overrides := readSection(r, e.Value, nil)
			if pattern, ok := readScalar(r, keyBranches, e.Key, glob); ok {
				sections = append(sections, branchSection{pattern, overrides})
			}
		}
	} else {
		patterns, _ := readList(r, keyBranches, n, glob)
		for _, pattern := range patterns {
			sections = append(sections, branchSection{glob: pattern})
		}
	}
	if len(sections) > maxItems {
		r.Refuse(n, "%s: holds %d globs; the limit is %d", keyBranches, len(sections), maxItems)
		return nil
	}
	return sections
}
