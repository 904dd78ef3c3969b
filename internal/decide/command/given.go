package command

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Given is a command as someone gave it on a pull request.
type Given struct {
	Command
	Order    queue.Command // who gave it, where and when
	Edited   bool
	Commit   queue.SHA // that its review is of
	Answered bool      // the caller's to set
}

// In lists the commands on a pull request, oldest first: those in its comments, the stops in its reviews and
// description and, if asked, all else in those. The queue's own comments hold none, and a dismissed review
// only its stops. A stop in an edited text is listed again at the time of the edit, which may have put it there.
func In(pr queue.PullRequest, everywhere bool) []Given {
	var all []Given
	read := func(in queue.Place, text queue.Comment, commit queue.SHA, onlyStops bool) {
		if _, marked := stored.ReadCommentMarker(text.Body); marked {
			return
		}
		edited := !text.Edited.IsZero() || in == queue.InDescription && pr.BodyEdited
		for _, c := range Parse(text.Body) {
			if in == queue.InDescription && c.midSentence { // a template may explain the commands
				continue
			}
			g := Given{Command: c, Edited: edited, Commit: commit,
				Order: queue.Command{Name: string(c.Name), In: in, Comment: text.ID, By: text.Author, At: text.At}}
			if c.Stops() || !onlyStops {
				all = append(all, g)
			}
			if c.Stops() && text.Edited.After(text.At) {
				g.Order.At = text.Edited
				all = append(all, g)
			}
		}
	}
	description := queue.Comment{Author: pr.Author, Body: pr.Body, At: pr.Created, Edited: pr.Edited}
	read(queue.InDescription, description, "", !everywhere)
	for _, r := range pr.AllReviews {
		read(queue.InReview, r.Comment, r.Commit, !everywhere || r.State == queue.Dismissed)
	}
	for _, comment := range pr.Comments {
		read(queue.InComment, comment, "", false)
	}
	slices.SortStableFunc(all, func(a, b Given) int { return a.Order.At.Compare(b.Order.At) })
	return all
}
