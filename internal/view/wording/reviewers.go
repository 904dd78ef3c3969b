package wording

import (
	"fmt"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// teamUnmet says what a base's required reviewers still ask, in the Markdown of Condition.
func teamUnmet(c queue.Condition) (fact, advice string) {
	if c.Kind == queue.TeamVisible {
		return "It needs a team's approval, and the queue cannot see who is in that team.",
			"An admin can give the queue's token the organization permission `members: read`, " +
				"or take it off the bypass lists of the base's rulesets so that GitHub applies the rule."
	}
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

func teamMet(c queue.Condition) string {
	return "It has " + text.Count(c.Have, "approval") + " from " + text.Codes(c.Items) + "."
}
