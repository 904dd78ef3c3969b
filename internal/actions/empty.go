package actions

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Subject is what a part of an event tells a step.
type Subject int

// The subjects.
const (
	BaseBranch    Subject = iota // the branch to compare with
	BaseCommit                   // the commit to compare with
	PushedCommits                // their messages or files
	ThePull                      // anything else of a pull request
)

// subjects match the names in expressions. The first that fits counts.
var subjects = []*regexp.Regexp{
	BaseBranch:    regexp.MustCompile(`^github\.(base_ref|event\.(pull_request\.base\.ref|merge_group\.base_ref))$`),
	BaseCommit:    regexp.MustCompile(`^github\.event\.(before|pull_request\.base\.sha|merge_group\.base_sha)$`),
	PushedCommits: regexp.MustCompile(`^github\.event\.(commits|head_commit)\b`),
	ThePull:       regexp.MustCompile(`^github\.(head_ref$|event\.(number$|pull_request\.|merge_group\.))`),
}

// Gap is a step that reads a part of the event which its run lacks. What names that part.
type Gap struct {
	Spot
	Subject Subject
	Sure    Answer // Maybe if it is handed to a program, which may do without it
}

// Gaps lists the steps that read what the occasion does not have, and show no sign of doing without it. The inputs of
// other people's actions are left out, since an empty one stands for its default.
func (f *File) Gaps(o Occasion) (found []Gap) {
	for _, t := range f.tasks(o) {
		if t.isJob || t.runs == No {
			continue
		}
		if gaps := t.gaps(o); len(gaps) > 0 {
			found = append(found, slices.MinFunc(gaps, func(a, b Gap) int {
				return cmp.Or(int(b.Sure-a.Sure), int(a.Subject-b.Subject))
			}))
		}
	}
	return queue.Unique(found)
}

var (
	// copes matches a script that looks at the event's name, or whether a value is empty.
	copes = regexp.MustCompile(`event_?name|\$\{\w+:?[-=]|(\[|\btest) +(! +)?-[zn] |[!=]= *(""|'')|0000000|` +
		`if \(!?context\.payload|pull_request\?\.`)
	// onlyCompares matches a line that chooses a way by a value, which an empty one does too.
	onlyCompares = regexp.MustCompile(`^((el)?if +(! +)?)?\[\[? [^(]*]|^case |^echo [^|>(]*$`)
	pullInScript = regexp.MustCompile(`context\.(payload\.pull_request|issue\.number)`)
	// pullOnlyAction matches the common actions that fail without a pull request.
	pullOnlyAction = words(`semantic-pull-request|dependency-review-action|required-labels|pr-title\w*|pr-lint`)
)

func (t *task) gaps(o Occasion) (found []Gap) {
	add := func(name string, sure Answer) {
		if i := slices.IndexFunc(subjects, func(s *regexp.Regexp) bool { return s.MatchString(name) }); i >= 0 {
			found = append(found, Gap{t.spot(name), Subject(i), sure})
		}
	}
	script := strings.Join(t.commands(), "\n") + strings.ToLower(t.with["script"])
	switch {
	case copes.MatchString(script + strings.ToLower(strings.Join(inOrder(t.env), "\n"))):
		return nil
	case pullInScript.MatchString(script), pullOnlyAction.MatchString(t.uses) && t.with["base-ref"] == "":
		add("github.event.pull_request.number", Yes)
	case t.checksOut():
		// An empty ref is the run's own commit. That does for a pull request's head, and not for its base.
		name, whole := t.lacks(t.with["ref"], o), len(split(t.with["ref"])) == 1
		if !whole || !subjects[ThePull].MatchString(name) {
			add(name, Yes)
		}
	}
	used := strings.Join(slices.DeleteFunc(t.commands(), onlyCompares.MatchString), "\n")
	add(t.lacks(used, o), Yes)
	env := t.variables()
	for _, variable := range slices.Sorted(maps.Keys(env)) {
		reads := regexp.MustCompile(`\$(\{|env:)?` + regexp.QuoteMeta(strings.ToValidUTF8(variable, "")) + `\b`)
		if _, own := t.env[variable]; reads.MatchString(used) {
			add(t.lacks(env[variable], o), Yes)
		} else if own && t.script != "" && !reads.MatchString(script) {
			add(t.lacks(env[variable], o), Maybe)
		}
	}
	return found
}

// variables gives the environment of a step as it is written, by lower-case name.
func (t *task) variables() map[string]string {
	env := map[string]string{"github_base_ref": "${{ github.base_ref }}", "github_head_ref": "${{ github.head_ref }}"}
	for _, inner := range []map[string]string{variables(t.job.File.tree.Env), variables(t.job.tree.Env), t.env} {
		maps.Copy(env, inner)
	}
	return env
}

// lacks names the part of the event for want of which an expression in the text is empty.
func (t *task) lacks(source string, o Occasion) string {
	s := scope(func(name string) value {
		// A push that makes a branch, as that of a trial does, has only zeros here.
		if name == "github.event.before" || name == "github.event.commits" && o.Event != Push {
			return nil
		}
		return t.scope(name)
	})
	for _, one := range expression.FindAllString(oneLine(source), -1) {
		if asText(s.template(one)) != "" {
			continue
		}
		for _, name := range references(one) {
			if origin := t.origin(name, o); origin != "" {
				return origin
			}
		}
	}
	return ""
}

// origin follows a name back to the event, through inputs and the job's variables.
func (t *task) origin(name string, o Occasion) string {
	switch context, key, _ := strings.Cut(name, "."); {
	case slices.ContainsFunc(subjects, func(s *regexp.Regexp) bool { return s.MatchString(name) }):
		return name
	case t.parent == nil:
	case context == "env" && !t.isJob:
		return t.parent.lacks(t.parent.variables()[key], o)
	case context == "inputs" && t.parent.job == t.job && t.parent.isJob:
		return t.parent.origin(name, o)
	case context == "inputs":
		return t.parent.lacks(t.parent.with[key], o)
	}
	return ""
}
