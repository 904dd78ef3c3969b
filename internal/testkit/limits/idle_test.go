package limits

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/engine"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

func TestAThousandOpenAndNoneQueued(t *testing.T) {
	w := newWorld(t, "")
	const comments, perRequest = 600, 100 // any of them may be a command, so all are read
	for _, n := range w.proposeMany(1000)[:comments] {
		w.check(w.Call(actors.Reviewer, http.MethodPost, fmt.Sprintf("issues/%d/comments", n), actors.Object{"body": "Why this way?"}, nil))
	}
	w.run(engine.DefaultWait)
	u := w.Usage("actions")
	t.Logf("%d requests, %d points", u.REST+u.GraphQL, u.Points)
	if u.REST > comments/perRequest || u.Points > 3 || u.Fetches+u.Pushes+u.Writes > 0 {
		t.Errorf("an idle run may read the comments and spend 3 points, and make no clone or write: %+v", u)
	}
}

// A blocked pull request is asked for, and lacks its approval.
func TestAWakeUpWithNothingToDo(t *testing.T) {
	const plain, preset = "approvals: 1", "preset: kubernetes"
	for _, c := range []struct {
		settings, command     string
		open, blocked, points int
	}{
		{plain, "/merge", 0, 0, 3},
		{plain, "/merge", 10, 5, 3},
		{plain, "/merge", 1000, 5, 3},
		{preset, "/lgtm", 0, 0, 8},
		{preset, "/lgtm", 10, 5, 8},
		{preset, "/lgtm", 1000, 5, 8},
	} {
		t.Run(fmt.Sprintf("%s, %d open, %d blocked", c.settings, c.open, c.blocked), func(t *testing.T) {
			if c.open > 100 {
				heavy(t)
			}
			w := newWorld(t, c.settings)
			_, err := w.Push(sandbox.Push{Branch: actors.Base, Files: actors.Files{"OWNERS": new("approvers: [owner]\n")}})
			w.check(err)
			for _, number := range w.proposeMany(c.open)[:c.blocked] {
				w.Advance(actors.Moment)
				_, err = w.Say(actors.Reviewer, number, c.command)
				w.check(err)
			}
			wakeUp := func(after time.Duration) (points, requests, work int) {
				w.Advance(after)
				was := w.Usage("actions")
				w.run(engine.DefaultWait)
				u := w.Usage("actions")
				return u.Points - was.Points, u.REST - was.REST, u.Writes + u.Pushes - was.Writes - was.Pushes
			}
			for runs, work := 0, 1; work > 0; runs++ { // until all have been told and labelled
				if _, _, work = wakeUp(time.Hour); runs == 50 {
					t.Fatal("the queue never comes to rest")
				}
			}
			for _, after := range []time.Duration{time.Minute, 24 * time.Hour} {
				before := len(w.Requests())
				points, requests, work := wakeUp(after)
				if t.Logf("after %s: %d points, %d REST requests", after, points, requests); points > c.points || work > 0 {
					t.Errorf("want at most %d points, and no write:\n%s", c.points, spending(w.Requests()[before:]))
				}
			}
		})
	}
}
