package github

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

func clientFor(t *testing.T, urls sandbox.URLs) *Client {
	t.Helper()
	c, err := New(Options{Repository: urls.Repository, APIURL: urls.API, GraphQLURL: urls.GraphQL, ServerURL: urls.Server, Token: "app"})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestTheOtherURLsFollowFromOne(t *testing.T) {
	for want, o := range map[string]Options{
		"https://github.com https://api.github.com/ https://api.github.com/graphql":       {},
		"https://ghes.test https://ghes.test/api/v3/ https://ghes.test/api/graphql":       {ServerURL: "https://ghes.test/"},
		"https://other.test https://other.test/api/v3/ https://other.test/api/graphql":    {APIURL: "https://other.test/api/v3"},
		"https://acme.ghe.com https://api.acme.ghe.com/ https://api.acme.ghe.com/graphql": {ServerURL: "https://acme.ghe.com"},
	} {
		if at, err := locate(o); err != nil || fmt.Sprint(at.server, at.api, at.graphql) != want {
			t.Errorf("%+v gave %v, %v", o, at, err)
		}
	}
	if _, err := locate(Options{ServerURL: "https://me:hunter2@ghes.test"}); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a URL with a password gave %v", err)
	}
}

func TestAReadIsRetriedAndAWriteIsNot(t *testing.T) {
	hub := sandboxtest.New(t, nil)
	hub.Open("a", sandboxtest.Files{"a": "a"})
	c := clientFor(t, hub.URLs())
	for _, fault := range []sandbox.Fault{{Effect: sandbox.ServerError, Write: true, After: true}, {Effect: sandbox.ServerError, Kind: sandbox.KindGraphQL}} {
		if err := hub.AddFault(fault); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := c.Comment(t.Context(), 1, "once"); !errors.Is(err, queue.ErrTransient) {
		t.Errorf("a 502 gave %v", err)
	}
	pulls, err := c.Pulls(t.Context(), queue.Selection{Numbers: []queue.Number{1, 99}})
	if err != nil || len(pulls) != 1 || len(pulls[1].Comments) != 1 {
		t.Errorf("got %+v, %v", pulls, err)
	}
}

func TestEveryFormOfRateLimitIsOneError(t *testing.T) {
	for _, quirks := range []sandbox.Quirks{{}, {OtherRateLimitStatus: true}, {NoRetryAfter: true}} {
		hub := sandboxtest.New(t, nil)
		hub.SetQuirks(quirks)
		c := clientFor(t, hub.URLs())
		for _, effect := range []sandbox.Effect{sandbox.RateLimit, sandbox.SecondaryLimit} {
			if err := hub.AddFault(sandbox.Fault{Effect: effect, Times: 2}); err != nil {
				t.Fatal(err)
			}
			_, rest := c.Settings(t.Context())
			_, graphql := c.Base(t.Context(), "main", "")
			for _, err := range []error{rest, graphql} {
				if limit := new(queue.RateLimit); !errors.As(err, &limit) || limit.Until.Before(hub.Now().Add(time.Minute)) {
					t.Errorf("%s with %+v gave %v", effect, quirks, err)
				}
			}
			if _, err := c.Base(t.Context(), "main", ""); err != nil {
				t.Errorf("the client stayed blocked: %v", err)
			}
		}
	}
}

func TestLongListsAreReadWhole(t *testing.T) {
	hub := sandboxtest.New(t, nil)
	head := hub.Open("a", sandboxtest.Files{"a": "a"})
	for i := range 130 {
		hub.Must("bob", "POST issues/1/comments", `{"body": "%d"}`, i)
		hub.Must("many[bot]", "POST check-runs", `{"name": "job %d", "head_sha": %q, "conclusion": "success"}`, i, head)
	}
	for i := range 35 {
		hub.Must(fmt.Sprintf("ci%d[bot]", i), "POST check-runs", `{"name": "build", "head_sha": %q, "conclusion": "success"}`, head)
	}
	pulls, err := clientFor(t, hub.URLs()).Pulls(t.Context(), queue.Selection{Numbers: []queue.Number{1}, CheckRuns: true})
	if err != nil {
		t.Fatal(err)
	}
	if pr := pulls[1]; len(pr.Comments) != 130 || pr.Comments[0].Body != "0" || len(pr.Signals) != 165 {
		t.Errorf("read %d comments and %d checks", len(pr.Comments), len(pr.Signals))
	}
}

func TestARedirectDoesNotCarryTheToken(t *testing.T) {
	var sent []string
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent = append(sent, r.Method+" "+r.Header.Get("Authorization"))
		fmt.Fprint(w, "[]")
	}))
	defer elsewhere.Close()
	api := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	defer api.Close()
	c := clientFor(t, sandbox.URLs{Repository: "owner/repo", API: api.URL})
	_, read := c.BranchNames(t.Context())
	_, write := c.Comment(t.Context(), 1, "text")
	if read != nil || write == nil || fmt.Sprint(sent) != "[GET ]" {
		t.Errorf("the other host got %q; the read gave %v and the write %v", sent, read, write)
	}
}

// These answers are reported from github.com, and the sandbox has nothing that would give them.
func TestWhatGitHubHidesFromTheToken(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/graphql"):
			fmt.Fprint(w, `{"data": {"repository": {"recent": {}, "c0": {"checkSuites": {"nodes": [{"databaseId": 4, "app": null,
				"checkRuns": {"nodes": [{"name": "build", "status": "COMPLETED", "conclusion": "SUCCESS"}]}}]}}}},
				"errors": [{"type": "FORBIDDEN", "path": ["repository", "c0", "checkSuites", "nodes", 0, "app"]}]}`)
		case strings.HasSuffix(r.URL.Path, "/collaborators"):
			fmt.Fprint(w, `[{"login": "direct", "permissions": {"push": true}}]`)
		case strings.HasSuffix(r.URL.Path, "/dispatches"):
			http.Error(w, `{"message": "No ref found for: new"}`, http.StatusUnprocessableEntity)
		case strings.Contains(r.URL.Path, "/by-team/"):
			fmt.Fprint(w, `{"permission": "write"}`)
		default:
			fmt.Fprint(w, `{"permission": "read"}`)
		}
	}))
	defer api.Close()
	c := clientFor(t, sandbox.URLs{Repository: "owner/repo", API: api.URL})
	if signals, err := c.Signals(t.Context(), []queue.SHA{"tip"}); err != nil || len(signals["tip"]) != 1 || signals["tip"][0].Producer != "suite 4" {
		t.Errorf("a private App's check gave %+v, %v", signals, err)
	}
	writers, err := c.Writers(t.Context(), queue.People{Others: []queue.Login{"direct", "by-team", "outsider"}, Strangers: 2})
	if err != nil || fmt.Sprint(writers) != "map[by-team:true direct:true outsider:false]" {
		t.Errorf("got %v, %v", writers, err)
	}
	if err := c.Dispatch(t.Context(), "ci.yml", "new", nil); !errors.Is(err, queue.ErrTransient) {
		t.Errorf("a branch that does not show yet gave %v", err)
	}
}
