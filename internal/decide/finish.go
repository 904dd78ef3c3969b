package decide

import (
	"cmp"
	"errors"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// markingGrace is how long GitHub has to mark a pull request merged. It takes seconds, or never happens.
const markingGrace = 5 * time.Minute

// finishMerged has the last word on a pull request that has landed, and closes it if GitHub will not.
func (s *State) finishMerged(step *Step, view queue.BaseQueue, v queue.Verdict) {
	pr, was := &v.Pull, stored.MarkerOf(v.Pull)
	comment, _ := s.inputs[pr.Number].Gate.OwnComment(stored.StatusComment)
	open := pr.State == queue.PullOpen
	var said time.Time // that it has merged
	if was.State == queue.Merged {
		said = was.Written
	} else if was.Pull == 0 && comment.Marker.Head == pr.Head { // another with the same head may have the status
		said = cmp.Or(comment.Edited, comment.At)
	}
	switch {
	case open && (s.landsCopies() || !said.IsZero() && s.Now.Sub(said) >= markingGrace):
		s.closeAsLanded(step, v)
	case was.State == queue.Merged:
	case pr.State == queue.PullClosed && comment.Marker.Head == pr.Head && was.Pull == 0:
	default:
		s.updateBoth(step, view, v, false)
		if open && !s.landed[HeadOf(pr)].fresh {
			step.once(s.startGrace(step, view, v)...)
		}
	}
}

// startGrace says that a pull request has merged: in a comment, if its head's status says so of another.
func (s *State) startGrace(step *Step, view queue.BaseQueue, v queue.Verdict) []queue.Effect {
	if stored.ReadHeadMarker(v.Pull.Signals).State != queue.Merged {
		return s.putStatus(step, v)
	}
	put, _ := s.putComment(v, wording.Comment(s.Repo.URL, view, v))
	return put
}

func (s *State) closeAsLanded(step *Step, v queue.Verdict) {
	put, _ := s.putComment(v, wording.ClosedAsLanded(s.Repo.URL, v))
	step.once(put...)
	if stale, exists := s.statusStale(v); stale && exists {
		step.once(s.putStatus(step, v)...)
	}
	step.once(queue.ClosePull{Pull: v.Pull.Number},
		queue.LogEntry{Kind: queue.DidClose, Pulls: []queue.Number{v.Pull.Number}, Commit: v.LandedAs})
}

// reopen takes back the closing of a pull request that was pushed to or retargeted after the queue last read it.
func (s *State) reopen(n queue.Number) []queue.Effect {
	put, _ := s.putComment(queue.Verdict{Pull: *s.Repo.Pulls[n]}, wording.Reopened, func(notes *stored.Notes) {
		if !s.Repo.Self.Bot() { // the next closing is more likely that person's own
			notes.Outgrew = time.Time{}
		}
	})
	return append([]queue.Effect{queue.ReopenPull{Pull: n}, did(queue.DidReopen, n, "")}, put...)
}

func (f *Facts) afterClose(n queue.Number, err error) error {
	if errors.Is(err, queue.ErrChanged) {
		f.addFollowUp(Judge(f).reopen(n)...)
	} else if err != nil {
		return f.tolerate(err)
	}
	pr := f.Repo.Pulls[n]
	pr.State, pr.Closed = queue.PullClosed, f.Now
	delete(f.tidying.branches, pr.HeadBranch)
	return nil
}
