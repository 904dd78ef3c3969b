package wording

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// DependencyState says where a pull request that another depends on stands, after "which".
func DependencyState(d queue.Dependency) string {
	switch held := d.Holds; {
	case held != 0:
		d.Holds = 0
		return "contains " + held.String() + " and " + DependencyState(d)
	case d.State == "":
		return "is not a pull request that the queue can see"
	case d.State == queue.Merged:
		return "has merged"
	case d.State == queue.Closed:
		return "was closed without being merged"
	case d.State == queue.Verifying:
		return "the queue has yet to look at"
	case d.Elsewhere:
		return "has not merged yet"
	case d.State.InQueue():
		return "is in the queue"
	case d.State == queue.Ejected:
		return "was ejected"
	case d.State == queue.SetAside:
		return "is set aside"
	case d.State == queue.Blocked:
		return "is blocked"
	}
	return "is not queued"
}

// pullRef keeps another repository's name as text, and leaves no mention of it there.
func pullRef(d queue.Dependency) string {
	if d.Repository == "" {
		return d.String()
	}
	return text.Quote(d.String(), 200)
}

func waitedFor(v queue.Verdict) []queue.Dependency {
	return queue.Filter(v.Dependencies, func(d queue.Dependency) bool { return !d.Met() })
}

// company says what a queued pull request lands after or apart from. It is nothing for most.
func company(v queue.Verdict) (words string) {
	ahead := queue.Filter(v.Dependencies, func(d queue.Dependency) bool { return d.State != queue.Merged })
	if len(ahead) > 0 {
		words = "It merges after " + text.List(ahead, pullRef) + "."
	}
	if v.Alone {
		words = sentences(words, "It is tested by itself.")
	}
	return words
}

func dependenciesMet(v queue.Verdict) string {
	v.Alone = false
	return cmp.Or(company(v), "All that it depends on has merged.")
}

var tooLong = fmt.Sprintf("It depends on too many pull requests. The queue follows a chain of up to %d, and reads up "+
	"to %[1]d from one description, in up to five other repositories.", queue.MaxChain)

const shortenChain = "Once those below it have merged, change its base to the branch that they merged into, " +
	"and queue it."

func dependenciesUnmet(v queue.Verdict) (fact, advice string) {
	switch {
	case v.TooLong:
		return tooLong, "Merge the lowest first, or take out some `Depends-On` lines."
	case len(v.Cycle) == 1:
		return "It depends on itself.", "Correct the `Depends-On` line."
	case len(v.Cycle) > 1:
		return text.Numbers(v.Cycle) + " depend on each other in a cycle.", "Take out a `Depends-On` line, to break it."
	}
	unmet := waitedFor(v)
	has := func(kind queue.DependencyKind, states ...queue.State) bool {
		return slices.ContainsFunc(unmet, func(d queue.Dependency) bool {
			return d.Kind == kind && slices.Contains(states, d.State)
		})
	}
	switch {
	case has(queue.Declared, "", queue.Closed):
		advice = "Correct the `Depends-On` line, or take it out."
	case has(queue.Chained, queue.Closed) && v.Pull.Stack.Number != 0: // whose base GitHub does not let anyone change
		advice = "Reopen what was closed, or unstack this pull request on GitHub and then change its base branch."
	case has(queue.Chained, queue.Closed):
		advice = "Reopen what was closed, or change this pull request's base branch."
	case has(queue.Chained, queue.NotQueued, queue.Unconsented):
		advice = "Each pull request in a stack needs its own " + text.Code(consentCommand(v)) +
			". Someone with write access can comment `/merge stack` here to queue them all."
	case slices.ContainsFunc(unmet, needsHelp):
		advice = text.Agree(len(unmet), "That one has", "Those have") + " to be queued or merged first."
	default:
		advice = "Nothing needs doing here."
	}
	if len(unmet) == 1 {
		return "It waits for " + pullRef(unmet[0]) + ", which " + DependencyState(unmet[0]) + ".", advice
	}
	which := func(d queue.Dependency) string { return pullRef(d) + " (which " + DependencyState(d) + ")" }
	return "It waits for " + text.List(unmet, which) + ".", advice
}

// needsHelp reports whether a dependency for the same base is known not to be on its way.
func needsHelp(d queue.Dependency) bool { return !d.Elsewhere && d.State != queue.Verifying }

// Relay is the comment on a pull request that a /merge stack above it has queued.
func Relay(c queue.Command) string {
	return text.Code(c.By) + " asked for this to merge, with `/merge stack` on " + c.Above.String() + "."
}
