package decide

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/kube/notes"
	"github.com/submitqueue/submit-queue/internal/queue"
)

func TestWIPTitles(t *testing.T) {
	for title, want := range map[string]string{
		"WIP": "blocked", "WIP try": "blocked", "wip: try": "blocked", "[WIP] Try": "blocked", "(wip)try": "blocked",
		"<WIP> Try": "blocked", "🚧WIP Try": "blocked",
		"Wipe old logs": "queued", "Drop the WIP check": "queued", "wip_limit is read": "queued", "[docs] WIP": "queued",
	} {
		acts := []talkAct{func(p *talk) { p.Title = title }, putsOn("writer", "go")}
		if got := stateAndPending(afterTalk(config.Settings{BlockWIP: true}, acts)); got != want {
			t.Errorf("%q is %s, want %s", title, got, want)
		}
		if got := stateAndPending(afterTalk(config.Settings{}, acts)); got != "queued" {
			t.Errorf("%q is %s with the key off", title, got)
		}
	}
}

func TestNoReleaseNote(t *testing.T) {
	const ask = "/release-note-none"
	queued, deprecates := putsOn("writer", "go"), putsOn("writer", queue.DeprecationLabel)
	undone := []talkAct{says("author", ask), putsOn("queue", notes.LabelNone), takesOff("writer", notes.LabelNone)}
	noted := func(p *talk) { p.Body = "```release-note\nFaster.\n```" }
	for _, c := range []struct {
		name string
		acts []talkAct
		want string
	}{
		{"nothing said", nil, "blocked"},
		{"a bot's label", []talkAct{putsOn("renovate[bot]", notes.LabelNone)}, "queued"},
		{"the author asks", []talkAct{says("author", ask)}, "blocked +none"},
		{"a writer asks", []talkAct{says("writer", ask)}, "blocked +none"},
		{"an outsider asks", []talkAct{says("eve", ask)}, "blocked not-allowed"},
		{"by an edit", []talkAct{says("writer", "Fine."), editsFirstComment(ask)}, "blocked edited"},
		{"with a doubt", []talkAct{says("writer", ask+"?")}, "blocked unclear"},
		{"though there is a note", []talkAct{noted, says("author", ask)}, "queued has-note"},
		{"a note written later", []talkAct{says("author", ask), putsOn("queue", notes.LabelNone), noted}, "queued"},
		{"of a deprecation", []talkAct{deprecates, says("author", ask)}, "blocked needs-note"},
		{"whose label does not help", []talkAct{putsOn("writer", notes.LabelNone), deprecates}, "blocked"},
		{"undone by hand", undone, "blocked"},
		{"though a late run puts it back", append(undone, putsOn("queue", notes.LabelNone)), "blocked"},
		{"but not if it is asked again", append(undone, says("author", ask), putsOn("queue", notes.LabelNone)), "queued"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := stateAndPending(afterTalk(config.Settings{ReleaseNotes: true}, append(c.acts, queued)))
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
