package assemble

import (
	"context"
	"fmt"
	"maps"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// finish puts the record on the last of the members' commits, and adds the one commit for CI if the form has one.
func (b *Builder) finish(ctx context.Context, o Options, record queue.Record, last git.Commit) (Built, error) {
	shape := queue.Shape{Record: record, Form: queue.Exact}
	if o.Shape != nil {
		var err error
		if shape, err = o.Shape(ctx, record, b.graph.tree(record.Root), last.Tree); err != nil {
			return Built{}, err
		}
	}
	if shape.Obstacle != nil {
		return Built{Obstacles: []queue.Obstacle{*shape.Obstacle}}, nil
	}
	exact, err := b.withRecord(last, shape.Record)
	if err != nil || shape.Form != queue.OneCommit {
		return exact, err
	}
	record = shape.Record
	record.Exact = exact.Tip
	return b.withRecord(plainCommit(last.Tree, record.Root, o.OneCommitMessage(record), record.Started), record)
}

// control makes a commit with the root's tree: on the root itself, or on the trial that it undoes.
func (b *Builder) control(ctx context.Context, o Options, record queue.Record, root git.Commit) (Built, error) {
	parent := root.SHA
	if record.Undone.Tip != "" {
		parent = record.Undone.Tip
		trees, err := b.Trees(ctx, parent)
		if err != nil {
			return Built{}, err
		}
		// Git sends what differs from the parent, though the remote has it all.
		restored, err := b.repo.Changes(ctx, root.Tree, trees)
		if err == nil {
			err = b.repo.FetchObjects(ctx, git.IDs(maps.Values(restored)))
		}
		if err != nil {
			return Built{}, err
		}
	}
	return b.withRecord(plainCommit(root.Tree, parent, o.ControlMessage(record.Base), record.Started), record)
}

func (b *Builder) withRecord(c git.Commit, record queue.Record) (Built, error) {
	c.Message = stored.AppendTrailers(c.Message, stored.RecordTrailers(record), nonce())
	if _, err := stored.ParseRecord(c.Message); err != nil {
		return Built{}, fmt.Errorf("the trial's record would not read back: %w", err)
	}
	c, err := b.write(c)
	return Built{Tip: c.SHA, Record: record}, err
}
