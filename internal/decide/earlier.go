package decide

import (
	"maps"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file counts the writes that have been made, since GitHub does not say how many are left.

// answersSince lists when the queue answered commands, on each pull request that it has read or seen comments of.
func (r *Repo) answersSince(run *Run, since time.Time) map[queue.Number][]time.Time {
	times, all := map[queue.Number][]time.Time{}, maps.Clone(run.memory.comments)
	for n, pr := range r.Pulls {
		all[n] = pr.Comments
	}
	for n, comments := range all {
		for _, c := range comments {
			if !c.Author.Is(r.Self) || c.At.Before(since) {
				continue
			}
			if m, _ := stored.ReadCommentMarker(c.Body); m.Kind == stored.AnswerComment {
				times[n] = append(times[n], c.At)
			}
		}
	}
	return times
}

// commentWrites lists when the queue posted and edited its comments on a pull request.
func (r *Repo) commentWrites(pr *queue.PullRequest) (times []time.Time) {
	for _, comment := range pr.Comments {
		if comment.Author.Is(r.Self) {
			times = append(times, comment.At, comment.Edited)
		}
	}
	return slices.DeleteFunc(times, time.Time.IsZero)
}

// EarlierWrites lists the writes of earlier runs in the last hour.
func (r *Repo) EarlierWrites(run *Run, now time.Time) (times []time.Time) {
	if r.Any(keepsLabels) {
		times = r.labelWrites(now)
	}
	for _, pr := range r.Pulls {
		times = append(append(times, stored.MarkerOf(*pr).Written), r.commentWrites(pr)...)
	}
	for n, answers := range r.answersSince(run, now.Add(-time.Hour)) {
		if r.Pulls[n] == nil {
			times = append(times, answers...)
		}
	}
	for _, pr := range r.Recent.Pulls {
		if marker := stored.MarkerOf(pr); r.Pulls[pr.Number] == nil && marker.State == queue.Merged {
			// Its status and comment were each written twice, the first time while it waited.
			waited := marker.Written.Add(-2 * time.Minute)
			times = append(times, marker.Written, marker.Written, waited, waited)
		}
	}
	return r.withHiddenWrites(queue.Filter(times, now.Add(-time.Hour).Before), now)
}

// withHiddenWrites adds to the visible writes those that may have gone with them. An edit hides the one before it, and
// most of what has landed is not read. So after a busy hour, most of the requests that GitHub has counted are taken for
// writes, up to as many as leave the queue able to start trials.
func (r *Repo) withHiddenWrites(visible []time.Time, now time.Time) []time.Time {
	const busy, most = 100, 440
	m, all := r.Quota.Requests, visible
	if len(visible) < busy {
		return visible
	}
	hidden := min(max(len(visible)*4/3, (m.Limit-m.Remaining)*4/5), most) - len(visible)
	since := now.Add(-time.Hour)
	if m.Limit > 0 {
		since = m.Reset.Add(-time.Hour)
	}
	for i := range hidden {
		all = append(all, now.Add(-now.Sub(since)/time.Duration(hidden)*time.Duration(i)))
	}
	return all
}

// labelWrites lists when, in the last hour, the queue changed the labels of the pull requests that it has read.
func (r *Repo) labelWrites(now time.Time) (times []time.Time) {
	for _, pr := range r.Pulls {
		for _, e := range pr.Events {
			if e.Label != "" && e.Actor.Is(r.Self) && now.Sub(e.At) < time.Hour {
				times = append(times, e.At)
			}
		}
	}
	return times
}
