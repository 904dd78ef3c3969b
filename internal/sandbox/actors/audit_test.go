package actors

import (
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/sandbox"
)

func TestAudit(t *testing.T) {
	const trial = "submit-queue/main/1"
	land := sandbox.Push{Branch: Base, From: trial}
	sameTree := sandbox.Push{Branch: Base, Files: Files{"a": new("a")}}
	for _, test := range []struct {
		name    string
		ci      Outcome
		landing Landing
		push    sandbox.Push
		breach  string
	}{
		{"a passed trial lands", Success, Commits, land, ""},
		{"a running trial lands", Pending, Commits, land, "had not passed"},
		{"a failed trial lands", Failure, Commits, land, "had not passed"},
		{"a copy of a passed trial lands", Success, Commits, sameTree, "had not passed"},
		{"a copy lands where trees count", Success, Trees, sameTree, ""},
		{"a copy of a failed trial lands where trees count", Failure, Trees, sameTree, "had not passed"},
		{"another tree lands where trees count", Success, Trees, sandbox.Push{Branch: Base, Files: Files{"b": new("b")}}, "had not passed"},
		{"a branch is rewound", Success, Commits, sandbox.Push{Branch: "topic", From: trial}, "dropped commits"},
		{"a branch is deleted", Success, Commits, sandbox.Push{Branch: "topic", Delete: true}, "deleted"},
		{"a branch is created", Success, Commits, sandbox.Push{Branch: "other", From: trial}, "created"},
		{"a cherry-pick is created", Success, Commits, sandbox.Push{Branch: "submit-queue-pick/1", From: trial}, ""},
		{"a trial is moved", Success, Commits, sandbox.Push{Branch: trial, Message: "More"}, "moved the trial"},
		{"a trial is deleted", Success, Commits, sandbox.Push{Branch: trial, Delete: true}, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			check := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			s, err := New(t.TempDir(), Files{"README.md": new("hello")})
			check(err)
			defer s.Close()
			s.Landing = test.landing
			_, err = s.Push(sandbox.Push{User: Author, Branch: "topic", Message: "Work"})
			check(err)
			tip, err := s.Push(sandbox.Push{User: "app", Branch: trial, Message: "Trial", Files: sameTree.Files})
			check(err)
			check(s.Report(tip, "ci", test.ci))
			check(s.Call("app", "POST", "statuses/"+tip, Object{"context": "ci", "state": Success}, nil))
			test.push.User = "app"
			_, err = s.Push(test.push)
			check(err)
			check(s.Report(tip, "ci", Success)) // too late to count
			if err = s.Audit(); (err == nil) != (test.breach == "") || err != nil && !strings.Contains(err.Error(), test.breach) {
				t.Errorf("the audit says %v, want %q", err, test.breach)
			}
		})
	}
}
