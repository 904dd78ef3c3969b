package decide

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/decide/gate"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file finds commands among the repository's comments. They only say which pull requests to read.

// CommentsSince is the time of the oldest comment that a cycle has to read.
func (r *Run) CommentsSince(now time.Time) time.Time {
	if r.memory.commentsRead.IsZero() {
		return CommandsSince(now)
	}
	return r.memory.commentsRead.Add(-updateLag)
}

// EnoughComments reports whether a cycle stops after so many pages, of a hundred each. Anyone can fill them.
func (r *Run) EnoughComments(pages int, q queue.Quota) bool {
	const least, most = 2, 50
	return pages >= share(r.spare(Outsiders, q).Requests, least, most)
}

// SeeComment keeps a comment if it is the queue's, or may hold a command.
func (r *Run) SeeComment(n queue.Number, c queue.Comment) {
	kept := slices.DeleteFunc(r.memory.comments[n], func(old queue.Comment) bool { return old.ID == c.ID })
	_, marked := stored.ReadCommentMarker(c.Body)
	if marked || len(commandsOf(c)) > 0 {
		r.memory.comments[n] = append(kept, c)
	} else if len(kept) < len(r.memory.comments[n]) {
		r.memory.comments[n] = kept
	}
}

// SawComments ends a reading that began at some time. If it stopped short, a command may lie buried.
func (r *Run) SawComments(began time.Time, short bool) {
	r.memory.commentsRead, r.memory.buried = began, r.memory.buried || short
}

// sighting is a sign that a pull request may have work.
type sighting struct {
	pull queue.Number
	by   queue.Login
	at   time.Time
	open bool // the pull request is known to be
}

// commanded lists, newest first, the commands that may be waiting: those with no answer, on a pull request that is not
// known to be closed.
func (r *Repo) commanded(run *Run, now time.Time) (all []sighting) {
	since, states := CommandsSince(now), map[queue.Number]queue.PullState{}
	for _, pr := range slices.Concat(r.Recent.Pulls, r.Open.Pulls) {
		states[pr.Number] = pr.State
	}
	kube, allOpenKnown := r.watchesAll(), r.Open.Reach(since)
	for _, n := range slices.Sorted(maps.Keys(run.memory.comments)) {
		comments, open := run.memory.comments[n], states[n] == queue.PullOpen
		answered, landed := r.answeredIn(comments)
		closed := !open && (states[n] != "" || allOpenKnown || landed)
		for _, c := range comments {
			switch {
			case !c.At.After(since):
			case closed && (!r.CherryPicks() || !slices.ContainsFunc(commandsOf(c), isPick)):
			case answered[c.ID] >= len(commandsOf(c)):
			case kube || gate.Commands(c.Body):
				all = append(all, sighting{n, c.Author, c.At, open || !landed && !closed && !kube})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b sighting) int { return cmp.Compare(b.at.Unix(), a.at.Unix()) })
	return all
}

func commandsOf(c queue.Comment) []queue.Command {
	return command.In(queue.PullRequest{Comments: []queue.Comment{c}}, false)
}

func isPick(c queue.Command) bool { return c.Name == command.CherryPick }

// answeredIn counts the queue's answers to each of some comments, and says whether it has called them landed.
func (r *Repo) answeredIn(comments []queue.Comment) (answers map[queue.CommentID]int, landed bool) {
	answers = map[queue.CommentID]int{}
	for _, c := range comments {
		if m, _ := stored.ReadCommentMarker(c.Body); c.Author.Is(r.Self) {
			answers[m.To]++
			landed = landed || m.Kind == stored.StatusComment && m.Head != ""
		}
	}
	return answers, landed
}

// Commanders lists the people to look up before Select, where there are more commands than a cycle reads unasked. A
// writer's are then read, and the others' wait.
func (r *Repo) Commanders(run *Run, now time.Time) queue.People {
	commanded := queue.Filter(r.commanded(run, now), func(c sighting) bool { return c.open && !c.by.Bot() })
	pulls := queue.Unique(queue.Map(commanded, func(c sighting) queue.Number { return c.pull }))
	if run.StatusOnly || len(pulls) <= r.mostOthers(run)*2/3 {
		return queue.People{}
	}
	return run.ration(r.Quota, nil, queue.Map(commanded, func(c sighting) queue.Login { return c.by }))
}
