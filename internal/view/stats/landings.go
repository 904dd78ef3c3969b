package stats

import (
	"cmp"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// longestLanding is how long after its start a trial is taken to have landed, at the latest.
const longestLanding = 24 * time.Hour

// batch is what one trial brought to the base in one go.
type batch struct {
	trial   queue.Trial // zero if nothing tells which it was
	commits []memberCommit
}

// memberCommit is the last commit made for a pull request. A batch has its newest first.
type memberCommit struct {
	queue.Commit
	member queue.Member
}

// landings finds what the queue landed on this base. A trailer alone does not show that: a branch inherits those of
// the branch that it was cut from, a cherry-pick copies them, and anyone can write one.
func (f Facts) landings() []Landing {
	index := bySHA(f.Line)
	var batches []batch
	counted := map[queue.SHA]bool{}
	for _, commit := range f.Line {
		if counted[commit.SHA] {
			continue
		}
		b, ok := f.fastForward(commit, index)
		if !ok {
			b, ok = f.mergedByAPI(commit)
		}
		if !ok {
			continue
		}
		for _, c := range b.commits {
			counted[c.SHA] = true
		}
		if last := len(batches) - 1; last >= 0 && f.continues(batches[last], b.commits[0]) {
			batches[last].commits = append(batches[last].commits, b.commits...)
		} else {
			batches = append(batches, b)
		}
	}
	landings := []Landing{}
	for _, b := range batches {
		if landing := f.landing(b); !landing.At.Before(f.Since) {
			landings = append(landings, landing)
		}
	}
	slices.SortStableFunc(landings, func(a, b Landing) int { return b.At.Compare(a.At) })
	return landings
}

// ownRecord reads the record of a batch for this base.
func (f Facts) ownRecord(commit queue.Commit) (queue.Record, bool) {
	record, err := stored.ParseRecord(commit.Message)
	return record, err == nil && record.Purpose == queue.Batch && slices.Contains(f.Names, record.Base)
}

// fastForward recognises what a trial lands: the commits down to its root are those of its members, and the activity
// log knows its branch. It leaves out the members of a stem that landed by itself.
func (f Facts) fastForward(tip queue.Commit, index map[queue.SHA]queue.Commit) (batch, bool) {
	record, ok := f.ownRecord(tip)
	listed := slices.ContainsFunc(f.Trials, func(t queue.Trial) bool { return t.Lands() == tip.SHA })
	if !ok || !listed && !record.Started.Before(f.TrialsSince) {
		return batch{}, false
	}
	var commits []memberCommit
	for next := tip.SHA; next != record.Root; next = index[next].Parents[0] {
		if len(index[next].Parents) == 0 {
			return batch{}, false
		}
		if n, head, ok := stored.LandedPull(index[next].Message); ok {
			commits = slices.Insert(commits, 0, memberCommit{index[next], queue.Member{Pull: n, Head: head}})
		}
	}
	isFor := func(c memberCommit, m queue.Member) bool { return same(c.member, m) }
	if !slices.EqualFunc(commits, record.Members, isFor) {
		return batch{}, false
	}
	slices.Reverse(commits)
	// Where the log does not reach, every trial's tip counts as a landing of its own.
	stem := slices.IndexFunc(commits[1:], func(c memberCommit) bool {
		_, isTip := f.ownRecord(c.Commit)
		return isTip && (f.stoodAt(c.SHA) || !f.stoodAt(tip.SHA))
	})
	if stem >= 0 {
		commits = commits[:stem+1]
	}
	return batch{queue.Trial{Record: record}, commits}, commits[0].SHA == tip.SHA
}

// mergedByAPI recognises a commit that GitHub made for a member of a trial. A rebase keeps the author's messages, so
// there only the tree that the trial recorded tells it from a merge by hand.
func (f Facts) mergedByAPI(commit queue.Commit) (batch, bool) {
	n, head, marked := stored.LandedPull(commit.Message)
	found := batch{commits: []memberCommit{{commit, queue.Member{Pull: n, Head: head}}}}
	found.trial.Record, _ = f.ownRecord(commit)
	tested := false
	for _, t := range slices.Backward(f.Trials) {
		for _, m := range t.Members {
			if t.Purpose != queue.Batch || m.Tree == "" || !f.mergedAs(m.Pull, commit) {
				continue
			}
			tested = tested || m.Pull == n && m.Head == head
			if m.Tree == commit.Tree && t.State == queue.Passed && found.trial.Base == "" {
				found.trial, found.commits[0].member, tested = t, m, true
			}
		}
	}
	unlisted := commit.At.Before(f.TrialsSince.Add(longestLanding))
	return found, tested || marked && unlisted && f.mergedAs(n, commit)
}

// mergedAs reports whether GitHub says that it merged a pull request into this base as this commit.
func (f Facts) mergedAs(n queue.Number, commit queue.Commit) bool {
	return f.Pulls[n].MergeCommit == commit.SHA && slices.Contains(f.Names, f.Pulls[n].Base)
}

// continues reports whether a commit is the next of a batch that GitHub merged one by one. A stem that landed first
// ends with a record of its own or, where a rebase left none, was merged before the trial on top of it had passed.
func (f Facts) continues(b batch, c memberCommit) bool {
	_, isLast := f.ownRecord(c.Commit)
	return !isLast && holds(b.trial, c.member) && !c.At.Before(b.trial.Finished)
}

func (f Facts) stoodAt(sha queue.SHA) bool { return !f.Moved[sha].IsZero() }

func (f Facts) landing(b batch) Landing {
	tip := b.commits[0]
	l := Landing{At: cmp.Or(f.Moved[tip.SHA], f.closed(tip), tip.At).UTC(), Commit: tip.SHA, Trial: b.trial.ID}
	for _, c := range slices.Backward(b.commits) {
		pr := f.Pulls[c.member.Pull]
		l.Merges = append(l.Merges, Merge{Number: c.member.Pull, Head: c.member.Head, Title: pr.Title, URL: pr.URL,
			Author: pr.Author, Queued: f.queued(c.member, cmp.Or(b.trial.Started, l.At), l.At).UTC()})
	}
	return l
}

// closed stands in for the time of a landing that is not in the log. A commit is dated when its trial starts.
func (f Facts) closed(c memberCommit) time.Time {
	for _, e := range f.Pulls[c.member.Pull].Events {
		if (e.Kind == queue.WasClosed || e.Kind == queue.WasMerged) && !e.At.Before(c.At) {
			return e.At
		}
	}
	return time.Time{}
}

func same(a, b queue.Member) bool { return a.Pull == b.Pull && a.Head == b.Head }

func holds(t queue.Trial, m queue.Member) bool {
	return slices.ContainsFunc(t.Members, func(held queue.Member) bool { return same(held, m) })
}
