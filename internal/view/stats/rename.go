package stats

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

const (
	// maxOldNames bounds the requests, since any writer can make up a record or a trial's branch.
	maxOldNames = 10
	// renameWithin is how far apart the two halves of a rename by hand may lie.
	renameWithin = time.Hour
)

// otherBases lists the bases that records and trial branches name and that are not being reported on, newest first.
func otherBases(all []Facts, created []github.Move) (others []queue.Branch) {
	add := func(base queue.Branch) {
		reported := slices.ContainsFunc(all, func(f Facts) bool { return f.Names[0] == base })
		if !reported && !slices.Contains(others, base) && len(others) < maxOldNames {
			others = append(others, base)
		}
	}
	for _, f := range all {
		for _, commit := range f.Line {
			if record, err := stored.ParseRecord(commit.Message); err == nil {
				add(record.Base)
			}
		}
	}
	for _, move := range created {
		if base, _, ok := stored.ParseBranchName(branchOf(move)); ok {
			add(base)
		}
	}
	return others
}

// readRename gives the past of a branch to the base that it was renamed to, if there is one.
func readRename(ctx context.Context, c *github.Client, old queue.Branch, all []Facts, created []github.Move) error {
	name, err := c.BranchName(ctx, old)
	if err != nil || name == old {
		return err
	}
	moves, _, err := c.Moves(ctx, old, Start(all[0].Now).Add(-longestLanding))
	if err != nil {
		return err
	}
	if name == "" {
		name = successor(moves, created)
	}
	if i := slices.IndexFunc(all, func(f Facts) bool { return f.Names[0] == name }); i >= 0 {
		all[i].Names = append(all[i].Names, old)
		all[i].addMoves(moves)
	}
	return nil
}

// successor tells a rename by hand from the log of a deleted branch: another was made at its last commit, at about
// that time. Of several it is the nearest.
func successor(moves, created []github.Move) (name queue.Branch) {
	if len(moves) < 2 || strings.Trim(string(moves[0].After), "0") != "" {
		return ""
	}
	nearest := renameWithin
	for _, made := range created {
		apart := made.At.Sub(moves[0].At).Abs()
		if made.After == moves[1].After && apart < nearest && !strings.HasPrefix(string(branchOf(made)), stored.BranchPrefix) {
			name, nearest = branchOf(made), apart
		}
	}
	return name
}

func branchOf(m github.Move) queue.Branch {
	return queue.Branch(strings.TrimPrefix(m.Ref, "refs/heads/"))
}
