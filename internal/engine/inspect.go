package engine

import (
	"context"
	"maps"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// findings are what git has shown about the queue, on the base's present tip.
type findings struct {
	inspected bool
	obstacles map[head]queue.Obstacle
	conflicts []queue.Conflict
	contains  map[head][]queue.Number // the other open pull requests for this base whose heads it holds
	suspects  map[head]bool           // had an obstacle on an earlier tip
}

func newFindings() findings {
	return findings{obstacles: map[head]queue.Obstacle{}, contains: map[head][]queue.Number{}, suspects: map[head]bool{}}
}

// moved forgets what was true of the old tip.
func (f *findings) moved() {
	old := f.obstacles
	*f = newFindings()
	for h := range old {
		f.suspects[h] = true
	}
}

func (l *lane) addObstacle(o queue.Obstacle) {
	if o.Kind == queue.ConflictsWithMates {
		l.findings.conflicts = append(l.findings.conflicts, queue.Conflict{Pull: o.Pull, With: o.With})
		return
	}
	l.findings.obstacles[head{o.Pull, l.pulls[o.Pull].Head}] = o
}

// suspect reports whether a queued pull request had an obstacle when git last looked.
func (l *lane) suspect(v queue.Verdict) bool {
	was := stored.MarkerOf(v.Pull)
	return v.State.InQueue() && (was.State == queue.SetAside || l.findings.suspects[head{v.Pull.Number, v.Pull.Head}])
}

// needsGit reports whether a clone must have its say before the plan is carried out. A cycle that
// only waits, with nothing in doubt, does without.
func (l *lane) needsGit(p queue.Plan) bool {
	return !l.findings.inspected && (p.Land != 0 || len(p.Start) > 0 ||
		slices.ContainsFunc(l.verdicts, func(v queue.Verdict) bool { return l.suspect(v) || l.unproven(v) }))
}

// inspect asks git which heads have landed, which hold others, and whether old obstacles remain.
func (l *lane) inspect(ctx context.Context) error {
	l.findings.inspected = true
	var pulls []queue.PullRequest
	for _, v := range l.verdicts {
		if v.State.InQueue() || v.State == queue.SetAside || l.unproven(v) {
			pulls = append(pulls, v.Pull)
		}
	}
	if len(pulls) == 0 {
		return nil
	}
	if err := l.git(ctx, l.self()); err != nil {
		return err
	}
	found, err := l.builder.Inspect(ctx, l.tip().SHA, pulls)
	if err != nil {
		return err
	}
	contained := map[queue.Number]queue.SHA{}
	for _, pr := range pulls {
		maps.Copy(contained, found[pr.Number].Contains)
	}
	open, err := l.openForBase(ctx, contained)
	if err != nil {
		return err
	}
	for _, pr := range pulls {
		h, f := head{pr.Number, pr.Head}, found[pr.Number]
		delete(l.landings, h)
		for _, n := range slices.Sorted(maps.Keys(f.Contains)) {
			if other := open[n]; other != nil && !l.latecomer(other, *l.verdict(pr.Number)) {
				l.findings.contains[h] = append(l.findings.contains[h], n)
			}
		}
		switch {
		case f.Missing:
			l.addObstacle(queue.Obstacle{Kind: queue.CannotBuild, Pull: pr.Number, Detail: "its head cannot be fetched"})
		case f.LandedAs != "" && !f.Reverted:
			l.landings[h] = landing{commit: f.LandedAs, proven: true}
		case l.suspect(*l.verdict(pr.Number)), f.Reverted && l.verdict(pr.Number).State.InQueue():
			_, obstacle, err := l.builder.TestMerge(ctx, l.buildOptions(), l.tip().SHA, &pr)
			if err != nil {
				return err
			}
			if obstacle != nil {
				l.addObstacle(*obstacle)
			}
		}
	}
	return nil
}
