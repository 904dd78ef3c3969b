package decide

import (
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Only a fork's own activity log says when its head was pushed, at one request each. A head is looked up once, since
// its status then remembers. A long queue does a few in each cycle, front first, and the rest while it waits.
const (
	shortQueue      = 50
	lookupsWhenLong = 5
	lookupsPerPoll  = 25
	lookAgainAfter  = 30 * time.Second
)

// LookupsPerPoll is how many of the deferred lookups a poll may do.
func (r *Run) LookupsPerPoll(q queue.Quota) int {
	return min(lookupsPerPoll, r.spare(Informing, q).Requests)
}

// pushKey identifies a head since the last force-push, which can bring an old head back.
type pushKey struct {
	head   Head
	forced time.Time
}

func pushKeyOf(pr *queue.PullRequest) pushKey {
	key := pushKey{HeadOf(pr), pr.EventsSince}
	for _, e := range pr.Events {
		if e.Kind == queue.ForcePushed {
			key.forced = e.At
		}
	}
	return key
}

// headsSeen is a time by which every head in the facts had arrived. A second reading may have brought a newer one.
func (f *Facts) headsSeen() time.Time { return queue.Latest(f.Now, f.Repo.rereadAt) }

// PushLookups says whose pushes a cycle must read.
type PushLookups struct {
	Pulls []*queue.PullRequest // most urgent first
	// One page of the repository's whole activity log may do for many of its own Branches. Read so many Pages first.
	Branches map[queue.Number]queue.Branch
	Pages    int
}

// PushLookups lists the pull requests whose verdict or commands depend on when the head was pushed.
func (f *Facts) PushLookups() PushLookups {
	l, priority := PushLookups{Branches: map[queue.Number]queue.Branch{}}, map[queue.Number]int{}
	for _, pr := range f.Open() {
		if in := f.Input(pr); in.NeedsPushTime() {
			v := in.Gate.Verdict()
			l.Pulls, priority[pr.Number] = append(l.Pulls, pr), v.Priority
			if v.State == queue.Blocked { // if its log is hidden, nothing remembers that, so every run would ask again
				priority[pr.Number] = -1
			}
			if !pr.Fork && !in.Gate.OwnedByBot() && !in.Gate.NeedsPushers() {
				l.Branches[pr.Number] = pr.HeadBranch
			}
		}
	}
	slices.SortStableFunc(l.Pulls, func(a, b *queue.PullRequest) int { return priority[b.Number] - priority[a.Number] })
	l.Pages = min(len(l.Branches)/2, lookupsWhenLong-1)
	return l
}

// LookupCanWait reports whether the cycle has had its share of lookups, and nothing is waiting for this one.
func (f *Facts) LookupCanWait(n queue.Number) bool {
	most := share(f.Run.spare(Starting, f.Repo.Quota).Requests, lookupsWhenLong, shortQueue)
	if f.Run.Wait > 0 && len(f.Repo.Pulls) > shortQueue {
		most = lookupsWhenLong
	}
	return f.Repo.Lookups >= most && !f.InTrial(n) && !slices.Contains(f.Run.ExtraPulls, n)
}

// InTrial reports whether any trial holds the pull request.
func (f *Facts) InTrial(n queue.Number) bool {
	holds := func(b *TrialBranch) bool { return slices.Contains(numbers(b.record.Members), n) }
	return slices.ContainsFunc(f.Branches, holds)
}

// SetPushes takes the pushes to a pull request's branch, newest first.
func (f *Facts) SetPushes(pr *queue.PullRequest, pushes []queue.Push) {
	if pushed := f.Input(pr).Gate.PushTimeFrom(pushes); pushed.Known || pushed.Hidden {
		f.Run.pushes[pushKeyOf(pr)] = pushed
	}
}
