package actions

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Kind says how the workflow chooses what to test, with the local workflows and actions that it uses. Unless that is
// WholeTree, sign is the first thing that shows it, such as "ci.yml:12 uses dorny/paths-filter".
func (f *File) Kind() (kind queue.CIKind, sign string) { return f.kind() }

// survey keeps the first of the strongest signs that CI is not WholeTree.
type survey struct {
	kind queue.CIKind
	sign string
	root *File
	seen map[any]bool // workflows and actions
}

func (f *File) findKind() (queue.CIKind, string) {
	s := &survey{}
	for _, event := range []Event{PullRequest, Push} {
		if hook, ok := trigger[*actionlint.WebhookEvent](f, event); ok && filtersPaths(hook) {
			s.note(queue.Selective, at(f.Name, line(hook.Pos)), "has a path filter")
		}
	}
	return f.surveyed(s)
}

// surveyed adds the signs in the workflow's jobs to those found so far.
func (f *File) surveyed(s *survey) (queue.CIKind, string) {
	s.root, s.seen = f, map[any]bool{}
	s.workflow(f)
	for _, p := range f.places() {
		if s.kind != queue.Selective && f.Broken == "" && f.followers()[p] {
			s.note(queue.Selective, at(p.File.Name, p.Line()), "has a job that outputs may skip")
		}
	}
	return s.kind, s.sign
}

func at(file string, line int) string { return fmt.Sprintf("%s:%d", file, line) }

func (s *survey) note(kind queue.CIKind, where, what string) {
	if kind > s.kind {
		s.kind, s.sign = kind, where+" "+what
	}
}

// wants reports whether a workflow or action is still worth a look.
func (s *survey) wants(part any) bool {
	first := !s.seen[part]
	s.seen[part] = true
	return first && s.kind != queue.Selective
}

func (s *survey) workflow(f *File) {
	if !s.wants(f) {
		return
	}
	if f.Broken != "" {
		s.note(queue.Unknown, f.Name, "cannot be read")
		return
	}
	s.texts(f.Name, inOrder(variables(f.tree.Env))...)
	for _, j := range f.Jobs {
		s.job(j)
	}
	if f.misread != 0 {
		s.note(queue.Unknown, at(f.Name, f.misread), "cannot be read")
	}
}

func (s *survey) job(j *Job) {
	where := at(j.File.Name, j.Line())
	s.condition(where, text(j.tree.If))
	for _, source := range j.matrix() {
		if usesOutputs(source) {
			s.note(queue.Selective, where, "has a matrix that uses outputs")
		}
	}
	s.texts(where, j.matrix()...)
	s.texts(where, inOrder(variables(j.tree.Env))...)
	s.inputs(where, j.given())
	s.steps(j.File.Name, j.script)
	for _, one := range j.script {
		for _, name := range references(braced(one.condition)) {
			variable, isEnv := strings.CutPrefix(name, "env.")
			switch source := cmp.Or(one.env[variable], text(j.variable(variable))); {
			case isEnv && source == "":
				s.note(queue.Unknown, at(j.File.Name, one.line), "has a condition on a variable that a step sets")
			case isEnv && strings.Contains(source, "outputs"):
				s.note(queue.Selective, at(j.File.Name, one.line), "has a condition that uses outputs")
			}
		}
	}
	if called := j.callee(); called != nil {
		s.workflow(called)
	} else if call := j.tree.WorkflowCall; call != nil {
		s.note(queue.Unknown, where, "calls "+unpinned(text(call.Uses))+", which cannot be read")
	}
}

func (s *survey) steps(file string, steps []step) {
	for _, one := range steps {
		if s.kind == queue.Selective {
			return
		}
		where, name := at(file, one.line), unpinned(one.uses)
		_, local := localPath(one.uses)
		action := s.root.action(one)
		if action == nil && detectsChanges.MatchString(name) {
			s.note(queue.Selective, where, "uses "+name)
		}
		s.condition(where, one.condition)
		s.texts(where, one.script)
		s.texts(where, inOrder(one.env)...)
		s.inputs(where, one.with)
		switch {
		case local && action == nil:
			s.note(queue.Unknown, where, "uses "+name+", which cannot be read")
		case local && action.skipsBy(one.with):
			s.note(queue.Selective, where, "gives outputs to a condition of "+name)
		case local && s.wants(action):
			s.texts(action.path, inOrder(action.defaults)...)
			s.steps(action.path, action.steps)
		}
	}
}

// skipsBy reports whether one of the action's conditions reads an input that holds an output.
func (a *composite) skipsBy(with map[string]string) bool {
	for name, source := range with {
		if a.deciding["inputs."+name] && usesOutputs(source) {
			return true
		}
	}
	return false
}

func unpinned(uses string) string {
	name, _, _ := strings.Cut(uses, "@")
	return name
}

func (s *survey) condition(where, source string) {
	if usesOutputs(braced(source)) {
		s.note(queue.Selective, where, "has a condition that uses outputs")
	}
	for _, part := range split(braced(source)) {
		if part.bad {
			s.note(queue.Unknown, where, "has a condition that cannot be read")
		}
	}
	s.texts(where, braced(source))
}

// inputs looks at what is given to an action or a called workflow.
func (s *survey) inputs(where string, with map[string]string) {
	for _, name := range changeInputs {
		if given := strings.TrimSpace(with[name]); given != "" && !strings.EqualFold(given, "false") {
			s.note(queue.Selective, where, "sets "+name)
		}
	}
	if depth, ok := with["fetch-depth"]; ok && strings.TrimSpace(depth) != "1" {
		s.note(queue.Unknown, where, "checks out more than one commit")
	}
	s.texts(where, inOrder(with)...)
}

// texts looks at scripts, and at the values that may end up in one.
func (s *survey) texts(where string, sources ...string) {
	for _, source := range sources {
		if s.kind != queue.Selective {
			kind, what := textSign(source)
			s.note(kind, where, what)
		}
	}
}

var (
	stepOutput = regexp.MustCompile(`^steps\.[^.]+\.outputs(\.|$)`)
	// Whether a cache was found says nothing of what has changed.
	cacheOutput = regexp.MustCompile(`^steps\..*\.[\w-]*cache[-_](hit|matched-key|primary-key|restored)$`)
)

func usesOutputs(source string) bool {
	for _, name := range references(source) {
		if jobOutput.MatchString(name) || stepOutput.MatchString(name) && !cacheOutput.MatchString(name) {
			return true
		}
	}
	return false
}
