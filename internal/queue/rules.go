package queue

// Rules is what a base's rulesets and classic protection ask for, together.
type Rules struct {
	Checks           []Requirement
	Pins             []Pin
	Approvals        int
	CodeOwners       bool
	LastPushApproval bool
	ResolvedThreads  bool
	Signatures       bool
	Reviewers        []RequiredReviewer

	Rulesets      []RulesetID // that apply to the base
	ClassicUnseen bool        // GraphQL showed no classic protection, which may only mean that the token is exempt

	Reviewing
}

// Reviewing is what the queue looks up to judge reviews, and only while a pull request needs it.
type Reviewing struct {
	Teams   map[TeamID]Team // the required reviewers that the token can see
	Binding bool            // the token is known to bypass no ruleset, so GitHub itself refuses what breaks one
}

// Pin is a rule's demand that a check come from one App.
type Pin struct {
	Check   Requirement
	Ruleset RulesetID // 0 for classic protection
}

// RulesetID identifies a ruleset.
type RulesetID int64

// TeamID identifies a team.
type TeamID int64

// RequiredReviewer is a team that must approve changes to some files.
type RequiredReviewer struct {
	Team      TeamID // zero for a reviewer that is not a team
	Approvals int
	Patterns  []string
}

// Team is a team of the repository's organization.
type Team struct {
	Name    string // org/slug
	Members []Login
}
