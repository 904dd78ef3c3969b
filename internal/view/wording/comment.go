// Package wording owns the sentences that a person reads: comments, statuses, commit messages and log lines.
// Whatever a user or GitHub wrote goes through package text, so that it stays text.
package wording

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// Comment is the one comment that is edited in place. It leads with the state, and says whether
// anyone must act. It holds no place in line or estimate: those would cost a write each cycle.
func Comment(repoURL string, q queue.BaseQueue, v queue.Verdict) string {
	outlook := " You need not do anything."
	if why := hindrance(q, v); why != "" {
		outlook = "\n\n" + why
	}
	switch v.State {
	case queue.Waiting:
		return sentences("**Queued** for "+text.Code(q.Base)+".", company(v)) + outlook
	case queue.Testing:
		t, _ := q.Trial(v.Trial)
		if t.State == queue.Passed && v.Closure != nil {
			return sentences("**Passed** in "+trialLink(repoURL, t)+".", company(v)) + outlook
		}
		return sentences("**Being tested** in "+trialLink(repoURL, t)+". It merges if that passes.", company(v)) +
			outlook
	case queue.Blocked:
		return blocked(v)
	case queue.Verifying:
		return "**Not queued yet.** The queue has yet to finish looking at it."
	case queue.Unconsented:
		fact, advice := Condition(v, queue.Condition{Kind: queue.Consented})
		return "**Not queued.** " + fact + " The queue has removed the label " + text.Code(v.Label) + ". " + advice
	case queue.SetAside:
		fact, advice := Obstacle(v)
		return text.Paragraphs("**Set aside.** "+fact, sentences(advice, afterFix(v)))
	case queue.Ejected:
		return "**Ejected:** it " + text.Link("failed its checks", v.Ejection) + ". " + afterEjection
	case queue.Merged:
		return merged(repoURL, v)
	case queue.Closed:
		return "**Closed,** so it has left the queue."
	}
	if v.OptedOut {
		return "**Not in the queue.** Someone has taken it out, so an approval does not queue it. " + askForConsent(v)
	}
	return "**Not in the queue.** " + askForConsent(v)
}

const afterEjection = "Push a fix and have it queued again, or have someone with write access comment `/retry`."

func merged(repoURL string, v queue.Verdict) string {
	s := "**Merged** into " + text.Code(v.Pull.Trunk())
	// A member of one of GitHub's stacks shows as merged whether it has reached the trunk or only the branch below it.
	if v.Pull.State == queue.PullMerged && v.Pull.Base != v.Pull.Trunk() {
		return "**Merged,** says GitHub. As part of a stack, it may only have reached " + text.Code(v.Pull.Base) + "."
	}
	if v.LandedAs != "" {
		s += " as " + commitLink(repoURL, v.LandedAs)
	}
	return s + "."
}

// ClosedAsLanded is the last comment on a pull request that GitHub will not mark as merged.
func ClosedAsLanded(repoURL string, v queue.Verdict) string {
	return merged(repoURL, v) + " GitHub does not mark it as merged, so the queue closes it."
}

// Reopened is the comment on a pull request that changed just as the queue closed it.
const Reopened = "**Still open.** An earlier version of it was merged. It got a push or a new base branch meanwhile, " +
	"so the queue has reopened it. The new version has to be queued again."

// blocked opens with whether anyone must act, since the same words make the notice that mentions them.
func blocked(v queue.Verdict) string {
	lead, unmet := "**Not queued yet.** It joins the queue by itself once ", unmetLines(v)
	if slices.ContainsFunc(v.Unmet(), func(c queue.Condition) bool { return !settlesItself(v, c) }) {
		lead = "**Blocked until someone acts.** It joins the queue once "
	}
	return text.Paragraphs(lead+text.Agree(len(unmet), "this is", "these are")+" settled:", strings.Join(unmet, "\n"))
}

// settlesItself reports whether an unmet condition needs nothing to be done on this pull request.
func settlesItself(v queue.Verdict, c queue.Condition) bool {
	switch c.Kind {
	case queue.HeadChecksPassed:
		return len(unfinishedChecks(c)) == len(c.Items)
	case queue.MergeTimeCome:
		return !c.At.IsZero()
	case queue.DependenciesMet:
		return !v.Deadlocked()
	}
	return false
}

func unmetLines(v queue.Verdict) (lines []string) {
	for _, c := range v.Unmet() {
		if fact, advice := Condition(v, c); !repeats(v, c) {
			lines = append(lines, "- "+sentences(fact, advice))
		}
	}
	return lines
}

// TryResult answers a /try whose trial has ended.
func TryResult(repoURL string, o queue.Command, t queue.Trial, logs ...JobLog) string {
	tried := text.Code(t.Members[0].Head.Short()) + " on " + text.Code(t.Base) + " (" + trialLink(repoURL, t) + ")"
	switch t.State {
	case queue.Passed:
		if t.Untested {
			return text.Mention(o.By) + "**The try ran nothing:** no required check applies to " + tried + "."
		}
		return text.Mention(o.By) + "**The try passed:** " + tried + ". Nothing was merged."
	case queue.Failed:
		return text.Paragraphs(text.Mention(o.By)+"**The try failed:** "+tried+".",
			failedChecks(t), excerpts(logs), reproduction(repoURL, t))
	}
	return text.Mention(o.By) + "**The try gave no result** for " + tried + ": " + inconclusive(t) +
		". Comment `/try` to run it again."
}

// TryObstacle answers a /try that could not start.
func TryObstacle(o queue.Command, base queue.Branch, why queue.Obstacle) string {
	fact, _ := obstacle(why, base)
	return text.Mention(o.By) + "**The try could not start.** " + fact
}

func commitLink(repoURL string, sha queue.SHA) string {
	return text.Link(text.Code(sha.Short()), repoURL+"/commit/"+string(sha))
}

// trialLink links to a trial's tip, which outlives its branch.
func trialLink(repoURL string, t queue.Trial) string {
	return text.Link(text.Code(string(stored.BranchName(t.Base, t.ID))), repoURL+"/commit/"+string(t.Tip))
}

// Superseded replaces a status comment that was posted twice.
const Superseded = "The merge queue keeps a later comment on this pull request up to date, in place of this one."
