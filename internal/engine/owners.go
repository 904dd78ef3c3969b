package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/submitqueue/submit-queue/internal/kube/owners"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// changeKey names all that a pull request's changed files and their owners depend on.
type changeKey struct {
	base      queue.Branch
	tip, head queue.SHA
	owners    bool // OWNERS were read
}

func (l *lane) changeKey(pr *queue.PullRequest) changeKey {
	return changeKey{l.base, l.tip().SHA, pr.Head, l.settings.Owners}
}

// mayChange holds a merge to the files that were put before their owners. Where those are unknown
// the gate keeps the pull request out, and only a try is built.
func (l *lane) mayChange(pr queue.PullRequest, path string) bool {
	change := l.owned[head{pr.Number, pr.Head}]
	return change == nil || change.Covers(path)
}

// maxOwnersPaths is how many OWNERS files are asked of the API, at a point for each 250. Git reads more for none.
const maxOwnersPaths = 1000

// maxChangedFiles is ten times what GitHub itself lists. A few small trees can name a million paths.
const maxChangedFiles = 30_000

// learnOwners reads what each open pull request changes, and whose approval that takes: by the base's OWNERS,
// and by its required reviewers.
func (l *lane) learnOwners(ctx context.Context) error {
	if !l.settings.Owners && len(l.rules.Reviewers) == 0 {
		return nil
	}
	tip := l.tip().SHA
	l.owned = map[head]*owners.Change{}
	maps.DeleteFunc(l.changes, func(key changeKey, _ *owners.Change) bool { return key.base == l.base && key.tip != tip })
	open := slices.DeleteFunc(l.members(), func(pr *queue.PullRequest) bool { return pr.State != queue.PullOpen })
	unread := slices.DeleteFunc(slices.Clone(open), func(pr *queue.PullRequest) bool { return l.changes[l.changeKey(pr)] != nil })
	if err := l.readChanges(ctx, unread); err != nil {
		return err
	}
	for _, pr := range open {
		l.owned[head{pr.Number, pr.Head}] = l.changes[l.changeKey(pr)]
	}
	if err := l.learnTeams(ctx); err != nil || !l.settings.Owners {
		return err
	}
	// Only now is it known whom OWNERS do not vouch for.
	if err := l.learnWriters(ctx, l); err != nil {
		return err
	}
	for _, pr := range open {
		for _, who := range l.open(pr).Kube.Rescuers() {
			admin, err := l.gh.Admin(ctx, who)
			if err != nil {
				return err
			}
			l.admins[who.Key()] = admin
		}
	}
	return nil
}

func (l *lane) readChanges(ctx context.Context, pulls []*queue.PullRequest) error {
	if len(pulls) == 0 {
		return nil
	}
	files, err := l.changedFiles(ctx, pulls)
	if err != nil {
		return err
	}
	var contents map[string][]byte
	if l.settings.Owners {
		paths := owners.Paths(slices.Concat(slices.Collect(maps.Values(files))...))
		if contents, err = l.readFiles(ctx, paths); err != nil {
			return err
		}
	}
	tree := owners.Load(contents)
	for n, changed := range files {
		l.changes[l.changeKey(l.pulls[n])] = tree.Change(changed)
	}
	return nil
}

// changedFiles asks the API in bulk, and git for the rest. Neither costs a request for each pull request.
func (l *lane) changedFiles(ctx context.Context, pulls []*queue.PullRequest) (map[queue.Number][]string, error) {
	files, err := l.gh.ChangedFiles(ctx, pulls)
	if err != nil {
		return nil, err
	}
	var heads []queue.SHA
	for _, pr := range pulls {
		if files[pr.Number] == nil {
			heads = append(heads, pr.Head)
		}
	}
	if len(heads) == 0 {
		return files, nil
	}
	if err := l.git(ctx, l.self()); err != nil {
		return nil, err
	}
	byHead, err := l.builder.ChangedFiles(ctx, l.tip().SHA, heads)
	for _, pr := range pulls {
		if changed, known := byHead[pr.Head]; known && len(changed) <= maxChangedFiles {
			files[pr.Number] = changed
		}
	}
	return files, err
}

// readFiles reads from the base's tip. A path that it leaves out is known not to be there.
func (l *lane) readFiles(ctx context.Context, paths []string) (map[string][]byte, error) {
	if len(paths) <= maxOwnersPaths {
		if files, whole, err := l.gh.Texts(ctx, l.tip().SHA, paths); whole || err != nil {
			return files, err
		}
	}
	if err := l.git(ctx, l.self()); err != nil {
		return nil, err
	}
	return l.builder.ReadFiles(ctx, l.tip().SHA, paths)
}
