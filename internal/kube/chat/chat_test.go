package chat_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/command"
	"github.com/submitqueue/submit-queue/internal/kube/chat"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// story plays lines of "SECOND WHO WHAT", where WHAT is +label, -label, a comment, or an edited one after "~".
func story(t *testing.T, lines []string) queue.PullRequest {
	pr := queue.PullRequest{Author: "author", Assignment: &queue.Assignment{}}
	for i, line := range lines {
		parts := strings.SplitN(line, " ", 3)
		second, err := time.ParseDuration(parts[0] + "s")
		if err != nil {
			t.Fatal(err)
		}
		at, who, label := time.Unix(0, 0).Add(second), queue.Login(parts[1]), queue.Label(parts[2][1:])
		comment := queue.Comment{ID: queue.CommentID(i + 1), Author: who, Body: strings.TrimPrefix(parts[2], "~"), At: at}
		switch parts[2][0] {
		case '+':
			pr.Labels, pr.Events = append(pr.Labels, label), append(pr.Events, queue.Event{Kind: queue.Labeled, Actor: who, Label: label, At: at})
		case '-':
			pr.Labels, pr.Events = slices.DeleteFunc(pr.Labels, label.Is), append(pr.Events, queue.Event{Kind: queue.Unlabeled, Actor: who, Label: label, At: at})
		case '~':
			comment.Edited = at
			fallthrough
		default:
			pr.Comments = append(pr.Comments, comment)
		}
	}
	return pr
}

func TestRead(t *testing.T) {
	const held, lifted = "+do-not-merge/hold", "-do-not-merge/hold"
	rights := command.Rights{Self: "queue", Author: "author", Writers: map[queue.Login]bool{"writer": true}}
	now := time.Unix(0, 0).Add(command.Window) // so that what is before second 0 is too old
	o := chat.Options{Label: "kind/ready", Guarded: queue.Label("kind/wip").Is, ApproveLabels: true,
		Blocks: func(l queue.Label) bool { return l == "kind/wip" || l == queue.HoldLabel }}
	after := func(lines ...string) func(...string) []string {
		return func(more ...string) []string { return slices.Concat(lines, more) }
	}
	unheld := after("1 writer "+held, "2 writer /unhold", "3 queue "+lifted)
	approved := after("1 writer /approve", "2 queue +approved")
	for _, c := range []struct {
		name  string
		lines []string
		want  string
	}{
		{"the last word wins", []string{"1 eve /kind a b", "2 eve /remove-kind a"}, "+kind/b"},
		{"a command between the queue's read and its write is kept", []string{"1 writer /hold", "2 writer /unhold", "3 queue " + held}, lifted},
		{"so is one in the same second", []string{"1 writer /hold", "1 queue " + held, "1 queue " + lifted, "1 writer /hold"}, held},
		{"a hand overrules a command", []string{"1 eve /remove-kind a", "2 writer +kind/a"}, ""},
		{"also the hand of the token's owner", []string{"1 eve /kind a", "2 queue +kind/a", "3 queue -kind/a"}, ""},
		{"a late lift does not undo a new /hold", unheld("4 writer /hold", "5 queue "+held, "6 queue "+lifted), held},
		{"nor a hold by hand", unheld("4 writer "+held, "5 queue "+lifted), held},
		{"which is put back once", unheld("4 writer "+held, "5 queue "+lifted, "6 queue "+held), ""},
		{"a second /unhold explains a second lift", unheld("4 writer "+held, "5 writer /unhold", "6 queue "+lifted), ""},
		{"and so does the hand of the token's owner, much later", unheld("4 writer "+held, "604 queue "+lifted), ""},
		{"a late label does not undo /approve cancel", approved("3 writer /approve cancel", "4 queue -approved", "5 queue +approved"), "-approved"},
		{"nor its removal by hand", approved("3 writer -approved", "4 queue +approved"), "-approved"},
		{"a late removal does not undo a blocking label",
			[]string{"1 writer +kind/wip", "2 writer /remove-kind wip", "3 queue -kind/wip", "4 writer +kind/wip", "5 queue -kind/wip"}, "+kind/wip"},
		{"a late hold is never lifted unasked", []string{"1 writer /hold", "2 queue " + held, "3 writer " + lifted, "4 queue " + held}, ""},
		{"only a hold never expires", []string{"-9 writer /hold\n/kind a"}, held},
		{"an edit may hold, and nothing more", []string{"1 writer ~/hold\n/kind a"}, held + " edited"},
		{"an edit cannot lift a hold", []string{"1 writer " + held, "2 writer ~/unhold"}, "edited"},
		{"an edit after the effect is let be", []string{"1 eve ~/kind a", "2 queue +kind/a"}, ""},
		{"authors lift their own hold", []string{"1 author /hold", "2 queue " + held, "3 author /unhold"}, lifted},
		{"but not by adding theirs to another's", []string{"1 writer " + held, "2 author /hold", "3 author /unhold"}, "others-hold"},
		{"nor when the holder has lost the right", []string{"1 eve /hold", "2 queue " + held, "3 author /unhold"}, "others-hold"},
		{"nor if that one held second", []string{"1 author /hold", "2 queue " + held, "3 eve /hold", "4 author /unhold"}, "not-allowed others-hold"},
		{"nor when the holder's comment has gone", []string{"2 queue " + held, "3 author /hold", "4 author /unhold"}, "others-hold"},
		{"a refused hold is nobody's", []string{"1 eve /hold", "2 author " + held, "3 author /unhold"}, lifted + " not-allowed"},
		{"a lifted hold is forgotten", []string{"1 writer /hold", "2 writer /unhold", "3 author " + held, "4 author /unhold"}, lifted},
		{"a blocking label is a writer's to remove", []string{"1 writer +kind/wip", "2 author /remove-kind wip"}, "guarded-label"},
		{"the label of consent is nobody's", []string{"1 writer /kind ready"}, "guarded-label"},
		{"what may not be a lift holds", []string{"1 writer /hold cancel the release first"}, held + " unclear"},
		{"and lifts nothing", []string{"1 writer " + held, "2 writer /hold cancel the release first"}, "unclear"},
		{"commas part logins", []string{"1 eve /cc @Ann, bob,@ "}, "+ann +bob"},
		{"a label may be named in full", []string{"1 writer +kind/bug", "1 writer +kind/flake", "2 eve /remove-kind Bug kind/flake\n/sig node"}, "-kind/bug -kind/flake +sig/node"},
		{"a team is no login", []string{"1 eve /cc @org/team @Ann"}, "+ann cannot-ask"},
		{"a label command needs a label", []string{"1 eve /kind"}, "bad-argument"},
		{"a flood is refused whole", []string{"1 eve " + strings.Repeat("/cc a\n", queue.MaxRequests+1)}, "too-many"},
	} {
		t.Run(c.name, func(t *testing.T) {
			pr := story(t, c.lines)
			requests := chat.Read(o, command.Read(pr, now, rights, command.Dialect{Stops: []command.Name{command.Hold}}))
			var got []string
			for _, w := range requests.Pending {
				got = append(got, fmt.Sprint(map[bool]string{false: "+", true: "-"}[w.Off], w.Name))
			}
			for _, denied := range chat.Answers(requests.Denied) {
				got = append(got, string(denied.Denial))
			}
			if got := strings.Join(got, " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
