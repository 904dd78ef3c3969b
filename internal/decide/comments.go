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

// gist is what a run keeps of a comment that has a marker, or may hold a command.
type gist struct {
	queue.Comment                      // without its body
	marker        stored.CommentMarker // zero unless it has one
	commands      int
	queues, picks bool // one of those is the queue's own, or a cherry-pick
}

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

// SeeComment takes a comment that is new, or has been edited.
func (r *Run) SeeComment(n queue.Number, c queue.Comment) {
	g := gist{Comment: c}
	if marker, marked := stored.ReadCommentMarker(c.Body); marked {
		g.marker = marker
	} else {
		all := command.Mentioned(c.Body)
		g.commands, g.queues = len(all), slices.ContainsFunc(all, gate.Hears)
		g.picks = slices.ContainsFunc(all, func(c queue.Command) bool { return c.Name == command.CherryPick })
	}
	kept := slices.DeleteFunc(r.memory.comments[n], func(old gist) bool { return old.ID == c.ID })
	if g.Body = ""; g.commands > 0 || g.marker.Kind != "" {
		kept = append(kept, g)
	}
	r.memory.comments[n] = kept
}

// SawComments ends a reading that began at some time. If it stopped short, a command may lie buried.
func (r *Run) SawComments(began time.Time, short bool) {
	r.memory.commentsRead, r.memory.buried = began, r.memory.buried || short
}

// ownComments lists those that the queue has lately posted or edited on a pull request.
func (r *Repo) ownComments(run *Run, n queue.Number) []gist {
	return queue.Filter(run.memory.comments[n], func(g gist) bool { return g.marker.Kind != "" && g.Author.Is(r.Self) })
}

// ask is a command that may be waiting.
type ask struct {
	pull queue.Number
	by   queue.Login
	at   time.Time
	open bool // the pull request is taken to be
}

// asks lists, newest first, the commands with no answer, on a pull request that is not known to be closed.
func (r *Repo) asks(run *Run, now time.Time) (all []ask) {
	since, states := CommandsSince(now), map[queue.Number]queue.PullState{}
	for _, pr := range slices.Concat(r.Recent.Pulls, r.Open.Pulls) {
		states[pr.Number] = pr.State
	}
	kube, allOpenKnown := r.watchesAll(), r.Open.Reach(since)
	for _, n := range slices.Sorted(maps.Keys(run.memory.comments)) {
		answers, landed := map[queue.CommentID]int{}, false
		for _, own := range r.ownComments(run, n) {
			answers[own.marker.To]++
			landed = landed || own.saysLanded()
		}
		open := states[n] == queue.PullOpen
		closed := !open && (states[n] != "" || allOpenKnown || landed)
		for _, g := range run.memory.comments[n] {
			heard := g.picks && r.CherryPicks() || !closed && (kube || g.queues)
			if heard && g.At.After(since) && answers[g.ID] < g.commands {
				all = append(all, ask{n, g.Author, g.At, open || !closed && !kube})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b ask) int { return cmp.Compare(b.at.Unix(), a.at.Unix()) })
	return all
}

func (g gist) saysLanded() bool { return g.marker.Kind == stored.StatusComment && g.marker.Head != "" }

func pullsOf(asks []ask) []queue.Number {
	return queue.Unique(queue.Map(asks, func(a ask) queue.Number { return a.pull }))
}

// Commanders lists the people to look up before Select, where there are more commands than a cycle is sure to read. A
// writer's are then read, and the others' wait.
func (r *Repo) Commanders(run *Run, now time.Time) queue.People {
	asks := r.asks(run, now)
	if run.StatusOnly || len(pullsOf(asks)) <= fixedPart(r.mostOthers(run)) {
		return queue.People{}
	}
	asks = queue.Filter(asks, func(a ask) bool { return a.open && !a.by.Bot() })
	return run.ration(r.Quota, queue.People{Others: queue.Map(asks, func(a ask) queue.Login { return a.by })})
}
