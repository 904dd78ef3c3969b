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

	CodeOwnersFrom, LastPushFrom Origin

	Rulesets      []RulesetID // that apply to the base
	ClassicUnseen bool        // GraphQL showed no classic protection, which may only mean that the token is exempt
	ReviewsUnread bool        // there is classic protection that the token may not read, so it may ask for code owners
	// ClassicReviews says that classic protection may ask for reviews, and the token cannot see its last-push rule.
	ClassicReviews bool

	Reviewing
}

// Reviewing is what the queue looks up to judge reviews, and only while a pull request needs it.
type Reviewing struct {
	Teams   map[TeamID]Team // the required reviewers that the token can see
	Binding bool            // the token is known to bypass no ruleset, so GitHub itself refuses what breaks one

	Owned      map[SHA][]Ownership   // by head, for those that are judged by CODEOWNERS
	OwnerTeams map[CodeOwner][]Login // the members of those that the token can see
}

// Origin says what sort of rules ask for one kind of review.
type Origin struct {
	Counted bool // one of them also asks for a number of approvals, without which GitHub gives no review decision
	Ruleset bool // one of them is a ruleset's
}

// Pin is a rule's demand that a check come from one App.
type Pin struct {
	Check   Requirement
	Ruleset RulesetID // 0 for classic protection
}

// MergeQueue is how a ruleset sets up GitHub's own merge queue.
type MergeQueue struct {
	Method, Grouping            string // in GitHub's capitals
	MaxToBuild                  int
	MinToMerge, MaxToMerge      int
	WaitMinutes, TimeoutMinutes int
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
