package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/git/assemble"
	"github.com/submitqueue/submit-queue/internal/kube/cherrypick"
	"github.com/submitqueue/submit-queue/internal/kube/owners"
	"github.com/submitqueue/submit-queue/internal/queue"
)

const (
	// maxOwnersPaths is how many OWNERS files are asked of the API, at a point for each 250. Git reads more.
	maxOwnersPaths = 1000
	// maxChangedFiles is ten times what GitHub itself lists. A few small trees can name a million paths.
	maxChangedFiles = 30_000
)

// changeKey names all that a pull request's changed files and their owners depend on.
type changeKey struct {
	base      queue.Branch
	tip, head queue.SHA
	below     queue.SHA // the head of the nearest link that has yet to land
	owners    bool      // OWNERS were read
}

type changeCache struct {
	files      map[changeKey]*owners.Change
	codeOwners map[queue.Branch]codeOwnersFile
}

// changedFiles reads what each open pull request changes, and whose approval that takes: by the base's OWNERS, its
// required reviewers and its CODEOWNERS.
func (r *reader) changedFiles(ctx context.Context, f *decide.Facts) error {
	if r.changes.files == nil {
		r.changes = changeCache{map[changeKey]*owners.Change{}, map[queue.Branch]codeOwnersFile{}}
	}
	file, err := r.codeOwners(ctx, f)
	if err == nil && (f.Settings.Owners || len(f.Rules.Reviewers) > 0 || len(file.lines) > 0) {
		err = r.changesAndOwners(ctx, f)
	}
	if err != nil {
		return err
	}
	return r.ownership(ctx, f, file)
}

func (r *reader) changesAndOwners(ctx context.Context, f *decide.Facts) error {
	tip, changes := f.Tip().SHA, r.changes.files
	key := func(pr *queue.PullRequest) changeKey {
		return changeKey{f.Base, tip, pr.Head, cmp.Or(f.HeadsBelow(pr)...), f.Settings.Owners}
	}
	maps.DeleteFunc(changes, func(k changeKey, _ *owners.Change) bool { return k.base == f.Base && k.tip != tip })
	unread := slices.DeleteFunc(f.Open(), func(pr *queue.PullRequest) bool { return changes[key(pr)] != nil })
	files, err := r.listFiles(ctx, f, unread)
	var texts map[string][]byte
	if err == nil && f.Settings.Owners && len(unread) > 0 {
		texts, err = r.readFiles(ctx, f, owners.Paths(slices.Concat(slices.Collect(maps.Values(files))...)))
	}
	if err != nil {
		return err
	}
	tree := owners.Load(texts)
	for n, changed := range files {
		changes[key(f.Repo.Pulls[n])] = tree.Change(changed)
	}
	f.Changes = map[decide.Head]*owners.Change{}
	for _, pr := range f.Open() {
		f.Changes[decide.HeadOf(pr)] = changes[key(pr)]
	}
	if err := r.teams(ctx, f); err != nil || !f.Settings.Owners {
		return err
	}
	err = r.writers(ctx, f) // only now is it known whom OWNERS do not name
	for _, pr := range f.Open() {
		for _, who := range f.Input(pr).Kube.Rescuers() {
			if err == nil {
				f.Repo.Admins[who.Key()], err = r.gh.Admin(ctx, who)
			}
		}
	}
	return err
}

// listFiles asks the API in bulk, and git for the rest. Neither costs a request for each pull request.
func (r *reader) listFiles(
	ctx context.Context, f *decide.Facts, pulls []*queue.PullRequest,
) (map[queue.Number][]string, error) {
	files, err := r.gh.ChangedFiles(ctx, queue.Filter(pulls, f.ListedByGitHub))
	var unlisted []queue.PullRequest
	below := map[queue.SHA][]queue.SHA{}
	for _, pr := range pulls {
		if files[pr.Number] == nil {
			unlisted, below[pr.Head] = append(unlisted, *pr), f.HeadsBelow(pr)
		}
	}
	if err != nil || len(unlisted) == 0 {
		return files, err
	}
	if err := r.clone.open(ctx, f.Repo.Self); err != nil {
		return nil, err
	}
	byHead, err := r.clone.builder.ChangedFiles(ctx, f.Tip().SHA, unlisted, below)
	for _, pr := range pulls {
		if changed, known := byHead[pr.Head]; files[pr.Number] == nil && known && len(changed) <= maxChangedFiles {
			files[pr.Number] = changed
		}
	}
	return files, err
}

// readFiles reads from the base's tip. A path that it leaves out is known not to be there.
func (r *reader) readFiles(ctx context.Context, f *decide.Facts, paths []string) (map[string][]byte, error) {
	if len(paths) <= maxOwnersPaths {
		if files, whole, err := r.gh.Texts(ctx, f.Tip().SHA, paths); whole || err != nil {
			return files, err
		}
	}
	if err := r.clone.open(ctx, f.Repo.Self); err != nil {
		return nil, err
	}
	trees, err := r.clone.builder.Trees(ctx, f.Tip().SHA)
	if err != nil {
		return nil, err
	}
	return r.clone.builder.ReadFiles(ctx, trees[0], assemble.FileSet{Paths: paths})
}

// owingPicks lists the closed pull requests that still owe a cherry-pick.
func (r *reader) owingPicks(ctx context.Context, repo *decide.Repo) ([]queue.Number, error) {
	if !repo.CherryPicks() {
		return nil, nil
	}
	return r.gh.ClosedWith(ctx, cherrypick.Pending)
}

func (a applier) buildPick(ctx context.Context, s *decide.State, e queue.BuildPick) (p queue.Pick, err error) {
	if p.Number, err = a.gh.PullFrom(ctx, e.Branch); err != nil || p.Number != 0 {
		return p, err
	}
	pr, builder := *s.Repo.Pulls[e.Pull], a.clone.builder
	tips := map[queue.Branch]queue.SHA{s.Base: s.Tip().SHA}
	if !s.Served {
		tips, err = a.gh.Tips(ctx, []queue.Branch{s.Base})
	}
	var found map[queue.Number]queue.Finding
	if err == nil && tips[s.Base] != "" {
		found, err = builder.Inspect(ctx, tips[s.Base], []queue.PullRequest{pr})
	}
	// Git knows the queue's own landings best: GitHub, like a fresh verdict, may name the tip of the whole batch.
	p.LandedAs = cmp.Or(found[e.Pull].LandedAs, pr.MergeCommit, s.Verdict(e.Pull).LandedAs)
	if err != nil || p.LandedAs == "" {
		return p, err
	}
	merge := assemble.Merge{As: p.LandedAs}
	if found[e.Pull].LandedAs == "" { // GitHub's rebase leaves no sign of where it began
		if merge.Under, err = a.gh.TipUnder(ctx, s.Base, merge.As); err != nil {
			return p, err
		}
	}
	message := cherrypick.Pick{Pull: pr, Target: e.Target, LandedAs: p.LandedAs}.Message()
	if p.Tip, p.Obstacle, err = builder.CherryPick(ctx, e.Onto, pr, merge, message); err == nil {
		p.Before, p.After, err = builder.LandedBetween(ctx, pr, merge)
	}
	return p, err
}
