// Package actors plays everyone but the queue: the people and the CI around a repository on a sandbox. It also audits
// what the queue did there. It shares no code with the queue and starts almost no process. What only tests
// need is in testkit/fixture.
package actors

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// The cast. Any other login is a stranger, who can only read.
const (
	Owner    = "owner" // the admin
	Author   = "alice" // a writer
	Reviewer = "bob"   // a writer
)

// Base is the default branch.
const Base = "main"

// Moment is how long each act of a person or of CI takes. GitHub's times have whole seconds, and ties prove nothing.
const Moment = 5 * time.Second

// Files are changes to files, by path. A nil content removes the file.
type Files map[string]*string

// Stage is a repository on a sandbox whose clock moves only when something is done. It is not for concurrent use.
type Stage struct {
	*sandbox.Server
	Dir string          // the bare repository
	Git *gitstore.Store // for reading it

	Required []Check          // what CI reports on a trial; at first the status ci
	Folders  map[Check]string // for those of them that only a change in one folder calls for
	Landing  Landing          // what Audit allows
	Reuse    bool             // it also takes a pass on a head with the same tree

	record record
}

// New makes a bare repository in dir, with the files in its first commit, and serves it.
func New(dir string, files Files, options ...func(*sandbox.Options)) (*Stage, error) {
	err := errors.Join(
		os.MkdirAll(filepath.Join(dir, "objects"), 0o777),
		os.MkdirAll(filepath.Join(dir, "refs", "heads"), 0o777),
		os.WriteFile(filepath.Join(dir, "HEAD"), []byte("ref: refs/heads/"+Base+"\n"), 0o666),
	)
	if err != nil {
		return nil, err
	}
	s := &Stage{Dir: dir, Required: []Check{"ci"}}
	if s.Git, err = gitstore.Open(dir); err != nil {
		return nil, err
	}
	o := sandbox.Options{GitDir: dir, Start: time.Date(2026, 1, 5, 9, 0, 0, 0, time.UTC)}
	for _, change := range options {
		change(&o)
	}
	if s.Server, err = sandbox.New(o); err != nil {
		return nil, err
	}
	_, err = s.Push(sandbox.Push{Branch: Base, Message: "Start the project", Files: files})
	if err = errors.Join(err, s.SetRole(Author, "write"), s.SetRole(Reviewer, "write")); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close stops the sandbox.
func (s *Stage) Close() error {
	s.Git.Close()
	return s.Server.Close()
}

// IsQueue reports whether a token or a login is the queue's: the App, GITHUB_TOKEN, or the personal token "queue".
func IsQueue(name string) bool {
	switch name {
	case "app", "app[bot]", "actions", "github-actions[bot]", "queue":
		return true
	}
	return false
}
