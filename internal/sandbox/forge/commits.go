package forge

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// Person is a user as git records them now.
func (w *World) Person(u *User) gitstore.Person {
	return gitstore.Person{Name: u.Login, Email: u.Email(), When: w.Now()}
}

// Commit writes a commit that changes files in its parent. A nil content removes the file.
func (w *World) Commit(by *User, parent, message string, files map[string]*string) (sha string, err error) {
	c := gitstore.Commit{Author: w.Person(by), Committer: w.Person(by), Message: cmp.Or(message, "Change files")}
	if p := w.Git.Commit(parent); p != nil {
		c.Tree, c.Parents = p.Tree, []string{parent}
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if c.Tree, err = w.Git.Edit(c.Tree, path, files[path]); err != nil {
			return "", Refuse(422, "%v", err)
		}
	}
	if c.Tree == "" {
		if c.Tree, err = w.Git.Write("tree", nil); err != nil {
			return "", err
		}
	}
	return w.Git.WriteCommit(c)
}

// Verified reports whether a commit shows as signed. The sandbox holds nobody's keys, so any signature will do.
func (w *World) Verified(c *gitstore.Commit) bool { return c.Signature != "" }

// MayPush returns nil if the token may write to the repository or fork.
func (w *World) MayPush(t *Token, r *Repo) error {
	switch {
	case !r.Fork:
		return w.Allow(t, Write, "contents:write")
	case t.User == r.Owner || w.RoleOf(t.User) >= Write: // maintainers may edit
		return nil
	}
	return Refuse(403, "Must have push access to repository")
}

// Log lists up to limit commits of a history, newest first: those since a time that changed a path, if either is given.
func (w *World) Log(tip, path string, since time.Time, limit int) (shas []string) {
	w.Git.History(tip, func(c *gitstore.Commit) bool {
		if c.Committer.When.Before(since) {
			return false
		}
		same := func(parent string) bool { return w.Git.Lookup(parent, path) == w.Git.Lookup(c.SHA, path) }
		if path == "" || !slices.ContainsFunc(c.Parents, same) && (len(c.Parents) > 0 || !same("")) {
			shas = append(shas, c.SHA)
		}
		return len(shas) < limit
	})
	return shas
}

// WholeLog is a limit that no history reaches.
const WholeLog = 1 << 30

// Standing is GitHub's word for how one commit stands to another.
func Standing(ahead, behind int) string {
	return []string{"identical", "ahead", "behind", "diverged"}[min(ahead, 1)+2*min(behind, 1)]
}
