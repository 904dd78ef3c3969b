package actions

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

var (
	// withBranch matches a comparison with the base branch, which is also what Nx makes by default.
	withBranch = regexp.MustCompile(`\b(origin|upstream)/|default_branch|\bbase[-_]ref\b|\bnx\b.*\baffected\b|` +
		`(^|[\s=\["'.])(main|master|trunk|develop)($|[\s\]"']|\.\.)`)
	withParent = regexp.MustCompile(`\bhead[~^]`)
	anyInput   = regexp.MustCompile(`\binputs(?:\.|\[')([\w-]+)`)
)

// BlindToUndo reports whether the step behind a check may succeed with nothing tested, on a commit that has the base's
// own tree. It does if it picks its tests by comparing with the base branch, or is handed a choice that was made so,
// and heeds no input of the queue's, which only a dispatch has. A step that is not found stands for all of the job's.
func (f *File) BlindToUndo(event Event, check, stepTitle string) bool {
	chooses := slices.ContainsFunc(f.places(), func(p *place) bool {
		return slices.ContainsFunc(p.script, func(s step) bool { return f.comparesWithBranch(event, p.Job, s) })
	})
	return chooses && slices.ContainsFunc(f.behind(check), func(p *place) bool {
		steps := queue.Filter(p.script, func(s step) bool { return s.title() == stepTitle })
		if len(steps) == 0 {
			steps = p.script
		}
		return slices.ContainsFunc(steps, func(s step) bool {
			sources := f.sourcesOf(p.Job, s)
			handed := slices.ContainsFunc(sources, usesOutputs) && !f.heedsInputs(event, sources)
			return handed || f.comparesWithBranch(event, p.Job, s)
		})
	})
}

func (f *File) heedsInputs(event Event, sources []string) bool {
	return event == Dispatch && (f.readsInput(sources, InputBaseSHA) || f.readsInput(sources, InputFull))
}

// readsInput reports whether a text reads one of the queue's inputs. A called workflow may have its own by that name,
// which the queue cannot fill unless this one declares it.
func (f *File) readsInput(sources []string, name string) bool {
	read := anyInput.FindAllStringSubmatch(strings.Join(sources, "\n"), -1)
	return queue.HasFold(f.DispatchInputs(), name) &&
		slices.ContainsFunc(read, func(match []string) bool { return strings.EqualFold(match[1], name) })
}

func (f *File) comparesWithBranch(event Event, j *Job, s step) bool {
	sources := f.sourcesOf(j, s)
	picks := func(source string) bool { kind, _ := textSign(source); return kind == queue.Selective }
	all := strings.ToLower(strings.Join(sources, "\n"))
	if f.heedsInputs(event, sources) || withParent.MatchString(all) {
		return false
	}
	return pathsFilter.MatchString(s.uses) && !strings.Contains(s.with["base"], "github.ref") ||
		slices.ContainsFunc(sources, picks) && withBranch.MatchString(all) ||
		f.readsInput(sources, InputFull) // so it needs to be told, and a push does not tell it
}

// PathsFilter is the action that takes a branch or a SHA to compare with, and no other name of a commit.
const PathsFilter = "paths-filter"

// ComparesWithBase lists the steps that compare a trial with the base branch, from which a control does not differ.
// What is PathsFilter for that action.
func (f *File) ComparesWithBase(trial Occasion) []Spot {
	return f.finding(trial, func(t *task, _ []*task) string {
		what := cmp.Or(when(pathsFilter.MatchString(t.uses), PathsFilter), t.title())
		return when(!t.isJob && f.comparesWithBranch(trial.Event, t.job, t.step), what)
	})
}

// sourcesOf lists the texts that decide what a step does, with those of a local action that it uses.
func (f *File) sourcesOf(j *Job, s step) []string {
	sources := slices.Concat(inOrder(variables(j.File.tree.Env)), inOrder(variables(j.tree.Env)))
	steps := []step{s}
	if action := f.action(s); action != nil {
		steps = append(steps, action.steps...)
	}
	for _, one := range steps {
		sources = slices.Concat(sources, []string{one.script}, inOrder(one.env), inOrder(one.with))
	}
	return sources
}
