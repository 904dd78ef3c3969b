package decide

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// merging is a landing through the API that is under way. It merges a trial's members one by one, and stops when the
// base's tree is not the trial's. After a crash, the next run goes on from the members that are merged.
type merging struct {
	branch   *TrialBranch
	members  []queue.Number
	made     []queue.Commit // by GitHub, one for each member so far
	expired  bool           // the members must be read again
	untested bool           // the last merge gave another tree than the trial's
	next     attempt
}

// attempt is how the merge of one member stands.
type attempt struct {
	passed   bool  // the queue's own status is on its head
	failure  error // of the last try
	unlooked bool  // nobody has looked since whether it merged all the same
	inDoubt  bool  // some try's failure was one that GitHub gives for merges that work
	slept    int
}

func (m *merging) member() queue.Number { return m.members[len(m.made)] }

// forgetLast takes the last merge out of what has landed, with all that were merged together.
func (m *merging) forgetLast() {
	last := m.made[len(m.made)-1].SHA
	m.made = slices.DeleteFunc(m.made, func(made queue.Commit) bool { return made.SHA == last })
}

// consentLasts is how long a landing goes by one reading of its members. A batch can take minutes to merge.
const consentLasts = 10 * time.Second

func (s *State) mergeNext(step *Step) {
	m := s.merging
	if m == nil {
		return
	}
	rest, pending := m.members[len(m.made):], s.trial(m.branch.id).Pending()
	// Without any one of them, the base would end on a tree that was not tested.
	left := slices.IndexFunc(rest, func(n queue.Number) bool { return !slices.Contains(pending, n) })
	switch {
	case len(rest) == 0:
		step.add(queue.ConfirmBase{Tips: s.tipsDuring(m)})
	case m.expired:
		step.add(queue.Reread{Trial: m.branch.id, Pulls: rest})
	case m.next.unlooked, m.next.failure != nil && s.Repo.Pulls[rest[0]].State == queue.PullMerged:
		group := s.mergedTogether(m)
		step.add(queue.ReadMerge{Pull: group[len(group)-1]})
	case len(s.disputes(rest...)) > 0:
		step.add(s.disputes(rest...)...)
	case left >= 0:
		step.add(queue.GiveUp{Err: fmt.Errorf("%s left the queue as its trial was being merged", rest[left])})
	case len(m.made) == 0 && s.MayLand(m.branch.id) == Frozen: // since the first try
		step.add(queue.GiveUp{Err: fmt.Errorf("%s: %w", Frozen, queue.ErrRaced)})
	default:
		s.mergeMember(step, m)
	}
}

// tipsDuring lists where the base has stood during a landing.
func (f *Facts) tipsDuring(m *merging) []queue.SHA {
	tips := []queue.SHA{f.Tip().SHA}
	for _, commit := range m.made {
		tips = append(tips, commit.SHA)
	}
	return tips
}

func (s *State) mergeMember(step *Step, m *merging) {
	group, record := s.mergedTogether(m), m.branch.record
	pr := s.Verdict(group[len(group)-1]).Pull
	step.add(queue.AwaitWriteSlot{Trial: record.ID, Members: m.members, Deadline: s.rereadAt.Add(consentLasts)})
	if s.prepareMerge(step, group) {
		return
	}
	message, err := wording.CommitMessage(CommitOptions(s.Settings), pr, numbers(record.Members), "")
	if err != nil {
		step.add(queue.GiveUp{Err: err})
		return
	}
	// GitHub adds co-authors and sign-offs only to a message of its own.
	carried := stored.CarriedTrailers(m.branch.verified.Commits[pr.Number].Message)
	trailers := append(stored.MissingTrailers(message, carried), stored.PullTrailer(pr.Number, pr.Head))
	if len(m.made)+len(group) == len(m.members) {
		trailers = append(trailers, stored.RecordTrailers(record))
	}
	for _, n := range group {
		if v := *s.Verdict(n); !m.next.passed && s.inputs[n].Gate.HearsButton() { // a second would be waited for anew
			status := s.headStatus(v)
			status.Outcome, status.Text = queue.OutcomeSuccess, wording.Copied(checks.TheQueue)
			if !hasStatus(v.Pull.Signals, status) {
				step.add(queue.SetStatus{Commit: v.Pull.Head, Status: status})
			}
		}
	}
	title, body, _ := strings.Cut(stored.AppendTrailers(message, trailers...), "\n\n")
	step.add(queue.MergePull{Pull: pr.Number, Title: title, Body: body, Tips: s.tipsDuring(m)})
}

// mergedTogether is the next member and, in a native stack, those right behind it that are above it. GitHub would
// rebase them if they were left for a merge of their own.
func (f *Facts) mergedTogether(m *merging) []queue.Number {
	rest := m.members[len(m.made):]
	stack, size := f.Repo.Pulls[rest[0]].Stack, 1
	for stack.Number != 0 && size < len(rest) && f.Repo.Pulls[rest[size]].Stack == stack {
		size++
	}
	return rest[:size]
}

// prepareMerge gives the next members the trunk for their base, and turns their auto-merge off. It reports whether that
// takes a write, after which they are read again. A read that lags must not have the write repeated without end.
func (s *State) prepareMerge(step *Step, group []queue.Number) (asked bool) {
	for _, n := range group {
		var effects []queue.Effect
		if pr := s.Verdict(n).Pull; offTrunk(pr) {
			effects = s.retarget(pr, s.Base)
		} else if s.inputs[n].Gate.HearsButton() {
			effects = s.beforeGreen(pr.Head)
		}
		if len(effects) > 0 && !step.group(effects...) {
			step.add(queue.GiveUp{Err: fmt.Errorf("%s changed as it was about to be merged: %w", n, queue.ErrRaced)})
		}
		asked = asked || len(effects) > 0
	}
	return asked
}

func (f *Facts) afterWriteSlot(e queue.AwaitWriteSlot, err error) error {
	if f.merging == nil {
		f.merging = &merging{branch: f.Branch(e.Trial), members: e.Members}
	}
	if f.merging.expired = errors.Is(err, queue.ErrTooLate); f.merging.expired {
		return nil
	}
	return err
}

// afterMergeFailed takes in the failure of a merge, or of the status that comes before it.
func (f *Facts) afterMergeFailed(r queue.Applied) error {
	next, refused := &f.merging.next, queue.Refused(r.Err) && !queue.Refused(r.Err, queue.StatusUnauthorized)
	mayHaveMerged := errors.Is(r.Err, queue.ErrTransient) || next.inDoubt && errors.Is(r.Err, queue.ErrRaced)
	switch _, isMerge := r.Effect.(queue.MergePull); {
	case !isMerge && refused:
		f.giveUpMerge(r.Err, r.At)
	case queue.Refused(r.Err, queue.StatusConflict):
		return queue.ErrRaced
	case isMerge && (refused || mayHaveMerged):
		next.passed, next.failure, next.unlooked = true, r.Err, true
		next.inDoubt = next.inDoubt || strings.Contains(r.Err.Error(), notMergeable)
	default:
		return r.Err
	}
	return nil
}

// afterReadMerge goes on from a merge that failed: to the next member if it worked all the same, or else to another try
// or to the end of the landing.
func (f *Facts) afterReadMerge(r queue.Applied) error {
	m := f.merging
	pr, next := *f.Repo.Pulls[m.member()], &m.next
	answer, refused := errors.AsType[*queue.APIError](next.failure)
	switch made, _ := r.Value.(queue.Commit); {
	case made.SHA != "":
		f.log(queue.Warning(fmt.Sprintf("%v; a second look shows that %s has merged", next.failure, pr.Number)))
		m.branch.mergeInDoubt, m.branch.foundMerged = true, append(m.branch.foundMerged, f.mergedTogether(m)...)
		f.tookMerge(made)
		return nil
	case errors.Is(next.failure, queue.ErrTransient):
		return next.failure
	case r.Err != nil:
		f.log(queue.Warning(next.failure.Error()))
		return r.Err
	}
	// If the base has moved instead, that may be the merge, which the pull request does not show yet.
	again := refusal{Words: notMergeable, At: r.At, Slept: next.slept, Signals: pr.Signals}
	if refused {
		again.Words, again.Earlier = answer.Message, f.mergeRefusal(pr, m.branch.record.Started)
	}
	switch {
	case (refused || next.slept < sleepsOnMovedBase) && f.sleepOn(again, m.branch.id, pr.Number, next.failure):
		next.slept, next.unlooked, m.expired = next.slept+1, false, true
	case refused:
		f.giveUpMerge(next.failure, r.At)
	default:
		return next.failure
	}
	return nil
}

// sleepsOnMovedBase is fewer than for a refusal, since someone may simply have pushed.
const sleepsOnMovedBase = 4

// giveUpMerge ends a landing at the member that GitHub refuses.
func (f *Facts) giveUpMerge(err error, at time.Time) {
	m := f.merging
	answer, _ := errors.AsType[*queue.APIError](err)
	f.log(queue.Fault(err))
	f.endMerging(nil)
	m.branch.mergeRefused = true
	f.refuseMerge(m.member(), m.branch.record.Started, answer.Message, at)
}

func (f *Facts) afterMerge(r queue.Applied) {
	m := f.merging
	made, _ := r.Value.(queue.Commit)
	if r.Planned {
		made = queue.Commit{SHA: m.branch.Lands(), Tree: m.branch.verified.Trees[len(m.made)+len(f.mergedTogether(m))-1]}
	}
	m.branch.mergeInDoubt = false
	f.tookMerge(made)
}

// tookMerge takes in the commit that merged the next member, and stops unless it has the tree that was tested.
func (f *Facts) tookMerge(made queue.Commit) {
	m := f.merging
	var pr *queue.PullRequest
	for _, n := range f.mergedTogether(m) {
		pr = f.Repo.Pulls[n]
		m.made, pr.State, pr.Closed = append(m.made, made), queue.PullMerged, f.rereadAt
		// GitHub rebases those above it in this account's name.
		pr.Events = append(slices.Clip(pr.Events), queue.Event{Kind: queue.WasClosed, Actor: f.Repo.Self, At: pr.Closed})
		f.landed[HeadOf(pr)] = landedAs{commit: made.SHA, proven: true, fresh: true}
	}
	if m.next = (attempt{}); made.Tree != m.branch.verified.Trees[len(m.made)-1] {
		f.log(queue.Fault(fmt.Errorf("merging %s gave %s, which is not the tree that was tested, so the rest of trial %d "+
			"was not merged; its base was pushed to or changed at that moment", pr.Number, made.SHA, m.branch.id)))
		// The base is still confirmed, since the merge may have gone to another.
		m.members, m.untested = m.members[:len(m.made)], true
	}
}

func (f *Facts) afterConfirmBase(err error) error {
	switch {
	case errors.Is(err, queue.ErrMergedElsewhere):
		return err
	case err == nil, errors.Is(err, queue.ErrRaced): // a later push can wait for the next cycle
	case f.merging.untested: // the next cycle will see where it went
		f.merging.forgetLast()
		return err
	default:
		f.log(queue.Warning(fmt.Sprintf("could not confirm that %s holds the last merge: %v", f.Base, err)))
	}
	f.endMerging(nil)
	return nil
}

// endMerging takes in what did merge. A failure ends the cycle only once that has had its after-merge workflows.
func (f *Facts) endMerging(failure error) {
	m := f.merging
	f.merging, f.failure = nil, failure
	if errors.Is(failure, queue.ErrMergedElsewhere) {
		f.log(queue.Fault(fmt.Errorf("%s was merged, but not into %s: its base was changed or rewound at that moment",
			m.members[len(m.made)-1], f.Base)))
		m.forgetLast()
	}
	if n := len(m.made); n > 0 {
		f.baseMoved(m.branch, m.made[n-1], m.members[:n])
	}
}
