package engine

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// branch is a branch with a trial's name.
type branch struct {
	base    queue.Branch
	id      queue.TrialID
	tip     queue.SHA
	record  queue.Record
	flaw    error // why it is no trial of ours
	signals []queue.Signal
	held    bool // it passed, and is waiting out a refused landing
}

func (b *branch) name() queue.Branch { return stored.BranchName(b.base, b.id) }

func readBranches(tips map[queue.Branch]queue.Commit) []*branch {
	var all []*branch
	for name, tip := range tips {
		base, id, ok := stored.ParseBranchName(name)
		if !ok {
			continue
		}
		b := &branch{base: base, id: id, tip: tip.SHA}
		record, err := stored.ParseRecord(tip.Message)
		switch {
		case err != nil:
			b.flaw = err
		case record.ID != id || record.Base != base:
			b.flaw = errors.New("its tip belongs to another trial")
		case record.Purpose == queue.Try && len(record.Members) != 1:
			b.flaw = errors.New("a try holds one pull request")
		default:
			b.record = record
		}
		all = append(all, b)
	}
	slices.SortFunc(all, func(a, b *branch) int { return cmp.Compare(a.id, b.id) })
	return all
}

func (l *lane) branch(id queue.TrialID) *branch {
	if i := slices.IndexFunc(l.branches, func(b *branch) bool { return b.id == id }); i >= 0 {
		return l.branches[i]
	}
	return nil
}

func (l *lane) trial(id queue.TrialID) queue.Trial {
	t, _ := queue.BaseQueue{Trials: l.trials}.Trial(id)
	return t
}

func (l *lane) inTrial(n queue.Number) bool {
	return slices.ContainsFunc(l.branches, func(b *branch) bool {
		return slices.ContainsFunc(b.record.Members, func(m queue.Member) bool { return m.Pull == n })
	})
}

func (l *lane) assessTrials() {
	l.trials = nil
	for _, b := range l.branches {
		// A start in the future would put every deadline off.
		if b.flaw == nil && b.record.Started.After(l.gh.Now().Add(time.Minute)) {
			b.flaw = errors.New("it says that it started in the future")
		}
		if b.flaw != nil {
			continue
		}
		t := l.assess(b)
		l.trials = append(l.trials, t)
		if !t.Landable {
			continue
		}
		for _, n := range t.Pending() {
			if v := l.verdict(n); v.State == queue.Waiting {
				v.State, v.Trial = queue.Testing, t.ID
			}
		}
	}
}

// assess works out how a trial stands from its checks, its mark and its members.
func (l *lane) assess(b *branch) queue.Trial {
	j := l.judgement(b)
	t := queue.Trial{Record: b.record, Tip: b.tip, State: j.State, Finished: j.Finished, Busy: j.Working, Results: j.Results}
	if stored.ReadTrialMarker(b.signals).State == stored.Cancelled {
		t.State, t.Finished = queue.Cancelled, cmp.Or(t.Finished, l.began)
	}
	alive := t.State == queue.Running || t.State == queue.Passed
	for _, m := range t.Members {
		t.MemberStates = append(t.MemberStates, l.standing(m, t.Started, alive))
	}
	pending, extends := l.pending(b.record)
	t.Landable = alive && extends && t.Purpose == queue.Batch && len(pending) > 0 && l.canLand(pending, t)
	return t
}

func (l *lane) onBase(sha queue.SHA) bool {
	return slices.ContainsFunc(l.line, func(c queue.Commit) bool { return c.SHA == sha })
}

// standing wipes the record of a pull request that is admitted anew, but lets a trial that may yet pass go on.
func (l *lane) standing(m queue.Member, started time.Time, alive bool) queue.MemberState {
	v := l.verdict(m.Pull)
	_, landed := l.landings[head{m.Pull, m.Head}]
	switch {
	case landed, v != nil && v.State == queue.Merged && v.Pull.Head == m.Head:
		return queue.Landed
	case v != nil && v.State.InQueue() && v.Pull.Head == m.Head && (alive || !v.Admitted.After(started)):
		return queue.Queued
	}
	return queue.Gone
}

// pending lists what a trial adds to the base as it is now, if it extends it.
func (l *lane) pending(r queue.Record) (members []queue.Member, extends bool) {
	tip := l.tip()
	for i, m := range slices.Backward(r.Members) {
		_, landed := l.landings[head{m.Pull, m.Head}]
		landed = landed || l.pulls[m.Pull] != nil && l.pulls[m.Pull].State == queue.PullMerged
		if m.Commit == tip.SHA || l.settings.Landing == queue.API && landed && m.Tree != "" && m.Tree == tip.Tree {
			return r.Members[i+1:], true
		}
	}
	return r.Members, r.Root == tip.SHA
}

// canLand reports whether these, the last members of a trial, are all queued, each behind those that it contains.
func (l *lane) canLand(members []queue.Member, t queue.Trial) bool {
	ahead := map[queue.Number]bool{}
	for i, m := range members {
		if t.MemberStates[len(t.Members)-len(members)+i] != queue.Queued {
			return false
		}
		if slices.ContainsFunc(l.after(*l.verdict(m.Pull)), func(n queue.Number) bool { return !ahead[n] }) {
			return false
		}
		ahead[m.Pull] = true
	}
	return len(t.Pending()) == len(members)
}

// holdRefusedLandings sets aside the members of a passed trial that a rule would not let land. The
// trial is kept, so that CI need not run again, and the rest of the queue goes on.
func (l *lane) holdRefusedLandings() {
	held := map[queue.Number]stored.Backoff{}
	for _, b := range l.branches {
		b.held = false
		tip := stored.ReadTrialMarker(b.signals)
		if b.flaw != nil || tip.State != stored.Refused {
			continue
		}
		t := l.assess(b)
		b.held = t.Landable && !slices.ContainsFunc(t.Pending(), func(n queue.Number) bool { return !tip.Backoff.Holds(l.began, l.verdict(n).Admitted) })
		for _, n := range t.Pending() {
			if b.held {
				held[n] = tip.Backoff
			}
		}
	}
	for n, refusal := range held {
		setAside(l.verdict(n), refusal.Obstacle(n))
	}
}
