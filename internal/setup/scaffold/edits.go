package scaffold

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/setup/doctor"
	"github.com/submitqueue/submit-queue/internal/setup/edit"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// Edits are the changes to a repository's own workflows.
type Edits struct {
	Files []File
	diff  string
	left  []string // each edit that was not made, with the reason
}

// generated matches a file whose opening comments say that a tool writes it.
var generated = regexp.MustCompile(`(?i)^\x{feff}?(\s*#.*\n)*?\s*#.*(do(n't| not) (edit|modify)|` +
	`\b(auto-?|automatically |was |is |code )generated|@generated)`)

// Edit makes the edits that the findings offer, and leaves out those that are not sure to be safe.
func Edit(checkout *doctor.Checkout, r Repository, s Setup, findings []doctor.Finding) (e Edits) {
	texts := maps.Clone(checkout.Workflows)
	for _, offered := range queue.Unique(queue.Map(findings, func(f doctor.Finding) doctor.Edit { return f.Edit })) {
		if offered.Kind == 0 {
			continue
		}
		if edited, err := s.apply(offered, r.Files.Find(offered.Workflow), texts[offered.Workflow]); err != nil {
			e.leave(offered.Workflow, err)
		} else {
			texts[offered.Workflow] = edited
		}
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		f, old := File{Path: actions.Folder + "/" + name, Text: texts[name]}, checkout.Workflows[name]
		if bytes.Equal(old, f.Text) {
			continue
		}
		if err := f.write(checkout); err != nil {
			e.leave(name, err)
			continue
		}
		e.Files = append(e.Files, f)
		e.diff += string(diff.Diff("a/"+f.Path, old, "b/"+f.Path, f.Text))
	}
	return e
}

func (e *Edits) leave(workflow string, why error) {
	e.left = append(e.left, fmt.Sprintf("Left a fix to %s to you: %v.", workflow, why))
}

func (s Setup) apply(e doctor.Edit, f *actions.File, old []byte) ([]byte, error) {
	switch {
	case e.Doubt != "":
		return nil, errors.New(e.Doubt)
	case generated.Match(old):
		return nil, errors.New("it says that it is generated, so change its source")
	case e.Kind == doctor.AddDispatch:
		return edit.Dispatch(old)
	case e.Kind == doctor.AddTrialPushes:
		return edit.TrialPushes(old)
	case e.Kind == doctor.AddWaker:
		return s.addWaker(f, old)
	case e.Kind == doctor.AwaitJobs:
		return edit.Needs(old, f.Waker.ID, idsOf(f.Waker.Unawaited()))
	}
	return edit.GroupByRef(old, e.Job)
}

func (s Setup) addWaker(f *actions.File, old []byte) ([]byte, error) {
	runner := f.SmallRunner(s.Enterprise)
	job, err := fill("waker.tmpl", map[string]any{
		"Queue": s.Queue, "Needs": idsOf(f.Jobs), "Runner": runner,
		// The workflow's own folder is not there without a checkout, and another runner may start another shell.
		"OwnShell": f.HasRunDefaults() || !slices.Contains(runner.Labels, actions.Slim),
	})
	if err != nil {
		return nil, err
	}
	return edit.AddJob(old, string(job))
}

func idsOf(jobs []*actions.Job) []string {
	return queue.Map(jobs, func(j *actions.Job) string { return j.ID })
}

// String is the unified diff, and what was left alone, as plain text that is safe in a log.
func (e Edits) String() string {
	var b strings.Builder
	for _, f := range e.Files {
		b.WriteString(text.Line("Edited "+f.Path) + "\n")
	}
	for _, left := range queue.Unique(e.left) {
		b.WriteString(text.Line(left) + "\n")
	}
	if e.diff != "" {
		b.WriteString("\n")
	}
	for line := range strings.Lines(e.diff) {
		b.WriteString(diffLine(line))
	}
	return b.String()
}

// diffLine makes a line safe, but keeps its tabs and its ending, without which the diff would not apply.
func diffLine(line string) string {
	body := strings.TrimRight(line, "\r\n")
	return strings.Join(queue.Map(strings.Split(body, "\t"), text.Line), "\t") + line[len(body):]
}
