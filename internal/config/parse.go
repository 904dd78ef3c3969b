package config

import "go.yaml.in/yaml/v3"

// The limits. A pull request can propose a config, so the work of reading one is bounded.
const (
	MaxSize     = 256 << 10 // bytes in the file
	maxExpanded = 1 << 20   // bytes once aliases are followed
	maxItems    = 200       // in one list, or globs under branches
)

// Parse reads a config. Empty data gives the defaults. The error is an *Error, which names every fault.
func Parse(name string, data []byte) (*File, error) {
	root, problems := document(data)
	r := &reader{problems: problems}
	f := &File{name: name}
	if root != nil {
		f.top = r.section(root, f)
	}
	if !r.exhausted() {
		r.problems = append(r.problems, f.contradictions()...)
	}
	if err := report(name, r.problems); err != nil {
		return nil, err
	}
	return f, nil
}

// section reads a mapping of keys. Only at the top level is there a file to take the branches.
func (r *reader) section(node *yaml.Node, top *File) section {
	n := r.visit(node)
	if n == nil || isNull(n) {
		return nil
	}
	if n.Kind != yaml.MappingNode {
		r.refuse(n, "expected lines of \"key: value\", found %s", describe(n))
		return nil
	}
	var s section
	for _, e := range r.entries(n) {
		name := e.key.Value
		switch k, known := keys[name]; {
		case top == nil && (name == keyBranches || name == keyPreset):
			r.refuse(e.key, "%s: belongs at the top level, not under branches", name)
		case name == keyBranches:
			top.branches = r.branches(e.value)
		case !known:
			r.refuse(e.key, "%s", unknownKey(name))
		default:
			if apply := k.read(r, name, e.value); apply != nil {
				s = append(s, assignment{name, position(e.value), apply})
			}
		}
	}
	return s
}

// branches reads globs with their keys, or a plain list of globs.
func (r *reader) branches(node *yaml.Node) []branchSection {
	n := r.visit(node)
	if n == nil || isNull(n) {
		return nil
	}
	var sections []branchSection
	if n.Kind == yaml.MappingNode {
		for _, e := range r.entries(n) {
			overrides := r.section(e.value, nil)
			if pattern, ok := readScalar(r, keyBranches, e.key, glob); ok {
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
		r.refuse(n, "%s: holds %d globs; the limit is %d", keyBranches, len(sections), maxItems)
		return nil
	}
	return sections
}
