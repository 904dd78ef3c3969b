package actors

const (
	heads       = "refs/heads/"
	trialPrefix = "submit-queue/"
	pickPrefix  = "submit-queue-pick/" // a cherry-pick's branch, which is made once
	owedPrefix  = "refs/submit-queue-owed/"
)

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

// Read returns a file of a commit, and whether it is there.
func (s *Stage) Read(sha, path string) (string, bool) {
	kind, data := s.Git.Object(s.Git.Lookup(sha, path).SHA)
	return string(data), kind == "blob"
}
