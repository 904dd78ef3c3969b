package checker

import (
	"maps"
	"slices"
)

// GitHub lists a pull request's files against its base as that stood at the last push. Git finds others once the base
// has taken in some of its commits, or has been rewound. The queue may go by either.

// listed is GitHub's list.
func (c *Checker) listed(p pull) (files []string) {
	for _, change := range c.git.Touched(c.git.MergeBase(p.baseTip, p.head), p.head, "") {
		files = append(files, change.Path)
	}
	return files
}

// mayChange lists the files that are in either list.
func (c *Checker) mayChange(p pull, at Moment) []string {
	files := slices.AppendSeq(c.listed(p), maps.Keys(c.ownChange(p, at)))
	slices.Sort(files)
	return slices.Compact(files)
}

// surelyChanges lists those that are in both.
func (c *Checker) surelyChanges(p pull, at Moment) []string {
	own := c.ownChange(p, at)
	return slices.DeleteFunc(c.listed(p), func(file string) bool { return own[file] == "" })
}

// brought lists those of git's that the trunk does not have already, nor a member ahead of it.
func (c *Checker) brought(p pull, at Moment) []string {
	own, trunk := c.ownChange(p, at), c.Files(c.tip(c.trunk(p, at), at))
	// After a retarget along the chain, the diff has the files of links that are yet to land.
	for _, number := range p.carried {
		maps.Copy(trunk, c.Files(c.pull(number, at).head))
	}
	for _, m := range p.ahead {
		maps.Copy(trunk, c.Files(m.head))
	}
	maps.DeleteFunc(own, func(file, blob string) bool { return trunk[file] == blob })
	return slices.Sorted(maps.Keys(own))
}

// broughtOpenly leaves out those that GitHub does not list, and for which it asks no code owner.
func (c *Checker) broughtOpenly(p pull, at Moment) []string {
	listed := c.listed(p)
	return slices.DeleteFunc(c.brought(p, at), func(file string) bool { return !slices.Contains(listed, file) })
}

// reachesPastDiff reports whether its merge would change a file that OWNERS were not asked about.
func (c *Checker) reachesPastDiff(p pull, at Moment) bool {
	return c.kubernetes() && len(c.brought(p, at)) > len(c.broughtOpenly(p, at))
}
