// Package guard decides whether a change would break a file that the queue depends on: its config, its own
// workflow, a required one, OWNERS or OWNERS_ALIASES. A trial cannot show that, since it runs under the base's files.
package guard

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"github.com/submitqueue/submit-queue/internal/kube/owners"
)

// Where OWNERS files and their aliases are, for the caller that reads them.
const (
	OwnersName  = owners.FileName
	AliasesPath = owners.AliasesPath
)

// Type is what stands at a path.
type Type int

// The types. The zero File is absent.
const (
	Absent Type = iota
	Regular
	Link
	Folder // or a submodule
)

// File is what a commit holds at one path.
type File struct {
	Type Type
	Data []byte // a link's target; of a huge file, only its start
}

// Files are those of one commit that the rules ask for, by path.
type Files map[string]File

// Change is what merging one pull request does to the guarded files.
type Change struct {
	Before, After Files
	// HeadAliases is OWNERS_ALIASES in the pull request's own head, which shows the names that it means as aliases.
	HeadAliases []byte
}

func (c Change) alters(name string) bool {
	before, after := c.Before[name], c.After[name]
	return before.Type != after.Type || !bytes.Equal(before.Data, after.Data)
}

func (c Change) deletes(name string) bool { return c.alters(name) && c.After[name].Type == Absent }

// drops reports whether a regular file is gone, or has become something else.
func (c Change) drops(name string) bool {
	return c.Before[name].Type == Regular && c.After[name].Type != Regular
}

// Breach is a file that a change would break, and how.
type Breach struct{ Path, Detail string }

func notAFile(name string) *Breach { return &Breach{name, name + " is not a regular file"} }

// Rules say what is guarded on one base. The zero value guards nothing.
type Rules struct {
	Setup  *Setup // only on the default branch
	Owners bool   // also guard every file named owners.FileName
}

// Paths lists the guarded files that have a fixed place.
func (r Rules) Paths() (paths []string) {
	if r.Setup != nil {
		paths = r.Setup.paths()
	}
	if r.Owners {
		paths = append(paths, owners.AliasesPath)
	}
	return paths
}

// Check finds the first file that a change would break. With a Setup, the files must include all the workflows.
// They must include the OWNERS files if OwnersAfter holds.
func (r Rules) Check(c Change) *Breach {
	if s := r.Setup; s != nil && (slices.ContainsFunc(s.paths(), c.alters) || c.dropsWorkflow()) && !s.leaves(c) {
		if _, breach := s.check(c); breach != nil {
			return breach
		}
	}
	if !r.OwnersAfter(c) {
		return nil
	}
	if breach := checkOwners(c); breach != nil || r.Owners {
		return breach
	}
	// Nothing has depended on these files so far, so what was wrong with them before counts too.
	return checkOwners(Change{After: c.After})
}

// Widest is the most that a change could bring under guard. On the default branch, a change to the config can make
// OWNERS files count: this one, or one ahead in the batch.
func (r Rules) Widest() Rules { return Rules{r.Setup, r.Owners || r.Setup != nil} }

// NeedsWidest reports whether Check needs the files of the Widest rules for a change.
func (r Rules) NeedsWidest(c Change) bool { return !r.Owners && r.OwnersAfter(c) }

// OwnersAfter reports whether OWNERS files would decide once a change has landed, along with those ahead of it.
func (r Rules) OwnersAfter(c Change) bool {
	s := r.Setup
	if s == nil {
		return r.Owners
	}
	if s.leaves(c) {
		return false
	}
	if next, _ := s.check(c); next != nil {
		return next.For(s.Base, true).Owners
	}
	return r.Owners
}

func checkOwners(c Change) *Breach {
	before, after := ownersTexts(c.Before), ownersTexts(c.After)
	for _, name := range slices.Sorted(maps.Keys(c.After)) {
		// A folder may have that name, so long as it takes no file's place.
		_, replaces := before[name]
		kind := c.After[name].Type
		if isOwners(name) && c.alters(name) && (kind == Link || kind == Folder && replaces) {
			return notAFile(name)
		}
	}
	if err := owners.Breaks(before, after, c.HeadAliases); err != nil {
		return &Breach{err.Path, err.Error()}
	}
	return nil
}

func isOwners(name string) bool {
	return name == owners.AliasesPath || path.Base(name) == owners.FileName
}

func ownersTexts(files Files) map[string][]byte {
	texts := map[string][]byte{}
	for name, f := range files {
		if isOwners(name) && (f.Type == Regular || f.Type == Link) {
			texts[name] = f.Data
		}
	}
	return texts
}
