// Package gatetest makes pull requests for tests, from a few words on what happened to them.
package gatetest

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Tale is what happened to one pull request of alice's. alice, bob and carol can push, mallory cannot,
// and the queue is app[bot].
type Tale struct {
	Pull    queue.PullRequest
	Now     time.Time
	Self    queue.Login
	Writers map[queue.Login]bool
	Pushes  []queue.Push // newest first; nil if nobody has looked them up
	Hidden  bool         // GitHub does not show the pushes
	comment queue.CommentID
}

// Minute is the time of a step.
func Minute(n int) time.Time { return time.Date(2026, 3, 1, 0, n, 0, 0, time.UTC) }

// Head is the head after so many pushes: aaaaaaa…, bbbbbbb… and so on.
func Head(pushes int) queue.SHA { return queue.SHA(strings.Repeat(string(rune('a'+pushes)), 40)) }

// New is a tale before its first step.
func New() Tale {
	return Tale{
		Self: "app[bot]", Writers: map[queue.Login]bool{"alice": true, "bob": true, "carol": true, "mallory": false},
		Pull: queue.PullRequest{Number: 1, Author: "alice", State: queue.PullOpen, Base: "main", Head: Head(0)},
	}
}

// Play takes steps such as "bob approves; bob labels go". Step n happens in minute n, unless it starts with "and",
// which keeps it in the same second as the one before.
func (s *Tale) Play(t *testing.T, steps string) {
	t.Helper()
	s.Now = Minute(0)
	s.Pushes = []queue.Push{{Actor: s.Pull.Author, After: s.Pull.Head, At: s.Now}}
	for i, step := range strings.Split(steps, ";") {
		step, tied := strings.CutPrefix(strings.TrimSpace(step), "and ")
		if !tied {
			s.Now = queue.Latest(s.Now.Add(time.Minute), Minute(i+1))
		}
		words := append(strings.SplitN(step, " ", 3), "", "")
		if who := queue.Login(words[0]); !s.review(who, words[1], words[2]) && !s.do(who, words[1], words[2]) {
			t.Fatalf("%q is no step", step)
		}
	}
	s.Now = s.Now.Add(time.Minute)
}

func (s *Tale) happen(e queue.Event) {
	e.At = s.Now
	s.Pull.Events = append(s.Pull.Events, e)
}

func (s *Tale) say(who queue.Login, text string) {
	s.comment++
	s.Pull.Comments = append(s.Pull.Comments, queue.Comment{ID: s.comment, Author: who, Body: text, At: s.Now})
}

// report replaces a status, as GitHub does.
func (s *Tale) report(status queue.Signal) {
	status.Source, status.At = queue.FromStatus, s.Now
	s.Pull.Signals = slices.DeleteFunc(s.Pull.Signals, func(old queue.Signal) bool { return old.Name == status.Name })
	s.Pull.Signals = append(s.Pull.Signals, status)
}

func (s *Tale) review(who queue.Login, verb, what string) bool {
	forget := func(who queue.Login) {
		s.Pull.Reviews = slices.DeleteFunc(s.Pull.Reviews, func(r queue.Review) bool { return r.Author == who })
	}
	switch verb {
	case "approves", "objects":
		r := queue.Review{Author: who, Approves: verb == "approves", Writer: s.Writers[who],
			Commit: s.Pull.Head, At: s.Now}
		forget(who)
		s.Pull.Reviews, s.Pull.PastReviews = append(s.Pull.Reviews, r), append(s.Pull.PastReviews, r)
		state := map[bool]queue.ReviewState{true: queue.Approving, false: queue.Objecting}[r.Approves]
		s.Pull.AllReviews = append(s.Pull.AllReviews,
			queue.SubmittedReview{Comment: queue.Comment{Author: who, At: s.Now}, State: state, Commit: r.Commit})
	case "dismisses":
		forget(queue.Login(what))
		for i, r := range slices.Backward(s.Pull.PastReviews) {
			if r.Author == queue.Login(what) {
				s.Pull.PastReviews[i].Dismissed, s.Pull.PastReviews[i].Approves = s.Now, false
				s.Pull.PastReviews[i].Dismissal = queue.Dismissal{By: who, Approval: r.Approves}
				break
			}
		}
	case "moves-reviews":
		for i := range s.Pull.Reviews {
			s.Pull.Reviews[i].Commit = s.Pull.Head
		}
	case "decides":
		s.Pull.ReviewDecision = what
	case "opens-thread":
		s.Pull.OpenThreads++
	case "resolves-thread":
		s.Pull.OpenThreads--
	default:
		return false
	}
	return true
}

func (s *Tale) do(who queue.Login, verb, what string) bool {
	pr, label := &s.Pull, queue.Label(what)
	switch verb {
	case "labels":
		pr.Labels = append(pr.Labels, label)
		s.happen(queue.Event{Kind: queue.Labeled, Actor: who, Label: label})
	case "unlabels":
		pr.Labels = slices.DeleteFunc(pr.Labels, label.Is)
		s.happen(queue.Event{Kind: queue.Unlabeled, Actor: who, Label: label})
	case "says":
		s.say(who, what)
	case "edits-comment":
		pr.Comments[len(pr.Comments)-1].Edited = s.Now
	case "force-pushes":
		s.happen(queue.Event{Kind: queue.ForcePushed, Actor: who})
		fallthrough
	case "pushes":
		pr.Head, pr.Signals = Head(len(s.Pushes)), nil
		s.Pushes = slices.Insert(s.Pushes, 0, queue.Push{Actor: who, After: pr.Head, At: s.Now})
	case "restores": // the same head, by way of another
		s.happen(queue.Event{Kind: queue.ForcePushed, Actor: who})
		s.Pushes = slices.Insert(s.Pushes, 0, queue.Push{Actor: who, After: pr.Head, At: s.Now})
	case "retargets":
		s.happen(queue.Event{Kind: queue.Retargeted})
	case "turns-on", "turns-off": // auto-merge; GitHub turns it off of its own accord
		kind := map[string]queue.EventKind{"turns-on": queue.AutoMergeEnabled, "turns-off": queue.AutoMergeDisabled}[verb]
		pr.AutoMerge = kind == queue.AutoMergeEnabled
		s.happen(queue.Event{Kind: kind, Actor: who, Automatic: what == "automatically"})
	case "notes": // that it is about to undo what was done at a step
		kind, number, _ := strings.Cut(what, " ")
		step, _ := strconv.Atoi(number)
		at := Minute(step)
		notes := map[string]stored.Notes{"lapsed": {Lapsed: at, Noted: s.Now}, "stopped": {Stopped: at}}[kind]
		marker := stored.CommentMarker{Kind: stored.StatusComment, Notes: notes}
		if kind == "button" {
			marker = stored.TurningOff(at)
		}
		s.say(who, marker.On("Noted."))
	case "opens-link":
		s.happen(queue.Event{Kind: queue.LinkOpened})
	case "leaves":
		s.Writers[who] = false
	case "closes":
		pr.State = queue.PullClosed
	case "reopens":
		pr.State = queue.PullOpen
		s.happen(queue.Event{Kind: queue.Reopened})
	case "drafts":
		pr.Draft = true
	case "undrafts":
		pr.Draft = false
		s.happen(queue.Event{Kind: queue.ReadyForReview})
	case "renames":
		s.happen(queue.Event{Kind: queue.Renamed, Title: pr.Title})
		pr.Title = what
	case "describes":
		pr.Body, pr.Edited = "```release-note\n"+what+"\n```", s.Now
	case "milestones":
		if pr.Milestone != nil {
			s.happen(queue.Event{Kind: queue.Demilestoned, Title: pr.Milestone.Title})
		}
		if pr.Milestone = nil; what != "" {
			pr.Milestone = &queue.Milestone{Title: what}
			s.happen(queue.Event{Kind: queue.Milestoned, Title: what})
		}
	case "swaps-events":
		slices.Reverse(pr.Events[len(pr.Events)-2:])
	case "posts": // who is a status, here and a check run below
		s.report(queue.Signal{Name: string(who), Outcome: queue.Outcome(what)})
	case "runs":
		pr.Signals = append(pr.Signals, queue.Signal{Source: queue.FromCheckRun, Name: string(who), Producer: "app 2",
			ID: s.Now.Unix(), Outcome: queue.Outcome(what), At: s.Now})
	case "marks", "witnesses":
		head := stored.HeadMarker{Pull: pr.Number, State: queue.State(what)}
		if verb == "witnesses" {
			head.State, head.PushedAt = queue.Unconsented, s.Now
		}
		s.report(queue.Signal{Name: stored.HeadContext, URL: head.Link("")})
	case "remembers": // that it was ready at a step
		step, _ := strconv.Atoi(what)
		head := stored.HeadMarker{Pull: pr.Number, State: queue.Waiting, Ready: Minute(step)}
		s.report(queue.Signal{Name: stored.HeadContext, URL: head.Link("")})
	case "answers": // a command in the first comment
		s.say(who, stored.AnswerTo(queue.Command{Name: queue.CommandName(what), Comment: 1}).On("No."))
	case "ejects":
		s.say(who, stored.CommentMarker{Kind: stored.EjectionComment, Head: pr.Head}.On("It failed."))
	case "cuts-timeline":
		pr.EventsSince = s.Now
	case "hides-pushes":
		s.Hidden = true
	case "forgets-pushes": // nobody has looked them up
		s.Pushes = nil
	case "waits":
		days, _ := strconv.Atoi(what)
		s.Now = s.Now.AddDate(0, 0, days)
	default:
		return false
	}
	return true
}
