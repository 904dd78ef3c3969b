package forge

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

// spend uses up one of a switch's times, and reports whether it had any left.
func spend(times *int) bool {
	left := *times != 0
	if *times > 0 {
		*times--
	}
	return left
}

// within reports whether fewer than so many seconds have passed since a time.
func (w *World) within(seconds int, since time.Time) bool {
	return w.Now().Before(since.Add(time.Duration(seconds) * time.Second))
}

// countedStatuses has the newest status of each context that branch rules have caught up with.
func (w *World) countedStatuses(sha string) []*Status {
	return newest(Filter(w.Statuses[sha], func(s *Status) bool {
		return s.misses >= w.Quirks.StatusDelayTimes && !w.within(w.Quirks.StatusDelaySeconds, s.Created)
	}), (*Status).sameContext)
}

// missStatuses notes that branch rules have refused a commit, which brings its statuses closer to counting.
func (w *World) missStatuses(sha string) {
	for _, s := range w.Statuses[sha] {
		s.misses++
	}
}

// recomputing reports whether a pull request's base or head moved too lately for GitHub to know that it can merge.
func (w *World) recomputing(p *Issue) bool {
	moved := func(r *Repo, branch string) bool {
		return slices.ContainsFunc(r.Activity, func(a *Activity) bool {
			return a.Ref == Heads+branch && w.within(w.Quirks.NotMergeableSeconds, a.At)
		})
	}
	return moved(w.Main, p.Base) || moved(p.HeadRepo, p.Head)
}

// searchedForWorkflows reports whether GitHub has to look through an update for workflow files.
func searchedForWorkflows(t *Token, u Update) bool {
	return t.Scopes != nil && t.Scopes["workflows"] != "write" && u.New != gitstore.Zero
}

// workflowTimeout is the refusal of a whole push whose search for workflow files takes too long, or nil.
func (w *World) workflowTimeout(t *Token, updates []Update) *PushRejected {
	searched := func(u Update) bool { return searchedForWorkflows(t, u) }
	if !slices.ContainsFunc(updates, searched) || !spend(&w.Quirks.WorkflowTimeoutTimes) {
		return nil
	}
	return &PushRejected{Status: 403, Reason: "Unable to determine if workflow can be created or updated " +
		"due to timeout; `workflows` scope may be required."}
}
