// Package assemble makes a trial's commits, and recomputes them to tell a genuine trial from a forged one.
//
// Both use Builder.step, which computes what a pull request adds to a commit. That depends only on the commit,
// the head and the method, so a trial recomputes the same before and after its stem (the trial under it) has landed.
package assemble

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/git"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Builder lives for a run, and remembers the commits and the merges that it has seen. It serves one call at a time.
type Builder struct {
	repo    *git.Repo
	graph   *graph
	merges  map[pair]git.Merged
	hunks   map[pair][]git.Hunk
	renames map[pair]map[string]string
}

// New makes a Builder that works in repo.
func New(repo *git.Repo) *Builder {
	return &Builder{
		repo: repo, graph: &graph{repo: repo, nodes: map[queue.SHA]*node{}, gone: map[queue.SHA]bool{}},
		merges: map[pair]git.Merged{}, hunks: map[pair][]git.Hunk{}, renames: map[pair]map[string]string{},
	}
}

type pair [2]queue.SHA

// cached asks git about two objects only once.
func cached[T any](
	ctx context.Context, known map[pair]T, ask func(context.Context, queue.SHA, queue.SHA) (T, error), a, b queue.SHA,
) (T, error) {
	if answer, ok := known[pair{a, b}]; ok {
		return answer, nil
	}
	answer, err := ask(ctx, a, b)
	if err == nil {
		known[pair{a, b}] = answer
	}
	return answer, err
}

// blocked is an obstacle on its way up as an error. The exported methods take it out again with obstacleIn.
type blocked queue.Obstacle

func (b blocked) Error() string { return string(b.Kind) + ": " + b.Detail }

func cannotBuild(format string, args ...any) blocked {
	return blocked{Kind: queue.CannotBuild, Detail: fmt.Sprintf(format, args...)}
}

// obstacleIn tells an obstacle, which a pull request met, from any other error.
func obstacleIn(err error, n queue.Number) (*queue.Obstacle, error) {
	met, ok := errors.AsType[blocked](err)
	if !ok {
		return nil, err
	}
	met.Pull = n
	return (*queue.Obstacle)(&met), nil
}

// Options are the settings that shape a trial.
type Options struct {
	Method queue.Method
	// CommitMessage words a pull request's commit. first is the message of the first commit that it stands for.
	CommitMessage func(pr queue.PullRequest, batch []queue.Number, first string) (string, error)
	// ControlMessage words a commit that has only the tree of a base, whose name may be unknown.
	ControlMessage func(queue.Branch) string
	// OneCommitMessage words the commit that stands for all of a trial's members.
	OneCommitMessage func(queue.Record) string
	TestPushNote     string // ends the message of a test merge
	// RecordTrees is for landing through the API. It also sets aside what GitHub would merge differently.
	RecordTrees bool
	Guard       Guard
	// CheckCI finds what would keep CI from testing one member's change, given as two trees. It may be nil.
	CheckCI func(ctx context.Context, before, after queue.SHA) (*queue.Obstacle, error)
	// Shape says what CI is shown of a trial, given the trees of its root and its tip. If it is nil, that is Exact.
	Shape func(ctx context.Context, r queue.Record, before, after queue.SHA) (queue.Shape, error)
	// MayChange says whether a pull request's merge may change a path. If it is nil, any may.
	MayChange func(pr queue.PullRequest, path string) bool
	// BaseAtConsent gives the base's tip when a pull request was last consented to, or nothing if that is unknown.
	// If it is nil, a pull request may bring back whatever was reverted.
	BaseAtConsent func(context.Context, queue.Number) (queue.SHA, error)
}

// Spec is a trial to build.
type Spec struct {
	Record queue.Record // Members holds the stem's unlanded members, if there is a stem
	Onto   queue.SHA    // Record.Root, or what the stem lands
	Add    []queue.PullRequest
}

// Built is a trial ready to push, or every obstacle to it.
type Built struct {
	Tip       queue.SHA // for CI to test; empty if there are obstacles
	Record    queue.Record
	Obstacles []queue.Obstacle
}

// Build makes a trial's commits in the clone. With nothing to add, it makes a control.
func (b *Builder) Build(ctx context.Context, o Options, spec Spec) (Built, error) {
	record := spec.Record
	record.Method, record.Members = o.Method, slices.Clone(record.Members)
	if n := len(record.Members); n > 0 && record.Members[n-1].Commit == "" {
		record.Members[n-1].Commit = spec.Onto
	}
	touched, err := b.prepare(ctx, []queue.SHA{spec.Onto, record.Root}, heads(spec.Add), true)
	if err != nil {
		return Built{}, err
	}
	var batch []queue.Number
	for _, m := range record.Members {
		batch = append(batch, m.Pull)
	}
	for _, pr := range spec.Add {
		batch = append(batch, pr.Number)
	}

	var obstacles []queue.Obstacle
	tip, err := b.repo.ReadCommit(ctx, spec.Onto)
	if err != nil {
		return Built{}, err
	}
	for _, pr := range spec.Add {
		next, err := b.add(ctx, o, tip, pr, batch, record.Started)
		obstacle, err := obstacleIn(err, pr.Number)
		if obstacle != nil && tip.SHA != record.Root {
			obstacle, err = b.blame(ctx, o, record, pr, *obstacle, touched)
		}
		if err != nil {
			return Built{}, fmt.Errorf("merging %s: %w", pr.Number, err)
		}
		if obstacle != nil {
			obstacles = append(obstacles, *obstacle)
			continue
		}
		member := queue.Member{Pull: pr.Number, Head: pr.Head}
		if o.RecordTrees {
			member.Tree = next.Tree
		}
		tip, record.Members = next, append(record.Members, member)
	}
	if len(obstacles) > 0 {
		return Built{Obstacles: obstacles}, nil
	}
	if len(spec.Add) == 0 {
		return b.control(ctx, o, record, tip)
	}
	return b.finish(ctx, o, record, tip)
}

// TestMerge puts one pull request, or with nil an empty commit, on the base. Its tip starts no CI and is no trial.
func (b *Builder) TestMerge(
	ctx context.Context, o Options, base queue.SHA, pr *queue.PullRequest,
) (tip queue.SHA, obstacle *queue.Obstacle, err error) {
	var wanted []queue.SHA
	if pr != nil {
		wanted = append(wanted, pr.Head)
	}
	if _, err := b.prepare(ctx, []queue.SHA{base}, wanted, true); err != nil {
		return "", nil, err
	}
	last, err := b.repo.ReadCommit(ctx, base)
	if err != nil {
		return "", nil, err
	}
	if pr == nil {
		last = plainCommit(last.Tree, last.SHA, o.ControlMessage(""), time.Now())
	} else if last, err = b.add(ctx, o, last, *pr, []queue.Number{pr.Number}, time.Now()); err != nil {
		obstacle, err = obstacleIn(err, pr.Number)
		return "", obstacle, err
	}
	// The rest of the message stays, so that a rule about messages treats this commit as it would a trial.
	last.Message = stored.AppendTrailers(last.Message+"\n"+o.TestPushNote, nonce())
	last, err = b.write(last)
	return last.SHA, nil, err
}

func plainCommit(tree, parent queue.SHA, message string, at time.Time) git.Commit {
	return git.Commit{Commit: queue.Commit{Tree: tree, Parents: []queue.SHA{parent}, Message: message + "\n", At: at}}
}

func (b *Builder) write(c git.Commit) (git.Commit, error) {
	var err error
	if c.SHA, err = b.repo.WriteCommit(c); err == nil {
		b.graph.link(c.SHA, c.Tree, c.Parents)
	}
	return c, err
}

func nonce() string {
	var random [8]byte
	rand.Read(random[:])
	return stored.NonceTrailer(random)
}

func heads(pulls []queue.PullRequest) []queue.SHA {
	shas := make([]queue.SHA, len(pulls))
	for i, pr := range pulls {
		shas[i] = pr.Head
	}
	return shas
}
