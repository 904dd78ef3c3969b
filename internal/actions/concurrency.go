package actions

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/rhysd/actionlint"
)

// Group is a `concurrency:` setting.
type Group struct {
	Source  string // as written
	Line    int
	Cancels Answer // cancel-in-progress
}

// Groups lists the settings that hold the job: its workflow's and its own.
func (j *Job) Groups(o Occasion) (groups []Group) {
	for _, c := range []*actionlint.Concurrency{j.File.tree.Concurrency, j.tree.Concurrency} {
		if c == nil {
			continue
		}
		cancel := cmp.Or(c.CancelInProgress, &actionlint.Bool{})
		g := Group{Source: strings.TrimSpace(text(c.Group)), Line: line(c.Pos), Cancels: answer(cancel.Value)}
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
