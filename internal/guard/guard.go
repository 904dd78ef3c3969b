// Package guard decides whether a change would break a file that the queue depends on: its config, its own
// workflow, OWNERS or OWNERS_ALIASES. A trial cannot show that, since it runs under the files of the base.
package guard

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/owners"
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
func (r Rules) Check(c Change) *Breach {
	if s := r.Setup; s != nil && slices.ContainsFunc(s.paths(), c.alters) {
		if s.leaves(c) {
			return nil
		}
		next, breach := s.check(c)
		if breach != nil {
			return breach
		}
		r.Owners = r.Owners && keepsOwners(next, s)
	}
	if !r.Owners {
		return nil
	}
	return checkOwners(c)
}

func keepsOwners(next *config.File, s *Setup) bool {
	return next == nil || next.For(s.Base, true).Owners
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
