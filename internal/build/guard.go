package build

import (
	"context"
	"fmt"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// Guards protect the files that the queue itself depends on. The zero value protects none.
type Guards struct {
	ConfigPath  string
	CheckConfig func([]byte) error // nil to skip the check
}

// checkConfig keeps out a change that would stop the queue once it had landed.
func (b *Builder) checkConfig(ctx context.Context, o Options, before, after queue.SHA, pr queue.PullRequest) (*queue.Obstacle, error) {
	if o.CheckConfig == nil {
		return nil, nil
	}
	old, err := b.repo.Lookup(ctx, before, o.ConfigPath)
	if err != nil {
		return nil, err
	}
	entry, err := b.repo.Lookup(ctx, after, o.ConfigPath)
	if err != nil || entry == old || entry.ID == "" {
		return nil, err
	}
	broken := &queue.Obstacle{Kind: queue.BreaksConfig, Pull: pr.Number, Files: []string{o.ConfigPath}}
	if !entry.IsFile() {
		broken.Detail = o.ConfigPath + " is not a regular file"
		return broken, nil
	}
	data, whole, err := b.repo.ReadFile(ctx, entry.ID)
	if err != nil {
		return nil, err
	}
	if !whole {
		broken.Detail = fmt.Sprintf("%s is larger than %d bytes", o.ConfigPath, git.MaxText)
	} else if problem := o.CheckConfig(data); problem != nil {
		broken.Detail = problem.Error()
	} else {
		broken = nil
	}
	return broken, nil
}
