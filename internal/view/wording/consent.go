package wording

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// consentCommand is what people say to queue a pull request.
func consentCommand(v queue.Verdict) string {
	if v.Reviewed {
		return "/lgtm"
	}
	return "/merge"
}

func askForConsent(v queue.Verdict) string {
	who := "Someone with write access"
	if v.Reviewed {
		who = "A reviewer other than its author"
	}
	return who + " can look at it and comment " + text.Code(consentCommand(v)) + "."
}

// lacksConsent reports whether consentCommand meets an unmet condition.
func lacksConsent(v queue.Verdict, c queue.Condition) bool {
	return c.Kind == queue.Consented || c.Kind == queue.HasLabels && slices.Contains(c.Items, string(v.Label))
}

// repeats reports whether a condition only says again that the queue's label is missing.
func repeats(v queue.Verdict, c queue.Condition) bool {
	lacksLabel := func(c queue.Condition) bool { return c.Kind == queue.HasLabels && lacksConsent(v, c) }
	return c.Kind == queue.Consented && slices.ContainsFunc(v.Unmet(), lacksLabel)
}

// lapsed reports whether a consent has ended. The queue's label is then missing only because the queue took it off.
func lapsed(v queue.Verdict) bool {
	return v.State == queue.Unconsented &&
		slices.ContainsFunc(v.Unmet(), func(c queue.Condition) bool { return c.Kind == queue.Consented })
}

// lapses say what has ended a consent, other than a plain push.
var lapses = map[queue.EventKind]string{
	queue.ForcePushed: "It was force-pushed",
	queue.Retargeted:  "Its base branch was changed",
	queue.Reopened:    "It was closed and reopened",
	queue.LinkOpened:  "A pull request below it was opened or reopened, which changes where it would merge",
}

func consentUnmet(v queue.Verdict) (fact, advice string) {
	nobody, head := "Nobody with write access", text.Code(v.Pull.Head.Short())
	if v.Reviewed {
		nobody = "No reviewer"
	}
	lapse := lapses[v.LapsedBy]
	if v.LapsedBy == queue.Retargeted && len(v.Pull.Chain.Links) > 0 {
		lapse = "Its base branch, or that of a pull request below it, was changed"
	}
	switch {
	case v.LapsedBy == queue.DroppedBelow:
		return "It has a commit that a force-push has dropped from a pull request below it, so its earlier approvals " +
				"and " + text.Code(consentCommand(v)) + " no longer count.",
			"If that commit should not merge, rebase to take it out. " + askForConsent(v)
	case lapse != "":
		fact = lapse + ". " + nobody + " is known to have agreed to merge it since."
	case v.State == queue.NotQueued:
		fact = nobody + " is known to have agreed to merge it as it is now, at " + head + "."
	default:
		fact = nobody + " is known to have agreed to merge it as it is now, at " + head +
			". An agreement from before its last push does not count."
	}
	if advice = askForConsent(v); v.State == queue.Blocked && v.Label.In(v.Pull.Labels) && !v.Reviewed && !v.OptedOut {
		advice += " While it has the label " + text.Code(v.Label) + ", their approval counts as that too."
	}
	return fact, advice
}
