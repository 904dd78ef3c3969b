package coverage

import (
	"cmp"
	"slices"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// Form chooses the form of trials, by the workflows of one commit or several.
func (s Setup) Form(sets ...actions.Set) queue.FormChoice {
	c := queue.FormChoice{Setting: s.Settings.Trial, Form: queue.Exact}
	for _, set := range sets {
		for _, r := range s.Required {
			if kind, sign := s.kind(r, set); kind > c.CI {
				c.CI, c.Sign = kind, sign
			}
		}
	}
	asked := c.Setting == queue.OneCommit
	if asked { // which suggests a script that the queue cannot see into
		c.CI = max(c.CI, queue.Unknown)
	}
	switch {
	case c.Setting == queue.Exact, c.CI == queue.WholeTree:
	case len(s.Pinned) == 0:
		c.Form = queue.OneCommit
	default:
		c.Pinned, c.Alone = s.Pinned[0].Name, c.CI == queue.Selective || asked
		if c.Alone && s.Settings.Method == queue.Rebase { // even one pull request is several commits
			c.Form = ""
		}
	}
	return c
}

// kind is how the CI behind one requirement chooses what to test. With the setting Exact the user vouches for all but
// the filters, which the queue applies itself.
func (s Setup) kind(r queue.Requirement, set actions.Set) (kind queue.CIKind, sign string) {
	files := s.sources(r, set)
	switch filtered := queue.First(files, func(f *actions.File) bool { return !f.Applies(nil) }); {
	case s.checkPaths(r) != nil:
		return queue.Selective, "check-paths names " + r.Name
	case s.Settings.Trial == queue.Exact && filtered != nil:
		return queue.Selective, filtered.Name + " has a path filter"
	case s.Settings.Trial == queue.Exact:
	case len(files) == 0 && r.Workflow:
		return queue.Unknown, r.Name + " cannot be read"
	case len(files) == 0:
		return queue.Unknown, r.Name + " comes from no workflow that runs on trials"
	default:
		for _, f := range files {
			if fileKind, fileSign := f.Kind(); fileKind > kind {
				kind, sign = fileKind, fileSign
			}
		}
	}
	return kind, sign
}

// Shape says what CI is shown of a trial, given the change from its root to its tree.
func (s Setup) Shape(r queue.Record, c Change) queue.Shape {
	choice := s.Form(c.Before, c.After)
	r.Selective, r.LeftOut = choice.CI != queue.WholeTree, s.LeftOut(c)
	if len(queue.Filter(s.Required, r.LeavesOut)) == len(s.Required) {
		r.Reason += "; no required check applies"
	}
	shape := queue.Shape{Record: r, Form: cmp.Or(choice.Form, queue.Exact)}
	if r.Reused { // its tip tells CI to skip it, which what lands must not, and it vouches for nothing
		shape.Form, shape.Record.Selective = queue.OneCommit, true
	}
	if last := len(r.Members) - 1; choice.Alone && last > 0 { // a member has made CI selective
		shape.Obstacle = &queue.Obstacle{Kind: queue.ConflictsWithMates, Pull: r.Members[last].Pull,
			With: queue.Map(r.Members[:last], func(m queue.Member) queue.Number { return m.Pull })}
	}
	return shape
}

// Gap says how CI fell short of a trial's whole change, or nothing if it did not. Any writer can forge the record, so
// the changes come from git: shown starts at the trial's root, and landing at the base's tip. Only the paths of the
// second are read.
func (s Setup) Gap(r queue.Record, shown, landing Change) string {
	choice, leftOut := s.Form(shown.Before, shown.After), s.LeftOut(shown)
	for _, required := range s.Required {
		if r.LeavesOut(required) && !slices.ContainsFunc(leftOut, required.Is) {
			return "it left out " + required.Name + ", which applies to it"
		}
	}
	// Where CI is only unknown, an exact trial is as much as some rules allow, and all that format 1 had.
	blind := choice.Setting == queue.OneCommit || choice.Setting == queue.AutoForm && choice.CI == queue.Selective
	if blind && r.Exact == "" && (choice.Form == queue.OneCommit || len(r.Members) > 1) {
		return "CI may have looked only at its last commit"
	}
	if choice.CI == queue.WholeTree || shown.Unlisted {
		return ""
	}
	unseen := func(path string) bool { _, seen := slices.BinarySearch(shown.Paths, path); return !seen }
	if landing.Unlisted || slices.ContainsFunc(landing.Paths, unseen) {
		return "it takes back a change of the trial below it, so CI saw neither"
	}
	return ""
}
