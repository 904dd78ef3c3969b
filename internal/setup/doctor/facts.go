package doctor

import (
	"regexp"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// Identity is the kind of credentials that the queue runs with.
type Identity string

// The identities.
const (
	GitHubToken Identity = "GITHUB_TOKEN"
	App         Identity = "a GitHub App"
	OtherToken  Identity = "a token of its own"
)

// Facts are all that is known about a set-up.
type Facts struct {
	Source        string // where the files were read
	Repository    string // empty without GitHub
	DefaultBranch queue.Branch
	Runner        *actions.Step // the step that runs the queue, if there is one
	Identity      Identity
	Config        *config.File
	ConfigName    string
	ConfigFault   error // Config is of no use if this is set
	Bases         []Base
	Unread        int     // further bases, which were too many to read
	Remote        *Remote // nil without GitHub
	Refusal       error   // of a read, after which nothing more is known
}

// Base is a branch that the queue serves.
type Base struct {
	Branch      queue.Branch
	Files       actions.Set // as they are on this branch, and so on its trials
	Protections []github.Protection
	TrialRules  []github.Protection
	SeenOnPush  []string // the checks that have reported on its newest commits and on trials

	texts map[string][]byte // of the workflows, if they come from GitHub
}

// Remote is what only GitHub knows.
type Remote struct {
	github.Settings
	Enterprise  bool              // the server is an Enterprise Server
	FreePlan    bool              // asked only where the queue has a secret to keep
	AsQueue     bool              // the doctor holds the queue's own credentials
	Granted     map[string]string // to the App, if the doctor holds its key
	States      map[string]string // of workflows, by path
	Branches    []queue.Branch
	SeenOnPulls []string // the checks that have reported on the newest pull requests
}

// Seen names the checks that have reported of late.
type Seen struct {
	OnPulls []string // on the heads of pull requests
	OnPush  []string // on a base's newest commits
}

var ownToken = regexp.MustCompile(`(?i)^\s*(\$\{\{\s*(github\.token|secrets\.github_token)\s*\}\})?\s*$`)

func identityOf(step *actions.Step) Identity {
	switch {
	case step.With["app-id"] != "":
		return App
	case ownToken.MatchString(step.With["token"]):
		return GitHubToken
	}
	return OtherToken
}
