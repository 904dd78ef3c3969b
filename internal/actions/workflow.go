// Package actions reads Actions workflow files and predicts what they do: whether an event starts one, which of its
// jobs run, what they are called and whether they publish. What depends on a run's own results is Maybe.
package actions

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rhysd/actionlint"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Folder is where GitHub looks for workflows.
const Folder = ".github/workflows"

// File is one workflow.
type File struct {
	Name  string // without the folder
	Title string // what workflow_run calls it
	// Broken says why GitHub cannot run the file. Unknown keys are let through, as GitHub keeps adding them.
	Broken string
	Jobs   []*Job // in file order, without the Waker
	Waker  *Job   // the job that only wakes the queue, if there is one

	source  []byte
	tree    *actionlint.Workflow
	set     Set
	misread int                   // the first line at which the parser left out something that may run
	byID    map[string]*Job       // in lower case
	actions map[string]*composite // by folder

	// These are worked out when first needed.
	kind      func() (queue.CIKind, string)
	places    func() []*place
	followers func() map[*place]bool
}

// Set is the workflows of a repository, by name.
type Set []*File

// IsFile reports whether GitHub takes a file of this name in Folder for a workflow.
func IsFile(name string) bool { return path.Ext(name) == ".yml" || path.Ext(name) == ".yaml" }

// Parse reads the files of Folder, given by name. It takes local actions for unreadable: see Read.
func Parse(texts map[string][]byte) Set {
	set := make(Set, len(texts))
	for i, name := range slices.Sorted(maps.Keys(texts)) {
		set[i] = parse(name, texts[name])
		set[i].set = set
	}
	set.cutCalls()
	return set
}

func parse(name string, data []byte) *File {
	f := &File{Name: name, source: data, tree: &actionlint.Workflow{}, byID: map[string]*Job{}}
	f.kind, f.followers = sync.OnceValues(f.findKind), sync.OnceValue(f.findFollowers)
	f.places = sync.OnceValue(func() []*place { return f.placesUnder(nil) })
	if err := guarded(func() error { return f.read(data) }); err != nil {
		f.Broken = err.Error()
	}
	f.Title = cmp.Or(text(f.tree.Name), f.Path())
	for id, job := range f.tree.Jobs {
		readTolerance(job, data)
		f.byID[id] = newJob(f, job)
		f.Jobs = append(f.Jobs, f.byID[id])
	}
	for _, j := range f.Jobs {
		j.needs = queue.Map(texts(j.tree.Needs), f.job)
	}
	slices.SortFunc(f.Jobs, func(a, b *Job) int { return cmp.Or(a.Line()-b.Line(), cmp.Compare(a.ID, b.ID)) })
	f.setWakerApart()
	return f
}

// leftOut matches the parser's faults that mean that a job or a step is missing from its tree.
var leftOut = regexp.MustCompile(`^step must run|is duplicated|merge key|"steps" section must be`)

func (f *File) read(data []byte) error {
	if _, _, err := document(data); err != nil {
		return err
	}
	tree, faults := actionlint.Parse(data)
	if tree = cmp.Or(tree, f.tree); tooManyEntries(tree) {
		return errors.New("it has too many jobs, triggers or inputs")
	}
	f.tree = tree
	if len(faults) > 0 && (len(tree.On) == 0 || len(tree.Jobs) == 0) {
		return fmt.Errorf("line %d: %s", faults[0].Line, faults[0].Message)
	}
	if i := slices.IndexFunc(faults, func(e *actionlint.Error) bool { return leftOut.MatchString(e.Message) }); i >= 0 {
		f.misread = faults[i].Line
	}
	return nil
}

// Find returns the workflow with a file name, or nil.
func (s Set) Find(name string) *File {
	return queue.First(s, func(f *File) bool { return f.Name == name })
}

// Names lists the file names.
func (s Set) Names() []string { return queue.Map(s, func(f *File) string { return f.Name }) }

// Path is the file's place in the repository.
func (f *File) Path() string { return Folder + "/" + f.Name }

// At names a line of the file, or with 0 all of it.
func (f *File) At(line int) string {
	if line == 0 {
		return f.Path()
	}
	return fmt.Sprintf("%s:%d", f.Path(), line)
}

func (f *File) job(id string) *Job { return f.byID[strings.ToLower(id)] }

func text(s *actionlint.String) string { return cmp.Or(s, &actionlint.String{}).Value }

func texts(list []*actionlint.String) []string { return queue.Map(list, text) }

func line(p *actionlint.Pos) int { return cmp.Or(p, &actionlint.Pos{}).Line }
