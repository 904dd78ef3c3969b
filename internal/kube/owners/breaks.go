package owners

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Breaks finds the first harm that a change does to a commit's OWNERS files and OWNERS_ALIASES, given by path.
// What was broken already, and is left alone, is no harm: files are repaired one at a time.
// ownAliases is the OWNERS_ALIASES that the change's author saw.
func Breaks(before, after map[string][]byte, ownAliases []byte) *Error {
	was, is := Load(before), Load(after)
	altered := func(name string) bool { return !bytes.Equal(before[name], after[name]) }
	if is.brokenAliases != nil && altered(AliasesPath) {
		return is.brokenAliases
	}
	meant, _ := parseAliases(ownAliases)
	maps.Copy(meant, was.aliases)
	for _, folder := range slices.Sorted(maps.Keys(is.files)) {
		old, f := was.files[folder], is.files[folder]
		if f.broken != nil && (altered(folder+FileName) || old == nil || old.broken == nil) {
			return f.broken
		}
		if is.brokenAliases != nil {
			continue
		}
		// The name of an alias that is gone would pass for a login, which anyone can register.
		for _, name := range slices.Sorted(maps.Keys(f.named)) {
			members, wasAlias := meant[name]
			if wasAlias && !old.names(name) && !slices.Contains(members, name) {
				cause := fmt.Sprintf("the alias %.60q would be gone from %s, and is still named here", name,
					AliasesPath)
				return &Error{Path: folder + FileName, Line: f.named[name], Cause: cause}
			}
		}
	}
	if was.rootHasApprover() && !is.rootHasApprover() {
		return &Error{Path: FileName, Line: 1, Cause: "it would name no approver for the root, not even for itself"}
	}
	return nil
}

// names reports whether a file, which may be nil, takes a name for a login.
func (f *file) names(login queue.Login) bool { return f != nil && f.named[login] > 0 }

func (t *Tree) rootHasApprover() bool { return len(t.Change([]string{FileName}).approvers) > 0 }
