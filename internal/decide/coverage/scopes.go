package coverage

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// maxScopes is how many fit in a queue.Scopes.
const maxScopes = 64

// Scopes lists what a trial can run: one requirement for each workflow, and each check of outside CI. It lists none if
// every trial runs them all.
func (s Setup) Scopes(set actions.Set) (scopes []queue.Requirement) {
	seen := map[string]bool{}
	for _, r := range s.Required {
		key := strings.ToLower(r.Name)
		if files := s.sources(r, set); len(files) > 0 {
			key = "/" + strings.Join(actions.Set(files).Names(), "/")
		}
		if !seen[key] && len(scopes) < maxScopes {
			seen[key], scopes = true, append(scopes, r)
		}
	}
	if s.Spared(scopes, Change{Before: set}) == 0 {
		return nil
	}
	return scopes
}

// Spared is those of the scopes that a trial of a change would leave out.
func (s Setup) Spared(scopes []queue.Requirement, c Change) (spared queue.Scopes) {
	for i, r := range scopes {
		if !s.applies(r, c) {
			spared |= 1 << i
		}
	}
	return spared
}

// Matches reports whether a change gets through a requirement's path filter, whatever else may start it on a trial.
// An empty change does so only where there is no filter.
func (s Setup) Matches(r queue.Requirement, c Change) bool {
	if patterns := s.checkPaths(r); patterns != nil {
		return c.Unlisted || actions.Matches(patterns, c.Paths)
	}
	files := s.sources(r, c.Before)
	return c.Unlisted || len(files) == 0 ||
		slices.ContainsFunc(files, func(f *actions.File) bool { return f.Applies(c.Paths) })
}

// OnPulls lists the required workflows that pull requests for the base start too.
func (s Setup) OnPulls(set actions.Set) []*actions.File {
	opened := s.occasion(actions.PullRequest)
	opened.Branch = s.Base
	return queue.Filter(s.Workflows(set), func(f *actions.File) bool { return f.Starts(opened) == actions.Yes })
}
