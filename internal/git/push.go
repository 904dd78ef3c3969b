package git

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

var (
	// ErrMoved means that a branch is no longer where the caller saw it.
	ErrMoved = errors.New("the branch has moved")
	// ErrNotAncestor means that moving a branch would drop commits from it.
	ErrNotAncestor = errors.New("not a fast-forward")
)

// update moves a ref from one commit to another. An empty id means no ref.
type update struct {
	name     queue.Ref
	from, to objectID
}

func (u update) ref() string { return string(u.name) }

// outcome is how an update ended.
type outcome int

const (
	undecided outcome = iota
	pushed
	alreadyThere
	elsewhere
)

// Target is a ref, and the commit that it is to be at.
type Target struct {
	Ref    queue.Ref
	Commit queue.SHA
}

// CreateRef makes a ref that must not exist. It returns false if another run got there first.
// Those in with are set too, whatever they were, but only if this one is made. The clone must hold their commits.
func (r *Repo) CreateRef(ctx context.Context, ref queue.Ref, tip queue.SHA, with ...Target) (created bool, err error) {
	if err := r.require(ctx, tip); err != nil {
		return false, err
	}
	u := update{ref, "", tip}
	riders := queue.Map(with, func(t Target) update { return update{name: t.Ref, to: t.Commit} })
	outcomes, err := r.push(ctx, []update{u}, riders...)
	return outcomes[u] == pushed, err
}

// Advance fast-forwards a branch that is still at from. It returns false if the branch is already at to.
func (r *Repo) Advance(ctx context.Context, branch queue.Branch, from, to queue.SHA) (moved bool, err error) {
	if err := r.require(ctx, from, to); err != nil {
		return false, err
	}
	// A push with a lease is still a force push, so git would not check this.
	if out, err := r.git(ctx, "merge-base", "--is-ancestor", string(from), string(to)); out.code == 1 {
		return false, fmt.Errorf("moving %s from %s to %s: %w", branch, from.Short(), to.Short(), ErrNotAncestor)
	} else if err != nil {
		return false, err
	}
	u := update{branch.Ref(), from, to}
	outcomes, err := r.push(ctx, []update{u})
	if outcomes[u] == elsewhere {
		return false, fmt.Errorf("%s is no longer at %s: %w", branch, from.Short(), ErrMoved)
	}
	return outcomes[u] == pushed, err
}

// maxDeletions keeps a push inside Windows' limit on a command line.
const maxDeletions = 150

// Delete removes the refs that are still at the given commits, and leaves the others alone.
func (r *Repo) Delete(ctx context.Context, refs map[queue.Ref]queue.SHA) error {
	var updates []update
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		if !usable(refs[ref]) {
			return fmt.Errorf("deleting %s: %q is not a commit id", ref, refs[ref])
		}
		updates = append(updates, update{ref, refs[ref], ""})
	}
	for chunk := range slices.Chunk(updates, maxDeletions) {
		if _, err := r.push(ctx, chunk); err != nil {
			return err
		}
	}
	return nil
}

// require fetches commits that must exist.
func (r *Repo) require(ctx context.Context, commits ...queue.SHA) error {
	missing, err := r.FetchCommits(ctx, commits)
	if len(missing) > 0 {
		return fmt.Errorf("commit %q cannot be fetched", missing[0])
	}
	return err
}

// push makes leased updates, and keeps at it until each has an outcome or the attempts are spent.
// The riders are forced, in one transaction with the updates, and share their outcome.
func (r *Repo) push(ctx context.Context, updates []update, riders ...update) (map[update]outcome, error) {
	outcomes := map[update]outcome{}
	open := func() bool {
		updates = slices.DeleteFunc(updates, func(u update) bool { return outcomes[u] != undecided })
		return len(updates) > 0
	}
	// At first git may not download: if the remote shows no commit that the clone knows, as after a push
	// to the base, git sets out to send all history, and would fetch it tree by tree to do so.
	reach := online
	everUnanswered := false
	err := retry(ctx, func() (bool, error) {
		out, err := r.run(ctx, command{access: reach, args: pushArgs(updates, riders)})
		if err != nil && !errors.As(err, new(*failure)) {
			return false, err
		}
		report := readReport(out)
		for _, u := range updates {
			// Only this run knows a new branch's tip, so an earlier attempt must have pushed it. A landing that is
			// already there could be another run's, and must not count twice.
			outcomes[u] = report.outcomes[u.ref()]
			if outcomes[u] == alreadyThere && everUnanswered && u.from == "" {
				outcomes[u] = pushed
			}
		}
		if !open() {
			return false, nil
		}
		if limited := nameRateLimit(err); errors.Is(limited, ErrRateLimited) && len(report.rejected) == 0 {
			return false, limited
		}
		if rejection := report.forbidden(); rejection != nil {
			return false, rejection
		}
		everUnanswered = everUnanswered || report.unanswered()

		// A lost race and a rejection look alike, and a broken connection tells nothing: ask the remote.
		var only []string
		if !slices.ContainsFunc(updates, func(u update) bool { return !strings.HasPrefix(u.ref(), "refs/heads/") }) {
			only = []string{"--heads"} // which spares the refs of every pull request
		}
		refs, readErr := r.remoteRefs(ctx, only...)
		if readErr != nil {
			return false, errors.Join(err, readErr)
		}
		for _, u := range updates {
			switch at := refs[u.ref()]; {
			case at == u.to && (report.unanswered() || everUnanswered && u.from == ""):
				outcomes[u] = pushed
			case at == u.to:
				outcomes[u] = alreadyThere
			case at != u.from:
				outcomes[u] = elsewhere
			}
		}
		if !open() {
			return false, nil
		}
		if rejection := report.rejection(slices.Concat(updates, riders)); rejection != nil {
			return false, rejection
		}
		if u := updates[0]; report.lackedObjects() && u.from != "" && u.to != "" {
			// A download would come between the caller's last look at consent and the landing.
			return false, fmt.Errorf("no branch holds %s any more: %w", u.to.Short(), ErrMoved)
		} else if report.lackedObjects() {
			// Only branches count: anyone can open any number of pull requests.
			maps.DeleteFunc(refs, func(ref string, _ objectID) bool { return !strings.HasPrefix(ref, "refs/heads/") })
			if _, err := r.FetchCommits(ctx, slices.Collect(maps.Values(refs))); err != nil {
				return false, err
			}
			reach = lazy
		}
		if err == nil {
			err = fmt.Errorf("git push said nothing of %s", updates[0].name)
		}
		return transient(err), err
	})
	return outcomes, err
}

func pushArgs(updates, riders []update) []string {
	args := []string{"push", "--porcelain", "--no-verify", "--no-thin"}
	var refspecs []string
	for _, u := range updates {
		args = append(args, "--force-with-lease="+u.ref()+":"+string(u.from))
		refspecs = append(refspecs, string(u.to)+":"+u.ref())
	}
	for _, u := range riders {
		args, refspecs = append(args, "--atomic"), append(refspecs, "+"+string(u.to)+":"+u.ref())
	}
	return slices.Concat(args, []string{"origin"}, refspecs)
}
