package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/mark"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/trial"
)

// landing is the commit that brought a head to the base.
type landing struct {
	commit queue.SHA
	proven bool // by git or by this run's own push, and not just read from a message
	fresh  bool // by this cycle
}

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

// readLandings learns from the base's recent trailers what has landed, which GitHub may not show.
func (l *lane) readLandings() {
	for _, commit := range slices.Backward(l.line) {
		if n, sha, ok := trial.LandedPull(commit.Message); ok {
			l.landings[head{n, sha}] = landing{commit: commit.SHA}
		}
		record, err := trial.Parse(commit.Message)
		if err != nil || record.Base != l.base || record.Purpose != queue.Batch {
			continue
		}
		l.lastLanded = &record
		for _, m := range record.Members {
			if _, known := l.landings[head{m.Pull, m.Head}]; !known {
				l.landings[head{m.Pull, m.Head}] = landing{commit: commit.SHA}
			}
		}
	}
}

// suspect reports whether a queued pull request had an obstacle when git last looked.
func (l *lane) suspect(v queue.Verdict) bool {
	was := mark.Of(v.Pull)
	return v.State.InQueue() && (was.State == queue.SetAside || l.findings.suspects[head{v.Pull.Number, v.Pull.Head}])
}

// unproven reports whether an open pull request is said to have landed.
func (l *lane) unproven(v queue.Verdict) bool {
	_, said := l.landings[head{v.Pull.Number, v.Pull.Head}]
	return v.Pull.State == queue.PullOpen && v.State != queue.Merged && (said || mark.Of(v.Pull).State == queue.Merged)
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
		case f.LandedAs != "":
			l.landings[h] = landing{commit: f.LandedAs, proven: true}
		case l.suspect(*l.verdict(pr.Number)):
			_, obstacle, err := l.builder.Probe(ctx, l.buildOptions(), l.tip().SHA, &pr)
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

// latecomer reports whether other was opened on commits that were queued already, and no maintainer has
// taken it up. Anyone can do that, and have bots label it, and it must not hold them back.
func (l *lane) latecomer(other *queue.PullRequest, v queue.Verdict) bool {
	byHand := slices.ContainsFunc(other.Events, func(e queue.Event) bool {
		return e.Kind == queue.Labeled && !e.Actor.Bot() && !e.Actor.Is(l.self())
	})
	return other.Created.After(v.Ready) && !byHand && !v.Label.In(other.Labels) && len(other.Reviews) == 0
}

// openForBase picks those of some pull requests that are open for this base.
func (l *lane) openForBase(ctx context.Context, heads map[queue.Number]queue.SHA) (map[queue.Number]*queue.PullRequest, error) {
	unread := slices.DeleteFunc(slices.Collect(maps.Keys(heads)), func(n queue.Number) bool { return l.pulls[n] != nil })
	pulls, err := l.gh.Pulls(ctx, github.Selection{Numbers: unread})
	if err != nil {
		return nil, err
	}
	open := map[queue.Number]*queue.PullRequest{}
	for n := range heads {
		if pr := cmp.Or(l.pulls[n], pulls[n]); pr != nil && pr.State == queue.PullOpen && pr.Base == l.base {
			open[n] = pr
		}
	}
	return open, nil
}

// after lists the queued pull requests that must go ahead of this one. Of two with one head, the older does.
func (l *lane) after(v queue.Verdict) []queue.Number {
	return slices.DeleteFunc(slices.Clone(l.findings.contains[head{v.Pull.Number, v.Pull.Head}]), func(n queue.Number) bool {
		other := l.verdict(n)
		return other == nil || !other.State.InQueue() || other.Pull.Head == v.Pull.Head && n > v.Pull.Number
	})
}

// holdStacked sets aside whatever would carry another pull request's commits in without its consent.
func (l *lane) holdStacked() {
	for changed := true; changed; {
		changed = false
		for i, v := range l.verdicts {
			held := slices.DeleteFunc(slices.Clone(l.findings.contains[head{v.Pull.Number, v.Pull.Head}]), func(n queue.Number) bool {
				other := l.verdict(n)
				return other != nil && (other.State.InQueue() || other.State == queue.Merged)
			})
			if v.State.InQueue() && len(held) > 0 {
				setAside(&l.verdicts[i], queue.Obstacle{Kind: queue.ContainsUnlanded, Pull: v.Pull.Number, With: held})
				changed = true
			}
		}
	}
}
