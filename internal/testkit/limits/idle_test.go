package limits

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/engine"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

func TestAThousandOpenAndNoneQueued(t *testing.T) {
	w := newWorld(t, "")
	var script strings.Builder
	for i := range 1000 {
		script.WriteString(change(i, "refs/heads/main"))
	}
	w.git(script.String(), "fast-import", "--quiet")
	w.git("", "pack-refs", "--all")
	for i := range 1000 {
		w.propose(i)
	}
	for n := 1; n <= 600; n++ { // more talk than the queue reads
		w.check(w.Call(actors.Reviewer, http.MethodPost, fmt.Sprintf("issues/%d/comments", n), actors.Object{"body": "Why this way?"}, nil))
	}
	w.run(engine.DefaultWait)
	u := w.Usage("actions")
	t.Logf("%d requests, %d points", u.REST+u.GraphQL, u.Points)
	if u.REST+u.GraphQL > 6 || u.Fetches+u.Pushes+u.Writes > 0 {
		t.Errorf("an idle run may make 6 requests, and no clone or write: %+v", u)
	}
}
