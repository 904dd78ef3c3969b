package wording

import (
	"fmt"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// maxFolders keeps a list of folders, each with its approvers, inside GitHub's limit on a comment.
const maxFolders = 8

// unapproved says which folders need whom.
func unapproved(folders []queue.Folder) (fact, advice string) {
	if len(folders) == 0 {
		return "The files that it changes could not be listed, so its owners are unknown.",
			"Rebase it, or split it if it is huge."
	}
	var facts []string
	var owned, broken, unowned string // advice
	for _, f := range folders[:min(len(folders), maxFolders)] {
		name := text.Code(text.Cut(f.Path, 200) + "/")
		if f.Path == "." {
			name = "The root folder"
		}
		switch {
		case f.Broken != "":
			broken = "A pull request that mends that file can merge " +
				"once an admin comments `/approve` after its last push."
			facts = append(facts, name+" has no approvers while its OWNERS are broken: "+text.Quote(f.Broken, 500)+".")
		case len(f.Approvers) == 0:
			unowned = "An admin can approve such files with `/approve` after the last push."
			facts = append(facts, name+" has files for which no OWNERS file names an approver.")
		default:
			who := text.List(f.Approvers, func(l queue.Login) string { return text.Quote(l, 50) })
			if len(f.Approvers) > 1 {
				who = "one of " + who
			}
			owned = "An approver can comment `/approve`."
			facts = append(facts, name+" needs the approval of "+who+".")
		}
	}
	if more := len(folders) - maxFolders; more > 0 {
		facts = append(facts, fmt.Sprintf("It lacks approval in %s.", text.Count(more, "more folder")))
	}
	return sentences(facts...), sentences(owned, broken, unowned)
}

// teamUnmet says what a base's required reviewers still ask, in the Markdown of Condition.
func teamUnmet(c queue.Condition) (fact, advice string) {
	approvals := "an approval"
	if c.Need > 1 {
		approvals = text.Count(c.Need, "approval")
	}
	if len(c.Items) == 0 {
		return "It needs " + approvals + " from a team that the base's rules name.",
			"The merge box on the pull request says which team to ask."
	}
	fact = "It needs " + approvals + " from " + text.Codes(c.Items)
	if c.Have > 0 {
		fact += fmt.Sprint(", and has ", c.Have)
	}
	return fact + ".", "Ask that team to review its latest push."
}
