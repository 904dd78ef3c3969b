package budget

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/engine"
	"github.com/submitqueue/submit-queue/internal/stage"
)

func TestAThousandOpenAndNoneQueued(t *testing.T) {
	w := newWorld(t, "")
	git := func(input string, args ...string) {
		cmd := exec.Command("git", append([]string{"--git-dir", w.Dir}, args...)...)
		cmd.Stdin = strings.NewReader(input)
		w.check(cmd.Run())
	}
	var script strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&script, "commit refs/heads/change%d\ncommitter alice <alice@example.com> 1 +0000\ndata 0\nfrom refs/heads/main\nM 100644 inline %[1]d\ndata 0\n", i)
	}
	git(script.String(), "fast-import", "--quiet")
	for i := range 1000 {
		if i%100 == 0 {
			git("", "pack-refs", "--all") // the sandbox reads every loose ref at every request
		}
		w.check(w.Call(stage.Author, http.MethodPost, "pulls", stage.Object{"head": fmt.Sprint("change", i), "base": stage.Base, "title": "Change"}, nil))
	}
	for n := 1; n <= 300; n++ { // more talk than the queue reads
		w.check(w.Call(stage.Reviewer, http.MethodPost, fmt.Sprintf("issues/%d/comments", n), stage.Object{"body": "Why this way?"}, nil))
	}
	w.run(engine.DefaultWait)
	u := w.Usage("actions")
	t.Logf("%+v", u)
	if u.REST+u.GraphQL > 6 || u.Fetches+u.Pushes+u.Writes > 0 {
		t.Errorf("an idle run may make 6 requests, and no clone or write: %+v", u)
	}
}
