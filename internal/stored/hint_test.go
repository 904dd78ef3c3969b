package stored_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

func TestHintsInMarkers(t *testing.T) {
	members, failed := []queue.Member{{Pull: 12}, {Pull: 14}, {Pull: 9}}, time.Unix(1e9, 0)
	read := func(link string) stored.TrialMarker {
		return stored.ReadTrialMarker([]queue.Signal{{Source: queue.FromStatus, Name: stored.TrialContext, URL: link}})
	}
	for _, h := range []*queue.Hint{nil, {}, {Pulls: []queue.Number{14, 9}, Path: "pkg/auth"},
		{Pulls: []queue.Number{12}, Filter: "server.yml"}} {
		m := read(stored.TrialMarker{Red: []int64{7, 1 << 40}, Hint: stored.NoteHint(h, members, failed)}.Link("page"))
		if got := m.Hint.Hint(members); !reflect.DeepEqual(got, h) || !reflect.DeepEqual(m.Red, []int64{7, 1 << 40}) {
			t.Errorf("%+v came back as %+v, with the jobs %v", h, got, m.Red)
		}
		if !m.Hint.Concerns(failed) || m.Hint.Concerns(failed.Add(time.Second)) {
			t.Errorf("%+v is of the failure at %v", h, m.Hint.Of)
		}
	}
	second := &queue.Hint{Pulls: []queue.Number{14}}
	for forged, want := range map[string]*queue.Hint{
		"hint=8": nil, "hint=-1": nil, "hint=xyz": nil, "hint=0&path=a": {},
		"hint=2&path=a%0ASubmit-Queue-Pull:+1": second, "hint=2&filter=fixes+GH-1": second, "hint=2&path=@bob": second,
		"hint=2&path=%60a": second, "hint=2&path=a%0A": second, "hint=2&filter=%5Bskip+ci%5D": second,
	} {
		if got := read("page#submit-queue=1&" + forged).Hint.Hint(members); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", forged, got, want)
		}
	}
}
