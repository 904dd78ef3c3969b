package gate

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/kube/owners"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// tale is what happened to one pull request of alice's, told in steps such as "bob approves; bob labels go".
// Step n happens in minute n, unless it starts with "and", which keeps it in the same second as the one before.
// alice, bob and carol can push, mallory cannot, and the queue is app[bot]. The queue's label is go.
type tale struct {
	Options
	Facts
	pr      queue.PullRequest
	pushes  []queue.Push // newest first
	comment queue.CommentID
}

var taleStart = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func taleMinute(n int) time.Time { return taleStart.Add(time.Duration(n) * time.Minute) }

// taleHead is the head after so many pushes: aaaaaaa…, bbbbbbb… and so on.
func taleHead(pushes int) queue.SHA { return queue.SHA(strings.Repeat(string(rune('a'+pushes)), 40)) }

// setUp changes a tale's options or facts before its first step.
type setUp func(*tale)

func tell(t *testing.T, steps string, setUps ...setUp) Input {
	t.Helper()
	s := &tale{
		Options: Options{Served: true, Labels: []queue.Label{"go"}, BlockLabels: []queue.Label{"hold*"}},
		Facts: Facts{Self: "app[bot]",
			Writers: map[queue.Login]bool{"alice": true, "bob": true, "carol": true, "mallory": false}},
		pr: queue.PullRequest{Number: 1, Author: "alice", State: queue.PullOpen, Base: "main", Head: taleHead(0)},
	}
	for _, change := range setUps {
		if change != nil {
			change(s)
		}
	}
	s.pushes = []queue.Push{{Actor: s.pr.Author, After: s.pr.Head, At: taleStart}}
	for i, step := range strings.Split(steps, ";") {
		step, tied := strings.CutPrefix(strings.TrimSpace(step), "and ")
		if !tied {
			s.Now = latest(s.Now.Add(time.Minute), taleMinute(i+1))
		}
		words := append(strings.SplitN(step, " ", 3), "", "")
		if who := queue.Login(words[0]); !s.review(who, words[1], words[2]) && !s.do(who, words[1], words[2]) {
			t.Fatalf("%q is no step", step)
		}
	}
	s.Now = s.Now.Add(time.Minute)
	if s.PushTime == (PushTime{}) && s.pushes != nil {
		s.PushTime = Open(s.Options, s.Facts, s.pr).PushTimeFrom(s.pushes)
	}
	return Open(s.Options, s.Facts, s.pr)
}

func (s *tale) happen(e queue.Event) {
	e.At = s.Now
	s.pr.Events = append(s.pr.Events, e)
}

func (s *tale) say(who queue.Login, text string) {
	s.comment++
	s.pr.Comments = append(s.pr.Comments, queue.Comment{ID: s.comment, Author: who, Body: text, At: s.Now})
}

// report replaces a status, as GitHub does.
func (s *tale) report(status queue.Signal) {
	status.Source, status.At = queue.FromStatus, s.Now
	s.pr.Signals = slices.DeleteFunc(s.pr.Signals, func(old queue.Signal) bool { return old.Name == status.Name })
	s.pr.Signals = append(s.pr.Signals, status)
}

func (s *tale) review(who queue.Login, verb, what string) bool {
	forget := func(who queue.Login) {
		s.pr.Reviews = slices.DeleteFunc(s.pr.Reviews, func(r queue.Review) bool { return r.Author == who })
	}
	switch verb {
	case "approves", "objects":
		r := queue.Review{Author: who, Approves: verb == "approves", Writer: s.Writers[who],
			Commit: s.pr.Head, At: s.Now}
		forget(who)
		s.pr.Reviews, s.pr.PastReviews = append(s.pr.Reviews, r), append(s.pr.PastReviews, r)
		state := map[bool]queue.ReviewState{true: queue.Approving, false: queue.Objecting}[r.Approves]
		s.pr.AllReviews = append(s.pr.AllReviews,
			queue.SubmittedReview{Comment: queue.Comment{Author: who, At: s.Now}, State: state, Commit: r.Commit})
	case "dismisses":
		forget(queue.Login(what))
		for i, r := range slices.Backward(s.pr.PastReviews) {
			if r.Author == queue.Login(what) {
				s.pr.PastReviews[i].Dismissed, s.pr.PastReviews[i].Approves = s.Now, false
				break
			}
		}
	case "moves-reviews":
		for i := range s.pr.Reviews {
			s.pr.Reviews[i].Commit = s.pr.Head
		}
	case "decides":
		s.pr.ReviewDecision = what
	case "opens-thread":
		s.pr.OpenThreads++
	case "resolves-thread":
		s.pr.OpenThreads--
	default:
		return false
	}
	return true
}

func (s *tale) do(who queue.Login, verb, what string) bool {
	pr, label := &s.pr, queue.Label(what)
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
		pr.Head, pr.Signals = taleHead(len(s.pushes)), nil
		s.pushes = slices.Insert(s.pushes, 0, queue.Push{Actor: who, After: pr.Head, At: s.Now})
	case "restores": // the same head, by way of another
		s.happen(queue.Event{Kind: queue.ForcePushed, Actor: who})
		s.pushes = slices.Insert(s.pushes, 0, queue.Push{Actor: who, After: pr.Head, At: s.Now})
	case "retargets":
		s.happen(queue.Event{Kind: queue.Retargeted})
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
		head := stored.HeadMarker{Pull: pr.Number, State: queue.Waiting, Ready: taleMinute(step)}
		s.report(queue.Signal{Name: stored.HeadContext, URL: head.Link("")})
	case "ejects":
		s.say(who, stored.CommentMarker{Kind: stored.EjectionComment, Head: pr.Head}.On("It failed."))
	case "cuts-timeline":
		pr.EventsSince = s.Now
	case "hides-pushes":
		s.PushTime.Hidden = true
	case "forgets-pushes": // nobody has looked them up
		s.pushes = nil
	case "waits":
		days, _ := strconv.Atoi(what)
		s.Now = s.Now.AddDate(0, 0, days)
	default:
		return false
	}
	return true
}

func needApprovals(n int) setUp      { return func(s *tale) { s.Approvals = n } }
func underRules(r queue.Rules) setUp { return func(s *tale) { s.Rules = r } }
func keepingApprovals(s *tale)       { s.Approvals, s.KeepApprovals = 1, true }
func trustingBot(s *tale)            { s.TrustedBots = []queue.Login{"good[bot]"} }
func byTrustedBot(s *tale)           { s.TrustedBots, s.pr.Author = []queue.Login{"good[bot]"}, "good[bot]" }
func byOutsider(s *tale)             { s.pr.Author = "mallory" }
func asCarol(s *tale)                { s.Self = "carol" }
func chatting(s *tale)               { s.ChatCommands = true }
func needCLA(s *tale)                { s.HeadChecks.Required = []queue.Requirement{{Name: "cla"}} }

// twoOwnedFolders has the pull request change a folder of dan's and erin's, and one of fay's. None of them can push.
func twoOwnedFolders(s *tale) {
	s.Owners = true
	s.Change = owners.Load(map[string][]byte{
		"a/OWNERS": []byte("approvers: [dan, erin]"), "b/OWNERS": []byte("approvers: [fay]"),
	}).Change([]string{"a/file", "b/file"})
}

func together(setUps ...setUp) setUp {
	return func(s *tale) {
		for _, change := range setUps {
			change(s)
		}
	}
}
