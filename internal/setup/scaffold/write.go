package scaffold

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/setup/doctor"
)

// Survey looks at a checkout and, unless client is nil, at its repository.
func Survey(ctx context.Context, checkout *doctor.Checkout, client *github.Client) (r Repository, err error) {
	r.DefaultBranch = checkout.DefaultBranch
	if r.Files, err = checkout.Files(); err != nil || client == nil {
		return r, err
	}
	r.Name = client.Repository()
	if r.Settings, err = client.Settings(ctx); err != nil {
		return r, err
	}
	if r.Protections, err = client.Protections(ctx, r.DefaultBranch); err != nil {
		return r, err
	}
	if len(doctor.RequiredChecks(r.Protections...)) > 0 {
		r.Seen, err = doctor.ReadSeen(ctx, client, r.DefaultBranch)
	}
	return r, err
}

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

// Write puts the files that are not kept into the checkout.
func Write(checkout *doctor.Checkout, files []File) error {
	for _, f := range slices.DeleteFunc(slices.Clone(files), func(f File) bool { return f.Kept }) {
		path := filepath.Join(checkout.Root, filepath.FromSlash(f.Path))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, f.Text, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// WorkflowName is the file that runs the queue, unless another does already.
const WorkflowName = "submit-queue.yml"

var (
	//go:embed *.tmpl
	sources embed.FS
	// Actions has the usual delimiters.
	templates = template.Must(template.New("").Delims("<<", ">>").
			Funcs(template.FuncMap{"list": list, "permissions": doctor.Permissions}).ParseFS(sources, "*.tmpl"))

	fileName = regexp.MustCompile(`^\w[\w.-]*\.ya?ml$`)
)

// list writes a YAML list. Go's quoting is a subset of YAML's.
func list(items []string) string {
	var quoted []string
	for _, item := range items {
		if !fileName.MatchString(item) {
			item = strconv.Quote(item)
		}
		quoted = append(quoted, item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func (s Setup) fill(name string) ([]byte, error) {
	var text strings.Builder
	err := templates.ExecuteTemplate(&text, name, s)
	return []byte(text.String()), err
}
