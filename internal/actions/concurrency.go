package actions

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Group is a `concurrency:` setting.
type Group struct {
	Source  string // as written
	File    *File
	Job     string // empty for the whole workflow's
	Line    int
	Cancels Answer // cancel-in-progress
}

// Groups lists the settings that hold the job: its workflow's and its own.
func (j *Job) Groups(o Occasion) (groups []Group) {
	for i, c := range []*actionlint.Concurrency{j.File.tree.Concurrency, j.tree.Concurrency} {
		if c == nil {
			continue
		}
		cancel := cmp.Or(c.CancelInProgress, &actionlint.Bool{})
		g := Group{Source: oneLine(text(c.Group)), File: j.File, Job: []string{"", j.ID}[i], Line: line(c.Pos),
			Cancels: answer(cancel.Value)}
		if cancel.Expression != nil {
			g.Cancels = j.File.scope(o).condition(text(cancel.Expression))
		}
		groups = append(groups, g)
	}
	return groups
}

// sameInEveryRun matches the names whose values are unknown, but do not differ between runs.
var sameInEveryRun = regexp.MustCompile(`^(matrix|vars)(\.|$)|^github\.(job|repository|actor)$`)

// Shared reports whether runs on two occasions are certain to fall into one group.
func (f *File) Shared(g Group, a, b Occasion) bool {
	name := func(o Occasion) value {
		outer := f.scope(o)
		return scope(func(name string) value {
			if sameInEveryRun.MatchString(name) {
				return name
			}
			return outer(name)
		}).template(g.Source)
	}
	first, second := name(a), name(b)
	return !isUnknown(first) && !isUnknown(second) && strings.EqualFold(asText(first), asText(second))
}

// SharedGroups lists the groups, here and in called workflows, that would hold the runs of both occasions.
func (f *File) SharedGroups(a, b Occasion) (groups []Group) {
	runs := f.Runs(a)
	for _, j := range queue.Filter(f.Jobs, func(j *Job) bool { return runs[j] != No }) {
		groups = append(groups, queue.Filter(j.Groups(a), func(g Group) bool { return f.Shared(g, a, b) })...)
		if called := j.callee(); called != nil {
			groups = append(groups, called.SharedGroups(j.calling(a), j.calling(b))...)
		}
	}
	return queue.Unique(groups)
}

// PerChange reports whether the group is meant to hold the runs of one change, rather than to guard something that
// all runs share.
func (g Group) PerChange() bool {
	return slices.ContainsFunc(references(g.Source), subjects[ThePull].MatchString)
}
