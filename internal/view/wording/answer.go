package wording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// Mentions notifies some accounts, at the start of a comment.
func Mentions(all []queue.Login) string { return strings.Join(queue.Map(all, text.Mention), "") }

// Notice is the new comment that asks someone to act.
func Notice(to []queue.Login, repoURL string, q queue.BaseQueue, v queue.Verdict) string {
	if v.State.InQueue() {
		q.Pause = nil
		return Mentions(to) + "**The queue is held up.** " + Stall(q)
	}
	return Mentions(to) + Comment(repoURL, q, v)
}

// StatusAnswer answers /status.
func StatusAnswer(c queue.Command, repoURL string, q queue.BaseQueue, v queue.Verdict) string {
	var more string
	switch queued := queue.Filter(q.Verdicts, func(v queue.Verdict) bool { return v.State.InQueue() }); {
	case v.State.InQueue():
		more = fmt.Sprintf("It is number %d of %d in line.", v.Place, len(queued))
	case v.State != queue.Blocked:
		v.Conditions = queue.Filter(v.Conditions, func(c queue.Condition) bool { return !lacksConsent(v, c) })
		if unmet := unmetLines(v); len(unmet) > 0 {
			more = text.Paragraphs("Also in the way:", strings.Join(unmet, "\n"))
		}
	}
	unserved := slices.ContainsFunc(v.Unmet(), func(c queue.Condition) bool { return c.Kind == queue.BaseServed })
	if !v.State.InQueue() && !unserved {
		more = text.Paragraphs(more, Stall(q), Closure(q.Base, q.Closure))
	}
	return text.Paragraphs(text.Mention(c.By)+Comment(repoURL, q, v), more)
}

// Delegation confirms a /delegate.
func Delegation(c queue.Command, pr queue.PullRequest) string {
	return text.Mention(pr.Author) + text.Code(c.By) + " lets you comment `/merge` on this pull request for seven " +
		"days, even after more pushes. It still needs its approvals. This does not cover new changes under " +
		"`.github/`, and it ends with a change of base branch or `/delegate cancel`."
}

// TurningOff goes with the queue's turning auto-merge off under a person's account.
const TurningOff = "The merge queue turns auto-merge off, so that GitHub does not merge this out of turn. " +
	"That does not count as `/cancel`."

// Labelling goes with the queue's adding its label under the account of a person or a trusted bot.
func Labelling(label queue.Label) string {
	return "The merge queue adds " + text.Code(label) + ", since someone has asked to merge this."
}

// Unlabelling goes with the queue's taking its label off a stacked pull request under a person's account.
func Unlabelling(label queue.Label) string {
	return "The merge queue takes " + text.Code(label) + " off, since the request to merge this was taken back."
}

// Lapsing goes with the queue's taking its label off, where nobody is owed a notice of that.
func Lapsing(label queue.Label) string {
	return "The merge queue takes " + text.Code(label) + " off, since the request to merge this no longer holds."
}

// Retargeting goes with the queue's changing a base under a person's account.
func Retargeting(to queue.Branch) string {
	return "The merge queue changes the base branch to " + text.Code(to) + ", as part of merging this stack."
}

// Help answers /help with the commands that the base takes. button says that GitHub's auto-merge queues too.
func Help(c queue.Command, v queue.Verdict, s config.Settings, button bool) string {
	type row struct {
		shown               bool
		command, does, whom string
	}
	const writers, anyone = "Write access", "Anyone"
	rows := queue.Filter([]row{
		{s.ChatCommands, "`/lgtm`, `/lgtm cancel`", "Queues it as it is now, or takes that back", "Reviewers"},
		{!s.ChatCommands, "`/merge`", "Queues it as it is now. Needed again after a push", writers},
		{true, "`/merge stack`", "Queues it, and those that it is based on", writers},
		{true, "`/merge alone`", "Queues it to be tested by itself", writers},
		{true, "`/cancel`", "Takes it out of the queue", "Write access, or its author"},
		{true, "`/retry`", "Tests it again after the queue has ejected it or set it aside", writers},
		{true, "`/try`", "Tests it on top of its base branch, and merges nothing", writers},
		{!s.ChatCommands, "`/delegate`, `/delegate cancel`", "Lets its author `/merge` for seven days", writers},
		{s.ChatCommands || s.Owners, "`/approve`, `/approve cancel`", "Approves the files that it changes",
			"Approvers"},
		{s.ChatCommands, "`/hold`, `/hold cancel`", "Keeps it from merging", "Reviewers, or its author"},
		{s.ChatCommands, "`/assign`, `/cc`, `/kind`, `/sig`, `/area`, `/priority`", "Sets people and labels", anyone},
		{s.ReleaseNotes, "`/release-note-none`", "Says that it needs no release note", "Reviewers, or its author"},
		{s.CherryPicks, "`/cherry-pick BRANCH`", "Copies it to that branch once it has merged", writers},
		{true, "`/status`", "Says where it stands", anyone},
	}, func(r row) bool { return r.shown })
	table := text.Table([]string{"Command", "What it does", "Who"}, rows,
		func(r row) []string { return []string{r.command, r.does, r.whom} })
	var ways []string
	if !s.ChatCommands {
		ways = append(ways, "adding the label "+text.Code(v.Label))
	}
	if button {
		ways = append(ways, "turning auto-merge on")
	}
	if s.AutoQueue {
		ways = append(ways, "approving it")
	}
	var others string
	if len(ways) > 0 {
		others = "Someone with write access also queues it by " + strings.Join(ways, ", or by ") + "."
	}
	return text.Paragraphs(text.Mention(c.By)+"Put a command on a line of its own, in a comment or a review.", table,
		sentences(others, "A line `Depends-On: #123` or `Merge-After: 2030-01-31` in the description holds it back."))
}
