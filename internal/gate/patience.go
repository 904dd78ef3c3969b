package gate

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/command"
	"github.com/submitqueue/submit-queue/internal/mark"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// patience is how many answers someone without rights gets on one pull request. Anyone can comment,
// and each answer is one of the hour's few writes.
const patience = 3

// answersTo lists the answers that someone has had.
func (c Case) answersTo(who queue.Login) (answers []mark.Comment) {
	for _, n := range c.notes {
		if n.Mark.Kind == mark.Answer && slices.ContainsFunc(c.given, func(g command.Given) bool {
			return g.Order.By.Key() == who.Key() && g.Order.In == n.Mark.In && g.Order.Comment == n.Mark.To
		}) {
			answers = append(answers, n.Mark)
		}
	}
	return answers
}

// worthAnswering drops the refusals that have an answer, and those that would go past the queue's patience.
func (c Case) worthAnswering(refused []queue.Order) []queue.Order {
	had := map[queue.Login][]mark.Comment{}
	return slices.DeleteFunc(slices.Clone(refused), func(o queue.Order) bool {
		who, answer := o.By.Key(), mark.AnswerTo(o)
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
