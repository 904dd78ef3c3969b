package command

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/mark"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// Given is a command as someone gave it on a pull request.
type Given struct {
	Command
	Order    queue.Order // who gave it, where and when
	Edited   bool
	Commit   queue.SHA // that its review is of
	Answered bool      // the caller's to set
}

// In lists the commands in a pull request's comments and, if asked, in its description and reviews,
// oldest first. The queue's own comments and dismissed reviews hold none.
func In(pr queue.PullRequest, everywhere bool) []Given {
	var all []Given
	read := func(in queue.Place, text queue.Comment, edited bool, commit queue.SHA) {
		if _, marked := mark.ReadComment(text.Body); marked {
			return
		}
		for _, c := range Parse(text.Body) {
			all = append(all, Given{Command: c, Edited: edited, Commit: commit,
				Order: queue.Order{Command: string(c.Name), In: in, Comment: text.ID, By: text.Author, At: text.At}})
		}
	}
	if everywhere {
		read(queue.InDescription, queue.Comment{Author: pr.Author, Body: pr.Body, At: pr.Created}, pr.BodyEdited, "")
		for _, r := range pr.Remarks {
			if r.State != queue.Dismissed {
				read(queue.InReview, r.Comment, !r.Edited.IsZero(), r.Commit)
			}
		}
	}
	for _, comment := range pr.Comments {
		read(queue.InComment, comment, !comment.Edited.IsZero(), "")
	}
	slices.SortStableFunc(all, func(a, b Given) int { return a.Order.At.Compare(b.Order.At) })
	return all
}
