package wording

import (
	"fmt"
	"strings"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// maxFolders keeps a list of folders, each with its approvers, inside GitHub's limit on a comment.
const maxFolders = 8

// unapproved says which folders need whom.
func unapproved(folders []queue.Folder) (fact, advice string) {
	if len(folders) == 0 {
		return "The files that it changes could not be listed, so its owners are unknown.", "Rebase it, or split it if it is huge."
	}
	var facts []string
	var owned, broken, unowned bool
	for _, f := range folders[:min(len(folders), maxFolders)] {
		name := text.Code(text.Cut(f.Path, 200) + "/")
		if f.Path == "." {
			name = "The root folder"
		}
		switch {
		case f.Broken != "":
			broken, facts = true, append(facts, name+" has no approvers while its OWNERS are broken: "+text.Code(text.Cut(f.Broken, 500))+".")
		case len(f.Approvers) == 0:
			unowned, facts = true, append(facts, name+" has files for which no OWNERS file names an approver.")
		default:
			who := text.List(f.Approvers, func(l queue.Login) string { return text.Code(text.Cut(string(l), 50)) })
			if len(f.Approvers) > 1 {
				who = "one of " + who
			}
			owned, facts = true, append(facts, name+" needs the approval of "+who+".")
		}
	}
	if more := len(folders) - maxFolders; more > 0 {
		facts = append(facts, fmt.Sprintf("It lacks approval in %s.", text.Count(more, "more folder")))
	}
	var advices []string
	if owned {
		advices = append(advices, "An approver can comment `/approve`.")
	}
	if broken {
		advices = append(advices, "A pull request that mends that file can merge once an admin comments `/approve` after its last push.")
	}
	if unowned {
		advices = append(advices, "An admin can approve such files with `/approve` after the last push.")
	}
	return strings.Join(facts, " "), strings.Join(advices, " ")
}

// workflowReason says why a command of the Kubernetes workflow was refused, or nothing if the usual words fit.
func workflowReason(o queue.Command, v queue.Verdict) string {
	items, word := text.Codes(strings.Fields(o.Arg)), command.Name(o.Word())
	switch o.Denial {
	case queue.OwnWork:
		return "authors cannot agree to merge their own work. Ask a reviewer for `/lgtm`."
	case queue.NotApprover:
		return "no OWNERS file on " + text.Code(string(v.Pull.Base)) + " names you as an approver of a file that this changes."
	case queue.OthersHold:
		return "someone else put this on hold. They can lift it, as can another reviewer."
	case queue.NoSuchLabel:
		return "this repository does not have " + items + " among its labels."
	case queue.GuardedLabel:
		return "the queue's config gives " + items + " a meaning, so it is for someone with write access to set by hand."
	case queue.CannotAsk:
		return "GitHub does not accept " + items + " for that. An assignee must be a collaborator or have commented here; " +
			"a reviewer must be a collaborator other than the author."
	case queue.TooMany:
		return fmt.Sprintf("one comment may name at most %d labels and people.", queue.MaxRequests)
	case queue.NoSuchBranch:
		return "this repository has no branch " + items + "."
	case queue.NotMerged:
		return "this pull request was closed without being merged."
	case queue.HasNote:
		return "the description has a release note. Empty its block, or write `NONE` there."
	case queue.NeedsNote:
		return "a pull request labelled " + text.Code(string(queue.DeprecationLabel)) + " must have a release note."
	case queue.NotAllowed:
		if word == command.ReleaseNoteNone {
			return "it is for this pull request's author and its reviewers, who include everyone with write access."
		}
		if word == command.LGTM || word == command.Hold || v.Reviewed && word == command.Merge {
			return "it is for people with write access and, where OWNERS files apply, the reviewers and approvers of a changed file."
		}
	case queue.BadArgument:
		switch {
		case word == command.CherryPick:
			return "it takes the name of one branch other than this pull request's base, as in `/cherry-pick release-1.2`."
		case word == command.Approve:
			return "it takes `cancel` or nothing."
		case command.AboutLabels(word):
			return "it needs the name of a label."
		}
	}
	return ""
}
