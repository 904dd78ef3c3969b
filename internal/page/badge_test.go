package page_test

import (
	"encoding/xml"
	"testing"

	"github.com/submitqueue/submit-queue/internal/board/boardtest"
	"github.com/submitqueue/submit-queue/internal/history"
	"github.com/submitqueue/submit-queue/internal/queue"
)

func TestBadgeShowsTheWorstLane(t *testing.T) {
	idle, busy, broken, paused := boardtest.Empty().Bases[0], boardtest.Busy(7).Bases[0], boardtest.Troubled(6).Bases[0], boardtest.Busy(6).Bases[0]
	paused.Pause = &queue.Issue{Number: 1}
	for want, lanes := range map[string][]queue.BaseQueue{
		"idle": {idle}, "14 queued": {busy, idle, busy}, "paused": {busy, paused, idle}, "base broken": {paused, broken, paused},
	} {
		var badge struct {
			Title string `xml:"title"`
		}
		err := xml.Unmarshal(report(queue.View{Now: boardtest.Now, Bases: lanes}, history.Facts{}).Badge(), &badge)
		if err != nil || badge.Title != "merge queue: "+want {
			t.Errorf("got %q and %v, want %s", badge.Title, err, want)
		}
	}
}
