package decide

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// Objection is a reason why a trial may not land.
type Objection string

// The objections, in the order in which MayLand raises them.
const (
	NotGenuine    Objection = "it is not genuine"
	NotPassed     Objection = "it has not passed"
	NotABatch     Objection = "it is a control or a try"
	Outdated      Objection = "it does not extend the base's tip"
	AddsNothing   Objection = "all of it has landed"
	MemberLeft    Objection = "a member is not queued at that head"
	OutOfOrder    Objection = "a member would land before one that it depends on"
	NotApart      Objection = "a member must be tested by itself, or after those below it have landed"
	Paused        Objection = "the queue is paused"
	Frozen        Objection = "merging is not allowed just now"
	Unverified    Objection = "it has yet to be recomputed"
	ChangeUnread  Objection = "git has yet to say what it changes"
	NotShown      Objection = "CI was not shown its whole change, or did not run all that applies"
	RunsUnread    Objection = "it skipped a job, and its members' own runs have yet to be read"
	JobMissed     Objection = "it skipped a job that a member's own run had passed"
	RunsUnplaced  Objection = "a run on a member's head may be another pull request's"
	ReuseUnproven Objection = "it ran no CI, and its member's own runs cannot, or cannot yet, stand for that"
	RulesStale    Objection = "the rules were read by an earlier cycle"
	MembersStale  Objection = "its members have not just been read"
)

// MayLand gives the first objection to landing a trial now, or nothing. It holds G1, G2 and G3, whatever the planner
// chooses.
func (s *State) MayLand(id queue.TrialID) Objection {
	b, t := s.Branch(id), s.trial(id)
	switch {
	case b == nil || b.Flaw != nil:
		return NotGenuine
	case t.State != queue.Passed:
		return NotPassed
	case !t.Landable:
		return s.objectionBesideCI(t)
	case s.Pause != nil && slices.ContainsFunc(t.Pending(), func(n queue.Number) bool { return !s.Verdict(n).Hotfix }):
		return Paused
	case slices.ContainsFunc(t.Pending(), func(n queue.Number) bool { return s.Verdict(n).Closure != nil }):
		return Frozen
	case b.verified == nil:
		return Unverified
	}
	switch objection := s.objectionToCoverage(b); {
	case objection != "":
		return objection
	case len(s.disputes(t.Pending()...)) > 0:
		return RunsUnplaced
	case !s.RulesFresh: // a bypass would carry the landing past a new rule
		return RulesStale
	case s.reread != id: // a clone can take long enough for someone to change their mind
		return MembersStale
	}
	return ""
}

// objectionToCoverage gives the objections to what a genuine trial's pass is worth.
func (s *State) objectionToCoverage(b *TrialBranch) Objection {
	if _, unread := s.unreadSpan(b); unread {
		return ChangeUnread
	}
	switch {
	case s.gap(b) != "":
		return NotShown
	case len(s.unreadHeads(b)) > 0:
		return RunsUnread
	case len(s.unplacedWitnesses(b)) > 0:
		return RunsUnplaced
	case len(s.missedJobs(b)) > 0:
		return JobMissed
	case b.record.Reused && s.reusedRuns(b) == nil:
		return ReuseUnproven
	}
	return ""
}

// objectionBesideCI gives the objections that no verdict of CI could overcome.
func (s *State) objectionBesideCI(t queue.Trial) Objection {
	members, extends := s.unlanded(t.Record)
	switch {
	case t.Purpose != queue.Batch:
		return NotABatch
	case !extends:
		return Outdated
	case len(members) == 0:
		return AddsNothing
	case !slices.Equal(t.Pending(), numbers(members)):
		return MemberLeft
	}
	seen := map[queue.Number]bool{}
	for _, m := range members {
		switch v := *s.Verdict(m.Pull); {
		case slices.ContainsFunc(s.ahead(v), func(n queue.Number) bool { return !seen[n] }):
			return OutOfOrder
		case v.Alone && len(members) > 1, s.landsLater(v):
			return NotApart
		}
		seen[m.Pull] = true
	}
	return ""
}

// landReread lets no command come between the last reading of a trial's members and its landing, or their authors
// could put it off for ever. The verdicts already take in a stop that has yet to be carried out. So could a copy that
// keeps starting runs, so asking whose those are is part of that reading.
func (s *State) landReread(step *Step) {
	if s.reread == 0 {
		return
	}
	members, _ := s.unlanded(s.Branch(s.reread).record)
	for _, e := range s.disputes(numbers(members)...) {
		ask := e.(queue.ReadRunBranches)
		ask.Trial = s.reread
		step.add(ask)
	}
	if len(step.Effects) == 0 && s.reread == s.Plan.Land {
		s.land(step, s.reread)
	}
}

// land asks for what a landing still lacks, or else makes it. Each answer may raise another objection, and the
// planner then chooses again.
func (s *State) land(step *Step, id queue.TrialID) {
	b, members := s.Branch(id), s.trial(id).Pending()
	switch objection := s.MayLand(id); objection {
	case Unverified:
		step.add(s.verify(b))
	case ChangeUnread:
		unread, _ := s.unreadSpan(b)
		s.change(step, unread, id)
	case NotShown:
		step.add(b.discarded(s.gap(b)))
		s.deleteTrials(step, []queue.TrialID{id})
	case RunsUnread:
		step.add(queue.ReadSignals{Commits: s.unreadHeads(b)})
	case RunsUnplaced:
		step.add(append(s.disputes(members...), s.unplacedWitnesses(b)...)...)
	case JobMissed:
		s.setAsideMissed(step, s.missedJobs(b))
	case ReuseUnproven:
		s.settleReused(step, b)
	case RulesStale:
		step.add(queue.ReadRules{})
	case MembersStale:
		if !s.checkSignature(step, b, members[0]) && !s.keepAfterMergeOwed(step, b) {
			step.add(queue.Reread{Trial: id, Pulls: members})
		}
	case "":
		if s.Settings.Landing == queue.API {
			s.markLanding(step, b)
			s.mergeMember(step, &merging{branch: b, members: members})
		} else if !s.retargetMembers(step, members) { // after which they are read once more
			s.fastForward(step, b)
		}
	default:
		step.add(queue.GiveUp{Err: fmt.Errorf("trial %d was chosen to land, but %s", id, objection)})
	}
}

func (f *Facts) verify(b *TrialBranch) queue.Verify {
	members, _ := f.unlanded(b.record)
	return queue.Verify{Trial: b.id, Root: b.record.Root, Tip: b.Tip, Lands: b.Lands(), Pulls: numbers(members)}
}

// checkSignature asks whether a refused trial is signed. One from before the queue had a key would be refused for ever.
func (s *State) checkSignature(step *Step, b *TrialBranch, first queue.Number) (asked bool) {
	doubt := s.Settings.Landing != queue.API && s.Rules.Signatures && s.Run.Signs && b.marker().Backoff.Count > 0
	return doubt && step.once(queue.CheckUnsigned{Trial: b.id, Commit: b.verified.Commits[first].SHA})
}

// fastForward first posts the statuses that the base's rules will look for. None is for a check that applies and did
// not pass.
func (s *State) fastForward(step *Step, b *TrialBranch) {
	t, signals := s.trial(b.id), b.Signals
	runs := queue.Map(t.Results, func(r queue.Result) string { return r.URL })
	if t.Reused {
		signals = s.reusedRuns(b)
		runs = []string{signals[0].URL}
	}
	status := func(name, words, url string) (e queue.SetStatus, lacking bool) {
		signal := queue.Signal{Source: queue.FromStatus, Name: name, Outcome: queue.OutcomeSuccess, Text: words,
			URL: url}
		return queue.SetStatus{Commit: b.Lands(), Status: signal}, !hasStatus(b.onLands(), signal)
	}
	if t.Exact != "" {
		run := append(runs, s.commitURL(b.Tip))
		if link, lacking := status(stored.TrialContext, wording.Tested(t), cmp.Or(run...)); lacking {
			link.Optional = true
			step.once(link)
		}
	}
	for _, c := range s.ChecksOn(b).Copies(signals) {
		if copied, lacking := status(c.Name, wording.Copied(c.From), c.URL); lacking {
			step.add(copied)
		}
	}
	s.markLanding(step, b)
	step.add(queue.MoveBase{Trial: b.id, From: s.Tip().SHA, To: b.Lands()})
}

// markLanding notes what after-merge workflows will need to know of the landing, and clears an old refusal.
func (s *State) markLanding(step *Step, b *TrialBranch) {
	if was := b.marker().State; len(s.Settings.AfterMerge) > 0 || was != "" && was != stored.Landing {
		step.add(s.setMarker(b, s.landingMarker(b, s.rereadAt), false)...)
	}
}

func (f *Facts) landingMarker(b *TrialBranch, at time.Time) stored.TrialMarker {
	return stored.TrialMarker{State: stored.Landing, Landed: at, From: f.landingFrom(b), Unneeded: f.unneeded(b)}
}

func (f *Facts) afterFastForward(e queue.MoveBase, r queue.Applied) error {
	b := f.Branch(e.Trial)
	if rejection, ok := errors.AsType[*queue.PushRejected](r.Err); ok {
		refused := refusal{Words: rejection.Reason, At: r.At, Slept: b.slept, Earlier: b.refused,
			Signals: slices.Concat(b.Signals, b.OnExact)}
		if f.sleepOn(refused, b.id, 0, rejection) {
			b.slept++
			return nil
		}
		b.refused = b.refused.Again(queue.LandingRefused, rejection.Reason, r.At, firstRetry, longestRetry)
		f.addFollowUp(f.setMarker(b, stored.TrialMarker{State: stored.Refused, Backoff: b.refused}, false)...)
		return nil
	}
	if r.Err == nil {
		members, _ := f.unlanded(b.record)
		for _, m := range members {
			commit := cmp.Or(b.verified.Commits[m.Pull].SHA, b.Lands())
			f.landed[Head{m.Pull, m.Head}] = landedAs{commit: commit, proven: true, fresh: true}
		}
		f.baseMoved(b, queue.Commit{SHA: b.Lands()}, numbers(members))
	}
	return r.Err
}

// baseMoved takes in a landing.
func (f *Facts) baseMoved(b *TrialBranch, tip queue.Commit, pulls []queue.Number) {
	if len(f.Settings.AfterMerge) > 0 {
		// What was dispatched for an earlier part of a landing through the API does not serve this one.
		for _, workflow := range f.Settings.AfterMerge {
			delete(f.Run.dispatched, dispatchKey{b.Tip, workflow, true})
		}
		l := landing{b, span{f.landingFrom(b), b.Tip}, f.Tip().SHA}
		if last := pulls[len(pulls)-1]; last != b.record.Members[len(b.record.Members)-1].Pull {
			l.to = cmp.Or(b.verified.Commits[last].SHA, b.Tip)
		}
		f.landings = append(f.landings, l)
	}
	if planned := f.actual.view != nil; f.IsDefault() && !planned && f.Coverage().ChangesConfig(f.spans[f.gainOf(b)]) {
		f.Repo.ConfigLanded, f.Run.removed = true, f.spans[f.gainOf(b)].RemovesQueue(f.Run.SelfWorkflow)
	}
	for _, n := range pulls {
		if f.Repo.justLanded == nil {
			f.Repo.justLanded = map[queue.Number]bool{}
		}
		f.Repo.justLanded[n] = true
		f.restacked = f.restacked || f.leavesStack(f.Repo.Pulls[n], pulls) && f.actual.view == nil
	}
	f.history = slices.Insert(slices.Clone(f.history), 0, tip)
	f.noteLanding(b.record, tip)
	f.findings.forgetOldTip()
	f.chooseForm()
	for _, other := range f.Branches {
		other.verified = nil
	}
	f.log(queue.LogEntry{Kind: queue.DidLand, Trial: b.id, Pulls: pulls, Commit: tip.SHA, Unsure: b.foundMerged})
}

// leavesStack reports whether more of a landed pull request's native stack is open, which GitHub may now rebase.
func (f *Facts) leavesStack(landed *queue.PullRequest, with []queue.Number) bool {
	return landed.Stack.Number != 0 && slices.ContainsFunc(f.Open(), func(pr *queue.PullRequest) bool {
		return pr.Stack == landed.Stack && !slices.Contains(with, pr.Number)
	})
}

// landsCopies reports whether the base gets copies of a pull request's commits, so that GitHub never marks it merged.
func (f *Facts) landsCopies() bool {
	return f.Settings.Method != queue.Merge && f.Settings.Landing == queue.FastForward
}
