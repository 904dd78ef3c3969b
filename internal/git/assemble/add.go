package assemble

import (
	"context"
	"time"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// messageStyle is what goes into commits without being verified.
type messageStyle struct {
	batch []queue.Number
	at    time.Time
}

// add writes a pull request's commits on top of onto, and returns the last.
func (b *Builder) add(ctx context.Context, o Options, words messageStyle, onto queue.SHA, pr queue.PullRequest) (git.Commit, *queue.Obstacle, error) {
	last, err := b.repo.ReadCommit(ctx, onto)
	if err != nil {
		return git.Commit{}, nil, err
	}
	drafts, obstacle, err := b.step(ctx, o, last, pr)
	if obstacle == nil && err == nil {
		obstacle, err = b.checkGuard(ctx, o.Guard, last.Tree, drafts[len(drafts)-1].tree, pr)
	}
	if obstacle != nil || err != nil {
		return git.Commit{}, obstacle, err
	}
	for i, d := range drafts {
		message, err := o.CommitMessage(pr, words.batch, d.sources[0].Message)
		if err != nil {
			return git.Commit{}, nil, err
		}
		var trailers []string
		if o.Method == queue.Squash {
			trailers = carried(d.sources, message)
		}
		if obstacle := checkTrailers(pr, stored.AppendTrailers(message, trailers...)); obstacle != nil {
			return git.Commit{}, obstacle, nil
		}
		if i == len(drafts)-1 {
			trailers = append(trailers, stored.PullTrailer(pr.Number, pr.Head))
		}
		last, err = b.write(git.Commit{Author: d.author, Commit: queue.Commit{
			Tree: d.tree, Parents: append([]queue.SHA{last.SHA}, d.merges...), Message: stored.AppendTrailers(message, trailers...), At: words.at,
		}})
		if err != nil {
			return git.Commit{}, nil, err
		}
	}
	return last, nil, nil
}
