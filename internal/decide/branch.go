package decide

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// TrialBranch is a branch with a trial's name.
type TrialBranch struct {
	Tip     queue.SHA      // what CI tests
	Signals []queue.Signal // on the tip, as TrialSignals leaves them
	OnExact []queue.Signal // the statuses on what a one-commit trial lands
	Flaw    error          // why it is no trial of the queue's

	base   queue.Branch
	id     queue.TrialID
	record queue.Record
	tree   queue.SHA // the tip's, unless this cycle has pushed it

	// What this cycle has learned or done.
	verified     *queue.Verification // against the base's present tip
	refused      stored.Backoff      // of its fast-forward, which the marker of the next try replaces
	hint         stored.HintNote
	slept        int      // how often, since its fast-forward was refused
	mergeInDoubt bool     // its last merge may have been another run's
	mergeRefused bool     // and that has been logged
	waitedFor    []string // the workflows for whose dispatch it has started the marker's wait

	foundMerged []queue.Number // by a second look, after their merge had failed
}

// errTestPush is the flaw of a branch that was pushed only to see whether it could be.
var errTestPush = errors.New("a test push")

// ReadBranches picks out the branches that have a trial's name, by ID.
func ReadBranches(tips map[queue.Branch]queue.Commit, now time.Time) (all []*TrialBranch) {
	for name, tip := range tips {
		base, id, ok := stored.ParseBranchName(name)
		if !ok {
			continue
		}
		b := &TrialBranch{base: base, id: id, Tip: tip.SHA, tree: tip.Tree}
		switch record, err := stored.ParseRecord(tip.Message); {
		case err != nil:
			b.Flaw = err
		case record.ID != id || record.Base != base:
			b.Flaw = errors.New("its tip belongs to another trial")
		case record.Purpose == queue.Try && len(record.Members) != 1:
			b.Flaw = errors.New("it is for a /try, but does not hold exactly one pull request")
		case record.Started.After(now.Add(time.Minute)): // which would put off every deadline
			b.Flaw = errors.New("it says that it started in the future")
		default:
			b.record = record
		}
		all = append(all, b)
	}
	slices.SortFunc(all, func(a, b *TrialBranch) int { return cmp.Compare(a.id, b.id) })
	return all
}

func (b *TrialBranch) name() queue.Branch { return stored.BranchName(b.base, b.id) }

// Lands is the commit that the base moves to.
func (b *TrialBranch) Lands() queue.SHA { return cmp.Or(b.record.Exact, b.Tip) }

// onLands lists the statuses on that commit.
func (b *TrialBranch) onLands() []queue.Signal {
	if b.record.Exact == "" {
		return b.Signals
	}
	return b.OnExact
}

// concerns reports whether the trial is one that a control undoes, or is such a control.
func (b *TrialBranch) concerns(undone queue.Undone) bool {
	return b.Flaw == nil && (b.Tip == undone.Tip || b.record.Undone.Tip == undone.Tip)
}

// NeedsParent reports whether it is a control whose pass depends on what its parent is, and something has passed on it.
func (b *TrialBranch) NeedsParent() bool {
	passed := func(s queue.Signal) bool { return s.Outcome == queue.OutcomeSuccess && !stored.OwnContext(s.Name) }
	return b.Flaw == nil && b.record.Undone.Tip != "" && slices.ContainsFunc(b.Signals, passed)
}

// CheckParent takes the tip of such a control. On another parent, CI has seen another change, or none.
func (b *TrialBranch) CheckParent(tip queue.Commit) {
	if len(tip.Parents) > 0 && tip.Parents[0] != b.record.Undone.Tip {
		b.Flaw = errors.New("it is not on top of the trial that it should take back")
	}
}

func (b *TrialBranch) marker() stored.TrialMarker { return stored.ReadTrialMarker(b.Signals) }

// TrialBranch is nil if the trial has none.
func (f *Facts) Branch(id queue.TrialID) *TrialBranch {
	if i := slices.IndexFunc(f.Branches, func(b *TrialBranch) bool { return b.id == id }); i >= 0 {
		return f.Branches[i]
	}
	return nil
}

func (f *Facts) addBranch(b *TrialBranch) {
	f.Branches = append(f.Branches, b)
	f.useID(b.id)
}

// maxID keeps a deleted branch that someone named with a huge number from using the numbers up.
const maxID = 1 << 30

// useID keeps a trial's number from being given again once its branch has gone.
func (f *Facts) useID(id queue.TrialID) {
	if id < maxID {
		f.Run.lastID[f.Base] = max(f.Run.lastID[f.Base], id)
	}
}

// nextID is the same for two runs that see the same branches, so only one of them gets to create it.
func (f *Facts) nextID() queue.TrialID {
	last := f.Run.lastID[f.Base]
	if f.lastLanded != nil {
		last = max(last, f.lastLanded.ID)
	}
	for _, b := range f.Branches {
		last = max(last, b.id)
	}
	return last + 1
}

func (f *Facts) commitURL(sha queue.SHA) string { return f.Repo.URL + "/commit/" + string(sha) }

// setMarker records on a trial's tip what the queue has done to it. A run that died may have done so already.
func (f *Facts) setMarker(b *TrialBranch, m stored.TrialMarker, optional bool) []queue.Effect {
	outcome, words := wording.TrialStatus(m.State)
	status := queue.Signal{Source: queue.FromStatus, Name: stored.TrialContext, Outcome: outcome, Text: words,
		URL: m.Link(f.commitURL(b.Tip))}
	if hasStatus(b.Signals, status) {
		return nil
	}
	return []queue.Effect{queue.SetStatus{Commit: b.Tip, Status: status, Optional: optional}}
}

func (f *Facts) deleteTrials(step *Step, ids []queue.TrialID) {
	refs, baseAt := map[queue.Ref]queue.SHA{}, queue.SHA("")
	for _, id := range ids {
		b := f.Branch(id)
		refs[b.name().Ref()] = b.Tip
		if b.record.Exact != "" {
			refs[stored.ExactRef(f.Base, id)] = b.record.Exact
		}
		if f.hasOwedRef(b) || !b.marker().Landed.IsZero() {
			// Another run may have landed it since this one read the base, and still need the reminder.
			refs[b.owedRef()] = b.Tip
			if f.Served && !f.onBase(b.Lands()) && !slices.ContainsFunc(b.record.Members, f.hasLanded) {
				baseAt = f.Tip().SHA
			}
		}
	}
	if len(ids) > 0 {
		step.add(queue.DeleteTrials{Trials: ids, Refs: refs, BaseAt: baseAt})
	}
}

// discardFlawed deletes what has a trial's name and is none. A later version's trials are left to that version.
func (s *State) discardFlawed(step *Step) {
	var ids []queue.TrialID
	for _, b := range s.Branches {
		switch {
		case b.Flaw == nil:
		case errors.Is(b.Flaw, stored.ErrNewerFormat):
			step.once(queue.Warning(fmt.Sprintf("%s is left alone: %v", b.name(), b.Flaw)))
		case errors.Is(b.Flaw, errTestPush):
			ids = append(ids, b.id)
		default:
			ids = append(ids, b.id)
			step.add(b.discarded(b.Flaw.Error()))
		}
	}
	s.deleteTrials(step, ids)
}

func (b *TrialBranch) discarded(why string) queue.LogEntry {
	return queue.LogEntry{Kind: queue.DidDiscard, Trial: b.id, Commit: b.Tip, Detail: why}
}

// checkExactRefs finds the one-commit trials that could not land, since no ref holds their commits any more.
func (s *State) checkExactRefs(refs map[queue.Ref]queue.SHA) {
	for _, t := range s.Trials {
		b, ref := s.Branch(t.ID), stored.ExactRef(s.Base, t.ID)
		// The owed ref stands in for a branch that someone has deleted or moved.
		listed := refs[b.name().Ref()] == b.Tip || refs[b.owedRef()] == b.Tip
		if t.Landable && t.Exact != "" && listed && refs[ref] != t.Exact {
			b.Flaw = fmt.Errorf("%s is not at the commit that it names", ref)
		}
	}
}

// deleteLeftovers deletes the refs whose branch has gone without them: the exact refs of any base, and this one's owed
// refs if it has no after-merge workflows any more.
func (s *State) deleteLeftovers(step *Step) {
	listed, refs := s.findings.refs, map[queue.Ref]queue.SHA{}
	for ref, commit := range listed {
		base, id, stale := stored.ParseExactRef(ref)
		if strings.HasPrefix(string(ref), stored.OwedPrefix) {
			base, id, stale = stored.ParseBranchName(stored.OwedBranch(ref))
			stale = stale && base == s.Base && len(s.Settings.AfterMerge) == 0
		}
		unknown := base == s.Base && s.Branch(id) == nil ||
			base != s.Base && s.Run.Base == "" && listed[stored.OwedRef(base, id)] == ""
		if stale && unknown && listed[stored.BranchName(base, id).Ref()] == "" {
			refs[ref] = commit
		}
	}
	if len(refs) > 0 {
		step.once(queue.DeleteTrials{Refs: refs})
	}
}
