package actions

import (
	"strings"

	"github.com/rhysd/actionlint"
)

// Group is a `concurrency:` setting.
type Group struct {
	Source  string // as written
	Line    int
	Cancels Answer // cancel-in-progress
}

func group(c *actionlint.Concurrency, s scope) Group {
	g := Group{Source: strings.TrimSpace(text(c.Group)), Line: line(c.Pos)}
	if cancel := c.CancelInProgress; cancel != nil && cancel.Expression != nil {
		g.Cancels = s.condition(text(cancel.Expression))
	} else if cancel != nil {
		g.Cancels = answer(cancel.Value)
	}
	return g
}

// Groups lists the settings that hold the job: its workflow's and its own.
func (j *Job) Groups(o Occasion) (groups []Group) {
	for _, c := range []*actionlint.Concurrency{j.File.tree.Concurrency, j.tree.Concurrency} {
		if c != nil {
			groups = append(groups, group(c, j.File.scope(o)))
		}
	}
	return groups
}

// Shared reports whether runs on two occasions are certain to fall into one group.
func (f *File) Shared(g Group, a, b Occasion) bool {
	name := func(o Occasion) value {
		outer := f.scope(o)
		return scope(func(name string) value {
			// These are unknown too, but the same in every run.
			if context, _, _ := strings.Cut(name, "."); context == "matrix" || context == "vars" || name == "github.job" || name == "github.repository" || name == "github.actor" {
				return name
			}
			return outer(name)
		}).template(g.Source)
	}
	first, second := name(a), name(b)
	return !isUnknown(first) && !isUnknown(second) && strings.EqualFold(asText(first), asText(second))
}
