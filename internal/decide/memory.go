package decide

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// This file spares a run from reading a long queue in every cycle. It goes by each pull request's time of update, which
// a check or a resolved conversation does not move. So it also reads a few again in each cycle, and all that are about
// to enter a trial or to land.

const (
	// updateLag is how late a change may show in a list by time of update.
	updateLag = time.Minute
	// cheapReading is the points for which a run simply reads the whole queue each time.
	cheapReading = 3
)

// memory is what a run has read of the pull requests and the comments.
type memory struct {
	pulls   map[queue.Number]*queue.PullRequest // as the last cycle left them; nil if the next reads them all
	read    map[queue.Number]reading
	since   time.Time                          // every change before this has been seen
	changed map[queue.Number]queue.PullRequest // since they were read, in outline
	config  string                             // by which they were selected
	awaited map[queue.Number]bool              // these lack only their own checks

	comments     map[queue.Number][]gist
	commentsRead time.Time
	buried       bool // there were more comments than it read
}

// reading is when a pull request was read, and its time of update then.
type reading struct{ at, updated time.Time }

func (m *memory) holds() bool { return m.pulls != nil }

func (m *memory) unchanged(n queue.Number) bool {
	_, read := m.read[n]
	_, changed := m.changed[n]
	return m.holds() && read && !changed
}

// forget has the pull requests with a head read again. A status that got no answer may be there all the same, and no
// time of update would show that.
func (m *memory) forget(head queue.SHA) {
	for n, pr := range m.pulls {
		if pr.Head == head {
			delete(m.read, n)
		}
	}
}

// SeeConfig takes the text of the config. Under a new one, other pull requests may matter.
func (r *Run) SeeConfig(text []byte) {
	if m := &r.memory; m.config != string(text) {
		m.config, m.pulls = string(text), nil
	}
}

// UpdatesSince is how far back a cycle must know which pull requests were updated. It is zero if it reads them all.
func (r *Run) UpdatesSince() time.Time {
	if !r.memory.holds() {
		return time.Time{}
	}
	return r.memory.since.Add(-updateLag)
}

// SeeUpdates takes the pull requests that were updated since then.
func (r *Run) SeeUpdates(updated queue.Outlines) {
	m, since := &r.memory, r.UpdatesSince()
	if m.changed = map[queue.Number]queue.PullRequest{}; !updated.Reach(since) {
		m.pulls = nil
	}
	for _, pr := range updated.Pulls {
		last, read := m.read[pr.Number]
		// GitHub's times are whole seconds, so a second change in the second of the reading would not show.
		differs := !pr.Updated.Equal(last.updated) || !last.at.After(last.updated)
		if old := m.pulls[pr.Number]; old != nil {
			differs = differs || old.State != pr.State || old.Head != pr.Head || old.Base != pr.Base
		}
		if differs && (read || !pr.Updated.Before(since)) {
			m.changed[pr.Number] = pr
		}
	}
}

// recall takes from memory the pull requests that still matter and have not changed, and names those to read.
func (r *Repo) recall(run *Run, wanted, maybe []queue.Number, now time.Time) (read []queue.Number) {
	m, named := &run.memory, setOf(slices.Concat(wanted, maybe))
	r.remembered = map[queue.Number]bool{}
	for n, pr := range m.pulls {
		switch {
		case !named[n] && !unfinished(*pr, now) && (pr.State != queue.PullOpen || !r.labelled(pr)):
		case m.unchanged(n):
			r.remembered[n] = true
		default:
			read = append(read, n)
		}
	}
	left := run.spare(Informing, r.Quota).Points * pullsPerPoint
	for _, n := range r.stalest(run, now, share(left, 0, 5*pullsPerPoint)) {
		read = append(read, n)
		delete(r.remembered, n)
	}
	// Only its reading shows whether one that has changed is labelled now. Those left over keep the next cycle looking.
	left = share(run.spare(Starting, r.Quota).Points*pullsPerPoint, pullsPerPoint, len(m.changed))
	for _, n := range slices.Sorted(maps.Keys(m.changed)) {
		switch pr := m.changed[n]; {
		case pr.State != queue.PullOpen, slices.Contains(read, n):
		case left > 0:
			read, left = append(read, n), left-1
		default:
			r.unseenSince = queue.Earliest(r.unseenSince, pr.Updated)
		}
	}
	return append(read, queue.Filter(wanted, func(n queue.Number) bool { return !r.remembered[n] })...)
}

// stalest names up to most remembered pull requests to read again: those with a check under way, and then a few more.
func (r *Repo) stalest(run *Run, now time.Time, most int) []queue.Number {
	m := &run.memory
	all := slices.SortedFunc(maps.Keys(r.remembered), func(a, b queue.Number) int {
		return cmp.Or(m.read[a].at.Compare(m.read[b].at), cmp.Compare(a, b))
	})
	checked := queue.Filter(all, func(n queue.Number) bool { return m.awaited[n] })
	old := queue.Filter(all, func(n queue.Number) bool { return now.Sub(m.read[n].at) >= RefreshEvery })
	all = queue.Unique(append(checked, old[:min(len(old), pullsPerPoint)]...))
	return all[:min(len(all), most)]
}

// TakePulls adds what a cycle has read, for so many points, to what it remembered.
func (r *Repo) TakePulls(run *Run, found queue.Reading, points int, began time.Time) {
	m := &run.memory
	if r.Pulls, r.Partial, r.listCut = found.Pulls, found.Partial, found.Partial; !m.holds() {
		m.read = map[queue.Number]reading{}
	}
	r.lastRead, m.since = m.since, queue.Earliest(began, r.unseenSince)
	for n, pr := range found.Pulls {
		m.read[n] = reading{began, pr.Updated}
	}
	for n := range r.remembered {
		r.Pulls[n] = new(*m.pulls[n])
	}
	long := points > cheapReading || r.unread > 0 || m.holds() && len(r.Pulls) > pullsPerPoint
	switch {
	case !long || found.Partial:
		m.pulls = nil
	case !m.holds():
		r.pointsOnce = points - 1
		fallthrough
	default:
		m.pulls = r.Pulls
	}
}

// Unreadable takes the pull requests that a cycle had to leave out. A trial would be lost with a member, so for a few
// cycles that is an error, which is retried.
func (r *Run) Unreadable(left map[queue.Number]error, trials []*TrialBranch) (err error) {
	const patience = 3
	maps.DeleteFunc(r.unreadable, func(n queue.Number, _ int) bool { return left[n] == nil })
	for n, flaw := range left {
		if n == 0 {
			continue
		}
		holds := func(b *TrialBranch) bool { return slices.Contains(numbers(b.record.Members), n) }
		if r.unreadable[n]++; r.unreadable[n] <= patience && MayPass(flaw) && slices.ContainsFunc(trials, holds) {
			err = flaw
		}
	}
	return err
}

// Overtaken reports whether a pull request that has been read again was merged by someone else during the cycle. If
// that was another run, the trial's marker as it was read does not show the landing, nor what that is still owed.
func (f *Facts) Overtaken(fresh map[queue.Number]*queue.PullRequest) bool {
	for n, pr := range fresh {
		was := f.Repo.Pulls[n]
		_, landed := f.landed[HeadOf(pr)]
		if f.merging == nil && !landed && was != nil && was.State == queue.PullOpen && pr.State == queue.PullMerged {
			return true
		}
	}
	return false
}

// TakeReread replaces pull requests that have been read again.
func (r *Repo) TakeReread(fresh map[queue.Number]*queue.PullRequest) {
	if r.readFor == nil {
		r.readFor = map[queue.Number]queue.Branch{}
		for n, pr := range r.Pulls {
			r.readFor[n] = pr.Trunk()
		}
	}
	maps.Copy(r.Pulls, fresh)
	r.FollowChains()
	maps.DeleteFunc(r.remembered, func(n queue.Number, _ bool) bool { return fresh[n] != nil })
}

// rereadRemembered lets no pull request enter a trial on the word of an earlier cycle.
func (s *State) rereadRemembered(step *Step) {
	var old []queue.Number
	for _, start := range s.Plan.Start {
		old = append(old, queue.Filter(start.Add, func(n queue.Number) bool { return s.Repo.remembered[n] })...)
	}
	if len(old) > 0 && !s.needsInspection() {
		step.add(queue.Reread{Pulls: queue.Unique(old)})
	}
}
