package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// mergeAttempts bounds the retries of GitHub's passing "Base branch was modified".
const mergeAttempts = 5

// landByAPI merges a passed trial's members one by one, and stops when the base's tree is not the
// trial's. After a crash, the next run goes on from the members that are merged.
func (l *lane) landByAPI(ctx context.Context, b *branch, trees []queue.SHA, commits map[queue.Number]git.Commit) error {
	if err := l.markLanding(ctx, b); err != nil {
		return err
	}
	members := l.trial(b.id).Pending()
	var (
		tip    queue.Commit
		merged []queue.Number
		failed error
	)
	passed := []queue.SHA{l.tip().SHA}
	read := l.gh.Now()
	for i, n := range members {
		if read, failed = l.stillWanted(ctx, b, members[i:], read); failed != nil {
			break
		}
		made, err := l.mergeOne(ctx, b, l.pulls[n], commits[n], passed, i == len(members)-1)
		if refusal := new(queue.APIError); errors.As(err, &refusal) && refusal.Status != http.StatusConflict && refusal.Status != http.StatusUnauthorized {
			if failed = l.stillOpen(ctx, n); failed != nil {
				break
			}
			l.refuse(n, queue.LandingRefused, refusal.Message)
			l.fault(err)
			break
		} else if queue.Refused(err, http.StatusConflict) {
			failed = errRaced
			break
		} else if err != nil {
			failed = err
			break
		}
		if l.DryRun {
			made = queue.Commit{SHA: b.tip, Tree: trees[i]}
		}
		tip, merged, passed = made, append(merged, n), append(passed, made.SHA)
		l.pulls[n].State = queue.PullMerged
		l.landings[head{n, l.pulls[n].Head}] = landing{commit: made.SHA, proven: true, fresh: true}
		if made.Tree != trees[i] {
			l.fault(fmt.Errorf("after %s, %s at %s is not the tree that was tested, so the rest of trial %d was not merged; something else moved the branch",
				n, l.base, made.SHA, b.id))
			break
		}
	}
	if failed == nil && len(merged) == len(members) && !l.DryRun {
		switch err := l.baseStays(ctx, passed); {
		case errors.Is(err, errAstray):
			failed = err
		case err != nil && !errors.Is(err, errRaced): // a later push can wait for the next cycle
			l.warn("could not confirm that %s holds the last merge: %v", l.base, err)
		}
	}
	if errors.Is(failed, errAstray) {
		l.fault(fmt.Errorf("%s was merged, but not into %s: its base was changed at that moment", merged[len(merged)-1], l.base))
		merged, tip = merged[:len(merged)-1], queue.Commit{SHA: passed[len(passed)-2]}
	}
	if len(merged) > 0 {
		failed = errors.Join(failed, l.landed(ctx, b, tip, merged))
	}
	return failed
}

// consentLasts is how long a landing goes by one reading of its members. A batch can take minutes to merge.
const consentLasts = 10 * time.Second

// stillWanted waits for the next write's turn, and fails if the next member has been stopped by then.
// It gives the time of the last reading.
func (l *lane) stillWanted(ctx context.Context, b *branch, rest []queue.Number, read time.Time) (time.Time, error) {
	if delay := l.gh.Pace().Delay(0); delay > 0 {
		if err := l.Clock.Sleep(ctx, delay); err != nil {
			return read, err
		}
	}
	if l.gh.Now().Sub(read) >= consentLasts {
		if err := l.reread(ctx, rest); err != nil {
			return read, err
		}
		read = l.gh.Now()
	}
	if !slices.Contains(l.trial(b.id).Pending(), rest[0]) {
		return read, fmt.Errorf("%s left the queue as its trial was being merged", rest[0])
	}
	return read, nil
}

// mergeOne merges a member, whose commit in the trial is tested. passed lists where the base has stood during this landing.
func (l *lane) mergeOne(ctx context.Context, b *branch, pr *queue.PullRequest, tested git.Commit, passed []queue.SHA, last bool) (queue.Commit, error) {
	if l.DryRun {
		return queue.Commit{}, nil
	}
	var batch []queue.Number
	for _, m := range b.record.Members {
		batch = append(batch, m.Pull)
	}
	message, err := l.buildOptions().CommitMessage(*pr, batch, "")
	if err != nil {
		return queue.Commit{}, err
	}
	// GitHub adds co-authors and sign-offs only to a message of its own.
	trailers := stored.MissingTrailers(message, stored.CarriedTrailers(tested.Message))
	trailers = append(trailers, stored.PullTrailer(pr.Number, pr.Head))
	if last {
		trailers = append(trailers, stored.RecordTrailers(b.record))
	}
	title, body, _ := strings.Cut(stored.AppendTrailers(message, trailers...), "\n\n")
	for _, r := range l.rules.Checks {
		if strings.EqualFold(r.Name, stored.HeadContext) {
			status := l.headStatus(*l.verdict(pr.Number))
			status.Outcome, status.Text = queue.OutcomeSuccess, wording.Copied(checks.TheQueue)
			if err := l.setStatus(ctx, pr.Head, &pr.Signals, status); err != nil {
				return queue.Commit{}, err
			}
		}
	}
	for attempt := 1; ; attempt++ {
		if err := l.baseStays(ctx, passed); err != nil {
			return queue.Commit{}, err
		}
		made, err := l.gh.Merge(ctx, *pr, l.settings.Method, title, body)
		if errors.Is(err, queue.ErrPassing) && !errors.Is(err, github.ErrBaseModified) {
			return made, fmt.Errorf("%s may have merged, and nothing shows that %s is the tree that was tested: %w", pr.Number, l.base, err)
		}
		if !errors.Is(err, github.ErrBaseModified) || attempt == mergeAttempts {
			return made, err
		}
		if err := l.Clock.Sleep(ctx, time.Duration(attempt)*time.Second); err != nil {
			return made, err
		}
	}
}

// baseStays fails unless the base is where this landing last left it. Nothing pins the base in a merge: someone may have
// pushed to it, or retargeted the member before, which then went to another branch. An earlier commit may be a stale read.
func (l *lane) baseStays(ctx context.Context, passed []queue.SHA) error {
	pause := l.gh.Pace().Delay(0) // the merge must not wait its turn after the look
	for range mergeAttempts {
		if err := l.Clock.Sleep(ctx, pause); err != nil {
			return err
		}
		pulse, err := l.gh.Pulse(ctx, nil, []queue.Branch{l.base})
		if err != nil || pulse.Tips[l.base] == passed[len(passed)-1] {
			return err
		}
		if !slices.Contains(passed, pulse.Tips[l.base]) {
			return errRaced
		}
		pause = time.Second
	}
	return errAstray
}

// errAstray means that the base never came to hold the last merge.
var errAstray = fmt.Errorf("a pull request was merged into another branch: %w", errRaced)

// stillOpen tells a refusal of a merge from GitHub's answer to one that another run has just made.
func (l *lane) stillOpen(ctx context.Context, n queue.Number) error {
	fresh, err := l.gh.Pulls(ctx, github.Selection{Numbers: []queue.Number{n}})
	if err == nil && (fresh[n] == nil || fresh[n].State != queue.PullOpen) {
		return errRaced
	}
	return err
}
