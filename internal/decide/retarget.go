package decide

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// This file changes the bases of a chain's members, so that GitHub takes them for merged into the trunk.

// retarget first says that this is the queue's doing, if a person with the same account could do it too.
func (s *State) retarget(pr queue.PullRequest, to queue.Branch) (effects []queue.Effect) {
	if !s.Repo.Self.Bot() {
		marker := stored.CommentMarker{Kind: stored.RetargetComment, Branch: to}
		effects = append(effects, queue.PostComment{Pull: pr.Number, Body: marker.On(wording.Retargeting(to))})
	}
	return append(effects, queue.Retarget{Pull: pr.Number, From: pr.Base, To: to},
		did(queue.DidRetarget, pr.Number, string(to)))
}

// offTrunk reports whether a pull request is based on a link, and GitHub will let that be changed.
func offTrunk(pr queue.PullRequest) bool { return pr.Base != pr.Trunk() && pr.Stack.Number == 0 }

// retargetMembers comes just before a fast-forward. It reports whether there was anything to do. One that GitHub will
// not retarget lands all the same, and is closed as landed.
func (s *State) retargetMembers(step *Step, members []queue.Number) (asked bool) {
	for _, n := range members {
		if pr := s.Verdict(n).Pull; offTrunk(pr) && s.twinOnBase(pr) == 0 && step.group(s.retarget(pr, s.Base)...) {
			asked = true
		}
	}
	return asked
}

// restoreBases takes that back where the landing has not followed, since a diff that holds the links' changes too would
// mislead its reviewers.
func (s *State) restoreBases(step *Step) {
	landing := s.trial(s.Plan.Land).Pending()
	for _, pr := range s.Open() {
		if len(pr.Chain.Along) == 0 || pr.Base != s.Base || !s.InTrial(pr.Number) ||
			s.hasLanded(queue.Member{Pull: pr.Number, Head: pr.Head}) || slices.Contains(landing, pr.Number) {
			continue
		}
		last := lastRetarget(*pr)
		// GitHub refuses a base that has the head already.
		left := func(l queue.Link) bool { return l.Branch == last.From && slices.Index(l.Heads, pr.Head) != 0 }
		if stored.Retargeted(pr, last, s.Repo.Self) && slices.ContainsFunc(s.Unlanded(pr), left) {
			step.spend(Starting, 1, s.retarget(*pr, last.From)...)
		}
	}
}

func lastRetarget(pr queue.PullRequest) (last queue.Event) {
	for _, e := range pr.Events {
		if e.Kind == queue.Retargeted {
			last = e
		}
	}
	return last
}

// retargetFreed moves a pull request that is asked to merge onto the trunk, once all below it has landed. Only then
// does GitHub judge it by the trunk's rules.
func (s *State) retargetFreed(step *Step) {
	unlanded := func(d queue.Dependency) bool { return d.Kind == queue.Chained && d.State != queue.Merged }
	for _, v := range s.unlandedVerdicts() {
		asked := v.Label.In(v.Pull.Labels) && v.State != queue.Unconsented
		if !offTrunk(v.Pull) || !asked || slices.ContainsFunc(v.Dependencies, unlanded) {
			continue
		}
		if twin := s.twinOnBase(v.Pull); twin != 0 {
			step.once(queue.Warning(fmt.Sprintf("%s cannot be moved onto %s until %s is closed, which is from the same branch",
				v.Pull.Number, s.Base, twin)))
		} else {
			step.spend(Starting, 1, s.retarget(v.Pull, s.Base)...)
		}
	}
}

// twinOnBase finds another open pull request from the same branch for the base, or gives 0. GitHub allows only one.
func (f *Facts) twinOnBase(pr queue.PullRequest) queue.Number {
	unread := func(outline queue.PullRequest) bool { return f.Repo.Pulls[outline.Number] == nil }
	read := queue.Map(f.Open(), func(other *queue.PullRequest) queue.PullRequest { return *other })
	for _, other := range append(read, queue.Filter(f.Repo.Open.Pulls, unread)...) {
		sameRepo := !pr.Fork && !other.Fork || pr.HeadRepo != "" && pr.HeadRepo == other.HeadRepo
		if other.Number != pr.Number && other.Base == f.Base && other.HeadBranch == pr.HeadBranch && sameRepo {
			return other.Number
		}
	}
	return 0
}

// overtookRetarget reports whether a refusal is nobody's fault: the pull request has just closed, or the new base has
// its head already. That is a link on the way back, or the trunk after a landing. Nor is a twin on the new base.
func (f *Facts) overtookRetarget(e queue.Retarget, err error) bool {
	if !queue.Refused(err, queue.StatusInvalid) {
		return false
	}
	says := func(words string) bool { return strings.Contains(err.Error(), words) }
	twin := says("already exists") && f.merging == nil // a merge needs the retarget, so that is its refusal
	return e.From == f.Base || says("no new commits") || says("closed pull request") || twin
}

func (f *Facts) afterRetarget(e queue.Retarget, at time.Time) {
	if use, read := f.tidying.branches[e.From]; read {
		use.Onto = slices.DeleteFunc(use.Onto, func(pr queue.PullRequest) bool { return pr.Number == e.Pull })
		f.tidying.branches[e.From] = use
	}
	pr := f.Repo.Pulls[e.Pull]
	if pr == nil {
		return
	}
	pr.Base = e.To
	pr.Events = append(slices.Clip(pr.Events),
		queue.Event{Kind: queue.Retargeted, Actor: f.Repo.Self, From: e.From, To: e.To, At: at})
	f.Repo.FollowChains()
	freed := len(f.Unlanded(pr)) == 0 && pr.Trunk() == f.Base && f.Input(pr).Gate.Labelled()
	if f.merging != nil { // GitHub may have dismissed its approvals
		f.merging.expired = true
	} else if late := f.lateWants(); freed || len(late.Logs)+len(late.People) > 0 {
		f.addFollowUp(queue.Reread{Pulls: []queue.Number{e.Pull}})
	}
}
