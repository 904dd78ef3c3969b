package command

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// OwnComment is one of the queue's own comments.
type OwnComment struct {
	queue.Comment
	Marker stored.CommentMarker
}

// ownComments allows that the queue has run as another account before, though never as a person who cannot push.
func ownComments(pr queue.PullRequest, r Rights) (own []OwnComment) {
	for _, c := range pr.Comments {
		m, marked := stored.ReadCommentMarker(c.Body)
		if marked && (c.Author.Is(r.Self) || c.Author.Bot() || r.May(c.Author, Push)) {
			own = append(own, OwnComment{c, m})
		}
	}
	return own
}

// OwnComments lists the queue's comments, oldest first.
func (c Conversation) OwnComments() []OwnComment { return c.own }

// OwnComment finds the queue's newest comment of a kind.
func (c Conversation) OwnComment(kind stored.CommentKind) (OwnComment, bool) {
	for _, own := range slices.Backward(c.own) {
		if own.Marker.Kind == kind {
			return own, true
		}
	}
	return OwnComment{}, false
}

// NotedStop is the last stop that a status comment has noted. Two runs at once can each post one.
func (c Conversation) NotedStop() (at time.Time) {
	for _, own := range c.own {
		at = queue.Latest(at, own.Marker.Stopped)
	}
	return at
}

// Answered reports whether the queue has posted this answer.
func (c Conversation) Answered(answer stored.CommentMarker) bool {
	return slices.ContainsFunc(c.own, func(own OwnComment) bool { return own.Marker == answer })
}

// maxAnswers is how many answers an outsider gets on one pull request. Anyone can comment,
// and each answer is one of the hour's few writes.
const maxAnswers = 3

// OutOfAnswers reports whether someone who is no reviewer has had all the answers that they will get.
func (c Conversation) OutOfAnswers(who queue.Login) bool {
	return !c.Rights.May(who, Review) && len(c.answersTo(who)) >= maxAnswers
}

func (c Conversation) answersTo(who queue.Login) []stored.CommentMarker { return c.answers[who.Key()] }

// answersByPerson lists the queue's answers by the Login.Key of who gave the command.
func answersByPerson(own []OwnComment, commands []queue.Command) map[queue.Login][]stored.CommentMarker {
	type text struct {
		in queue.Place
		id queue.CommentID
	}
	authors, answers := map[text]queue.Login{}, map[queue.Login][]stored.CommentMarker{}
	for _, cmd := range commands {
		authors[text{cmd.In, cmd.Comment}] = cmd.By
	}
	for _, c := range own {
		if who, ok := authors[text{c.Marker.In, c.Marker.To}]; ok && c.Marker.Kind == stored.AnswerComment {
			answers[who.Key()] = append(answers[who.Key()], c.Marker)
		}
	}
	return answers
}

// WorthAnswering drops the commands that have an answer, and those whose answer would be one too many for an outsider.
func (c Conversation) WorthAnswering(commands []queue.Command) (worth []queue.Command) {
	had := map[queue.Login][]stored.CommentMarker{}
	for _, cmd := range commands {
		who, answer := cmd.By.Key(), stored.AnswerTo(cmd)
		if _, counted := had[who]; !counted {
			had[who] = slices.Clip(c.answersTo(who))
		}
		switch {
		case c.Answered(answer):
		case c.Rights.May(who, Review), slices.Contains(had[who], answer):
			worth = append(worth, cmd)
		case len(had[who]) < maxAnswers:
			worth, had[who] = append(worth, cmd), append(had[who], answer)
		}
	}
	return worth
}
