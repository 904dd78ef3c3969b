package actors

import (
	"regexp"
	"slices"
)

const (
	heads       = "refs/heads/"
	trialPrefix = "submit-queue/"
	pickPrefix  = "submit-queue-pick/" // a cherry-pick's branch, which is made once
	owedPrefix  = "refs/submit-queue-owed/"
	exactPrefix = "refs/submit-queue/" // what a one-commit trial would land
)

var exactTrailer = regexp.MustCompile(`(?m)^Submit-Queue-Exact: ([0-9a-f]+)$`)

// Exact is the commit that a trial would land: the one that its tip names, or else the tip.
func (s *Stage) Exact(tip string) string {
	if named := exactTrailer.FindStringSubmatch(s.Git.Commit(tip).Message); named != nil {
		return named[1]
	}
	return tip
}

// Tip is a branch's commit, or "".
func (s *Stage) Tip(branch string) string {
	refs, _ := s.Git.Refs()
	return refs[heads+branch]
}

// Paths lists the files of a commit.
func (s *Stage) Paths(sha string) (paths []string) {
	for _, change := range s.Git.Touched("", sha, "") {
		paths = append(paths, change.Path)
	}
	return paths
}

// Needed lists the required checks that the change from one commit to another calls for.
func (s *Stage) Needed(from, to string) []Check {
	return slices.DeleteFunc(slices.Clone(s.Required), func(c Check) bool {
		return s.Folders[c] != "" && len(s.Git.Touched(from, to, s.Folders[c])) == 0
	})
}

// Read returns a file of a commit, and whether it is there.
func (s *Stage) Read(sha, path string) (string, bool) {
	kind, data := s.Git.Object(s.Git.Lookup(sha, path).SHA)
	return string(data), kind == "blob"
}
