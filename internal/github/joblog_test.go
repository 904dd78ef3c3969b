package github_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
)

func TestLogEnd(t *testing.T) {
	megabyte := strings.Repeat("a line of a log\n", 1<<16)
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token reached the storage")
		}
		for range map[string]int{"/2": 3, "/3": 65}[r.URL.Path] {
			_, _ = io.WriteString(w, megabyte) // the client may have hung up
		}
		fmt.Fprintln(w, "the end")
	}))
	defer storage.Close()
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		job := strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/repos/o/r/actions/jobs/"), "/logs")
		if job == "4" || r.Header.Get("Authorization") != "Bearer secret" {
			http.Error(w, `{"message": "Gone"}`, http.StatusGone)
			return
		}
		http.Redirect(w, r, storage.URL+"/"+job, http.StatusFound)
	}))
	defer api.Close()
	client, err := github.New(github.Options{Repository: "o/r", APIURL: api.URL, Token: "secret"})
	if err != nil {
		t.Fatal(err)
	}

	if log, err := client.LogEnd(t.Context(), 1); log != "the end\n" || err != nil {
		t.Errorf("a short log: %q, %v", log, err)
	}
	log, err := client.LogEnd(t.Context(), 2)
	if err != nil || len(log) > 256<<10 || !strings.HasPrefix(log, "a line of a log\n") || !strings.HasSuffix(log, "\nthe end\n") {
		t.Errorf("a long log: %d bytes from %.20q, %v", len(log), log, err)
	}
	if _, err := client.LogEnd(t.Context(), 3); err == nil || !strings.Contains(err.Error(), "over 64 MiB") {
		t.Errorf("an endless log: %v", err)
	}
	if _, err := client.LogEnd(t.Context(), 4); !queue.Refused(err, http.StatusGone) {
		t.Errorf("an expired log: %v", err)
	}
}
