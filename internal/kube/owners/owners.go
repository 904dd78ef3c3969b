// Package owners reads Kubernetes-style OWNERS files and says who may approve and review a change.
//
// Fetch the files that Paths names from the base branch, give those that exist to Load, and ask the
// Tree for the Change. Paths are git's: relative to the root, with slashes. Pass both names of a renamed file.
//
// As in Prow, an OWNERS file governs its folder and all below, adding to the files above it unless
// it sets no_parent_owners. A filter is an unanchored regular expression over the path below that
// folder, and an alias's members are logins, never further aliases.
//
// What Prow reads without an error is read here too, in the same way. The exceptions are slips by which Prow
// would let in people that the file does not mean to: a misplaced no_parent_owners, and aliases that it would miss.
//
// A broken OWNERS file grants nothing and hides those above it, since it may have set
// no_parent_owners; sound files below it still count. A broken OWNERS_ALIASES leaves nobody an
// owner: an alias could not be told from a login, and anyone can register an unused name.
package owners

import (
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
)

// The files that are read.
const (
	FileName    = "OWNERS"
	AliasesPath = "OWNERS_ALIASES"
)

// Paths lists, sorted, every file that could bear on the changed paths. Most will not exist.
func Paths(changed []string) []string {
	wanted := map[string]bool{}
	for _, file := range changed {
		wanted[AliasesPath] = true
		for folder := range folders(file) {
			wanted[folder+FileName] = true
		}
	}
	return slices.Sorted(maps.Keys(wanted))
}

// folders yields a path's folders from the nearest up, each with its final slash; the root is "".
func folders(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			folder, _ := path.Split(file)
			if !yield(folder) || folder == "" {
				return
			}
			file = strings.TrimSuffix(folder, "/")
		}
	}
}

// Tree holds the OWNERS files of one commit. The logins that it returns are in lower case.
type Tree struct {
	files         map[string]*file // by folder
	aliases       aliases
	brokenAliases *Error
}

// Load reads the contents of OWNERS files and OWNERS_ALIASES, by path, and ignores other files.
// Leave out only a file that is known not to exist: one that could not be fetched may be restrictive.
func Load(contents map[string][]byte) *Tree {
	t := &Tree{files: map[string]*file{}}
	t.aliases, t.brokenAliases = parseAliases(contents[AliasesPath])
	for name, text := range contents {
		if folder, base := path.Split(name); base == FileName {
			t.files[folder] = parseFile(name, text, t.aliases)
		}
	}
	return t
}

// governance is what applies to one path.
type governance struct {
	rules  []*rule // the nearest first
	broken *Error  // the file that ended the search
}

func (t *Tree) govern(changed string) (g governance) {
	for folder := range folders(changed) {
		f := t.files[folder]
		if f == nil {
			continue
		}
		for _, r := range f.rules {
			if r.filter == nil || r.filter.MatchString(changed[len(folder):]) {
				g.rules = append(g.rules, r)
			}
		}
		if g.broken = f.broken; f.broken != nil || f.noParents {
			break
		}
	}
	return g
}

// set sorts in place and drops repeats.
func set[T ~string](list []T) []T {
	slices.Sort(list)
	return slices.Compact(list)
}
