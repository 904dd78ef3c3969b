package forge

import (
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// Heads is the prefix of branch refs.
const Heads = "refs/heads/"

// forks is where the branches of forks lie on disk, as refs/forks/<owner>/<branch>. All share one object store, as on GitHub.
const forks = "refs/forks/"

// Repo is the repository or one of its forks.
type Repo struct {
	ID       int64
	Owner    *User
	Name     string
	Fork     bool
	Activity []*Activity
}

// FullName is owner/name.
func (r *Repo) FullName() string { return r.Owner.Login + "/" + r.Name }

// onDisk is where a ref is stored, or "" for one that a fork cannot have.
func (r *Repo) onDisk(ref string) string {
	if !r.Fork {
		if strings.HasPrefix(ref, forks) {
			return ""
		}
		return ref
	}
	if branch, ok := strings.CutPrefix(ref, Heads); ok {
		return forks + r.Owner.Login + "/" + branch
	}
	return ""
}

// Activity is one move of a branch.
type Activity struct {
	ID                       int64
	Type, Ref, Before, After string
	Actor                    *User
	At                       time.Time
}

// Ref is a name and where it points.
type Ref struct{ Name, SHA string }

// Repo returns the repository or fork with a name, or nil.
func (w *World) Repo(owner, name string) *Repo {
	switch {
	case !strings.EqualFold(name, w.Name):
		return nil
	case strings.EqualFold(owner, w.Owner):
		return w.Main
	}
	return w.Forks[strings.ToLower(owner)]
}

// ForkOf returns a user's fork, which starts out empty if there was none.
func (w *World) ForkOf(u *User) *Repo {
	if w.Repo(u.Login, w.Name) == nil {
		w.Forks[strings.ToLower(u.Login)] = &Repo{ID: w.NextID(), Owner: u, Name: w.Name, Fork: true}
	}
	return w.Repo(u.Login, w.Name)
}

// Target returns where a full ref name points, or "".
func (w *World) Target(r *Repo, ref string) string { return w.refs[r.onDisk(ref)] }

// Tip returns the commit of one of the main repository's branches, or "".
func (w *World) Tip(branch string) string { return w.refs[Heads+branch] }

// Refs lists the refs that start with a prefix, by name.
func (w *World) Refs(r *Repo, prefix string) []Ref {
	var refs []Ref
	for name, sha := range w.refs {
		if repo, ref := w.locate(name); repo == r && strings.HasPrefix(ref, prefix) {
			refs = append(refs, Ref{ref, sha})
		}
	}
	slices.SortFunc(refs, func(a, b Ref) int { return strings.Compare(a.Name, b.Name) })
	return refs
}

func (w *World) locate(onDisk string) (*Repo, string) {
	if rest, ok := strings.CutPrefix(onDisk, forks); ok {
		owner, branch, _ := strings.Cut(rest, "/")
		return w.ForkOf(w.User(owner)), Heads + branch
	}
	return w.Main, onDisk
}

// Resolve turns a SHA, a ref or a short ref name into a commit, or nil. The empty name is the default branch.
func (w *World) Resolve(r *Repo, name string) *gitstore.Commit {
	if name == "" || name == "HEAD" {
		name = Heads + w.Git.Head()
	}
	for _, prefix := range []string{"", "refs/", Heads, "refs/tags/"} {
		if sha := w.Target(r, prefix+name); sha != "" {
			return w.Git.Commit(w.Git.Peel(sha))
		}
	}
	return w.Git.Commit(w.Git.Expand(name))
}
