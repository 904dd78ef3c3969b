package actions

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"
	"go.yaml.in/yaml/v3"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// step is a step of a job or of a composite action.
type step struct {
	line                          int
	name, condition, uses, script string
	with, env                     map[string]string // by lower-case name
}

func stepOf(tree *actionlint.Step) step {
	s := step{line: line(tree.Pos), name: text(tree.Name), condition: text(tree.If), env: variables(tree.Env)}
	s.with = map[string]string{}
	switch exec := tree.Exec.(type) {
	case *actionlint.ExecRun:
		s.script = text(exec.Run)
	case *actionlint.ExecAction:
		s.uses = text(exec.Uses)
		for name, in := range exec.Inputs {
			s.with[name] = text(in.Value)
		}
		if exec.Args != nil {
			s.with["args"] = text(exec.Args)
		}
	}
	return s
}

func variables(env *actionlint.Env) map[string]string {
	values := map[string]string{}
	for name, variable := range cmp.Or(env, &actionlint.Env{}).Vars {
		values[name] = text(variable.Value)
	}
	return values
}

// title is what GitHub shows for the step.
func (s step) title() string {
	command, _, _ := strings.Cut(strings.TrimSpace(s.script), "\n")
	return cmp.Or(strings.TrimSpace(s.name), strings.TrimSpace("Run "+cmp.Or(s.uses, command)))
}

// localPath is the path that a `uses:` names, if that is in this repository.
func localPath(uses string) (string, bool) {
	root, rest, _ := strings.Cut(uses, "/")
	return path.Join(".", rest), root == "." || root == "$"
}

// composite is a local action that is made of steps. Any other is a program, which cannot be read.
type composite struct {
	path     string
	fields   map[string]*yaml.Node // at the top of its file
	steps    []step
	defaults map[string]string // of its inputs
	deciding map[string]bool   // the names that its conditions read
}

// action is the local action that a step uses, if it can be read.
func (f *File) action(s step) *composite {
	if folder, ok := localPath(s.uses); ok {
		return f.actions[folder]
	}
	return nil
}

// Read is Parse, and also reads the actions of the repository that the workflows use. It calls read once for each
// level of nesting, so not at all if they use none. read leaves out the paths that do not exist.
func Read(workflows map[string][]byte, read func(paths []string) (map[string][]byte, error)) (Set, error) {
	set, found := Parse(workflows), map[string]*composite{}
	var steps []step
	room := maxExpanded
	for _, f := range set {
		f.actions = found
		for _, j := range f.Jobs {
			steps = append(steps, j.script...)
		}
	}
	for range maxActionDepth {
		var folders, paths []string
		for _, s := range steps {
			folder, ok := localPath(s.uses)
			if _, seen := found[folder]; ok && !seen && len(found) < maxActions && inRepository(folder) {
				found[folder] = nil
				folders, paths = append(folders, folder), append(paths, manifests(folder)...)
			}
		}
		if len(paths) == 0 {
			break
		}
		files, err := read(paths)
		if err != nil {
			return nil, err
		}
		steps = nil
		for _, folder := range folders {
			names := queue.Filter(manifests(folder), func(name string) bool { return files[name] != nil })
			if len(names) == 0 || room < 0 {
				continue
			}
			root, size, err := document(files[names[0]])
			if room -= max(size, len(files[names[0]])); err == nil && room >= 0 {
				found[folder] = parseAction(names[0], root)
			}
			steps = append(steps, cmp.Or(found[folder], &composite{}).steps...)
		}
	}
	return set, nil
}

func inRepository(folder string) bool {
	return !strings.HasPrefix(folder+"/", "../") && !strings.ContainsFunc(folder, func(r rune) bool { return r < ' ' })
}

func manifests(folder string) []string {
	return []string{path.Join(folder, "action.yml"), path.Join(folder, "action.yaml")}
}

// parseAction gives nil for all but a composite action that can be read.
func parseAction(name string, root *yaml.Node) *composite {
	if len(root.Content) == 0 {
		return nil
	}
	top := fields(root.Content[0])
	runs := fields(top["runs"])
	if !strings.EqualFold(scalars(top["runs"])["using"], "composite") || !isList(runs["steps"]) {
		return nil
	}
	action := &composite{path: name, fields: top, defaults: map[string]string{}, deciding: map[string]bool{}}
	for input, n := range fields(top["inputs"]) {
		action.defaults[input] = scalars(n)["default"]
	}
	for _, n := range runs["steps"].Content {
		parts, values := fields(n), scalars(n)
		if values["uses"] == "" && values["run"] == "" {
			return nil
		}
		for _, name := range references(braced(values["if"])) {
			action.deciding[name] = true
		}
		action.steps = append(action.steps, step{
			line: n.Line, name: values["name"], condition: values["if"], uses: values["uses"], script: values["run"],
			with: scalars(parts["with"]), env: scalars(parts["env"]),
		})
	}
	return action
}

func isList(n *yaml.Node) bool { return n != nil && n.Kind == yaml.SequenceNode }

// fields lists a mapping by lower-case key. Decoding it would take quadratic time, in the search for repeated keys.
func fields(n *yaml.Node) map[string]*yaml.Node {
	found := map[string]*yaml.Node{}
	if n != nil {
		for pair := range slices.Chunk(cmp.Or(n.Alias, n).Content, 2) {
			last := pair[len(pair)-1]
			found[strings.ToLower(pair[0].Value)] = cmp.Or(last.Alias, last)
		}
	}
	return found
}

func scalars(n *yaml.Node) map[string]string {
	values := map[string]string{}
	for key, field := range fields(n) {
		values[key] = field.Value
	}
	return values
}

// inOrder lists a map's values by key, so that the first sign found in them is always the same.
func inOrder(values map[string]string) []string {
	return queue.Map(slices.Sorted(maps.Keys(values)), func(key string) string { return values[key] })
}
