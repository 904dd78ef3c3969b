package actors

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

const (
	heads       = "refs/heads/"
	trialPrefix = "submit-queue/"
	pickPrefix  = "submit-queue-pick/" // a cherry-pick's branch, which is made once
	owedPrefix  = "refs/submit-queue-owed/"
	headContext = "submit-queue"
)

// Pull is a pull request as the REST API gives it.
type Pull struct {
	Number     int
	NodeID     string `json:"node_id"`
	Title      string
	State      string
	Merged     bool
	Head, Base struct{ Ref, SHA string }
	Labels     []struct{ Name string }
}

// Comment is a comment in a conversation.
type Comment struct {
	ID   int64
	Body string
	User struct{ Login string }
}

// Status is a commit status.
type Status struct {
	Context, State, Description string
	URL                         string `json:"target_url"`
}

// Pull reads a pull request.
func (s *Stage) Pull(number int) (pull Pull, err error) {
	err = s.Call(Owner, http.MethodGet, fmt.Sprintf("pulls/%d", number), nil, &pull)
	return pull, err
}

// Comments lists a conversation, oldest first.
func (s *Stage) Comments(number int) ([]Comment, error) {
	return list[Comment](s, fmt.Sprintf("issues/%d/comments", number))
}

// Statuses lists the newest status of each context on a commit, by context.
func (s *Stage) Statuses(sha string) ([]Status, error) {
	all, err := list[Status](s, "commits/"+sha+"/statuses")
	slices.SortStableFunc(all, func(a, b Status) int { return strings.Compare(a.Context, b.Context) })
	return slices.CompactFunc(all, func(a, b Status) bool { return a.Context == b.Context }), err
}

// QueueStatus is the queue's status on a pull request's head. It is zero if there is none.
func (s *Stage) QueueStatus(number int) (Status, error) {
	statuses, err := s.Statuses(s.Head(number))
	if i := slices.IndexFunc(statuses, func(st Status) bool { return st.Context == headContext }); i >= 0 {
		return statuses[i], err
	}
	return Status{}, err
}

// Head is a pull request's head, or "".
func (s *Stage) Head(number int) string { return s.catchUp().heads[number] }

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

// Trial is a commit that one of the queue's branches points at, or once did.
type Trial struct {
	Branch, Tip string
	Pulls       []int // whose heads, present or past, its message names
	Deleted     bool  // or moved on
}

// History lists every trial that there has been, oldest first.
func (s *Stage) History() []Trial {
	trials := slices.Clone(s.catchUp().trials)
	refs, _ := s.Git.Refs()
	for i, t := range trials {
		trials[i].Deleted = refs[heads+t.Branch] != t.Tip
	}
	return trials
}

// Trials lists the trials whose branches are there, oldest first.
func (s *Stage) Trials() []Trial {
	return slices.DeleteFunc(s.History(), func(t Trial) bool { return t.Deleted })
}

// Holds reports whether a trial is built on a commit, or names it as a squash does.
func (s *Stage) Holds(t Trial, sha string) bool {
	return s.Git.Contains(t.Tip, sha) || strings.Contains(s.Git.Commit(t.Tip).Message, cmp.Or(sha, "\x00"))
}

// named lists the pull requests whose heads, present or past, a commit's message names.
func (s *Stage) named(tip string) (pulls []int) {
	for head, numbers := range s.record.pullsOf {
		if strings.Contains(s.Git.Commit(tip).Message, head) {
			pulls = append(pulls, numbers...)
		}
	}
	slices.Sort(pulls)
	return slices.Compact(pulls)
}
