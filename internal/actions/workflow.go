// Package actions reads Actions workflow files and predicts what they do: whether an event starts one, which of its
// jobs run, what they are called and whether they publish. What depends on a run's own results is Maybe.
package actions

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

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
	Jobs   []*Job // in file order

	tree *actionlint.Workflow
	set  Set
}

// Set is the workflows of a repository, by name.
type Set []*File

// IsFile reports whether GitHub takes a file of this name in Folder for a workflow.
func IsFile(name string) bool { return path.Ext(name) == ".yml" || path.Ext(name) == ".yaml" }

// Parse reads the files of Folder, given by name.
func Parse(texts map[string][]byte) Set {
	set := make(Set, len(texts))
	for i, name := range slices.Sorted(maps.Keys(texts)) {
		set[i] = parse(name, texts[name])
		set[i].set = set
	}
	return set
}

func parse(name string, data []byte) *File {
	tree, faults := actionlint.Parse(data)
	f := &File{Name: name, tree: cmp.Or(tree, &actionlint.Workflow{})}
	f.Title = cmp.Or(text(f.tree.Name), f.Path())
	if len(faults) > 0 && (len(f.tree.On) == 0 || len(f.tree.Jobs) == 0) {
		f.Broken = fmt.Sprintf("line %d: %s", faults[0].Line, faults[0].Message)
	}
	for _, job := range f.tree.Jobs {
		f.Jobs = append(f.Jobs, &Job{ID: text(job.ID), File: f, tree: job})
	}
	slices.SortFunc(f.Jobs, func(a, b *Job) int { return cmp.Or(a.Line()-b.Line(), cmp.Compare(a.ID, b.ID)) })
	return f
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

func (f *File) job(id string) *Job {
	return queue.First(f.Jobs, func(j *Job) bool { return strings.EqualFold(j.ID, id) })
}

func text(s *actionlint.String) string { return cmp.Or(s, &actionlint.String{}).Value }

func texts(list []*actionlint.String) []string { return queue.Map(list, text) }

func line(p *actionlint.Pos) int { return cmp.Or(p, &actionlint.Pos{}).Line }
