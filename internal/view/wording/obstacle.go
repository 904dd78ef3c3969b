package wording

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// Obstacle says why a pull request is set aside and what to do, in the Markdown of Condition.
func Obstacle(v queue.Verdict) (fact, advice string) {
	fact, advice = obstacle(*v.Obstacle, v.Pull.Trunk())
	switch base := text.Code(v.Pull.Trunk()); {
	case v.Obstacle.Kind == queue.Reverted:
		advice = "If that is not meant, close it, or rebase it without those commits. Otherwise it has to be queued " +
			"again. " + askForConsent(v)
	case v.Obstacle.Kind == queue.ConflictsWithBase && v.Method != queue.Rebase:
		advice = "Merge " + base + " into it or rebase it, resolve the conflicts, and push."
	}
	return fact, advice
}

// afterFix warns whoever is advised to push that this alone will not bring the pull request back.
// A trusted bot's own push does.
func afterFix(v queue.Verdict) string {
	notByPush := []queue.ObstacleKind{queue.Reverted, queue.LandingRefused, queue.PushRefused, queue.ContainsUnlanded}
	if v.Obstacle.Kind.OfSetup() || slices.Contains(notByPush, v.Obstacle.Kind) || v.TrustedBot {
		return ""
	}
	return "After a push it needs a new " + text.Code(consentCommand(v)) + "."
}

func obstacle(o queue.Obstacle, branch queue.Branch) (fact, advice string) {
	base, detail := text.Code(branch), text.Quote(o.Detail, 1000)
	const again = " The queue will try again by itself, or at once if someone with write access comments `/retry`."
	const afterTimeout = "That is usually temporary. If it lasts, a maintainer can run the queue as an App with the " +
		"`workflows` permission."
	if fact, advice := ciObstacle(o, base); o.Kind.OfSetup() {
		return fact + " This pull request is not at fault.", advice
	} else if fact != "" {
		return fact, advice
	}
	switch o.Kind {
	case queue.ConflictsWithBase:
		return "It conflicts with " + base + " in " + text.Codes(o.Files) + ".",
			"Rebase it onto " + base + ", resolve the conflicts, and push."
	case queue.ChangesNothing:
		return "Merging it would change nothing in " + base + ".", "Close it, or push what is missing."
	case queue.BreaksConfig:
		advice = "Fix that and push."
		if slices.Contains(o.Files, config.Path) {
			advice += " `submit-queue validate` checks the config."
		}
		return "It would break " + text.Codes(o.Files) + ", which the queue depends on: " + detail, advice
	case queue.Reverted:
		return "It has commits that were merged into " + base + " before and then reverted, wholly or in part. " +
			"Merging it would bring them back, and nobody is known to have agreed to that since.", ""
	case queue.ContainsUnlanded:
		others := text.Agree(len(o.With), "that pull request", "those pull requests")
		return "It contains the commits of " + text.Numbers(o.With) +
				", which would merge with it and cannot merge yet.",
			"Queue or close " + others + ", or take the commits out of this one."
	case queue.PushRefused:
		fact, advice = "GitHub refused the push of the queue's test branch for it: "+detail,
			"If that is about its commits, fix them and push. Otherwise ask a maintainer."
		if queue.WorkflowTimeout(o.Detail) {
			advice = afterTimeout
		} else if strings.Contains(strings.ToLower(o.Detail), "workflow") {
			advice = "To push a change to a workflow file, the queue's token needs the `workflows` permission, which " +
				"`GITHUB_TOKEN` cannot have. A maintainer can give the queue a token that has it, " +
				"or merge this one by hand."
		}
		return fact, advice + again
	case queue.LandingRefused:
		if len(o.With) > 0 {
			ahead := text.Numbers(o.With)
			return "It passed together with " + ahead + ", which GitHub refused to merge into " + base + ": " + detail,
				"The queue will try again by itself, and goes on without " + ahead + " if nothing else is in the way."
		}
		advice = "A maintainer can run `submit-queue doctor` to see which rule is in the way."
		if queue.WorkflowTimeout(o.Detail) {
			advice = afterTimeout
		}
		return "It passed, but GitHub refused to merge it into " + base + ": " + detail, advice + again
	}
	// The detail has the remedy, which differs with the cause.
	return "It cannot be merged into " + base + ": " + detail, "Fix that and push."
}

// NoChecks explains why the queue will not run without a required check.
func NoChecks(base queue.Branch, seen []string) string {
	return "nothing is required to pass on " + text.Code(base) + ", so nothing would be tested. " +
		"Set `workflows` or `checks`, or require checks in the branch's rules. " + Seen(seen)
}
