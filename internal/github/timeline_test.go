package github

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

func TestOneSortOfTimelineItemCannotBuryAnother(t *testing.T) {
	const rename, reply = `{"title": "Take %d"}`, `{"event": "COMMENT", "body": "Look %d"}`
	for _, c := range []struct {
		claim, user, request, body string
		times, points              int
		cut, countsAll             bool
	}{
		{"a short timeline takes one query", "owner", "PATCH pulls/1", rename, 3, 1, false, false},
		{"new titles hide nothing", "owner", "PATCH pulls/1", rename, 120, 2, false, false},
		{"an outsider's reviews hide nothing", "mallory", "POST pulls/1/reviews", reply, 120, 2, false, false},
		{"labels still cut it", "bob", "POST issues/1/labels", `{"labels": ["n%d"]}`, 100, 2, true, false},
		{"comments cost nothing where pageInfo counts them", "mallory", "POST issues/1/comments", `{"body": "Hi %d"}`,
			99, 1, false, true},
		{"nor do new titles cut it there", "owner", "PATCH pulls/1", rename, 120, 2, false, true},
		{"but labels do", "bob", "POST issues/1/labels", `{"labels": ["n%d"]}`, 100, 2, true, true},
	} {
		t.Run(c.claim, func(t *testing.T) {
			hub := sandboxtest.New(t, nil)
			hub.SetQuirks(sandbox.Quirks{TimelineCountsAllTypes: c.countsAll})
			hub.Open("a", sandboxtest.Files{"a": "a"})
			hub.Must("bob", "POST issues/1/labels", `{"labels": ["go"]}`)
			hub.Must("owner", "POST milestones", `{"title": "next"}`)
			hub.Must("bob", "PATCH issues/1", `{"milestone": 1}`)
			id := hub.Must("bob", "POST pulls/1/reviews", `{"event": "REQUEST_CHANGES", "body": "No."}`).Get("id")
			hub.Advance(time.Minute)
			hub.Must("owner", "PUT pulls/1/reviews/"+id+"/dismissals", `{"message": "Done."}`)
			hub.Must("bob", "POST pulls/1/reviews", `{"event": "APPROVE"}`)
			for i := range c.times {
				hub.Advance(time.Second)
				hub.Must(c.user, c.request, c.body, i)
			}
			client := clientFor(t, hub.URLs())
			pulls, err := client.Pulls(t.Context(), queue.Selection{Numbers: []queue.Number{1}, Milestones: true})
			if err != nil {
				t.Fatal(err)
			}
			pr := pulls[1]
			labelled := slices.ContainsFunc(pr.Events, func(e queue.Event) bool { return e.Label == "go" })
			if cut := !pr.EventsSince.IsZero(); cut != c.cut || labelled == c.cut || client.Points() != c.points {
				t.Errorf("cut: %v; the first label is there: %v; %d points", cut, labelled, client.Points())
			}
			if !slices.ContainsFunc(pr.Events, func(e queue.Event) bool { return e.Title == "next" }) {
				t.Error("the milestone's event is lost")
			}
			renamed := slices.ContainsFunc(pr.Events, func(e queue.Event) bool {
				return e.Kind == queue.Renamed && e.Title == fmt.Sprint("Take ", c.times-2)
			})
			if renamed != (c.body == rename) {
				t.Errorf("the title before the last is there: %v", renamed)
			}
			past := pr.PastReviews
			if len(past) != 2 || past[0].Approves || past[0].Dismissed.Sub(past[0].At) != time.Minute ||
				!past[0].Writer || !past[1].Approves || !past[1].Dismissed.IsZero() {
				t.Errorf("the reviews are %+v", past)
			}
		})
	}
}
