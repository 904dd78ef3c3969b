// Package coverage decides how a trial meets a repository's CI: the form in which CI is shown it, which checks apply to
// it, and which jobs it would skip. It goes by the text of the workflows and the paths that change.
package coverage

import (
	"strings"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Setup is what one base asks of CI.
type Setup struct {
	Repository          string // owner/name
	DefaultBranch, Base queue.Branch
	Settings            config.Settings
	ConfigPath          string
	Required            []queue.Requirement // on trials
	Dispatches          bool                // the token's pushes start no workflow
	// Pinned are the checks that a fast-forward needs from another App, so that no status of the queue's will do.
	Pinned []queue.Requirement
}

// Change is the difference between two trees, as CI's set-up sees it.
type Change struct {
	Before, After actions.Set
	Paths         []string
	Unlisted      bool // there are too many paths to list, so every filter counts as matched
}

// Pinned lists the checks that only another App can report on what lands. passes says whether the token can
// push past a ruleset, or with 0 past classic protection.
func Pinned(s Setup, pins []queue.Pin, passes func(queue.RulesetID) bool) (checks []queue.Requirement) {
	for _, pin := range pins {
		own := s.Dispatches && pin.Check.App == queue.ActionsApp
		if s.Settings.Landing != queue.API && !own && !stored.OwnContext(pin.Check.Name) && !passes(pin.Ruleset) {
			checks = append(checks, pin.Check)
		}
	}
	return checks
}

func (s Setup) trialBranch() queue.Branch { return stored.BranchName(s.Base, 1) }

func (s Setup) occasion(event actions.Event) actions.Occasion {
	return actions.Occasion{Repository: s.Repository, DefaultBranch: s.DefaultBranch, Event: event,
		Branch: s.trialBranch()}
}

// sources lists the workflows that report a requirement on trials. There are none for outside CI.
func (s Setup) sources(r queue.Requirement, set actions.Set) []*actions.File {
	if r.Workflow {
		return queue.Filter(set, func(f *actions.File) bool { return strings.EqualFold(f.Name, r.Name) })
	}
	sure := actions.Yes
	switch r.App {
	case 0:
	case queue.ActionsApp: // some job reports it, if only one whose name the run makes up
		if len(set.Producers(r.Name, sure)) == 0 {
			sure = actions.Maybe
		}
	default:
		return nil
	}
	files := queue.Map(set.Producers(r.Name, sure), func(j *actions.Job) *actions.File { return j.File })
	return queue.Filter(queue.Unique(files), func(f *actions.File) bool {
		return queue.HasFold(s.Settings.Workflows, f.Name) ||
			!s.Dispatches && f.Starts(s.occasion(actions.Push)) != actions.No
	})
}

// Workflows lists the required ones: those that the config names, and those that report a required check.
func (s Setup) Workflows(set actions.Set) (files []*actions.File) {
	for _, r := range s.Required {
		files = append(files, s.sources(r, set)...)
	}
	return queue.Unique(files)
}
