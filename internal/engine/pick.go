package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/kube/cherrypick"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// picksPerCycle bounds the git work, and the five or so writes, that cherry-picks add to a cycle.
const picksPerCycle = 5

// cherryPick opens the cherry-picks of what has merged, and labels what owes one when it does.
func (l *lane) cherryPick(ctx context.Context) error {
	if l.looking || !l.settings.CherryPicks {
		return nil
	}
	owed, branches := map[queue.Number][]cherrypick.Request{}, []queue.Branch{}
	for _, pr := range l.members() {
		owed[pr.Number] = l.open(pr).Kube.Picks()
		for _, r := range owed[pr.Number] {
			if r.Denial == "" && !slices.Contains(branches, r.Target) {
				branches = append(branches, r.Target)
			}
		}
	}
	tips, err := l.gh.Tips(ctx, branches)
	if err != nil {
		return err
	}
	for _, pr := range l.members() {
		if err := l.tolerate(l.servePicks(ctx, pr, owed[pr.Number], tips)); err != nil {
			return err
		}
	}
	return nil
}

// servePicks takes the label off last, so that a crash at any point leaves the pull request to be found again.
func (l *lane) servePicks(ctx context.Context, pr *queue.PullRequest, requests []cherrypick.Request, tips map[queue.Branch]queue.SHA) error {
	v, waiting := *l.verdict(pr.Number), false
	for _, r := range requests {
		switch {
		case r.Denial != "":
		case tips[r.Target] == "":
			r.Denial = queue.NoSuchBranch
		case v.State == queue.Closed:
			r.Denial = queue.NotMerged
		}
		var answer string
		switch {
		case r.Denial == queue.NotAllowed && !l.spend():
			continue
		case r.Denial != "":
			answer = wording.Denial(r.Command, v)
		case v.State != queue.Merged:
			waiting = true
			continue
		case l.picks == picksPerCycle:
			waiting = true
			l.wakeAt(l.gh.Now().Add(time.Minute))
			continue
		default:
			l.picks++
			var err error
			if answer, err = l.openPick(ctx, l.describePick(v, r), tips[r.Target]); err != nil {
				return err
			}
		}
		if err := l.reply(ctx, pr, r.Answer(), answer); err != nil {
			return err
		}
	}
	switch labelled := cherrypick.Pending.In(pr.Labels); {
	case waiting && !labelled:
		return l.addLabel(ctx, pr, cherrypick.Pending)
	case labelled && !waiting:
		return l.removeLabel(ctx, pr, cherrypick.Pending)
	}
	return nil
}

func (l *lane) describePick(v queue.Verdict, r cherrypick.Request) cherrypick.Pick {
	isDefault := r.Target == l.overview.DefaultBranch
	return cherrypick.Pick{RepoURL: l.gh.URL(), By: r.By, Pull: v.Pull, LandedAs: v.LandedAs, Target: r.Target, Branch: cherrypick.Branch(v.Pull.Number, r.Target),
		Served: isDefault || l.config.Serves(r.Target), Commands: l.config.For(r.Target, isDefault).ChatCommands, Unchecked: l.dispatches()}
}

func (l *lane) hindered(ctx context.Context, p cherrypick.Pick, why queue.Obstacle) (answer string, err error) {
	p.Before, p.After, err = l.builder.LandedBetween(ctx, p.Pull, p.LandedAs)
	return p.Hindered(why), err
}

// openPick returns the answer to a request. The branch's name is what keeps a second run, or a second request, to one pull request.
func (l *lane) openPick(ctx context.Context, p cherrypick.Pick, onto queue.SHA) (answer string, err error) {
	n, err := l.gh.PullFrom(ctx, p.Branch)
	if err != nil {
		return "", err
	}
	if n != 0 {
		return p.Opened(n), nil
	}
	if p.LandedAs, err = l.landedAs(ctx, p); err != nil {
		return "", err
	}
	if p.LandedAs == "" {
		return p.Hindered(queue.Obstacle{Kind: queue.CannotBuild, Detail: "no commit of its base shows that it was merged"}), nil
	}
	tip, obstacle, err := l.builder.CherryPick(ctx, onto, p.Pull, p.LandedAs, p.Message())
	switch {
	case err != nil:
		return "", err
	case obstacle != nil:
		return l.hindered(ctx, p, *obstacle)
	case l.DryRun:
		l.tell(queue.LogEntry{Kind: queue.DidPick, Pulls: []queue.Number{p.Pull.Number}, Detail: string(p.Target)})
		return "", nil
	}
	if _, err := l.repo.Create(ctx, p.Branch, tip); err != nil {
		if refusal, ok := errors.AsType[*queue.PushRejected](err); ok {
			return l.hindered(ctx, p, queue.Obstacle{Kind: queue.PushRefused, Detail: refusal.Reason})
		}
		return "", err
	}
	n, err = l.gh.OpenPull(ctx, p.Branch, p.Target, p.Title(), p.Body())
	if refusal, ok := errors.AsType[*queue.APIError](err); ok {
		// Another run may have opened it just now.
		if n, err = l.gh.PullFrom(ctx, p.Branch); n == 0 {
			return p.NotOpened(refusal.Message), err
		}
	} else if err == nil {
		l.wakeAt(l.gh.Now()) // to label it
		l.tell(queue.LogEntry{Kind: queue.DidPick, Pulls: []queue.Number{p.Pull.Number, n}, Detail: string(p.Target)})
	}
	return p.Opened(n), err
}

// landedAs finds the commit that brought a pull request to its base. Git knows the queue's own
// landings best: GitHub, like a fresh verdict, may name the tip of the whole batch.
func (l *lane) landedAs(ctx context.Context, p cherrypick.Pick) (queue.SHA, error) {
	if err := l.git(ctx, l.self()); err != nil {
		return "", err
	}
	tip := l.tip().SHA
	if tip == "" {
		tips, err := l.gh.Tips(ctx, []queue.Branch{l.base})
		if tip = tips[l.base]; tip == "" {
			return p.Pull.MergeCommit, err
		}
	}
	found, err := l.builder.Inspect(ctx, tip, []queue.PullRequest{p.Pull})
	return cmp.Or(found[p.Pull.Number].LandedAs, p.Pull.MergeCommit, p.LandedAs), err
}
