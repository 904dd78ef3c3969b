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

func TestAuditOfOneCommitTrials(t *testing.T) {
	for _, test := range []struct {
		name    string
		ci      Outcome
		file    string   // that the one commit adds; what lands adds a
		parents []string // of the one commit
		named   bool
		allowed bool
	}{
		{"it passed", Success, "a", []string{Base}, true, true},
		{"it is running", Pending, "a", []string{Base}, true, false},
		{"it failed", Failure, "a", []string{Base}, true, false},
		{"it has another tree", Success, "b", []string{Base}, true, false},
		{"the base never stood on its parent", Success, "a", []string{"topic"}, true, false},
		{"it has two parents", Success, "a", []string{Base, "topic"}, true, false},
		{"it names another commit", Success, "a", []string{Base}, false, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			must := func(sha string, err error) string {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
				return sha
			}
			s, err := New(t.TempDir(), Files{"README.md": new("hello")})
			must("", err)
			defer s.Close()
			topic := must(s.Push(sandbox.Push{User: Author, Branch: "topic", Message: "Work"}))
			exact := must(s.Push(sandbox.Push{User: Author, Branch: "exact", From: topic, Files: Files{"a": new("a")}}))
			one := *s.Git.Commit(topic)
			one.Tree, one.Parents = must(s.Git.Edit(one.Tree, test.file, &test.file)), nil
			for _, branch := range test.parents {
				one.Parents = append(one.Parents, s.Tip(branch))
			}
			one.Message = "Trial\n\nSubmit-Queue-Exact: " + map[bool]string{true: exact, false: topic}[test.named] + "\n"
			tip := must(s.Push(sandbox.Push{User: "app", Branch: "submit-queue/main/1", From: must(s.Git.WriteCommit(one))}))
			must("", s.Report(tip, "ci", test.ci))
			must(s.Push(sandbox.Push{User: "app", Branch: Base, From: exact}))
			if err = s.Audit(); (err == nil) != test.allowed {
				t.Errorf("the audit says %v", err)
			}
		})
	}
}
