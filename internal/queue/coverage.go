package queue

// Form is what a trial shows to CI.
type Form string

// The forms, as the config spells them.
const (
	AutoForm  Form = "auto"       // a setting only: Exact for WholeTree CI, and otherwise OneCommit
	Exact     Form = "exact"      // the commits that will land
	OneCommit Form = "one-commit" // one commit on the trial's root, with the tree that will land
)

// CIKind is how CI chooses what to test. Its order makes max the kind of several workflows together.
type CIKind int

// The kinds.
const (
	WholeTree CIKind = iota // it runs everything, whatever has changed
	Unknown                 // it may look at what has changed
	Selective               // it does
)

// FormChoice is the form of a base's trials, and what it follows from.
type FormChoice struct {
	Form    Form // empty where no form will do
	Setting Form
	CI      CIKind
	Sign    string // what shows that CI is not WholeTree, such as "ci.yml:12 uses dorny/paths-filter"
	Pinned  string // the check that rules out OneCommit, since only its own App can report it on what lands
	Alone   bool   // a trial holds one pull request, and is not stacked
}

// Part is the smallest piece of CI that can be seen to have passed or failed.
type Part struct {
	Workflow string // its file; empty outside Actions
	Check    string // empty for a whole run
	Step     string // empty where steps cannot be seen
}

// Undone is the trial that a control takes back, so that CI which looks at what changed runs the same tests.
type Undone struct {
	Tip     SHA      // the control's parent
	Members []Member // those that the control takes out
	Failed  []Part   // none if the trial got no verdict
	Blind   bool     // one of those would pass there without testing anything
}

// SkippedJob is a job, or a step of one, that tests a pull request and not a trial.
type SkippedJob struct {
	Workflow string // its file
	Job      string // as allow-skipped names it
	Step     string // empty for the whole job
	Line     int
}

// Shape is what CI is shown of one trial.
type Shape struct {
	Record   Record // with Selective and LeftOut filled in
	Form     Form
	Obstacle *Obstacle // if its members cannot be tested together
}
