package gitstore

import (
	"bytes"
	"slices"
	"strings"
)

// Change is one file that differs between two commits. Old and New name blobs and are empty where there is no file.
type Change struct {
	Path, Previous       string // Previous is set for a rename
	Old, New             string
	Additions, Deletions int
}

// Status is GitHub's word for the change.
func (c Change) Status() string {
	switch {
	case c.Previous != "":
		return "renamed"
	case c.Old == "":
		return "added"
	case c.New == "":
		return "removed"
	}
	return "modified"
}

// Touched lists the files under a folder ("" for all) that differ between two commits, without renames or line counts.
func (s *Store) Touched(from, to, folder string) []Change {
	if folder != "" {
		folder += "/"
	}
	changes := s.diffTrees(subtree(s.Lookup(from, folder)), subtree(s.Lookup(to, folder)), folder)
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

func (s *Store) diffTrees(from, to, prefix string) (changes []Change) {
	if from == to {
		return nil
	}
	file := func(e Entry) string {
		if e.Mode == treeMode {
			return ""
		}
		return e.SHA
	}
	compare := func(name string, a, b Entry) {
		if a == b {
			return
		}
		changes = append(changes, s.diffTrees(subtree(a), subtree(b), prefix+name+"/")...)
		if file(a) != "" || file(b) != "" {
			changes = append(changes, Change{Path: prefix + name, Old: file(a), New: file(b)})
		}
	}
	old := s.byName(from)
	for _, e := range s.Tree(to) {
		compare(e.Name, old[e.Name], e)
		delete(old, e.Name)
	}
	for name, e := range old {
		compare(name, e, Entry{})
	}
	return changes
}

// Diff lists the changes between two commits, with renames and line counts. The caller must not change them.
func (s *Store) Diff(from, to string) []Change {
	key := [2]string{from, to}
	if changes, ok := s.changes[key]; ok {
		return changes
	}
	changes := s.pairRenames(s.Touched(from, to, ""))
	for i, c := range changes {
		before, after := s.lines(c.Old), s.lines(c.New)
		kept := commonLines(before, after)
		changes[i].Additions, changes[i].Deletions = len(after)-kept, len(before)-kept
	}
	s.changes[key] = changes
	return changes
}

// pairRenames joins a removed and an added file that are equal or, in a small change, share half of their lines.
func (s *Store) pairRenames(changes []Change) []Change {
	small := len(changes) <= 50
	for i, gone := range changes {
		if gone.New != "" {
			continue
		}
		j := slices.IndexFunc(changes, func(c Change) bool { return c.Old == "" && c.New == gone.Old })
		if j < 0 && small {
			before := s.lines(gone.Old)
			j = slices.IndexFunc(changes, func(c Change) bool {
				if c.Old != "" {
					return false
				}
				after := s.lines(c.New)
				return len(before) > 0 && 2*commonLines(before, after) >= max(len(before), len(after))
			})
		}
		if j >= 0 {
			changes[j].Previous, changes[j].Old, changes[i].Path = gone.Path, gone.Old, ""
		}
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Path == "" })
}

// IsBinary applies git's test for binary content.
func IsBinary(data []byte) bool { return bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0 }

func (s *Store) lines(blob string) []string {
	if kind, data := s.Object(blob); kind == "blob" && !IsBinary(data) {
		return slices.Collect(strings.Lines(string(data)))
	}
	return nil
}

// commonLines is the length of the longest common subsequence, by Myers's algorithm.
func commonLines(a, b []string) int {
	if len(a) == 0 || len(b) == 0 {
		return 0
	}
	total := len(a) + len(b)
	furthest := make([]int, 2*total+2)
	for edits := 0; ; edits++ {
		for k := -edits; k <= edits; k += 2 {
			x := furthest[total+k+1]
			if k != -edits && (k == edits || furthest[total+k-1] >= x) {
				x = furthest[total+k-1] + 1
			}
			for x < len(a) && x-k < len(b) && a[x] == b[x-k] {
				x++
			}
			if furthest[total+k] = x; x >= len(a) && x-k >= len(b) {
				return (total - edits) / 2
			}
		}
	}
}

// Merge returns the tree that merging two commits gives, or "" if they conflict.
func (s *Store) Merge(ours, theirs string) string {
	key := [2]string{ours, theirs}
	tree, ok := s.merges[key]
	if !ok {
		if out, err := s.Run(nil, "merge-tree", "--write-tree", ours, theirs); err == nil {
			tree = strings.TrimSpace(out)
		}
		s.merges[key] = tree
	}
	return tree
}

// Mergeable reports whether two commits merge cleanly. Only those that touch the same file need git.
func (s *Store) Mergeable(ours, theirs string) bool {
	base, a, b := s.Commit(s.MergeBase(ours, theirs)), s.Commit(ours), s.Commit(theirs)
	return base != nil && (s.disjoint(base.Tree, a.Tree, b.Tree) || s.Merge(ours, theirs) != "")
}

func (s *Store) disjoint(base, ours, theirs string) bool {
	was, mine, yours := s.byName(base), s.byName(ours), s.byName(theirs)
	for _, e := range slices.Concat(s.Tree(ours), s.Tree(theirs)) {
		o, a, b := was[e.Name], mine[e.Name], yours[e.Name]
		if a == b || a == o || b == o {
			continue
		}
		if subtree(a) == "" || subtree(b) == "" || !s.disjoint(subtree(o), a.SHA, b.SHA) {
			return false
		}
		mine[e.Name] = b // judged once, though listed on both sides
	}
	return true
}
