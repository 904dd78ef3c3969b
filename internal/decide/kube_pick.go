package decide

import (
	"errors"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/kube/cherrypick"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// picksPerCycle bounds the git work, and the five or so writes, that cherry-picks add to a cycle.
const picksPerCycle = 5

// pick is a cherry-pick that this cycle has built.
type pick struct {
	queue.Pick
	of      queue.Number
	opened  bool   // GitHub has been asked for its pull request
	refusal string // and said no
	slept   int    // on its push
}

// cherryPick opens the cherry-picks of what has merged, and labels what will owe one when it does.
func (s *State) cherryPick(step *Step) {
	if !s.Settings.CherryPicks {
		return
	}
	requests := map[queue.Number][]cherrypick.Request{}
	var unread []queue.Branch
	for _, pr := range s.Pulls() {
		requests[pr.Number] = s.inputs[pr.Number].Kube.Picks()
		for _, r := range requests[pr.Number] {
			if _, read := s.kube.tips[r.Target]; !read && r.Denial == "" && !slices.Contains(unread, r.Target) {
				unread = append(unread, r.Target)
			}
		}
	}
	if len(unread) > 0 {
		step.add(queue.ReadTips{Branches: unread})
		return
	}
	for _, pr := range s.Pulls() {
		if s.servePicks(step, *s.Verdict(pr.Number), requests[pr.Number]); len(step.Effects) > 0 {
			return
		}
	}
}

func (s *State) servePicks(step *Step, v queue.Verdict, requests []cherrypick.Request) {
	n, waiting, unanswered := v.Pull.Number, false, false
	for _, r := range requests {
		switch {
		case r.Denial != "":
		case s.kube.tips[r.Target] == "":
			r.Denial = queue.NoSuchBranch
		case v.State == queue.Closed:
			r.Denial = queue.NotMerged
		}
		switch built := s.kube.picks[cherrypick.Branch(n, r.Target)] != nil; {
		case r.Denial == queue.NotAllowed:
			if _, ok := s.tierOfAnswer(step, r.Command); ok && len(s.lookedUp(n, []queue.Command{r.Command})) > 0 {
				step.spend(Outsiders, 1, s.answer(step, n, r.Answer(), wording.Denial(r.Command, v))...)
			}
		case r.Denial != "":
			unanswered = true
			step.once(s.answer(step, n, r.Answer(), wording.Denial(r.Command, v))...)
		case v.State != queue.Merged:
			waiting = true
		case !built && s.Repo.picks >= picksPerCycle:
			waiting = true
			step.dueAt(s.Repo.Quota.At.Add(time.Minute))
		case len(step.Effects) == 0:
			unanswered = true
			s.advancePick(step, v, r)
		}
	}
	switch labelled := cherrypick.Pending.In(v.Pull.Labels); {
	case unanswered || len(step.Effects) > 0:
	case waiting && !labelled:
		step.once(queue.AddLabel{Pull: n, Label: cherrypick.Pending})
	case labelled && !waiting:
		step.once(queue.RemoveLabel{Pull: n, Label: cherrypick.Pending})
	}
}

// advancePick builds a cherry-pick, opens it, or answers its request. The branch's name is what keeps a second run,
// or a second request, to one pull request.
func (s *State) advancePick(step *Step, v queue.Verdict, r cherrypick.Request) {
	n, branch := v.Pull.Number, cherrypick.Branch(v.Pull.Number, r.Target)
	p := s.kube.picks[branch]
	if p == nil {
		step.once(queue.BuildPick{Pull: n, Target: r.Target, Branch: branch, Onto: s.kube.tips[r.Target]})
		return
	}
	words := cherrypick.Pick{RepoURL: s.Repo.URL, By: r.By, Pull: v.Pull, LandedAs: p.LandedAs, Before: p.Before,
		After: p.After, Target: r.Target, Branch: branch, Unchecked: s.Repo.Dispatches(),
		Served:   r.Target == s.Repo.DefaultBranch || s.Repo.Config.Serves(r.Target),
		Commands: s.Repo.settings(r.Target).ChatCommands}
	var answer string
	switch {
	case p.Number != 0, p.opened && p.refusal == "":
		answer = words.Opened(p.Number)
	case p.opened:
		answer = words.NotOpened(p.refusal)
	case p.LandedAs == "":
		const why = "no commit of its base shows that it was merged"
		answer = words.Hindered(queue.Obstacle{Kind: queue.CannotBuild, Detail: why})
	case p.Obstacle != nil:
		answer = words.Hindered(*p.Obstacle)
	default:
		step.once(queue.CreateRef{Ref: branch.Ref(), Commit: p.Tip},
			queue.OpenPull{Head: branch, Base: r.Target, Title: words.Title(), Body: words.Body()})
		return
	}
	step.once(s.answer(step, n, r.Answer(), answer)...)
}

// afterPickStep takes in the push of a cherry-pick, or the opening of its pull request.
func (f *Facts) afterPickStep(branch queue.Branch, r queue.Applied) error {
	p := f.kube.picks[branch]
	if f.sleepOnPush(r.Effect, r.Err, &p.slept, 0, p.of) {
		return nil
	}
	if rejection, ok := errors.AsType[*queue.PushRejected](r.Err); ok {
		p.Obstacle = &queue.Obstacle{Kind: queue.PushRefused, Detail: rejection.Reason}
		return nil
	}
	open, opens := r.Effect.(queue.OpenPull)
	refusal, refused := errors.AsType[*queue.APIError](r.Err)
	if !opens || r.Err != nil && !refused {
		return r.Err
	}
	p.opened, p.Number = true, valueOr(r, queue.Number(0))
	if refused {
		p.refusal = refusal.Message
		return nil
	}
	entry := did(queue.DidPick, p.of, string(open.Base))
	if p.Number != 0 {
		entry.Pulls, f.stale = append(entry.Pulls, p.Number), true // the next cycle labels it
	}
	f.log(entry)
	return nil
}
