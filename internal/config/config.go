// Package config owns .github/submit-queue.yml: its keys, defaults and presets, and errors that name their line.
package config

import (
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Path is where the file lives on the default branch.
const Path = ".github/submit-queue.yml"

// Settings are the rules of one base's queue.
type Settings struct {
	Labels        []queue.Label // all required; adding the first is consent
	BlockLabels   []queue.Label // may hold * wildcards
	Approvals     int
	KeepApprovals bool
	TrustedBots   []queue.Login // each ends in [bot]
	Workflows     []string      // file names, without a folder
	Checks        []string
	PRChecks      []string
	AllowSkipped  []string // checks for which skipped and neutral pass
	Priority      []queue.Label
	MaxTrials     int
	MaxBatch      int
	MaxFailures   int
	Timeout       time.Duration
	Method        queue.Method
	Landing       queue.LandingMode
	PauseLabel    queue.Label
	AfterMerge    []string // file names, without a folder
	MessageSuffix string
	CommitMessage string // a template; empty for the method's default
	Dashboard     bool   // keep an issue that shows the queue

	// The parts of the Kubernetes workflow, all off by default.
	AnyLabels       []queue.Label // one of them is required
	BlockMilestones []string      // titles; NoMilestone stands for none
	MilestoneOrder  bool          // after the hotfix lane, order by the due date of milestones named like v1.10
	KeepPlace       bool          // order by the first time the first of Labels was added
	BlockWIP        bool          // a title that starts with WIP keeps it out
	ChatCommands    bool          // /lgtm, /approve, /hold, /assign, /cc and the label commands
	Owners          bool
	ReleaseNotes    bool
	CherryPicks     bool
}

// NoMilestone, in BlockMilestones, blocks pull requests that have none.
const NoMilestone = "no-milestone"
