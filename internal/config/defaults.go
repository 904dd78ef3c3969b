package config

import (
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// preset names a set of defaults.
type preset string

const (
	noPreset   preset = "none"
	kubernetes preset = "kubernetes"
)

// draft is Settings while keys are applied to it.
type draft struct {
	Settings
	preset preset
}

func defaults(p preset) Settings {
	s := Settings{
		Labels:      []queue.Label{"ready-to-merge"},
		BlockLabels: []queue.Label{"do-not-merge", "do-not-merge/*", "needs-rebase"},
		Priority:    []queue.Label{"queue/critical-fix", "queue/fix"},
		MaxTrials:   3,
		MaxBatch:    32,
		MaxFailures: 3,
		Timeout:     2 * time.Hour,
		Method:      queue.Merge,
		Landing:     queue.FastForward,
		PauseLabel:  "merge-blocker",
	}
	if p == kubernetes {
		s.Labels = []queue.Label{"lgtm", "approved"}
		s.Priority = []queue.Label{
			"queue/critical-fix", "queue/multiple-rebases", "queue/fix", "queue/blocks-others",
			// In the original queue these skipped testing. Here nothing does.
			"retest-not-required", "retest-not-required-docs-only",
		}
		s.MilestoneOrder, s.KeepPlace, s.BlockWIP, s.ChatCommands = true, true, true, true
		s.Owners, s.ReleaseNotes, s.CherryPicks = true, true, true
	}
	return s
}
