package scaffold

import (
	"errors"
	"fmt"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/setup/doctor"
)

// File is one file of a set-up.
type File struct {
	Path string // in the repository
	Text []byte
	Kept bool // it exists, and stays as it is
}

// ErrExists means that both files exist.
var ErrExists = errors.New("the queue is set up here already: " +
	"check it with `submit-queue doctor`, fix its CI with --edit, or replace it with --force")

// Files chooses the set-up and lays out its workflow and config. Those that exist are kept, unless forced. If both
// are, only edits are left to make.
func Files(checkout *doctor.Checkout, r Repository, chosen Choices, force bool) (Setup, []File, error) {
	flow := File{Path: actions.Folder + "/" + WorkflowName, Kept: !force && r.Files.Find(WorkflowName) != nil}
	if steps := r.Files.QueueSteps(); len(steps) > 0 {
		f := steps[0].Job.File
		if flow = (File{Path: f.Path(), Kept: !force}); force && len(f.Jobs) > 1 {
			return Setup{}, nil, fmt.Errorf("%s runs the queue and other jobs too, which --force would lose: "+
				"take the queue out of it first", f.Path())
		}
	}
	settings := File{Path: config.Path, Kept: !force && checkout.Config != nil}
	if flow.Kept && settings.Kept && !chosen.Edit {
		return Setup{}, nil, ErrExists
	}
	var kept *config.Settings
	if settings.Kept {
		file, err := config.Parse(config.Path, checkout.Config)
		if err != nil {
			return Setup{}, nil, err
		}
		if len(chosen.Workflows)+len(chosen.Checks) > 0 {
			return Setup{}, nil, fmt.Errorf("--workflows and --checks go into %s, which exists: "+
				"edit it, or replace it with --force", config.Path)
		}
		kept = new(file.For(r.DefaultBranch, true))
		chosen.Workflows, chosen.Checks = kept.Workflows, kept.Checks
	}
	s, err := Choose(r, chosen)
	if err != nil {
		return s, nil, err
	}
	if kept != nil {
		s.Landing, s.PRChecks = kept.Landing, kept.PRChecks
		s.AllowSkipped, s.AfterMerge = kept.AllowSkipped, kept.AfterMerge
		s.follow(r)
	}
	if flow.Text, err = s.fill("workflow.tmpl"); err != nil {
		return s, nil, err
	}
	if settings.Text, err = s.fill("config.tmpl"); err != nil {
		return s, nil, err
	}
	_, err = config.Parse(config.Path, settings.Text) // the names in it come from the repository
	return s, []File{flow, settings}, err
}

// WorkflowName is the file that runs the queue, unless another does already.
const WorkflowName = "submit-queue.yml"
