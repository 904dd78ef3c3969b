package decide

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Quota is how much of GitHub's limits on writes is left.
type Quota struct {
	At       time.Time // when this was counted
	LastHour int       // writes that are known from the last hour
	Room     int       // writes that can go out before one has to wait
}

const (
	// GitHub allows 500 writes an hour. Those that only inform stop short of that, which leaves room for dispatches,
	// ejections and the repository's other workflows.
	informingPerHour = 420
	// spareRoom is kept for a landing and the next trial.
	spareRoom = 10
	// choresPerCycle keeps a backlog of labels from delaying the next landing.
	choresPerCycle = 50
)

// ifAffordable is once for effects that only inform. cost is the writes that they commit the queue to. They must fit
// into this hour, beside those that the queue is bound to make. It reports whether they have to wait.
func (s *Step) ifAffordable(cost int, effects ...queue.Effect) (waits bool) {
	switch quota := s.facts.Repo.Quota; {
	case len(effects) == 0 || s.tried(effects[0]):
		return false
	case quota.LastHour+s.writes+s.reserved+cost > informingPerHour:
		return true
	case s.facts.Run.Waits && s.writes+spareRoom >= quota.Room: // it waits for trials, and not also to write
		s.wakeAt(quota.At.Add(time.Minute))
		return true
	}
	if s.once(effects...) {
		s.reserved += cost - 1
	}
	return false
}

// chore is ifAffordable for a write that does not bear on merging, of which a cycle makes only so many.
func (s *Step) chore(effects ...queue.Effect) (waits bool) {
	if len(effects) == 0 || s.tried(effects[0]) {
		return len(effects) > 0 && s.failed(effects[0])
	}
	if repo := s.facts.Repo; repo.chores+s.chores >= choresPerCycle {
		s.wakeAt(repo.Quota.At.Add(RefreshEvery))
		return true
	}
	if waits = s.ifAffordable(1, effects...); !waits {
		s.chores++
	}
	return waits
}

// costOf is what writing a status or a comment commits the queue to. A new one needs a last update too.
func costOf(exists bool) int {
	if exists {
		return 1
	}
	return 2
}

// ReservedWrites counts the writes that the queued pull requests will take when they land.
func (s *State) ReservedWrites() (writes int) {
	for _, v := range s.Verdicts {
		if !v.State.InQueue() && v.State != queue.Verifying {
			continue
		}
		if stored.MarkerOf(v.Pull).Pull != 0 {
			writes++
		}
		if s.landsCopies() || len(s.Repo.commentWrites(&v.Pull)) > 0 {
			writes++
		}
		if s.landsCopies() || s.Settings.Landing == queue.API {
			writes++
		}
	}
	return writes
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

// EarlierWrites lists the writes of earlier runs that can still be seen, since GitHub does not say how many are left.
func (r *Repo) EarlierWrites(now time.Time) (times []time.Time) {
	if r.Any(keepsLabels) {
		times = r.labelWrites(now)
	}
	for _, pr := range r.Pulls {
		times = append(append(times, stored.MarkerOf(*pr).Written), r.commentWrites(pr)...)
	}
	for _, pr := range r.Recent {
		if marker := stored.MarkerOf(pr); r.Pulls[pr.Number] == nil && marker.State == queue.Merged {
			// Its status and comment were each written twice, the first time while it waited.
			waited := marker.Written.Add(-2 * time.Minute)
			times = append(times, marker.Written, marker.Written, waited, waited)
		}
	}
	return times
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

func isChore(effect queue.Effect) bool {
	switch e := effect.(type) {
	case queue.AddLabel:
		return e.Chore
	case queue.RemoveLabel:
		return e.Chore
	case queue.PostComment:
		return e.Chore
	}
	_, assigns := effect.(queue.Assign)
	return assigns
}
