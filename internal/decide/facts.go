package decide

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/decide/coverage"
	"github.com/submitqueue/submit-queue/internal/decide/depend"
	"github.com/submitqueue/submit-queue/internal/kube/owners"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Facts are all that is known about one base during one cycle. The engine fills in the exported fields from GitHub.
// Reads lag behind writes there, so After applies each write to the facts instead of having it read back.
type Facts struct {
	Run  *Run
	Repo *Repo
	Now  time.Time // GitHub's time when the facts were read

	Base            queue.Branch
	Served          bool // the base has a queue
	Settings        config.Settings
	Pause           *queue.Issue
	Rules           queue.Rules
	RulesFresh      bool                    // they were read in this cycle, and not by an earlier one
	Branches        []*TrialBranch          // by ID
	Changes         map[Head]*owners.Change // nil for a head whose files were asked for, and could not be listed
	DeferredLookups []queue.Number          // those whose push times are to be looked up while the run waits
	Failed          bool                    // the cycle ended on a fault that the next will meet too

	began        time.Time // before any pull request was read
	anyAutoQueue bool      // this base or another has auto-queue

	// The base's recent history, from SetHistory and from this cycle's landings.
	history    []queue.Commit // first parents only, the tip first
	landed     map[Head]landedAs
	lastLanded *queue.Record
	tested     queue.SHA // the last commit that is just what a trial tested

	// The answers to questions.
	findings   findings
	contained  contained
	successor  *queue.Successor
	spans      map[span]coverage.Change
	bypasses   map[queue.RulesetID]bool
	Form       queue.FormChoice // follows from those two
	headRuns   map[queue.SHA][]queue.Signal
	reuse      reuseFacts
	ownRuns    map[queue.SHA][]queue.Signal // without their jobs; nil until asked for
	built      *built
	reread     queue.TrialID // whose members have just been read again
	rereadAt   time.Time
	noRunFound map[dispatchKey]bool
	lastRun    map[dispatchKey]queue.SHA // the newest commit of the base on which an after-merge workflow has run
	logs       map[int64]string          // by job; empty where it could not be read
	issues     []queue.Issue             // with the dashboard's label; nil until read
	tidying    tidying
	kube       kubeFacts

	// What this cycle has done, and has yet to finish.
	tried         map[effectKey]error
	commentFailed map[queue.Number]bool
	foundOff      map[queue.Number]bool // a label that this cycle went to remove had gone already, at a time that it does not know
	entries       []queue.LogEntry      // that the last effect adds to the log
	followUps     [][]queue.Effect
	backoffs      map[queue.Number]stored.Backoff // not yet in a status
	rejected      *rejectedTrial
	disputesRead  int  // see maxDisputes
	sleptOnPush   int  // since a trial was last pushed
	trialsRefused bool // see refuseTrials
	merging       *merging
	landings      []landing
	failure       error                 // ends the cycle, once the follow-ups are done
	reopened      map[queue.Number]bool // these have changed in ways that only the next cycle can read
	tidied        map[queue.Number]bool
	restacked     bool // GitHub may be rebasing a native stack, so the next cycle must follow at once
	stale         bool // the next cycle is due at once
	actual        actual
}

// Head is one pull request at one head.
type Head struct {
	Pull queue.Number
	SHA  queue.SHA
}

// HeadOf is a pull request at its present head.
func HeadOf(pr *queue.PullRequest) Head { return Head{pr.Number, pr.Head} }

// Bases starts the facts of the default branch, and then those of each base that a pull request or a trial names.
func Bases(run *Run, repo *Repo, branches []*TrialBranch, now time.Time) (all []*Facts) {
	first := cmp.Or(run.Base, repo.DefaultBranch)
	others := map[queue.Branch]bool{}
	for _, pr := range repo.Pulls {
		others[pr.Trunk()] = true
	}
	for _, b := range branches {
		others[b.base] = true
	}
	for _, base := range queue.Filter(run.ExtraBases, repo.Config.Serves) {
		others[base] = true
	}
	delete(others, first)
	if run.Base != "" {
		clear(others)
	}
	anyAutoQueue := repo.Any(func(s config.Settings) bool { return s.AutoQueue })
	for _, base := range append([]queue.Branch{first}, slices.Sorted(maps.Keys(others))...) {
		f := &Facts{Run: run, Repo: repo, Now: now, Base: base, Served: base == first || repo.Config.Serves(base),
			Settings: repo.settings(base), landed: map[Head]landedAs{}, findings: newFindings(), kube: newKubeFacts(),
			noRunFound: map[dispatchKey]bool{}, logs: map[int64]string{}, tried: map[effectKey]error{},
			commentFailed: map[queue.Number]bool{}, foundOff: map[queue.Number]bool{},
			backoffs: map[queue.Number]stored.Backoff{}, reopened: map[queue.Number]bool{},
			spans: map[span]coverage.Change{}, bypasses: map[queue.RulesetID]bool{}, reuse: newReuseFacts(),
			headRuns: map[queue.SHA][]queue.Signal{}, lastRun: map[dispatchKey]queue.SHA{}, contained: newContained(),
			tidied: map[queue.Number]bool{}, began: now, anyAutoQueue: anyAutoQueue,
			tidying: tidying{issues: map[queue.Number]queue.LinkedIssues{}, branches: map[queue.Branch]queue.BranchUse{}}}
		for _, b := range branches {
			if b.base == base && (f.Served || b.Flaw == nil) { // what only looks like a trial may be anyone's
				f.addBranch(b)
			}
		}
		all = append(all, f)
	}
	return all
}

// IsDefault reports whether the base is the repository's default branch.
func (f *Facts) IsDefault() bool { return f.Base == f.Repo.DefaultBranch }

// Pulls lists the pull requests for this base, by number. One that has come from another base during the cycle is left
// to the next, since the rules, checks and files that bear on it here may not have been read.
func (f *Facts) Pulls() (all []*queue.PullRequest) {
	for _, pr := range f.Repo.Pulls {
		if pr.Trunk() == f.Base && cmp.Or(f.Repo.readFor[pr.Number], f.Base) == f.Base && !f.reopened[pr.Number] {
			all = append(all, pr)
		}
	}
	slices.SortFunc(all, func(a, b *queue.PullRequest) int { return cmp.Compare(a.Number, b.Number) })
	return all
}

// Open lists those of them that are open.
func (f *Facts) Open() []*queue.PullRequest {
	return slices.DeleteFunc(f.Pulls(), func(pr *queue.PullRequest) bool { return pr.State != queue.PullOpen })
}

// Input reads a pull request in the light of the facts.
func (f *Facts) Input(pr *queue.PullRequest) Input {
	change, asked := f.Changes[HeadOf(pr)]
	confirmed, served := f.Repo.confirmed[pr.Number], f.Served
	rules, own := f.Rules, depend.AsJudged(*pr, depend.Circumstances{Self: f.Repo.Self, Confirmed: confirmed,
		Unlanded: len(f.Unlanded(pr)) > 0, FastForward: f.Settings.Landing == queue.FastForward})
	if pr.Stack.Number != 0 && pr.Stack.Trunk != f.Base { // merging it would merge those below, into another branch
		served = false
	}
	own.Signals = f.ownSignals(pr, pr.Signals)
	rules.Binding = rules.Binding || f.Repo.Dispatches() // GITHUB_TOKEN can be given no bypass
	return newInput(inputFacts{now: f.Now, self: f.Repo.Self, served: served, settings: f.Settings, rules: rules,
		headChecks: f.Checks().OnHeads(), writers: f.Repo.Writers, admins: f.Repo.Admins,
		pushed: f.Run.pushes[pushKeyOf(pr)], change: change, changeAsked: asked,
		relayed: f.Repo.related.relayed[pr.Number], confirmed: confirmed, anyAutoQueue: f.anyAutoQueue}, own)
}

// Checks is what the config and the rules ask of CI.
func (f *Facts) Checks() checks.Policy {
	s := f.Settings
	return checks.Policy{Checks: s.Checks, Workflows: s.Workflows, PRChecks: s.PRChecks, AllowSkipped: s.AllowSkipped,
		Rules: f.Rules.Checks, Landing: s.Landing}
}

// ChecksOn is that, for one trial.
func (f *Facts) ChecksOn(b *TrialBranch) checks.Policy {
	policy := f.Checks()
	policy.LeftOut, policy.Form = b.record.LeftOut, queue.Exact
	if b.record.Exact != "" || b.record.Undone.Tip != "" { // its tip is not what lands
		policy.Form = queue.OneCommit
	}
	return policy
}
