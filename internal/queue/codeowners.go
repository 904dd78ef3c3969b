package queue

import "strings"

// CodeOwner is an owner as CODEOWNERS spells it: @login, @org/team or an e-mail address.
type CodeOwner string

// IsTeam reports whether the owner is a team.
func (o CodeOwner) IsTeam() bool {
	return strings.HasPrefix(string(o), "@") && strings.Contains(string(o), "/")
}

// User is the owner's account. It is empty for a team, and for an address, whose account GitHub does not tell.
func (o CodeOwner) User() Login {
	if name, named := strings.CutPrefix(string(o), "@"); named && !o.IsTeam() {
		return Login(name)
	}
	return ""
}

// Ownership is a changed file, and its code owners, of whom one must approve. The zero value stands for the files of a
// pull request that could not be listed.
type Ownership struct {
	File   string
	Owners []CodeOwner
}

// CodeOwnersFaults are what GitHub finds wrong in a CODEOWNERS file.
type CodeOwnersFaults struct {
	Known  bool        // GitHub has said
	Lines  []string    // that it skips
	Owners []CodeOwner // that do not exist, or cannot write
}
