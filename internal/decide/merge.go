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
	branch  *TrialBranch
	members []queue.Number
	made    []queue.Commit // by GitHub, one for each member so far
	expired bool           // the members must be read again
}

// consentLasts is how long a landing goes by one reading of its members. A batch can take minutes to merge.
const consentLasts = 10 * time.Second

func (s *State) mergeNext(step *Step) {
	m := s.merging
	if m == nil {
		return
	}
	switch rest := m.members[len(m.made):]; {
	case len(rest) == 0:
		step.add(queue.ConfirmBase{Tips: s.tipsDuring(m)})
	case m.expired:
		step.add(queue.Reread{Trial: m.branch.id, Pulls: rest})
	case !slices.Contains(s.trial(m.branch.id).Pending(), rest[0]):
		step.add(queue.GiveUp{Err: fmt.Errorf("%s left the queue as its trial was being merged", rest[0])})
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
	v, record := *s.Verdict(m.members[len(m.made)]), m.branch.record
	pr := v.Pull
	step.add(queue.AwaitWriteSlot{Trial: record.ID, Members: m.members, Deadline: s.rereadAt.Add(consentLasts)})
	message, err := wording.CommitMessage(CommitOptions(s.Settings), pr, numbers(record.Members), "")
	if err != nil {
		step.add(queue.GiveUp{Err: err})
		return
	}
	// GitHub adds co-authors and sign-offs only to a message of its own.
	carried := stored.CarriedTrailers(m.branch.verified.Commits[pr.Number].Message)
	trailers := append(stored.MissingTrailers(message, carried), stored.PullTrailer(pr.Number, pr.Head))
	if len(m.made) == len(m.members)-1 {
		trailers = append(trailers, stored.RecordTrailers(record))
	}
	ownStatus := func(r queue.Requirement) bool { return strings.EqualFold(r.Name, stored.HeadContext) }
	if slices.ContainsFunc(s.Rules.Checks, ownStatus) {
		status := s.headStatus(v)
		status.Outcome, status.Text = queue.OutcomeSuccess, wording.Copied(checks.TheQueue)
		step.add(queue.SetStatus{Commit: pr.Head, Status: status})
	}
	title, body, _ := strings.Cut(stored.AppendTrailers(message, trailers...), "\n\n")
	step.add(queue.MergePull{Pull: pr.Number, Title: title, Body: body, Tips: s.tipsDuring(m)})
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

// afterMergeFailed sets the member aside if GitHub has refused its merge, or the status that comes before that.
func (f *Facts) afterMergeFailed(r queue.Applied) error {
	switch refusal, _ := errors.AsType[*queue.APIError](r.Err); {
	case queue.Refused(r.Err, queue.StatusConflict):
		return queue.ErrRaced
	case refusal == nil || refusal.Status == queue.StatusUnauthorized:
		return r.Err
	default:
		f.backOff(f.merging.members[len(f.merging.made)], queue.LandingRefused, refusal.Message, r.At)
	}
	f.log(queue.Fault(r.Err))
	f.endMerging(nil)
	return nil
}

func (f *Facts) afterMerge(e queue.MergePull, r queue.Applied) {
	m := f.merging
	want := m.branch.verified.Trees[len(m.made)]
	made, _ := r.Value.(queue.Commit)
	if r.Planned {
		made = queue.Commit{SHA: m.branch.Lands(), Tree: want}
	}
	pr := f.Repo.Pulls[e.Pull]
	m.made, pr.State = append(m.made, made), queue.PullMerged
	f.landed[HeadOf(pr)] = landedAs{commit: made.SHA, proven: true, fresh: true}
	if made.Tree != want {
		f.log(queue.Fault(fmt.Errorf("after %s, %s at %s is not the tree that was tested, so the rest of trial %d was "+
			"not merged; something else moved the branch", e.Pull, f.Base, made.SHA, m.branch.id)))
		f.endMerging(nil)
	}
}

func (f *Facts) afterConfirmBase(err error) error {
	switch {
	case errors.Is(err, queue.ErrMergedElsewhere):
		return err
	case err != nil && !errors.Is(err, queue.ErrRaced): // a later push can wait for the next cycle
		f.log(queue.Warning(fmt.Sprintf("could not confirm that %s holds the last merge: %v", f.Base, err)))
	}
	f.endMerging(nil)
	return nil
}

// endMerging takes in what did merge. A failure ends the cycle only once that has had its after-merge workflows.
func (f *Facts) endMerging(failure error) {
	m, n := f.merging, len(f.merging.made)
	f.merging, f.failure = nil, failure
	if errors.Is(failure, queue.ErrMergedElsewhere) {
		n--
		f.log(queue.Fault(fmt.Errorf("%s was merged, but not into %s: its base was changed at that moment",
			m.members[n], f.Base)))
	}
	if n > 0 {
		f.baseMoved(m.branch, m.made[n-1], m.members[:n])
	}
}
