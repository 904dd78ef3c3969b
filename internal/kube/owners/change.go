package owners

import (
	"path"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Change is the files that one pull request changes, under the OWNERS of its base.
type Change struct {
	tree                 *Tree
	files                []string
	reviewers, approvers []queue.Login
	labels               []queue.Label
}

// Change applies the tree to some changed paths.
func (t *Tree) Change(changed []string) *Change {
	return &Change{
		tree: t, files: set(slices.Clone(changed)), reviewers: t.Reviewers(changed...), labels: t.Labels(changed...),
		approvers: t.people(t.rules(changed), func(r *rule) []queue.Login { return r.approvers }),
	}
}

// Files lists the changed paths, in order.
func (c *Change) Files() []string { return c.files }

// Reviews reports whether an account is a reviewer or an approver of any of the files. A nil Change has none.
func (c *Change) Reviews(who queue.Login) bool { return c != nil && who.In(c.reviewers) }

// Approves reports whether an account is an approver of any of the files. A nil Change has none.
func (c *Change) Approves(who queue.Login) bool { return c != nil && who.In(c.approvers) }

// Labels lists the labels that OWNERS give the files.
func (c *Change) Labels() []queue.Label { return c.labels }

// Covers reports whether approving the files approves a path too: it is one of them, or stands beside
// one under the same rules. Of other folders the tree may lack the OWNERS.
func (c *Change) Covers(name string) bool {
	if _, listed := slices.BinarySearch(c.files, name); listed {
		return true
	}
	g := c.tree.govern(name)
	return g.broken == nil && slices.ContainsFunc(c.files, func(file string) bool {
		return path.Dir(file) == path.Dir(name) && slices.Equal(c.tree.govern(file).rules, g.rules)
	})
}

// Needs says which folders still need whom.
func (c *Change) Needs(approvedBy []queue.Login) []Need { return c.tree.Needs(c.files, approvedBy) }

// Orphaned reports whether only an admin can meet a need: no OWNERS file names an approver for
// its files, or theirs is broken and this change touches it.
func (c *Change) Orphaned(n Need) bool {
	return len(n.Approvers) == 0 && (n.Broken == nil || slices.Contains(c.files, n.Broken.Path))
}
