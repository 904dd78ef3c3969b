package engine

import (
	"context"
	"reflect"

	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/decide/gate"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// codeOwnersFile is a base's CODEOWNERS at one tip, and what has been worked out from it.
type codeOwnersFile struct {
	tip    queue.SHA
	text   string
	faults queue.CodeOwnersFaults
	lines  gate.CodeOwners
	owned  map[queue.SHA][]queue.Ownership // by head
}

// codeOwners reads the base's CODEOWNERS, if a pull request is to be judged by it. Its faults are not kept as its text
// is, since an owner can gain or lose access at any time.
func (r *reader) codeOwners(ctx context.Context, f *decide.Facts) (file codeOwnersFile, err error) {
	if len(f.NeedCodeOwners()) == 0 {
		return file, nil
	}
	if file = r.changes.codeOwners[f.Base]; file.tip != f.Tip().SHA {
		texts, err := r.readFiles(ctx, f, gate.CodeOwnersPaths)
		if err != nil {
			return file, err
		}
		file = codeOwnersFile{tip: f.Tip().SHA, text: gate.CodeOwnersText(texts)}
	}
	var faults queue.CodeOwnersFaults
	if file.text != "" {
		if faults, err = r.gh.CodeOwnersFaults(ctx, file.tip); err != nil {
			return file, err
		}
	}
	if file.owned == nil || !reflect.DeepEqual(faults, file.faults) {
		file.faults, file.lines = faults, gate.ReadCodeOwners(file.text, faults)
		file.owned = map[queue.SHA][]queue.Ownership{}
	}
	r.changes.codeOwners[f.Base] = file
	return file, nil
}

// ownership finds the owners of the changed files, and then reads what more the verdicts depend on.
func (r *reader) ownership(ctx context.Context, f *decide.Facts, file codeOwnersFile) (err error) {
	if !f.JudgesReviews() {
		return nil
	}
	f.Rules.Owned, f.Rules.OwnerTeams = map[queue.SHA][]queue.Ownership{}, nil
	for _, pr := range f.NeedCodeOwners() {
		owned, known := file.owned[pr.Head]
		if change := f.Changes[decide.HeadOf(pr)]; !known && change != nil {
			owned = file.lines.Of(change.Files())
			file.owned[pr.Head] = owned
		} else if !known && len(file.lines) > 0 {
			owned = []queue.Ownership{{}}
		}
		f.Rules.Owned[pr.Head] = owned
	}
	if f.Rules.OwnerTeams, err = r.gh.OwnerTeams(ctx, f.OwnerTeams(file.faults)); err == nil && f.NeedsBinding() {
		f.Rules.Binding, err = r.gh.BoundBy(ctx, f.Rules.Rulesets)
	}
	return err
}
