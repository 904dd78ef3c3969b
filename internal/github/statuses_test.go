package github

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
	"github.com/submitqueue/submit-queue/internal/stored"
)

func TestAMarkerOutlivesALimitOnLinks(t *testing.T) {
	at, part := time.Unix(1_800_000_000, 0).UTC(), queue.Part{Workflow: "ci.yml", Check: "test", Step: "Run the tests"}
	longPart := queue.Part{Workflow: "ci.yml", Check: "test", Step: strings.Repeat("Run ", 60)}
	for _, c := range []struct {
		claim, note    string
		limit, posts   int
		part, keptPart queue.Part
		keptNote       int // characters, at least
	}{
		{"a short link is left alone", "No.", 255, 1, queue.Part{}, queue.Part{}, 3},
		{"so is a long reason in plain letters", strings.Repeat("no ", 133), 1000, 1, part, part, 399},
		{"one that takes many bytes is cut unasked", strings.Repeat("拒", 400), 1000, 1, part, part, 70},
		{"a lower limit costs one more post", strings.Repeat("no ", 133), 255, 2, queue.Part{}, queue.Part{}, 40},
		{"the step goes after the reason", "No.", 255, 2, longPart, queue.Part{Workflow: "ci.yml", Check: "test"}, 0},
	} {
		t.Run(c.claim, func(t *testing.T) {
			want := stored.HeadMarker{Pull: 1234, State: queue.SetAside, PushedAt: at, Ready: at,
				Backoff: stored.Backoff{Kind: "refused", Count: 2, At: at, Until: at, Note: c.note, Part: c.part}}
			signals, posts := post(t, c.limit, want.Link("https://github.com/some-owner/some-repo/pull/1234"))
			got := stored.ReadHeadMarker(signals)
			note := strings.TrimSuffix(got.Backoff.Note, "…")
			if !strings.HasPrefix(c.note, note) || len([]rune(note)) < c.keptNote || posts != c.posts {
				t.Errorf("after %d posts the reason is %q", posts, got.Backoff.Note)
			}
			want.Written, want.Backoff.Note, want.Backoff.Part = got.Written, got.Backoff.Note, c.keptPart
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v\nwant %+v", got, want)
			}
		})
	}
}

func TestAStatusIsPostedWithoutALinkOfCIThatIsTooLong(t *testing.T) {
	signals, _ := post(t, 255, "https://ci.example.com/"+strings.Repeat("x", 300))
	if len(signals) != 1 || signals[0].URL != "" {
		t.Errorf("the statuses are %+v", signals)
	}
}

// post sets a status where links have a limit, and gives what a later run reads.
func post(t *testing.T, limit int, link string) (signals []queue.Signal, posts int) {
	t.Helper()
	hub := sandboxtest.New(t, nil)
	hub.SetQuirks(sandbox.Quirks{LongestTargetURL: limit})
	client, tip := clientFor(t, hub.URLs()), queue.SHA(hub.Must("owner", "GET commits/main", "").Get("sha"))
	status := queue.Signal{Name: stored.HeadContext, Outcome: queue.OutcomeSuccess, URL: link}
	_, err := client.SetStatus(t.Context(), tip, status)
	if err == nil {
		signals, err = client.StatusHistory(t.Context(), tip)
	}
	if err != nil {
		t.Fatal(err)
	}
	return signals, hub.Usage("app").Writes
}
