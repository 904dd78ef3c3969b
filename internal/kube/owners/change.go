package owners

import (
	"path"
	"slices"
	"strings"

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
	c := &Change{tree: t, files: set(slices.Clone(changed))}
	seen := map[*rule]bool{}
	for _, name := range changed {
		for _, r := range t.govern(name).rules {
			if !seen[r] {
				seen[r], c.labels = true, append(c.labels, r.labels...)
				c.approvers, c.reviewers = append(c.approvers, r.approvers...), append(c.reviewers, r.reviewers...)
			}
		}
	}
	if t.brokenAliases != nil {
		c.approvers, c.reviewers = nil, nil
	}
	c.reviewers = set(append(c.reviewers, c.approvers...))
	c.approvers = set(c.approvers)
	slices.SortStableFunc(c.labels, func(a, b queue.Label) int {
		return strings.Compare(strings.ToLower(string(a)), strings.ToLower(string(b)))
	})
	c.labels = slices.CompactFunc(c.labels, queue.Label.Is)
	return c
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

// Orphaned reports whether only an admin can meet a need: no OWNERS file names an approver for
// its files, or theirs is broken and this change touches it.
func (c *Change) Orphaned(n Need) bool {
	return len(n.Approvers) == 0 && (n.Broken == nil || slices.Contains(c.files, n.Broken.Path))
}
