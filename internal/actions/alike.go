package actions

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// This file says whether a pull request's run of a workflow does what a trial's would. It errs towards no.

var (
	// byOccasion matches the names whose value can tell a pull request's run from a trial's.
	byOccasion = regexp.MustCompile(`^github($|\.(\*|event|ref$|ref_name|ref_protected|head_ref|base_ref|actor|` +
		`triggering_actor|workflow_ref))`)
	// readsOccasion matches the ways in which a script learns the same.
	readsOccasion = regexp.MustCompile(`\b(?i:GITHUB_(EVENT_\w+|(HEAD_|BASE_|WORKFLOW_)?REF|REF_NAME|REF_PROTECTED|` +
		`(TRIGGERING_)?ACTOR))\b|\bcontext\.(payload|ref|actor|issue)\b|\beventName\b`)
	// onlyStores matches the actions whose inputs name what is kept, and choose no tests.
	onlyStores = regexp.MustCompile(`(?i)^[^./][^@]*[/-](cache(/\w+)?|upload-artifact)@`)
)

// Difference names the first thing by which a pull request's run may do other than a trial's, such as
// "ci.yml:12 reads github.event_name". Jobs' own conditions are left out, since a run shows which jobs it skipped.
// noSecrets is for a run that did not get the repository's.
func (f *File) Difference(trial Occasion, base queue.Branch, noSecrets bool) string {
	pull := trial
	pull.Event, pull.Branch = PullRequest, base
	if f.Broken == "" && f.Starts(pull) == No {
		return f.Name + " does not run on each push to a pull request"
	}
	c := &contrast{root: f, noSecrets: noSecrets, seen: map[*composite]bool{}}
	c.workflow(f, trial, pull)
	return c.found
}

// Choosing is Kind without the path filters, which decide only whether the workflow starts.
func (f *File) Choosing() (queue.CIKind, string) { return f.surveyed(&survey{}) }

// NotOnPulls names the first job that a trial may run, and that its condition keeps from an ordinary pull request.
func (f *File) NotOnPulls(trial Occasion, base queue.Branch) string {
	pull := trial
	pull.Event, pull.Branch, pull.ordinary = PullRequest, base, true
	onTrial, onPull := f.placesRun(trial), f.placesRun(pull)
	for _, p := range f.places() {
		if onPull[p] < onTrial[p] {
			return at(p.File.Name, p.Line()) + " has a job that a pull request's run may skip"
		}
	}
	return ""
}

// Lacks names a job that a trial may run, and that a run with these checks did not run in full.
func (f *File) Lacks(trial Occasion, ran, skipped []string) string {
	onTrial, reported := f.placesRun(trial), map[*place]bool{}
	for _, check := range skipped {
		jobs := f.behind(check)
		if len(jobs) == 0 || slices.ContainsFunc(jobs, func(p *place) bool { return onTrial[p] != No }) {
			return check
		}
	}
	// Of two checks with one name GitHub shows the later, so a shared name says nothing of a job that can be skipped.
	for _, check := range ran {
		jobs := f.behind(check)
		for _, p := range jobs {
			reported[p] = reported[p] || len(jobs) == 1 || !p.skippable()
		}
	}
	for _, p := range f.places() {
		if onTrial[p] != No && p.callee() == nil && !reported[p] {
			return p.ID
		}
	}
	return ""
}

// skippable reports whether the job has a condition, or hangs on one that has.
func (p *place) skippable() bool {
	seen := map[*Job]bool{nil: true}
	var conditional func(j *Job) bool
	conditional = func(j *Job) bool {
		first := !seen[j]
		seen[j] = true
		return first && (j.tree.If != nil || slices.ContainsFunc(j.needs, conditional))
	}
	return p != nil && (conditional(p.Job) || p.caller.skippable())
}

// placesRun is Runs, with the jobs of called workflows.
func (f *File) placesRun(o Occasion) map[*place]Answer {
	runs := map[*place]Answer{nil: Yes}
	occasions, jobs := map[*place]Occasion{nil: o}, map[*place]map[*Job]Answer{nil: f.Runs(o)}
	for _, p := range f.places() { // a caller comes before what it calls
		runs[p] = min(runs[p.caller], jobs[p.caller][p.Job])
		if called := p.callee(); called != nil {
			occasions[p] = p.calling(occasions[p.caller])
			jobs[p] = called.Runs(occasions[p])
		}
	}
	return runs
}

// contrast looks for the first difference.
type contrast struct {
	root      *File
	noSecrets bool
	seen      map[*composite]bool
	found     string
}

// sides is a part of a file as the two runs see it.
type sides struct {
	file        string
	trial, pull scope
	ownInputs   bool            // they come from a caller, whose values have been compared
	uneven      map[string]bool // by lower-case ID, the jobs that the pull request's run may have and a trial's lack
}

func (c *contrast) note(where, what string) { c.found = cmp.Or(c.found, where+" "+what) }

func (c *contrast) workflow(f *File, trial, pull Occasion) {
	root, _, err := document(f.source)
	if err != nil || f.Broken != "" || f.misread != 0 || len(root.Content) == 0 {
		c.note(f.Name, "cannot be read")
		return
	}
	s, top := sides{f.Name, f.scope(trial), f.scope(pull), f != c.root, map[string]bool{}}, root.Content[0]
	c.node(s, top, "name", "run-name", "concurrency", "jobs")
	jobs, onTrial, onPull := fields(fields(top)["jobs"]), f.Runs(trial), f.Runs(pull)
	for id, j := range f.byID {
		s.uneven[id] = onTrial[j] != Yes && max(onTrial[j], onPull[j]) != No
	}
	for _, j := range f.Jobs {
		id, needsIt := strings.ToLower(j.ID), func(other *Job) bool { return slices.Contains(other.needs, j) }
		if s.uneven[id] && j.hasOutputs() && slices.ContainsFunc(f.Jobs, needsIt) {
			c.note(at(f.Name, j.Line()), "has outputs that a trial may lack")
		}
		if c.found != "" || onTrial[j] == No {
			continue
		}
		c.node(s, jobs[id], "name", "if", "concurrency", "steps")
		c.steps(s, j.script)
		c.stepSettings(s, fields(jobs[id])["steps"])
		if called := j.callee(); called != nil {
			c.workflow(called, j.calling(trial), j.calling(pull))
		} else if call := j.tree.WorkflowCall; call != nil {
			c.note(at(f.Name, j.Line()), "calls "+unpinned(text(call.Uses))+", which cannot be read")
		}
	}
}

// hasOutputs reports whether the job may have any. Those of a call are declared in the workflow that it calls.
func (j *Job) hasOutputs() bool { return len(j.tree.Outputs) > 0 || j.tree.WorkflowCall != nil }

// stepSettings looks at all that the type step leaves out of a list of steps.
func (c *contrast) stepSettings(s sides, list *yaml.Node) {
	for _, n := range cmp.Or(list, &yaml.Node{}).Content {
		c.node(s, n, "name", "if", "run", "with", "env")
		c.value(s, n.Line, scalars(n)["env"]) // one expression can give them all
	}
}

// node looks at every value below a node, but for some keys of its own.
func (c *contrast) node(s sides, n *yaml.Node, but ...string) {
	if n == nil {
		return
	}
	n = cmp.Or(n.Alias, n)
	c.value(s, n.Line, n.Value)
	for i, child := range n.Content {
		if n.Kind != yaml.MappingNode || i%2 == 0 || !queue.HasFold(but, n.Content[i-1].Value) {
			c.node(s, child)
		}
	}
}

func (c *contrast) steps(s sides, steps []step) {
	for _, one := range steps {
		if s.trial.condition(one.condition) == No && s.pull.condition(one.condition) == No {
			continue
		}
		c.condition(s, one.line, one.condition)
		sources := append(inOrder(one.env), one.script)
		if !onlyStores.MatchString(one.uses) {
			sources = append(sources, inOrder(one.with)...)
		}
		for _, source := range sources {
			c.value(s, one.line, source)
		}
		if action := c.root.action(one); action != nil && !c.seen[action] {
			c.seen[action] = true
			inner := sides{action.path, withoutInputs(s.trial), withoutInputs(s.pull), true, nil}
			for _, source := range inOrder(action.defaults) {
				c.value(inner, 1, source)
			}
			c.steps(inner, action.steps)
			c.stepSettings(inner, fields(action.fields["runs"])["steps"])
			c.node(inner, action.fields["outputs"])
		}
	}
}

func (c *contrast) condition(s sides, line int, source string) {
	if holds := s.trial.condition(source); holds == Maybe || holds != s.pull.condition(source) {
		c.reads(s, line, braced(source))
	}
}

func (c *contrast) value(s sides, line int, source string) {
	if name := readsOccasion.FindString(source); name != "" {
		c.note(at(s.file, line), "reads "+name)
	}
	for _, part := range split(source) {
		if part.text != "" {
			continue
		}
		if part.bad {
			c.note(at(s.file, line), "has an expression that cannot be read")
			return
		}
		if a, b := s.trial.evaluate(part.node), s.pull.evaluate(part.node); isUnknown(a) || isUnknown(b) ||
			asText(a) != asText(b) {
			c.names(s, line, part.references())
		}
	}
}

func (c *contrast) reads(s sides, line int, source string) {
	if slices.ContainsFunc(split(source), func(p piece) bool { return p.bad }) {
		c.note(at(s.file, line), "has an expression that cannot be read")
	}
	c.names(s, line, references(source))
}

func (c *contrast) names(s sides, line int, names []string) {
	for _, name := range names {
		context, rest, _ := strings.Cut(name, ".")
		switch job, _, _ := strings.Cut(rest, "."); {
		case strings.HasPrefix(name, "github.event.repository."), name == "secrets.github_token":
		case byOccasion.MatchString(name), context == "inputs" && !s.ownInputs, context == "secrets" && c.noSecrets,
			context == "needs" && s.uneven[job]:
			c.note(at(s.file, line), "reads "+name)
		}
	}
}
