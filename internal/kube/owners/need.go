package owners

import (
	"cmp"
	"path"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Need is a group of changed files that still lacks an approval.
type Need struct {
	Folder string // of the nearest OWNERS file that names approvers, or is broken; "." is the root
	// Approvers are that file's, sorted; any one of them meets the need, as does one from further up.
	// There are none if Broken is set, or if no OWNERS file names an approver for these files.
	Approvers []queue.Login
	Files     []string // sorted
	Broken    *Error   // the file that has to be mended first
}

// Needs says which folders still need whom, ordered by folder; none means that the change is approved.
// A folder is folded into one above it when each approver named there would cover it too.
func (c *Change) Needs(approvedBy []queue.Login) []Need {
	if c.tree.brokenAliases != nil && len(c.files) > 0 {
		return []Need{{Folder: ".", Files: slices.Clone(c.files), Broken: c.tree.brokenAliases}}
	}
	groups := c.tree.unapproved(c.files, approvedBy)
	// A need can only absorb later ones, so parents and shorter lists go first.
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.folder, b.folder), cmp.Compare(len(a.Approvers), len(b.Approvers)))
	})
	var needs []Need
	kept := map[string][]int{} // by folder
	for _, g := range groups {
		if i := g.absorber(needs, kept); i >= 0 {
			needs[i].Files = append(needs[i].Files, g.Files...)
			continue
		}
		kept[g.folder] = append(kept[g.folder], len(needs))
		needs = append(needs, g.Need)
	}
	for _, need := range needs {
		slices.Sort(need.Files)
	}
	return needs
}

// group is the files that the same rules govern.
type group struct {
	Need
	governance
	folder string // as folders spells it
}

func (t *Tree) unapproved(changed []string, approvedBy []queue.Login) (groups []*group) {
	var last *group // sorted paths mostly share their neighbour's rules
	for _, name := range changed {
		g := t.govern(name)
		if slices.ContainsFunc(approvedBy, g.approves) {
			continue
		}
		if last == nil || last.broken != g.broken || !slices.Equal(last.rules, g.rules) {
			last = newGroup(g)
			groups = append(groups, last)
		}
		last.Files = append(last.Files, name)
	}
	return groups
}

func newGroup(rules governance) *group {
	g := &group{governance: rules}
	for _, r := range g.rules {
		if len(g.Approvers) == 0 && len(r.approvers) > 0 {
			g.folder = r.folder
		}
		if r.folder == g.folder {
			g.Approvers = append(g.Approvers, r.approvers...)
		}
	}
	if g.Approvers = set(g.Approvers); len(g.Approvers) == 0 && g.broken != nil {
		g.Broken = g.broken
		g.folder, _ = path.Split(g.broken.Path)
	}
	g.Folder = path.Clean(g.folder)
	return g
}

// absorber is the index of a need, in this folder or above, that cannot be met without meeting g; or -1.
func (g *group) absorber(needs []Need, kept map[string][]int) int {
	outsider := func(login queue.Login) bool { return !g.approves(login) }
	for folder := range folders(g.folder) {
		for _, i := range kept[folder] {
			if len(needs[i].Approvers) == 0 {
				if len(g.Approvers) == 0 && needs[i].Broken == g.Broken {
					return i
				}
			} else if !slices.ContainsFunc(needs[i].Approvers, outsider) {
				return i
			}
		}
	}
	return -1
}

func (g governance) approves(login queue.Login) bool {
	login = login.Key()
	return slices.ContainsFunc(g.rules, func(r *rule) bool {
		_, found := slices.BinarySearch(r.approvers, login)
		return found
	})
}
