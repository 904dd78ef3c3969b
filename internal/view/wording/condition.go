package wording

import (
	"fmt"
	"slices"
	"strings"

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
	return c.Kind == queue.Consented && slices.ContainsFunc(v.Unmet(), func(c queue.Condition) bool { return c.Kind == queue.HasLabels && lacksConsent(v, c) })
}

// Condition says how a condition stands and, if it is not met, what to do. Both are Markdown
// with no markup but code spans, so they read as plain text too.
func Condition(v queue.Verdict, c queue.Condition) (fact, advice string) {
	if c.Met {
		return conditionMet(v, c), ""
	}
	items := text.Codes(c.Items)
	present, absent := byPresence(v, c.Items)
	switch c.Kind {
	case queue.BaseServed:
		return "It targets " + items + ", which has no queue.", "Change its base, or add that branch under `branches` in the config."
	case queue.NotDraft:
		return "It is a draft.", "Mark it ready for review."
	case queue.NotWIP:
		return "Its title marks it as work in progress.", "Take `WIP` out of the title once it is ready."
	case queue.HasLabels:
		return sentences(about("It lacks %s.", absent), about(toBeRemoved, present)), askForLabels(v, c.Items)
	case queue.NoBlockLabel:
		fact = sentences(about("It is held by %s.", present), about(toBeAdded, absent))
		if v.Reviewed && slices.Contains(c.Items, string(queue.HoldLabel)) {
			return fact, "Whoever held it, or a reviewer, can comment `/hold cancel`."
		}
		return fact, "Remove the label once its reason is gone."
	case queue.EnoughApprovals:
		fact = fmt.Sprintf("It has %d of the %s it needs.", c.Have, text.Count(c.Need, "approval"))
		if len(c.Items) > 0 {
			fact += " " + items + " approved an earlier version."
		}
		return fact, "Ask someone with write access to review it."
	case queue.NoChangeRequest:
		return items + " asked for changes.", "They can approve it, or the review can be dismissed."
	case queue.ReviewRulesMet:
		return "GitHub does not count its reviews as enough for the base's rules.", "The merge box on the pull request says whose review is missing."
	case queue.CodeOwnersAgree:
		return "GitHub does not show it as approved, and the base needs its code owners' approval.", "Ask the code owners to review it."
	case queue.TeamApproves, queue.TeamVisible:
		return teamUnmet(c)
	case queue.ThreadsResolved:
		return "It has " + text.Count(c.Have, "unresolved conversation") + ".", "Resolve them."
	case queue.HeadChecksPassed:
		return "It is waiting for " + items + " to pass on its own head.", "Wait for them, or fix what failed."
	case queue.HasAnyLabel:
		fact = sentences("It needs one of these labels: "+items+".", about(toBeRemoved, present))
		return fact, "Ask whoever sets them."
	case queue.MilestoneOpen:
		if len(c.Items) == 0 {
			return "It has no milestone, and may not merge without one for now.", "A maintainer can set one."
		}
		return "Its milestone, " + items + ", may not merge for now.", "Wait for the freeze to end, or ask a maintainer for another milestone."
	case queue.OwnersApprove:
		return unapproved(c.Folders)
	case queue.HasReleaseNote:
		if len(c.Items) > 0 {
			return "Its description has no release note, and " + items + " calls for one.",
				"Add a fenced code block tagged `release-note` that holds the note."
		}
		return "Its description has no release note.", "Add a fenced code block tagged `release-note` that holds the note, or `NONE`."
	case queue.Consented:
		nobody := "Nobody with write access"
		if v.Reviewed {
			nobody = "No reviewer"
		}
		return nobody + " is known to have agreed to merge " + text.Code(v.Pull.Head.Short()) + " since it was pushed.", askForConsent(v)
	}
	return text.Code(string(c.Kind)) + " is not met.", ""
}

// A view that writes nothing judges a pull request as if its commands had been carried out, so a condition
// may go by labels that are yet to be added or removed.
const (
	toBeAdded   = "A command asks for %s, which the next run adds."
	toBeRemoved = "It has %s, which the next run takes off."
)

// byPresence sorts labels by whether the pull request really has them.
func byPresence(v queue.Verdict, labels []string) (present, absent []string) {
	for _, label := range labels {
		if queue.Label(label).In(v.Pull.Labels) {
			present = append(present, label)
		} else {
			absent = append(absent, label)
		}
	}
	return present, absent
}

// about puts labels into a sentence. Without any there is none.
func about(sentence string, labels []string) string {
	if len(labels) == 0 {
		return ""
	}
	return fmt.Sprintf(sentence, text.Codes(labels))
}

func sentences(first, second string) string { return strings.TrimSpace(first + " " + second) }

func askForLabels(v queue.Verdict, missing []string) string {
	var advice, others []string
	for _, label := range missing {
		switch {
		case label == string(v.Label):
			advice = append(advice, askForConsent(v))
		case v.Reviewed && queue.ApprovedLabel.Is(queue.Label(label)):
			advice = append(advice, "Someone with write access can comment `/approve`.")
		default:
			others = append(others, label)
		}
	}
	if len(others) > 0 {
		advice = append(advice, "Ask whoever sets "+text.Codes(others)+".")
	}
	return strings.Join(advice, " ")
}

func conditionMet(v queue.Verdict, c queue.Condition) string {
	switch c.Kind {
	case queue.BaseServed:
		return "It targets " + text.Codes(c.Items) + ", which has a queue."
	case queue.NotDraft:
		return "It is not a draft."
	case queue.NotWIP:
		return "Its title does not mark it as work in progress."
	case queue.HasLabels, queue.HasAnyLabel:
		present, absent := byPresence(v, c.Items)
		return sentences(about("It has %s.", present), about(toBeAdded, absent))
	case queue.NoBlockLabel:
		if v.Reviewed && queue.HoldLabel.In(v.Pull.Labels) {
			return about(toBeRemoved, []string{string(queue.HoldLabel)})
		}
		return "No label holds it."
	case queue.EnoughApprovals:
		return fmt.Sprintf("It has %s, and needs %d.", text.Count(c.Have, "approval"), c.Need)
	case queue.NoChangeRequest:
		return "Nobody has asked for changes."
	case queue.ReviewRulesMet:
		return "Its reviews meet the base's rules."
	case queue.CodeOwnersAgree:
		return "Its code owners have approved."
	case queue.TeamApproves:
		return teamMet(c)
	case queue.ThreadsResolved:
		return "Its conversations are resolved."
	case queue.HeadChecksPassed:
		return "Its own checks have passed."
	case queue.MilestoneOpen:
		return "No milestone holds it."
	case queue.OwnersApprove:
		return "An owner has approved each file that it changes."
	case queue.HasReleaseNote:
		return "It has a release note, or needs none."
	case queue.Consented:
		return text.Codes(c.Items) + " agreed to merge this head."
	}
	return text.Code(string(c.Kind)) + " is met."
}
