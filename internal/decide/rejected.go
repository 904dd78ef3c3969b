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
)

func (f *Facts) afterPush(e queue.PushTrial, err error) error {
	rejection, rejected := errors.AsType[*queue.PushRejected](err)
	if !rejected {
		b := &TrialBranch{base: f.Base, id: e.Record.ID, Tip: e.Tip, record: e.Record}
		f.Run.unlisted.pushed(b.name()) // which a push that failed may have done too
		if err == nil {
			f.addBranch(b)
			f.sleptOnPush = 0
		}
		return err
	}
	if f.sleepOnPush(e, err, &f.sleptOnPush, e.Record.ID, 0) {
		return nil
	}
	f.rejected = &rejectedTrial{record: e.Record, reason: rejection.Reason, untested: []queue.Number{0}}
	var added []queue.Number
	for _, m := range e.Record.Members {
		if added = append(added, m.Pull); m.Commit != "" { // the stem's members are on GitHub already
			added = nil
		}
	}
	if len(added) > 1 {
		f.rejected.untested = append(f.rejected.untested, added...)
	}
	return nil
}

// sleepOnPush has the cycle wait and then create a ref again, if GitHub's check for changed workflows timed out.
// It counts the waits in slept. The ref is for a trial, or else for the cherry-pick of a pull request.
func (f *Facts) sleepOnPush(e queue.Effect, err error, slept *int, id queue.TrialID, n queue.Number) (sleeps bool) {
	rejection, rejected := errors.AsType[*queue.PushRejected](err)
	if !rejected || !queue.WorkflowTimeout(rejection.Reason) ||
		!f.sleepOn(refusal{Words: rejection.Reason, Slept: *slept}, id, n, rejection) {
		return false
	}
	*slept++
	delete(f.tried, keyOf(e))
	return true
}

// rejectedTrial is one that GitHub would not take. Test pushes find the cause: first of the base alone, and then of
// each member.
type rejectedTrial struct {
	record    queue.Record
	reason    string
	untested  []queue.Number // 0 stands for the base alone
	explained bool           // a member has been rejected by itself
}

func (f *Facts) afterTestPush(e queue.TestPush, r queue.Applied) error {
	t, members := f.rejected, numbers(f.rejected.record.Members)
	rejection, rejected := errors.AsType[*queue.PushRejected](r.Err)
	if r.Err != nil && !rejected {
		return r.Err
	}
	switch tip, _ := r.Value.(queue.SHA); {
	case rejected && e.Pull == 0:
		f.refuseTrials(rejection.Reason, r.At)
		return nil
	case rejected:
		t.explained = true
		f.backOff(e.Pull, queue.PushRefused, rejection.Reason, r.At)
	case tip != "":
		f.addBranch(&TrialBranch{base: f.Base, id: e.As, Tip: tip, Flaw: errTestPush})
	}
	if len(members) == 0 && t.record.Undone.Tip == "" { // a control differs from that push only in its message
		f.refuseTrials(t.reason, r.At)
		return nil
	}
	if t.untested = t.untested[1:]; len(t.untested) > 0 {
		return nil
	}
	f.rejected = nil
	switch last := len(members) - 1; {
	case t.explained:
	case last < 0:
		f.giveUpUndo(t.record.Undone, t.reason, r.At)
	case last > 0: // it is their sum, such as two edits to one workflow file, so they go apart
		f.addObstacle(queue.Obstacle{Kind: queue.ConflictsWithMates, Pull: members[last], With: members[:last]})
	default:
		f.backOff(members[last], queue.PushRefused, t.reason, r.At)
	}
	return nil
}

// refuseTrials follows a rejection that no pull request has caused. Nothing is built for the base until a wait is over.
func (f *Facts) refuseTrials(reason string, at time.Time) {
	s, record := Judge(f), f.rejected.record
	f.rejected, f.trialsRefused = nil, true
	f.log(queue.Fault(s.refusedTrials(reason)))
	if record.Purpose == queue.Try { // which is answered, and so not made again
		f.addObstacle(queue.Obstacle{Kind: queue.PushRefused, Pull: record.Members[0].Pull, Detail: reason})
	} else if anyQueued(s.Verdicts) {
		first := s.Verdicts[0].Pull.Number
		f.backoffs[first] = s.trialsBackoff().Again(stored.TrialsRefused, reason, at, 5*time.Minute, longestRetry)
		f.addFollowUp(Judge(f).storeBackoff(first))
	}
}

func (f *Facts) refusedTrials(reason string) error {
	advice := "The token needs `contents: write`, and no rule may keep it from creating and deleting such branches"
	if queue.WorkflowTimeout(reason) {
		advice = "If that lasts, run the queue as an App with the `workflows` permission"
	}
	return fmt.Errorf("GitHub refused to create a branch under %s%s/: %s. %s", stored.BranchPrefix, f.Base,
		strings.TrimSuffix(reason, "."), advice)
}

// trialsBackoff is the last such wait, unless a trial has started since. Queuing a pull request, or /retry, ends it.
func (s *State) trialsBackoff() (last stored.Backoff) {
	if len(s.carriers) == 0 {
		return last
	}
	carrier := slices.MaxFunc(s.carriers, func(a, b queue.PullRequest) int {
		return s.backoff(a).At.Compare(s.backoff(b).At)
	})
	last = s.backoff(carrier)
	later := func(r queue.Record) bool { return r.Started.After(last.At) }
	if s.lastLanded != nil && later(*s.lastLanded) ||
		slices.ContainsFunc(s.Trials, func(t queue.Trial) bool { return later(t.Record) }) {
		return stored.Backoff{}
	}
	if slices.ContainsFunc(s.Verdicts, func(v queue.Verdict) bool {
		return v.State.InQueue() && v.Admitted.After(last.At)
	}) {
		last.Until = last.At
	}
	return last
}

// logRefusedTrials reports that wait in each run, and says when it ends.
func (s *State) logRefusedTrials(step *Step) {
	backoff := s.trialsBackoff()
	if !backoff.Holds(s.Now, time.Time{}) || !anyQueued(s.Verdicts) {
		return
	}
	if !s.trialsRefused {
		step.once(queue.Fault(s.refusedTrials(backoff.Note)))
	}
	if !slices.ContainsFunc(s.carriers, func(pr queue.PullRequest) bool { return !s.remembered(pr) }) {
		step.dueAt(backoff.Until)
	}
}

// giveUpUndo follows the rejection of a control for the files that it brings back, such as a workflow that the base has
// since replaced. The trials that call for it go, and their members are tested afresh after a wait.
func (f *Facts) giveUpUndo(undone queue.Undone, reason string, at time.Time) {
	for _, b := range f.Branches {
		if b.concerns(undone) {
			b.Flaw = errors.New("GitHub refused the branch that would run the same tests without it")
		}
	}
	for _, m := range undone.Members {
		if pr := f.Repo.Pulls[m.Pull]; pr != nil && pr.Head == m.Head {
			f.backOff(m.Pull, queue.PushRefused, reason, at)
		}
	}
}

// backOff sets a pull request aside for a time, since GitHub sometimes refuses in error. Its status will remember.
func (f *Facts) backOff(n queue.Number, kind queue.ObstacleKind, why string, at time.Time) {
	earlier, first := f.storedBackoff(*f.Repo.Pulls[n]), firstWait
	if queue.WorkflowTimeout(why) {
		first = firstRetry
	}
	f.backoffs[n] = earlier.Again(kind, strings.TrimSpace(why), at, first, longestWait)
	f.addObstacle(f.backoffs[n].Obstacle(n))
}

func (f *Facts) backoff(pr queue.PullRequest) stored.Backoff {
	return cmp.Or(f.backoffs[pr.Number], f.storedBackoff(pr))
}

// displace keeps the wait of one whose status another has just taken, until its comment is written.
func (r *Repo) displace(n queue.Number, backoff stored.Backoff) {
	if r.displaced == nil {
		r.displaced = map[queue.Number]stored.Backoff{}
	}
	r.displaced[n] = backoff
}

// storedBackoff is the one in the head's status or, if another pull request has taken that, in the status comment.
func (f *Facts) storedBackoff(pr queue.PullRequest) stored.Backoff {
	head := stored.ReadHeadMarker(pr.Signals)
	if head.Pull == pr.Number || head.Pull == 0 {
		return head.Backoff
	}
	if backoff, justNow := f.Repo.displaced[pr.Number]; justNow {
		return backoff
	}
	if comment, _ := f.Input(&pr).Gate.OwnComment(stored.StatusComment); comment.Marker.Shared == pr.Head {
		return comment.Marker.Backoff
	}
	return stored.Backoff{}
}
