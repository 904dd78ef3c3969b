package decide

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// This file does after a landing what the merge button would have: it closes the linked issues, and deletes the branch.

// tidying is what a cycle has read for that.
type tidying struct {
	issues   map[queue.Number]queue.LinkedIssues
	branches map[queue.Branch]queue.BranchUse
	slept    bool
}

// awaitMark is how long a cycle waits for GitHub to mark a pull request merged, before it leaves its branch to the
// next.
const awaitMark = 3 * time.Second

func (f *Facts) mayCloseIssues(pr queue.PullRequest) bool {
	connected := slices.ContainsFunc(pr.Events, func(e queue.Event) bool { return e.Kind == queue.Connected })
	return pr.Trunk() == f.Repo.DefaultBranch && (connected || len(text.ClosedIssues(pr.Body)) > 0)
}

// mayDeleteBranch leaves alone one that has been deleted since its pull request closed: someone has restored it.
func (f *Facts) mayDeleteBranch(pr queue.PullRequest) bool {
	deleted := false
	for _, e := range pr.Events {
		deleted = e.Kind == queue.HeadDeleted || deleted && e.Kind != queue.Reopened
	}
	return f.Repo.DeletesBranches && !pr.Fork && !deleted && !f.Repo.serves(pr.HeadBranch)
}

// owesTidy reports whether the queue has landed a pull request, and has yet to record that it has tidied up.
func (f *Facts) owesTidy(in Input) bool {
	pr := in.Gate.Pull
	comment, _ := in.Gate.OwnComment(stored.StatusComment)
	if m := comment.Marker; m.Head == pr.Head {
		return m.Tidy == stored.TidyOwed
	}
	_, landed := f.landed[HeadOf(&pr)]
	return (landed || pr.State == queue.PullMerged && f.InTrial(pr.Number)) &&
		(f.mayDeleteBranch(pr) || f.mayCloseIssues(pr))
}

func (s *State) untidy() []queue.Verdict {
	return queue.Filter(s.Verdicts, func(v queue.Verdict) bool {
		return v.State == queue.Merged && s.owesTidy(s.inputs[v.Pull.Number])
	})
}

// tidyNote is for the status comment of one that has landed.
func (s *State) tidyNote(v queue.Verdict, old stored.Tidy) stored.Tidy {
	switch {
	case !s.owesTidy(s.inputs[v.Pull.Number]):
		return old
	case s.tidied[v.Pull.Number]:
		return stored.TidyDone
	}
	return stored.TidyOwed
}

// keptForTidy reports whether a trial is all that would lead the next run to a member that is owed tidying.
func (s *State) keptForTidy(step *Step, id queue.TrialID) bool {
	members := numbers(s.Branch(id).record.Members)
	return slices.ContainsFunc(s.untidy(), func(v queue.Verdict) bool {
		comment, _ := s.inputs[v.Pull.Number].Gate.OwnComment(stored.StatusComment)
		return slices.Contains(members, v.Pull.Number) && comment.Marker.Tidy == "" &&
			!slices.ContainsFunc(s.putMerged(v), s.failed)
	})
}

// tidy asks what is left, does that, and records it. A branch waits until its pull request no longer shows as open.
func (s *State) tidy(step *Step) {
	all := queue.Filter(s.untidy(), func(v queue.Verdict) bool {
		return !s.tidied[v.Pull.Number] && (v.Pull.State != queue.PullOpen || !s.landsCopies())
	})
	if len(all) == 0 || step.upTo < Answering || s.askForTidy(step, all) {
		return
	}
	for _, v := range all {
		closing, deleting := s.closeIssues(step, v), s.deleteBranch(step, v.Pull)
		s.tidied[v.Pull.Number] = !closing && !deleting
	}
}

// recordTidy writes the note that the last word on a pull request did not carry.
func (s *State) recordTidy(step *Step) {
	for _, v := range s.untidy() {
		step.once(s.putMerged(v)...)
	}
}

func (s *State) askForTidy(step *Step, all []queue.Verdict) (asked bool) {
	var issues queue.ReadLinkedIssues
	var branches queue.ReadBranchUses
	unmarked := false
	for _, v := range all {
		if _, read := s.tidying.issues[v.Pull.Number]; !read && s.mayCloseIssues(v.Pull) {
			issues.Pulls = append(issues.Pulls, v.Pull.Number)
		}
		use, read := s.tidying.branches[v.Pull.HeadBranch]
		if !read && s.mayDeleteBranch(v.Pull) {
			branches.Branches = append(branches.Branches, v.Pull.HeadBranch)
		}
		unmarked = unmarked || s.landed[HeadOf(&v.Pull)].fresh && showsOpen(use, v.Pull.Number)
	}
	switch {
	case len(issues.Pulls) > 0:
		step.add(issues)
	case len(branches.Branches) > 0:
		step.add(branches)
	case unmarked && !s.tidying.slept && !s.Run.DryRun:
		step.add(queue.Sleep{For: awaitMark})
	}
	return len(step.Effects) > 0
}

func showsOpen(use queue.BranchUse, n queue.Number) bool {
	return slices.ContainsFunc(use.From, func(pr queue.PullRequest) bool {
		return pr.Number == n && pr.State == queue.PullOpen
	})
}

// closeIssues reports whether any is left to close.
func (s *State) closeIssues(step *Step, v queue.Verdict) (left bool) {
	n, agreed := v.Pull.Number, s.inputs[v.Pull.Number].Gate.LandedOnConsent()
	landed := agreed // or later
	if s.landed[HeadOf(&v.Pull)].fresh {
		landed = s.rereadAt
	}
	for _, issue := range agreedIssues(v.Pull, s.tidying.issues[n], agreed, s.Repo.Name) {
		closing := queue.CloseIssue{Issue: issue.Number}
		if !issue.Reopened.After(landed) && !step.tried(closing) {
			step.once(closing, did(queue.DidResolve, n, issue.Number.String()))
			left = true
		}
	}
	return left
}

// agreedIssues lists those that a pull request was linked to at some time. Its author can change the description later.
func agreedIssues(pr queue.PullRequest, linked queue.LinkedIssues, at time.Time, repo string) []queue.LinkedIssue {
	then := queue.Comment{Body: pr.Body}
	if !pr.Edited.IsZero() && !pr.Edited.Before(at) {
		then = queue.Comment{}
		for _, version := range linked.Descriptions {
			if version.At.Before(at) && !version.At.Before(then.At) {
				then = version
			}
		}
	}
	connectedSince := slices.ContainsFunc(pr.Events, func(e queue.Event) bool {
		return e.Kind == queue.Connected && !e.At.Before(at)
	})
	named := text.ClosedIssues(then.Body)
	return queue.Filter(linked.Issues, func(issue queue.LinkedIssue) bool {
		// The issues are read after the timeline, so one may have been linked in between.
		inTime := issue.Linked.Before(at) && (!issue.Linked.IsZero() || !connectedSince)
		return issue.ByHand && inTime || slices.ContainsFunc(named, func(ref queue.PullRef) bool {
			return ref.Number == issue.Number && (ref.Repository == "" || strings.EqualFold(ref.Repository, repo))
		})
	})
}

// deleteBranch first retargets what is based on it, which GitHub would close. It reports whether anything is left to
// do.
func (s *State) deleteBranch(step *Step, pr queue.PullRequest) (left bool) {
	use, deletion := s.tidying.branches[pr.HeadBranch], queue.DeleteBranch{Branch: pr.HeadBranch, At: pr.Head}
	inUse := func(other queue.PullRequest) bool { return other.State == queue.PullOpen && other.Number != pr.Number }
	stuck := func(above queue.PullRequest) bool {
		return above.Stack.Number != 0 || s.failed(queue.Retarget{Pull: above.Number, From: pr.HeadBranch, To: s.Base})
	}
	landsNext := func(above queue.PullRequest) bool {
		v := s.Verdict(above.Number)
		return above.Stack.Number != 0 && v != nil && (v.State.InQueue() || v.State == queue.Merged || onlyWaits(*v))
	}
	switch {
	case !s.mayDeleteBranch(pr) || use.Tip != pr.Head || use.Protected || slices.ContainsFunc(use.From, inUse),
		step.tried(deletion):
		return false
	case showsOpen(use, pr.Number) && !s.Run.DryRun:
		step.wakeAt(s.Now.Add(lookAgainAfter))
	case slices.ContainsFunc(use.Onto, landsNext): // whose base cannot be changed
	case use.Crowded || slices.ContainsFunc(use.Onto, stuck):
		step.once(queue.Warning(fmt.Sprintf("%s stays, since not all pull requests for it can be retargeted", pr.HeadBranch)))
		return false
	case len(use.Onto) > 0:
		for _, above := range use.Onto {
			above.Base = pr.HeadBranch
			step.once(s.retarget(above, s.Base)...)
		}
	default:
		step.group(deletion, did(queue.DidDelete, pr.Number, string(pr.HeadBranch)))
	}
	return true
}

// afterTidyQuestion takes in an answer, or the end of the wait for GitHub's mark.
func (f *Facts) afterTidyQuestion(r queue.Applied) {
	switch e := r.Effect.(type) {
	case queue.ReadBranchUses:
		maps.Copy(f.tidying.branches, r.Value.(map[queue.Branch]queue.BranchUse))
	case queue.ReadLinkedIssues:
		for _, n := range e.Pulls {
			linked, read := r.Value.(map[queue.Number]queue.LinkedIssues)[n]
			if f.tidying.issues[n] = linked; !read {
				f.log(queue.Warning("the issues of " + n.String() + " stay open, since the token lacks `issues: write`"))
			}
		}
	case queue.Sleep:
		if e == (queue.Sleep{For: awaitMark}) {
			f.tidying.slept = true
			clear(f.tidying.branches)
		}
	}
}
