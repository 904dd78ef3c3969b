package git

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// One unknown id fails a whole fetch, and the remote names only the first.
var unknownObject = regexp.MustCompile(`(?:not our ref|unadvertised object|no such remote ref) ([0-9a-f]{40})`)

// maxUnknown is how many unknown commits are found one fetch at a time.
const maxUnknown = 3

// FetchCommits downloads commits and their history, without trees or files. It returns those that the remote lacks.
func (r *Repo) FetchCommits(ctx context.Context, commits []queue.SHA) (missing []queue.SHA, err error) {
	wanted, err := r.lacking(ctx, "commit", commits)
	if err != nil || len(wanted) == 0 {
		return nil, err
	}
	asking := slices.DeleteFunc(slices.Clone(wanted), func(id objectID) bool { return !usable(id) })
	for unknown := 1; len(asking) > 0; unknown++ {
		// The refs tell later fetches what the clone has.
		err := r.fetch(ctx, "tree:0", lines("%[1]s:refs/fetched/%[1]s", asking))
		if err == nil {
			break
		}
		match := unknownObject.FindStringSubmatch(err.Error())
		if match == nil || unknown > 2*maxUnknown {
			return nil, err
		}
		asking = slices.DeleteFunc(asking, func(id objectID) bool { return id == objectID(match[1]) })
		if unknown == maxUnknown {
			if asking, err = r.advertised(ctx, asking); err != nil {
				return nil, err
			}
		}
	}
	return r.lacking(ctx, "commit", wanted)
}

// advertised keeps the commits that a ref of the remote points at.
func (r *Repo) advertised(ctx context.Context, commits []objectID) ([]objectID, error) {
	refs, err := r.remoteRefs(ctx)
	tips := map[objectID]bool{}
	for tip := range maps.Values(refs) {
		tips[tip] = true
	}
	return slices.DeleteFunc(commits, func(id objectID) bool { return !tips[id] }), err
}

// FetchObjects downloads, in one fetch, those of the files and trees that the clone lacks.
// A tree comes with its subtrees, but not with its files.
func (r *Repo) FetchObjects(ctx context.Context, ids []queue.SHA) error {
	wanted, err := r.lacking(ctx, "", ids)
	wanted = slices.DeleteFunc(wanted, func(id objectID) bool { return !usable(id) })
	if err != nil || len(wanted) == 0 {
		return err
	}
	// Told which commits we have, the remote would assume that we have their trees too.
	return r.fetch(ctx, "blob:none", lines("%s", wanted), setting{"fetch.negotiationAlgorithm", "noop"})
}

// lacking lists, once each, the ids that the clone does not hold as that kind of object, or as any if kind is empty.
func (r *Repo) lacking(ctx context.Context, kind string, ids []objectID) ([]objectID, error) {
	var lacking []objectID
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		o, err := r.ask(ctx, "info", id)
		if err != nil {
			return nil, err
		}
		if o.kind == "" || kind != "" && o.kind != kind {
			lacking = append(lacking, id)
		}
	}
	return lacking, nil
}

func (r *Repo) fetch(ctx context.Context, filter, refspecs string, config ...setting) error {
	_, err := r.runRemote(ctx, command{access: lazy, config: config, stdin: refspecs, args: []string{
		"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no",
		"--filter=" + filter, "--stdin", "origin"}})
	return err
}

// remoteRefs reads the remote's refs, by full name.
func (r *Repo) remoteRefs(ctx context.Context, flags ...string) (map[string]objectID, error) {
	args := slices.Concat([]string{"ls-remote", "--refs"}, flags, []string{"origin"})
	out, err := r.runRemote(ctx, command{access: online, args: args})
	if err != nil {
		return nil, err
	}
	refs := map[string]objectID{}
	for line := range strings.Lines(out.stdout) {
		if id, name, ok := strings.Cut(strings.TrimSuffix(line, "\n"), "\t"); ok {
			refs[name] = objectID(id)
		}
	}
	return refs, nil
}

// Tip asks the remote where a branch is. It is empty if there is none.
func (r *Repo) Tip(ctx context.Context, branch queue.Branch) (queue.SHA, error) {
	refs, err := r.remoteRefs(ctx, "--heads")
	return refs[string(branch.Ref())], err
}

// Listing is the remote's refs at one time.
type Listing struct {
	Pulls  map[queue.Number]queue.SHA // the head of every pull request, open or not
	Others map[queue.Ref]queue.SHA    // those with a prefix that was asked for
}

// ListRefs costs no API request.
func (r *Repo) ListRefs(ctx context.Context, prefixes ...string) (*Listing, error) {
	refs, err := r.remoteRefs(ctx)
	if err != nil {
		return nil, err
	}
	l := &Listing{map[queue.Number]queue.SHA{}, map[queue.Ref]queue.SHA{}}
	for name, head := range refs {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			l.Others[queue.Ref(name)] = head
		}
		rest, isPull := strings.CutPrefix(name, "refs/pull/")
		digits, isHead := strings.CutSuffix(rest, "/head")
		if n, err := strconv.Atoi(digits); isPull && isHead && err == nil {
			l.Pulls[queue.Number(n)] = head
		}
	}
	return l, nil
}
