package github

import (
	"fmt"
	"testing"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

func labelled(t *testing.T, n int) *sandboxtest.Hub {
	hub := sandboxtest.New(t, nil)
	for i := range n {
		hub.Open(fmt.Sprint("p", i), sandboxtest.Files{fmt.Sprint(i): "a"})
		hub.Must("bob", fmt.Sprintf("POST issues/%d/labels", i+1), `{"labels": ["go"]}`)
	}
	return hub
}

func TestAQueryThatIsCutIsHalvedAndStaysSo(t *testing.T) {
	hub := labelled(t, 110)
	hub.SetQuirks(sandbox.Quirks{HeaviestQuery: 60})
	c := clientFor(t, hub.URLs())
	read := func() {
		t.Helper()
		pulls, err := c.Pulls(t.Context(), queue.Selection{Labels: []queue.Label{"go"}})
		view, viewErr := c.Overview(t.Context(), "config", "trials/")
		if err != nil || viewErr != nil || len(pulls) != 110 || len(view.Recent.Pulls) == 0 || view.Recent.Whole {
			t.Fatalf("read %d and %d: %v, %v", len(pulls), len(view.Recent.Pulls), err, viewErr)
		}
	}
	// Pages of 21 and 10 are cut, and outlines of 100, 50 and 25.
	if read(); hub.Usage("app").Cut != 5 {
		t.Errorf("%d queries were cut", hub.Usage("app").Cut)
	}
	if read(); hub.Usage("app").Cut != 5 {
		t.Error("the smaller sizes were forgotten")
	}

	// The limit on a list counts items, and not pages.
	hub.SetQuirks(sandbox.Quirks{HeaviestQuery: 12})
	if pulls, err := c.Pulls(t.Context(), queue.Selection{Labels: []queue.Label{"go"}}); err != nil || len(pulls) != 110 {
		t.Errorf("one to a page, it read %d: %v", len(pulls), err)
	}
}

func TestAListStopsAtThePointsThatItMayCost(t *testing.T) {
	c := clientFor(t, labelled(t, 50).URLs())
	found, err := c.ReadPulls(t.Context(), queue.Selection{Labels: []queue.Label{"go"}, Numbers: []queue.Number{50}, Points: 1})
	if err != nil || !found.Partial || len(found.Pulls) != 21 || found.Pulls[50] == nil || c.Points() != 1 {
		t.Errorf("read %d for %d points, cut: %v, %v", len(found.Pulls), c.Points(), found.Partial, err)
	}
	if left := c.Quota().Points; left.Limit != 5000 || left.Remaining != 4999 {
		t.Errorf("left: %+v", left)
	}
}
