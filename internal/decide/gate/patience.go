package gate

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// patience is how many answers someone without rights gets on one pull request. Anyone can comment,
// and each answer is one of the hour's few writes.
const patience = 3

// answersTo lists the answers that someone has had.
func (c Input) answersTo(who queue.Login) (answers []stored.CommentMarker) {
	for _, n := range c.notes {
		if n.Marker.Kind == stored.AnswerComment && slices.ContainsFunc(c.given, func(g command.Given) bool {
			return g.Order.By.Key() == who.Key() && g.Order.In == n.Marker.In && g.Order.Comment == n.Marker.To
		}) {
			answers = append(answers, n.Marker)
		}
	}
	return answers
}

// worthAnswering drops the refusals that have an answer, and those that would go past the queue's patience.
func (c Input) worthAnswering(refused []queue.Command) []queue.Command {
	had := map[queue.Login][]stored.CommentMarker{}
	return slices.DeleteFunc(slices.Clone(refused), func(o queue.Command) bool {
		who, answer := o.By.Key(), stored.AnswerTo(o)
		if c.answered(answer) {
			return true
		}
		if _, counted := had[who]; !counted {
			had[who] = c.answersTo(who)
		}
		if c.reviewer(o.By) || slices.Contains(had[who], answer) {
			return false
		}
		if len(had[who]) >= patience {
			return true
		}
		had[who] = append(had[who], answer)
		return false
	})
}
