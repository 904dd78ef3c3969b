package actions

import (
	"slices"

	"github.com/rhysd/actionlint"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// NamesBranch gives the pattern by which an event's `branches` takes a branch, or nothing if it does not.
func (f *File) NamesBranch(event Event, branch queue.Branch) string {
	hook, ok := trigger[*actionlint.WebhookEvent](f, event)
	if !ok || hook.Branches.IsEmpty() || !matches(texts(hook.Branches.Values), string(branch)) {
		return ""
	}
	patterns := texts(hook.Branches.Values)
	return patterns[slices.IndexFunc(patterns, func(p string) bool { return matches([]string{p}, string(branch)) })]
}

// AfterMerging lists the jobs that run when a pull request into the occasion's branch is merged. If onlyMerged, it
// leaves out those that also run for one that is closed.
func (f *File) AfterMerging(base Occasion, onlyMerged bool) (jobs []*Job) {
	for _, event := range []Event{PullRequest, PullRequestTarget} {
		hook, ok := trigger[*actionlint.WebhookEvent](f, event)
		if !ok || !slices.Contains(texts(hook.Types), "closed") ||
			!hook.Branches.IsEmpty() && f.NamesBranch(event, base.Branch) == "" {
			continue
		}
		base.Event = event
		runs := func(j *Job, merged bool) bool {
			return j.allows(base, map[string]any{"action": "closed", "pull_request.merged": merged}) != No
		}
		jobs = append(jobs, queue.Filter(f.Jobs, func(j *Job) bool {
			return runs(j, true) && (!onlyMerged || !runs(j, false))
		})...)
	}
	return queue.Unique(jobs)
}
