package doctor

import (
	"fmt"
	"slices"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// liftedRules names the rules that hold for no landing: a bypass lifts them, and the queue does not keep them itself.
func (b *baseExam) liftedRules() {
	for _, p := range b.Protections {
		bypass := b.bypass(p, b.Landing == queue.API)
		var lifted []string
		for _, rule := range p.Rules {
			if name := b.unenforced(rule); name != "" && !slices.Contains(lifted, name) {
				lifted = append(lifted, name)
			}
		}
		if bypass == actions.No || lifted == nil {
			continue
		}
		who := "The queue's bypass lifts"
		if bypass == actions.Maybe {
			who = "If the queue has a bypass, which this token cannot see, that lifts"
		}
		b.warn(describe(p),
			fmt.Sprintf("%s rules that the queue does not enforce on %s: %s.", who, b.Branch, quoted(lifted)),
			"If a landing must meet one, move it to a ruleset that the queue does not bypass.")
	}
}

// unenforced names a rule, or the part of one, that a landing could break, as it could any of an unknown type.
func (b *baseExam) unenforced(rule github.Rule) string {
	kept := false
	switch rule.Type {
	case "pull_request":
		if methods := rule.Parameters.Methods; len(methods) > 0 && !slices.Contains(methods, b.Method) {
			return "allowed_merge_methods"
		}
		kept = true
	case "required_status_checks":
		kept = true
	case "creation", "deletion", "non_fast_forward", "branch_name_pattern": // the queue only moves a base forward
		kept = true
	case "required_linear_history":
		kept = b.Method != queue.Merge
	case "required_signatures": // a merge brings the author's own commits
		kept = b.Landing == queue.API && b.Method == queue.Squash ||
			b.Landing == queue.FastForward && b.Method != queue.Merge && b.signs()
	}
	if kept {
		return ""
	}
	return rule.Type
}
