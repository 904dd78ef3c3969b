package limits

import (
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
)

// An installation token lasts an hour. On Enterprise Server, either of the server's and the API's address gives the rest.
func TestAnAppOutlastsItsTokensOnEnterpriseServer(t *testing.T) {
	w := newWorld(t, "", func(o *sandbox.Options) { o.Enterprise = true })
	key, err := w.AppKey()
	w.check(err)
	w.ciTime = 70 * time.Minute
	for i, as := range []github.Options{{ServerURL: w.URLs().Server}, {APIURL: w.URLs().API}} {
		w.as, w.as.App = as, &github.App{ID: fixture.AppID, PrivateKey: key}
		name := []string{"first", "second"}[i]
		number, err := w.Open(actors.Proposal{Branch: name, Files: actors.Files{name: &name}})
		w.check(err)
		w.check(w.AddLabel(actors.Reviewer, number, fixture.Label))
		before := len(w.Requests())
		w.run(2 * time.Hour)
		minted := 0
		for _, r := range w.Requests()[before:] {
			if strings.HasSuffix(r.Path, "/access_tokens") {
				minted++
			}
		}
		if landed := w.done([]int{number}); landed != 1 || minted != 2 {
			t.Errorf("%d landed, with %d tokens; want 1, with 2", landed, minted)
		}
	}
}
