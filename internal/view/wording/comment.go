package wording

import (
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Comment is the one comment that is edited in place. It leads with the state, and says whether
// anyone must act. It holds no place in line or estimate: those would cost a write each cycle.
func Comment(repoURL string, lane queue.BaseQueue, v queue.Verdict) string {
	outlook := " You need not do anything."
	if why := hindrance(lane, v); why != "" {
		outlook = "\n\n" + why
	}
	switch v.State {
	case queue.Waiting:
		return "**Queued** for " + Code(string(lane.Base)) + "." + outlook
	case queue.Testing:
		t, _ := lane.Trial(v.Trial)
		return "**Being tested** in " + trialLink(repoURL, t) + ". It merges if that passes." + outlook
	case queue.Blocked:
		return paragraphs("**Not queued yet.** It joins the queue by itself once these are settled:", unmetList(v))
	case queue.Unconsented:
		fact, advice := Condition(v, queue.Condition{Kind: queue.Consented})
		return "**Not queued.** " + fact + " So the queue has taken " + Code(string(v.Label)) + " off. " + advice
	case queue.SetAside:
		fact, advice := Obstacle(v)
		return paragraphs("**Set aside.** "+fact, advice)
	case queue.Ejected:
		return "**Ejected:** it " + Link("failed its checks", v.Ejection) + ". " + afterEjection
	case queue.Merged:
		return merged(repoURL, v)
	case queue.Closed:
		return "**Closed,** so it has left the queue."
	}
	return "**Not in the queue.** " + askForConsent(v)
}

const afterEjection = "Push a fix, or have someone with write access comment `/retry`."

func merged(repoURL string, v queue.Verdict) string {
	text := "**Merged** into " + Code(string(v.Pull.Base))
	if v.LandedAs != "" {
		text += " as " + commitLink(repoURL, v.LandedAs)
	}
	return text + "."
}

// ClosedAsLanded is the last comment on a pull request that GitHub will not mark as merged.
func ClosedAsLanded(repoURL string, v queue.Verdict) string {
	return merged(repoURL, v) + " GitHub does not mark it as merged, so the queue closes it."
}

// Reopened is the comment on a pull request that changed just as the queue closed it.
const Reopened = "**Still open.** An earlier version of it was merged. It was pushed to or retargeted meanwhile, " +
	"so the queue has reopened it. What is new needs consent of its own."

func unmetList(v queue.Verdict) string {
	var lines []string
	for _, c := range v.Unmet() {
		if fact, advice := Condition(v, c); !repeats(v, c) {
			lines = append(lines, "- "+fact+" "+advice)
		}
	}
	return strings.Join(lines, "\n")
}

// paragraphs joins those that are not empty.
func paragraphs(all ...string) string {
	var kept []string
	for _, p := range all {
		if p != "" {
			kept = append(kept, p)
		}
	}
	return strings.Join(kept, "\n\n")
}

// TryResult answers a /try whose trial has ended.
func TryResult(repoURL string, o queue.Command, t queue.Trial, logs ...JobLog) string {
	tried := Code(t.Members[0].Head.Short()) + " on " + Code(string(t.Base)) + " (" + trialLink(repoURL, t) + ")"
	switch t.State {
	case queue.Passed:
		return mention(o.By) + "**The try passed:** " + tried + ". Nothing was merged."
	case queue.Failed:
		return paragraphs(mention(o.By)+"**The try failed:** "+tried+".", failedChecks(t), excerpts(logs), reproduction(repoURL, t))
	}
	return mention(o.By) + "**The try gave no result:** CI did not finish " +
		resultNames(t, queue.OutcomeMissing, queue.OutcomeCancelled, queue.OutcomeSkipped) + " for " + tried + "."
}

// TryObstacle answers a /try that could not start.
func TryObstacle(o queue.Command, base queue.Branch, why queue.Obstacle) string {
	fact, _ := obstacle(why, base)
	return mention(o.By) + "**The try could not start.** " + fact
}
