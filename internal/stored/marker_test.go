package stored_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

func status(context, link string) []queue.Signal {
	return []queue.Signal{{Source: queue.FromStatus, Name: context, URL: link}}
}

// These are the bytes that version 1 leaves on GitHub. Every later version must read them.
func TestVersionOne(t *testing.T) {
	at := time.Unix(1772366400, 0).UTC()
	refusal := stored.Backoff{Kind: queue.PushRefused, Count: 2, At: at, Until: at.Add(time.Hour), Note: "no & #1"}
	const refused = "refused=push-refused&state=%s&times=2&until=1772370000&why=no+%26+%231"

	head := stored.HeadMarker{Pull: 12, State: queue.SetAside, PushedAt: at, Backoff: refusal}
	link := "page#submit-queue=1&arrived=1772366400&at=1772366400&pr=12&" + strings.Replace(refused, "%s", "set-aside", 1)
	if head.Link("page") != link || stored.ReadHeadMarker(status("submit-queue", link+"&later=1")) != head {
		t.Errorf("wrote %s and read %+v", head.Link("page"), stored.ReadHeadMarker(status("submit-queue", link)))
	}
	tip := stored.TrialMarker{State: stored.Landing, Landed: at, Backoff: refusal}
	link = "page#submit-queue=1&at=1772366400&landed=1772366400&" + strings.Replace(refused, "%s", "landing", 1)
	if tip.Link("page") != link || !reflect.DeepEqual(stored.ReadTrialMarker(status("submit-queue/trial", link)), tip) {
		t.Errorf("wrote %s and read %+v", tip.Link("page"), stored.ReadTrialMarker(status("submit-queue/trial", link)))
	}
	answer := stored.CommentMarker{Kind: stored.AnswerComment, To: 5000000001, Command: "merge"}
	body := "<!-- submit-queue=1&command=merge&kind=answer&to=5000000001 -->\nNo."
	if got, ok := stored.ReadCommentMarker(body); answer.On("No.") != body || !ok || got != answer {
		t.Errorf("wrote %q and read %+v", answer.On("No."), got)
	}
}

func TestWhatACommentKeepsForLaterRuns(t *testing.T) {
	at, head := time.Unix(1772366400, 0).UTC(), queue.SHA(strings.Repeat("a", 40))
	for fields, marker := range map[string]stored.CommentMarker{
		"above=7&given=1772366400&in=review&kind=relay&to=9":  {Kind: stored.RelayComment, To: 9, In: queue.InReview, Above: 7, Given: at},
		"kind=standing&outgrew=1772366400":                    {Kind: stored.StatusComment, Notes: stored.Notes{Outgrew: at}},
		"kind=delegation&to=9":                                {Kind: stored.DelegationComment, To: 9},
		"cause=conflict&for=" + string(head) + "&kind=notice": {Kind: stored.NoticeComment, Notice: stored.Notice{Cause: "conflict", Head: head}},
		"kind=standing&lapsed=1772366400&noted=1772370000&queued=1&stopped=1772366400&tidy=owed": {Kind: stored.StatusComment,
			Notes: stored.Notes{Queued: true, Tidy: stored.TidyOwed, Lapsed: at, Noted: at.Add(time.Hour), Stopped: at}},
	} {
		body := "<!-- submit-queue=1&" + fields + " -->\nText."
		if got, ok := stored.ReadCommentMarker(body); marker.On("Text.") != body || !ok || got != marker {
			t.Errorf("wrote %q and read %+v", marker.On("Text."), got)
		}
	}
}

func TestWhatIsNoMarker(t *testing.T) {
	for _, body := range []string{"", "> <!-- submit-queue=1&kind=standing -->", "<!-- submit-queue=2&kind=standing -->", "<!-- submit-queue=1&kind=standing"} {
		if got, ok := stored.ReadCommentMarker(body); ok {
			t.Errorf("%q was read as %+v", body, got)
		}
	}
	if got := stored.MarkerOf(queue.PullRequest{Number: 13, Signals: status("submit-queue", "#submit-queue=1&pr=12&state=ejected")}); got.State != "" {
		t.Errorf("another pull request's marker was read as %+v", got)
	}
}

func TestABackoffGrowsUpToItsBound(t *testing.T) {
	var r stored.Backoff
	now := time.Unix(1e9, 0)
	for i := range 100 {
		r = r.Again(queue.LandingRefused, "no", now, time.Minute, time.Hour)
		if want := min(time.Minute<<min(i, 6), time.Hour); r.Until.Sub(now) != want {
			t.Fatalf("refusal %d waits %v, not %v", i+1, r.Until.Sub(now), want)
		}
	}
	if !r.Holds(now, now) || r.Holds(now, now.Add(time.Second)) || r.Holds(r.Until, now) {
		t.Error("a refusal must hold until its time, unless the pull request is admitted anew")
	}
}
