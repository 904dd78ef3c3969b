package command

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Dialect says which commands a base understands beside the queue's own. The zero value has none.
type Dialect struct {
	Everywhere bool          // the description is read for more than stops
	Aliases    map[Name]Name // words that stand for other commands
	Stops      []Name        // any other stop counts as /cancel, since whoever gave it does not want the merge
}

// Conversation is what has been said and done on a pull request.
type Conversation struct {
	Pull     queue.PullRequest
	Now      time.Time
	Rights   Rights
	Dialect  Dialect
	Commands []queue.Command // oldest first
	own      []OwnComment
	answers  map[queue.Login][]stored.CommentMarker // by the Key of who gave the command
}

// Read finds the queue's own comments on a pull request, everyone's commands, and which of those have an answer.
func Read(pr queue.PullRequest, now time.Time, r Rights, d Dialect) Conversation {
	c := Conversation{Pull: pr, Now: now, Rights: r, Dialect: d}
	c.Commands, c.own = In(pr, d.Everywhere), ownComments(pr, r)
	c.answers = answersByPerson(c.own, c.Commands)
	// An answer names only a text and a word, and one to /lgtm must not silence a /lgtm cancel in the same text.
	ambiguous := map[stored.CommentMarker]bool{}
	for _, cmd := range c.Commands {
		if cmd.Edited || !Stops(cmd) {
			ambiguous[stored.AnswerTo(cmd)] = true
		}
	}
	for i, cmd := range c.Commands {
		answer := stored.AnswerTo(cmd)
		cmd.Answered = c.Answered(answer) && (!Stops(cmd) || !ambiguous[answer])
		if Stops(cmd) && cmd.Name != Cancel && cmd.Name != Delegate && !slices.Contains(d.Stops, cmd.Name) {
			cmd.Name, cmd.Alias = Cancel, cmd.Name
		} else if name, ok := d.Aliases[cmd.Name]; ok {
			cmd.Name, cmd.Alias = name, cmd.Name
		}
		c.Commands[i] = cmd
	}
	return c
}

// In lists the commands on a pull request, oldest first: those in its comments and reviews, the stops in its
// description and, if asked, all else there. The queue's own comments hold none, and a dismissed review only its stops
// and its /merge, which is void unless it is kept. A stop in an edited text is listed again at the time of the edit,
// which may have put it there.
func In(pr queue.PullRequest, everywhere bool) (all []queue.Command) {
	read := func(in queue.Place, text queue.Comment, commit queue.SHA, onlyStops, keepsMerge bool) {
		if _, marked := stored.ReadCommentMarker(text.Body); marked {
			return
		}
		for _, found := range parseOnce(text.Body) {
			c := found.Command
			explained := in == queue.InDescription && found.midSentence // by a template, perhaps
			dismissedMerge := onlyStops && in == queue.InReview && c.Name == Merge
			if explained || onlyStops && !Stops(c) && !dismissedMerge {
				continue
			}
			c.Void = dismissedMerge && !keepsMerge
			c.In, c.Comment, c.Commit, c.By, c.At = in, text.ID, commit, text.Author, text.At
			c.Edited = !text.Edited.IsZero() || in == queue.InDescription && pr.BodyEdited
			all = append(all, c)
			if Stops(c) && text.Edited.After(text.At) {
				c.At = text.Edited
				all = append(all, c)
			}
		}
	}
	description := queue.Comment{Author: pr.Author, Body: pr.Body, At: pr.Created, Edited: pr.Edited}
	read(queue.InDescription, description, "", !everywhere, false)
	for _, r := range pr.AllReviews {
		read(queue.InReview, r.Comment, r.Commit, r.State == queue.Dismissed, r.KeepsMerge)
	}
	for _, comment := range pr.Comments {
		read(queue.InComment, comment, "", false, false)
	}
	return oldestFirst(all)
}

func oldestFirst(all []queue.Command) []queue.Command {
	slices.SortStableFunc(all, func(a, b queue.Command) int { return a.At.Compare(b.At) })
	return all
}

// With adds the commands that something other than a text implies.
func (c Conversation) With(implied ...queue.Command) Conversation {
	if len(implied) > 0 {
		c.Commands = oldestFirst(slices.Concat(c.Commands, queue.Map(implied, func(cmd queue.Command) queue.Command {
			cmd.Answered = !Stops(cmd) && c.Answered(stored.AnswerTo(cmd))
			return cmd
		})))
	}
	return c
}

// Window is how long a command waits for a run. An older one still counts as consent or as a stop, but starts nothing.
const Window = 7 * 24 * time.Hour

// Recent reports whether a command was given within the Window.
func (c Conversation) Recent(cmd queue.Command) bool { return c.Now.Sub(cmd.At) < Window }

// LastEvent is zero if there is none. Events that concern no label have the empty one.
func (c Conversation) LastEvent(kind queue.EventKind, label queue.Label) queue.Event {
	for _, e := range slices.Backward(c.Pull.Events) {
		if e.Kind == kind && e.Label.Is(label) {
			return e
		}
	}
	return queue.Event{}
}

// Before is the conversation just before a time: without the later commands and reviews' texts, and with what the later
// events changed put back. The list of events stays whole.
func (c Conversation) Before(t time.Time) Conversation {
	pr := &c.Pull
	c.Now = t.Add(-time.Nanosecond)
	c.Commands = slices.DeleteFunc(slices.Clone(c.Commands), func(cmd queue.Command) bool { return !cmd.At.Before(t) })
	later := func(r queue.SubmittedReview) bool { return !r.At.Before(t) }
	pr.AllReviews, pr.Labels = slices.DeleteFunc(slices.Clone(pr.AllReviews), later), slices.Clone(pr.Labels)
	var demilestoned time.Time
	for _, e := range slices.Backward(pr.Events) {
		switch {
		case e.At.Before(t):
		case e.Kind == queue.Labeled:
			pr.Labels = slices.DeleteFunc(pr.Labels, e.Label.Is)
		case e.Kind == queue.Unlabeled:
			pr.Labels = append(pr.Labels, e.Label)
		case e.Kind == queue.ReadyForReview:
			pr.Draft = true
		case e.Kind == queue.Renamed:
			pr.Title = e.Title
		case e.Kind == queue.Demilestoned:
			pr.Milestone, demilestoned = &queue.Milestone{Title: e.Title}, e.At
		case e.Kind == queue.Milestoned && !e.At.Equal(demilestoned): // a change is two events, in either order
			pr.Milestone = nil
		}
	}
	return c
}
