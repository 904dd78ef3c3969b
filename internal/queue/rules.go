package queue

// Rules is what a base's rulesets and classic protection ask for, together.
type Rules struct {
	Checks           []Requirement
	PullRequest      bool // changes must come through a pull request
	Approvals        int
	CodeOwners       bool
	LastPushApproval bool
	ResolvedThreads  bool
	LinearHistory    bool
	Signatures       bool
}
