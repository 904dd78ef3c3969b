package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/mark"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/render"
	"github.com/submitqueue/submit-queue/internal/trial"
)

// mergeAttempts bounds the retries of GitHub's passing "Base branch was modified".
const mergeAttempts = 5

// landByAPI merges a passed trial's members one by one, and stops when the base's tree is not the
// trial's. After a crash, the next run goes on from the members that are merged.
func (l *lane) landByAPI(ctx context.Context, b *branch, trees []queue.SHA) error {
	if err := l.markLanding(ctx, b); err != nil {
		return err
	}
	members := l.trial(b.id).Pending()
	var (
		tip    queue.Commit
		merged []queue.Number
		failed error
	)
	for i, n := range members {
		made, err := l.mergeOne(ctx, b, l.pulls[n], i == len(members)-1)
		if refusal := new(github.Refusal); errors.As(err, &refusal) && refusal.Status != http.StatusConflict && refusal.Status != http.StatusUnauthorized {
			l.refuse(n, queue.LandingRefused, refusal.Message)
			l.fault(err)
			break
		} else if github.Refused(err, http.StatusConflict) {
			failed = errRaced
			break
		} else if err != nil {
			failed = err
			break
		}
		if l.DryRun {
			made = queue.Commit{SHA: b.tip, Tree: trees[i]}
		}
		tip, merged = made, append(merged, n)
		l.pulls[n].State = queue.PullMerged
		l.landings[head{n, l.pulls[n].Head}] = landing{commit: made.SHA, proven: true, fresh: true}
		if made.Tree != trees[i] {
			l.fault(fmt.Errorf("after %s, %s at %s is not the tree that was tested, so the rest of trial %d was not merged; something else moved the branch",
				n, l.base, made.SHA, b.id))
			break
		}
	}
	if len(merged) > 0 {
		failed = errors.Join(failed, l.landed(ctx, b, tip, merged))
	}
	return failed
}

func (l *lane) mergeOne(ctx context.Context, b *branch, pr *queue.PullRequest, last bool) (queue.Commit, error) {
	if l.DryRun {
		return queue.Commit{}, nil
	}
	var batch []queue.Number
	for _, m := range b.record.Members {
		batch = append(batch, m.Pull)
	}
	message, err := render.CommitMessage(l.buildOptions().Commit, *pr, batch, "")
	if err != nil {
		return queue.Commit{}, err
	}
	trailers := []string{trial.PullTrailer(pr.Number, pr.Head)}
	if last {
		trailers = append(trailers, trial.Trailers(b.record))
	}
	title, body, _ := strings.Cut(trial.Append(message, trailers...), "\n\n")
	for _, r := range l.rules.Checks {
		if strings.EqualFold(r.Name, mark.HeadContext) {
			status := l.headStatus(*l.verdict(pr.Number))
			status.Outcome, status.Text = queue.OutcomeSuccess, render.PassedStatus
			if err := l.setStatus(ctx, pr.Head, &pr.Signals, status); err != nil {
				return queue.Commit{}, err
			}
		}
	}
	for attempt := 1; ; attempt++ {
		made, err := l.gh.Merge(ctx, *pr, l.settings.Method, title, body)
		if !errors.Is(err, github.ErrBaseModified) || attempt == mergeAttempts {
			return made, err
		}
		if err := l.Clock.Sleep(ctx, time.Duration(attempt)*time.Second); err != nil {
			return made, err
		}
	}
}
