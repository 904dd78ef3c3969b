package decide

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/gate"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// talk is a pull request by "author", on which "writer" alone may write. Each act takes a second.
type talk struct {
	queue.PullRequest
	now time.Time
}

type talkAct func(*talk)

func says(who queue.Login, body string) talkAct {
	return func(p *talk) {
		id := queue.CommentID(len(p.Comments) + 1)
		p.Comments = append(p.Comments, queue.Comment{ID: id, Author: who, Body: body, At: p.now})
	}
}

func saysInReview(state queue.ReviewState, body string) talkAct {
	return func(p *talk) {
		text := queue.Comment{ID: 1, Author: "writer", Body: body, At: p.now}
		p.AllReviews = append(p.AllReviews, queue.SubmittedReview{Comment: text, State: state, Commit: p.Head})
	}
}

func editsFirstComment(body string) talkAct {
	return func(p *talk) { p.Comments[0].Body, p.Comments[0].Edited = body, p.now }
}

func answersFirstComment(word string) talkAct {
	return says("queue", stored.CommentMarker{Kind: stored.AnswerComment, To: 1, Command: word}.On("No."))
}

func putsOn(who queue.Login, label queue.Label) talkAct {
	return func(p *talk) {
		p.Labels = append(p.Labels, label)
		p.Events = append(p.Events, queue.Event{Kind: queue.Labeled, Actor: who, Label: label, At: p.now})
	}
}

func takesOff(who queue.Login, label queue.Label) talkAct {
	return func(p *talk) {
		p.Labels = slices.DeleteFunc(p.Labels, label.Is)
		p.Events = append(p.Events, queue.Event{Kind: queue.Unlabeled, Actor: who, Label: label, At: p.now})
	}
}

func afterTalk(w config.Settings, acts []talkAct) Input {
	opened := time.Unix(1000, 0)
	p := talk{queue.PullRequest{Author: "author", State: queue.PullOpen, Head: "1a2b3c4d", Created: opened}, opened}
	for _, act := range acts {
		p.now = p.now.Add(time.Second)
		act(&p)
	}
	w.Labels = []queue.Label{"go"}
	return newInput(inputFacts{now: p.now, self: "queue", served: true, settings: w,
		writers: map[queue.Login]bool{"writer": true}, pushed: gate.PushTime{Known: true, At: opened}}, p.PullRequest)
}

// stateAndPending gives a pull request's state, the labels that its commands call for, and the answers that are due.
func stateAndPending(c Input) string {
	words, d := []string{string(c.Gate.Verdict().State)}, c.Pending()
	if d.Label {
		words = append(words, "+go")
	}
	if d.Unlabel {
		words = append(words, "-go")
	}
	if d.NoNote {
		words = append(words, "+none")
	}
	for _, o := range slices.Concat(d.Denied, c.Kube.Requests().Denied) {
		words = append(words, string(o.Denial))
	}
	return strings.Join(slices.Compact(words), " ")
}

func TestStopsAndNearMisses(t *testing.T) {
	const hold = "do-not-merge/hold"
	off, chat := config.Settings{}, config.Settings{ChatCommands: true}
	queued := putsOn("writer", "go")
	for _, c := range []struct {
		name     string
		workflow config.Settings
		acts     []talkAct
		want     string
	}{
		{"talk stops nothing", off, []talkAct{queued, says("writer", "See /hold/file.go")}, "queued"},
		{"a stop in a review", off, []talkAct{queued, saysInReview("COMMENTED", "/cancel!")}, "not-queued -go"},
		{"even a dismissed one", chat, []talkAct{queued, saysInReview(queue.Dismissed, "/hold")}, "blocked"},
		{"which grants nothing", chat, []talkAct{saysInReview(queue.Dismissed, "/lgtm")}, "not-queued"},
		{"a stop edited into an older comment", off,
			[]talkAct{says("writer", "Fine."), queued, editsFirstComment("/cancel")}, "not-queued -go"},
		{"a hold too, though another was lifted since", chat, []talkAct{says("writer", "Fine."), queued,
			putsOn("writer", hold), takesOff("writer", hold), editsFirstComment("/hold")}, "blocked"},
		{"a label after the edit stands", off, []talkAct{says("writer",
			""), editsFirstComment("/cancel"), queued}, "queued"},
		{"authors can lift a hold that they edited", chat, []talkAct{says("author", "/hold"), putsOn("queue", hold),
			editsFirstComment("/hold for docs"), says("author", "/unhold"), takesOff("queue", hold), queued}, "queued"},
		{"an answer to a grant silences no stop", chat,
			[]talkAct{says("writer", "/lgtm?"), answersFirstComment("lgtm"), queued, editsFirstComment("/lgtm cancel")},
			"not-queued -go"},
		{"nor does one in the same comment", chat,
			[]talkAct{queued, says("writer", "/hold cancel that"), answersFirstComment("hold")}, "blocked"},
		{"a hold that is off", off, []talkAct{queued, says("author", "/hold")}, "not-queued -go taken-as-cancel"},
		{"so too an approval", off, []talkAct{queued, says("writer", "/approve cancel")},
			"not-queued -go taken-as-cancel"},
		{"it is answered after the label has gone", off,
			[]talkAct{queued, says("writer", "/hold"), takesOff("queue", "go")}, "not-queued taken-as-cancel"},
		{"once, and still stands", off,
			[]talkAct{queued, says("writer", "/hold"), answersFirstComment("cancel")}, "not-queued -go"},
		{"an outsider stops nothing", off, []talkAct{queued, says("eve", "/hold")}, "queued not-allowed"},
		{"and is told once, edit or not", off,
			[]talkAct{queued, says("eve",
				"/hold"), answersFirstComment("hold"), editsFirstComment("/hold!")}, "queued"},
		{"a clear near miss", off, []talkAct{says("writer", "/merge!")}, "not-queued +go"},
		{"an unclear one", off, []talkAct{says("writer", "/merge?")}, "not-queued unclear"},
		{"an unclear approval", chat, []talkAct{says("writer", "**/approve**")}, "not-queued unclear"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := stateAndPending(afterTalk(c.workflow, c.acts)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
