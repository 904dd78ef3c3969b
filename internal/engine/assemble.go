package engine

import (
	"cmp"
	"context"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/decide/guard"
	"github.com/submitqueue/submit-queue/internal/git/assemble"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// AssembleOptions says how a base's trials are made. The caller adds the options that need a cycle's facts.
func AssembleOptions(s config.Settings, rules guard.Rules) assemble.Options {
	return assemble.Options{
		Method:      s.Method,
		RecordTrees: s.Landing == queue.API,
		CommitMessage: func(pr queue.PullRequest, batch []queue.Number, first string) (string, error) {
			return wording.CommitMessage(decide.CommitOptions(s), pr, batch, first)
		},
		ControlMessage:   wording.ControlMessage,
		OneCommitMessage: wording.OneCommitMessage,
		TestPushNote:     wording.TestPushNote,
		Guard:            fileGuard(rules),
	}
}

func fileGuard(rules guard.Rules) assemble.Guard {
	widest := rules.Widest()
	check := func(read func(assemble.FileSet) (assemble.FileVersions, error)) (*queue.Obstacle, error) {
		files, err := read(guardedFiles(rules))
		if err == nil && rules.NeedsWidest(guardedChange(files)) {
			files, err = read(guardedFiles(widest))
		}
		if err != nil {
			return nil, err
		}
		if breach := rules.Check(guardedChange(files)); breach != nil {
			return &queue.Obstacle{Kind: queue.BreaksConfig, Files: []string{breach.Path}, Detail: breach.Detail}, nil
		}
		return nil, nil
	}
	return assemble.Guard{Watched: guardedFiles(widest), Check: check}
}

func guardedFiles(rules guard.Rules) assemble.FileSet {
	set := assemble.FileSet{Paths: rules.Paths()}
	if rules.Owners {
		set.Name, set.InHead = guard.OwnersName, []string{guard.AliasesPath}
	}
	if rules.Setup != nil {
		set.Folder, set.InFolder = actions.Folder, actions.IsFile
	}
	return set
}

func guardedChange(v assemble.FileVersions) guard.Change {
	aliases := v.InHead[guard.AliasesPath].Data
	return guard.Change{Before: guardFiles(v.Before), After: guardFiles(v.After), HeadAliases: aliases}
}

func guardFiles(files map[string]assemble.File) guard.Files {
	all := guard.Files{}
	for path, f := range files {
		kind := guard.Absent
		switch {
		case f.IsFile():
			kind = guard.Regular
		case f.IsBlob():
			kind = guard.Link
		case f.ID != "":
			kind = guard.Folder
		}
		all[path] = guard.File{Type: kind, Data: f.Data}
	}
	return all
}

func (a applier) assembleOptions(s *decide.State) assemble.Options {
	o := AssembleOptions(s.Settings, s.Guards())
	o.BaseAtConsent = func(ctx context.Context, n queue.Number) (queue.SHA, error) {
		if err := a.reader.likelyWriters(ctx, s.Repo, s.LateConsenters(n)); err != nil {
			return "", err
		}
		if at, ok := s.ConsentedAt(n); ok {
			return a.gh.TipBefore(ctx, s.Base, at)
		}
		return s.Tip().SHA, nil
	}
	setup := s.Coverage()
	o.CheckCI = func(ctx context.Context, before, after queue.SHA) (*queue.Obstacle, error) {
		change, err := a.clone.change(ctx, before, after)
		if err != nil {
			return nil, err
		}
		return cmp.Or(setup.Unstartable(change), setup.Obstacle(change)), nil
	}
	o.Shape = func(ctx context.Context, r queue.Record, before, after queue.SHA) (queue.Shape, error) {
		change, err := a.clone.change(ctx, before, after)
		return setup.Shape(r, change), err
	}
	if s.Settings.Owners {
		o.MayChange = s.MayChange
	}
	return o
}
