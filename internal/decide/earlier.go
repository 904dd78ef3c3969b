package decide

import (
	"cmp"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file counts the writes that have been made, since GitHub does not say how many are left.

// answersSince counts the queue's answers to commands.
func (r *Repo) answersSince(run *Run, since time.Time) int {
	answers := map[queue.CommentID]bool{}
	count := func(c queue.Comment, marker stored.CommentMarker) {
		if marker.Kind == stored.AnswerComment && c.Author.Is(r.Self) && !c.At.Before(since) {
			answers[c.ID] = true
		}
	}
	for _, gists := range run.memory.comments {
		for _, g := range gists {
			count(g.Comment, g.marker)
		}
	}
	for _, pr := range r.Pulls { // which have this cycle's too
		for _, c := range pr.Comments {
			marker, _ := stored.ReadCommentMarker(c.Body)
			count(c, marker)
		}
	}
	return len(answers)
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

// MergesHidden reports whether more pull requests may have been merged through the API in the last hour than Recent
// shows. Each was a write.
func (r *Repo) MergesHidden(now time.Time) bool {
	return r.Any(func(s config.Settings) bool { return s.Landing == queue.API }) && r.landedUnseen(now)
}

// landedUnseen reports whether more pull requests may have landed in the last hour than Recent shows.
func (r *Repo) landedUnseen(now time.Time) bool {
	merged := queue.Filter(r.Recent.Pulls, func(pr queue.PullRequest) bool { return pr.State == queue.PullMerged })
	return len(merged) > len(r.Recent.Pulls)/4 && !r.Recent.Reach(now.Add(-time.Hour))
}

// EarlierWrites lists the writes of earlier runs in the last hour. updated outlines the pull requests of that hour, as
// far as they are known.
func (r *Repo) EarlierWrites(run *Run, updated queue.Outlines, now time.Time) (times []time.Time) {
	if r.Any(keepsLabels) {
		times = r.labelWrites(now)
	}
	for _, pr := range r.Pulls {
		times = append(append(times, stored.MarkerOf(*pr).Written), r.commentWrites(pr)...)
	}
	told := map[queue.Number]bool{}
	for n := range run.memory.comments {
		for _, own := range r.ownComments(run, n) {
			if r.Pulls[n] == nil {
				times, told[n] = append(times, r.writesBehind(own)...), true
			}
		}
	}
	for _, pr := range r.Recent.Pulls {
		if marker := stored.MarkerOf(pr); r.Pulls[pr.Number] == nil && !told[pr.Number] {
			times = append(times, marker.Written, marker.Written.Add(-2*time.Minute)) // and one while it waited
		}
	}
	for _, pr := range updated.Pulls {
		if pr.State == queue.PullMerged && r.settings(pr.Base).Landing == queue.API {
			times = append(times, pr.Updated)
		}
	}
	return r.withHiddenWrites(queue.Filter(times, now.Add(-time.Hour).Before), now)
}

// writesBehind lists those that one of the queue's comments stands for.
func (r *Repo) writesBehind(own gist) []time.Time {
	times := []time.Time{own.At}
	if !own.Edited.IsZero() { // a status comment, which goes with a status each time
		times = append(times, own.At, own.Edited, own.Edited)
	}
	if s := r.settings(own.marker.Branch); own.saysLanded() && s.Method != queue.Merge && s.Landing != queue.API {
		times = append(times, cmp.Or(own.Edited, own.At)) // the closing
	}
	return times
}

// withHiddenWrites adds to the visible writes those that may have gone with them: an edit hides the one before it, a
// dispatch leaves nothing, and the statuses of most landed pull requests are not read. After a busy hour it guesses
// high, since meeting the limit stops landings too. In the counted loads, up to a quarter were hidden by edits, and up
// to seven in eight of all requests were writes.
func (r *Repo) withHiddenWrites(visible []time.Time, now time.Time) []time.Time {
	const busy = 100
	m, all := r.Quota.Requests, visible
	if len(visible) < busy && !r.landedUnseen(now) {
		return visible
	}
	most := writesPerHour - kept[Answering].writes - 10 // a guess alone never keeps a writer from an answer
	hourAgo, since := now.Add(-time.Hour), now.Add(-time.Hour)
	if m.Limit > 0 {
		since = m.Reset.Add(-time.Hour)
	}
	spread := func(total int, from, to time.Time) {
		hidden := min(total, most) - len(all)
		for i := range hidden {
			all = append(all, to.Add(-to.Sub(from)/time.Duration(hidden)*time.Duration(i)))
		}
	}
	counted := (m.Limit - m.Remaining) * 7 / 8
	spread(max(len(visible)*4/3, counted), since, now)
	// The token's own hour began later than the last sixty minutes did. The pace before that is taken to be the same.
	if span := max(now.Sub(since), time.Hour/4); r.landedUnseen(now) {
		spread(int(time.Duration(counted)*time.Hour/span), hourAgo, since)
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
