package actions

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Event is what starts a workflow.
type Event string

// The events that matter to the queue.
const (
	Push              Event = "push"
	Dispatch          Event = "workflow_dispatch"
	PullRequest       Event = "pull_request"
	PullRequestTarget Event = "pull_request_target"
	MergeGroup        Event = "merge_group"
	WorkflowRun       Event = "workflow_run"
	Schedule          Event = "schedule"
)

// Occasion is an event on a branch.
type Occasion struct {
	Repository    string // owner/name, if known
	DefaultBranch queue.Branch
	Event         Event
	Branch        queue.Branch // for a pull request or a merge group, the base
	// After and Cause are set for WorkflowRun: the workflow that passed on Branch, and what had started it.
	After *File
	Cause Event

	inputs map[string]value // of a called workflow
}

func trigger[T actionlint.Event](f *File, event Event) (found T, ok bool) {
	for _, e := range f.tree.On {
		if t, isT := e.(T); isT && e.EventName() == string(event) {
			return t, true
		}
	}
	return found, false
}

// On reports whether the workflow listens to any of the events, whatever its filters.
func (f *File) On(events ...Event) bool {
	wanted := func(e actionlint.Event) bool { return slices.Contains(events, Event(e.EventName())) }
	return slices.ContainsFunc(f.tree.On, wanted)
}

// TriggerLine is where the workflow names an event, or 0.
func (f *File) TriggerLine(event Event) int {
	if hook, ok := trigger[*actionlint.WebhookEvent](f, event); ok {
		return line(hook.Pos)
	}
	if dispatch, ok := trigger[*actionlint.WorkflowDispatchEvent](f, event); ok {
		return line(dispatch.Pos)
	}
	return 0
}

// NeededInputs lists the inputs without which GitHub refuses a dispatch.
func (f *File) NeededInputs() (needed []string) {
	if dispatch, ok := trigger[*actionlint.WorkflowDispatchEvent](f, Dispatch); ok {
		for _, name := range slices.Sorted(maps.Keys(dispatch.Inputs)) {
			if in := dispatch.Inputs[name]; in.Required != nil && in.Required.Value && in.Default == nil {
				needed = append(needed, text(in.Name))
			}
		}
	}
	return needed
}

// activities are the activity types that occasions stand for.
var activities = map[Event]string{
	PullRequest: "synchronize", PullRequestTarget: "synchronize", WorkflowRun: "completed",
}

// Starts says whether the occasion starts the workflow. A path filter makes it Maybe.
func (f *File) Starts(o Occasion) Answer {
	hook, filtered := trigger[*actionlint.WebhookEvent](f, o.Event)
	if !filtered {
		return answer(f.On(o.Event))
	}
	filtersTags := !hook.Tags.IsEmpty() || !hook.TagsIgnore.IsEmpty()
	activity, follows := activities[o.Event], texts(hook.Workflows)
	switch {
	case filtersTags && hook.Branches.IsEmpty() && hook.BranchesIgnore.IsEmpty(),
		!hook.Branches.IsEmpty() && !matches(texts(hook.Branches.Values), string(o.Branch)),
		!hook.BranchesIgnore.IsEmpty() && matches(texts(hook.BranchesIgnore.Values), string(o.Branch)),
		activity != "" && len(hook.Types) > 0 && !slices.Contains(texts(hook.Types), activity),
		o.After != nil && !slices.Contains(follows, o.After.Title) && !matches(follows, o.After.Title):
		return No
	case !hook.Paths.IsEmpty() || !hook.PathsIgnore.IsEmpty():
		return Maybe
	}
	return Yes
}

// IgnoresBranches reports whether the event's filter is a branches-ignore, beside which GitHub allows no branches.
func (f *File) IgnoresBranches(event Event) bool {
	hook, ok := trigger[*actionlint.WebhookEvent](f, event)
	return ok && !hook.BranchesIgnore.IsEmpty()
}

var filterToken = regexp.MustCompile(`\\.|\*\*/?|\[[^]]+]|.`)

// matches applies a filter. The last pattern that matches decides, and ? and + repeat the character before them.
func matches(patterns []string, name string) (matched bool) {
	for _, pattern := range patterns {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		source := filterToken.ReplaceAllStringFunc(pattern, func(token string) string {
			switch {
			case token == "**/":
				return "(?:.*/)?"
			case token == "**":
				return ".*"
			case token == "*":
				return "[^/]*"
			case token == "?", token == "+", len(token) > 1 && token[0] == '[':
				return token
			}
			return regexp.QuoteMeta(strings.TrimPrefix(token, `\`))
		})
		if ok, _ := regexp.MatchString("^"+source+"$", name); ok {
			matched = !excludes
		}
	}
	return matched
}
