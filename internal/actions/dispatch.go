package actions

import (
	"regexp"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

var (
	forDispatch = regexp.MustCompile(`(?i)workflow_dispatch|\binputs\.`)
	// skipsCI matches the words with which GitHub itself skips a push, and which the queue keeps out of its commits.
	skipsCI = words(`skip.ci|ci.skip|no.ci`)
)

// Forced lists the jobs and steps that a dispatch is surer to run than a push. It leaves out tests that merely stay
// away from a push. What is the condition.
func (f *File) Forced(push, dispatch Occasion) (found []Spot) {
	pushed := f.tasks(push)
	for i, t := range f.tasks(dispatch) {
		if t.runs == No || t.scope.condition(t.condition) <= pushed[i].scope.condition(t.condition) {
			continue
		}
		tests := PurposeOf(t.job.ID+" "+t.job.Title()) == TestsCode && t.job.Publishes(dispatch).Sure == No
		if forDispatch.MatchString(t.condition) || !tests && !skipsCI.MatchString(t.condition) {
			found = append(found, t.spot(oneLine(t.condition)))
		}
	}
	return found
}

// Altered lists the jobs and steps that run on both occasions, and that a value or a script tells which one it is.
// Those in caches are steps that keep a cache. What is the expression or the line.
func (f *File) Altered(push, dispatch Occasion) (caches, others []Spot) {
	pushed := f.tasks(push)
	for i, t := range f.tasks(dispatch) {
		if t.runs == No || pushed[i].runs == No {
			continue
		}
		switch what := t.alteration(pushed[i], t.path == f.Path()); {
		case what == "":
		case t.usesCache():
			caches = append(caches, t.spot(what))
		default:
			others = append(others, t.spot(what))
		}
	}
	return queue.Unique(caches), queue.Unique(others)
}

var (
	eventName = regexp.MustCompile(`(?i)event_?name`)
	// asksForEvent matches a line that compares with either event's name, or is a case for it.
	asksForEvent = regexp.MustCompile(`(= *|-eq +|-ne +|^|\| *)["']?(push|workflow_dispatch)(["']| *[])|])`)
	bothEvents   = regexp.MustCompile(`push.*workflow_dispatch|workflow_dispatch.*push`)
)

// alteration finds what makes the task differ from its twin in a run for a push. Only in the workflow that was started
// are the inputs those of the dispatch.
func (t *task) alteration(pushed *task, started bool) string {
	sources := []string{t.values()}
	if t.isJob {
		sources = slices.Concat(sources, t.job.matrix(), inOrder(variables(t.job.File.tree.Env)),
			[]string{t.job.Environment()})
	}
	for _, one := range expression.FindAllString(oneLine(strings.Join(sources, " ")), -1) {
		chooses := slices.ContainsFunc(references(one), func(name string) bool {
			input, isInput := strings.CutPrefix(strings.TrimPrefix(name, "github.event."), "inputs.")
			return name == "github.event_name" || isInput && started && !slices.Contains(filledInputs, input)
		})
		a, b := pushed.scope.template(one), t.scope.template(one)
		same := isUnknown(a) && isUnknown(b) || truth(a) == No && truth(b) == No || asText(a) == asText(b)
		if chooses && !same && b != string(Dispatch) { // the bare name counts where a script asks for it
			return one
		}
	}
	if !eventName.MatchString(t.values() + strings.Join(inOrder(t.variables()), " ")) {
		return ""
	}
	for line := range strings.Lines(t.doing()) {
		if asksForEvent.MatchString(expression.ReplaceAllString(line, "")) && !bothEvents.MatchString(line) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

func (s step) usesCache() bool { return strings.Contains(strings.ToLower(unpinned(s.uses)), "cache") }

// SavesCache reports whether a run on the occasion may save a cache. Only those of the base are shared with others.
func (f *File) SavesCache(o Occasion) bool {
	return len(f.finding(o, func(t *task, _ []*task) string {
		name := strings.ToLower(unpinned(t.uses))
		setting, set := t.with["cache"]
		saves := t.usesCache() && !strings.HasSuffix(name, "/restore") ||
			(set || name == "actions/setup-go") && setting != "false"
		return when(saves, name)
	})) > 0
}
