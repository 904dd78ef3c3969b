package history_test

import (
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/checks"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/history"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
	"github.com/submitqueue/submit-queue/internal/trial"
)

// More trials than a report reads, none of which landed, is the dearest case: each needs its checks read.
func TestReadStopsAndSaysWhere(t *testing.T) {
	const trials = 305
	hub := sandboxtest.New(t, nil)
	tip := queue.SHA(hub.Must("owner", "GET branches/main", "").Get("commit.sha"))
	started := map[queue.TrialID]time.Time{}
	for id := queue.TrialID(1); id <= trials; id++ {
		hub.Advance(time.Minute)
		started[id] = hub.Now()
		record := queue.Record{ID: id, Base: "main", Root: tip, Purpose: queue.Control, Method: queue.Merge, Started: hub.Now()}
		push := sandbox.Push{Branch: string(trial.Name("main", id)), Message: trial.Append("Test", trial.Trailers(record))}
		if _, err := hub.Push(push); err != nil {
			t.Fatal(err)
		}
	}
	urls := hub.URLs()
	client, err := github.New(github.Options{Repository: urls.Repository, APIURL: urls.API, GraphQLURL: urls.GraphQL, ServerURL: urls.Server, Token: "actions"})
	if err != nil {
		t.Fatal(err)
	}
	before := len(hub.Requests())
	all, err := history.Read(t.Context(), client, hub.Now(), []history.Options{
		{Base: "main", Tip: tip, Timeout: time.Hour, Checks: checks.Options{Required: []queue.Requirement{{Name: "ci"}}}}})
	if err != nil {
		t.Fatal(err)
	}
	h := all["main"]
	if len(h.Trials) != 300 || h.Trials[0].ID != trials || !h.TrialsSince.After(started[5]) || h.TrialsSince.After(started[6]) {
		t.Errorf("it read %d trials, since %v", len(h.Trials), h.TrialsSince)
	}
	requests := len(hub.Requests()) - before
	if t.Logf("%d requests, %d points", requests, client.Points()); requests > 15 || client.Points() > 105 {
		t.Error("that is too dear")
	}
}
