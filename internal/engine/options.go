// Package engine owns the cycle (observe, decide, act, report) and the loop around it.
// It keeps nothing that a fresh run could not read from GitHub again.
package engine

import (
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/git/assemble"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// Options set up one run.
type Options struct {
	GitHub *github.Client
	// Config makes the config from the default branch's file. Nil parses that file as it is.
	Config     func(onDefaultBranch []byte) (*config.File, error)
	Base       queue.Branch // serve this base alone
	DryRun     bool
	Wait       time.Duration // how long to stay while trials run; 0 does what can be done now
	Poll       time.Duration
	Clock      github.Clock // nil for the machine's
	SigningKey []byte
	Hints      []queue.Number // pull requests to read besides those that the run finds
	// Workflow, on WorkflowRef, is dispatched to carry on when Wait is over with work left.
	SelfWorkflow string
	SelfRef      queue.Branch
	Log          func(queue.LogEntry) // hears of each deed as it is done
}

// Result is what a run did, and how it left the queue. It is filled in as far as the run got.
type Result struct {
	View queue.View
	Log  []queue.LogEntry
}

// ConfigError is a fault in the queue's config. Nothing is changed under a bad one.
type ConfigError struct{ error }

func (e ConfigError) Unwrap() error { return e.error }

// ParseConfig reads a config file and checks its templates.
func ParseConfig(name string, data []byte) (*config.File, error) {
	file, err := config.Parse(name, data)
	if err != nil {
		return nil, err
	}
	return file, file.CheckTemplates(wording.CheckCommitTemplate)
}

func (l *lane) buildOptions() assemble.Options {
	o := AssembleOptions(l.settings, l.guards())
	o.BaseAtConsent = l.baseAtConsent
	if l.settings.Owners {
		o.MayChange = l.mayChange
	}
	return o
}

func (l *lane) limits() queue.Limits {
	return queue.Limits{Trials: l.settings.MaxTrials, Batch: l.settings.MaxBatch, Failures: l.settings.MaxFailures}
}
