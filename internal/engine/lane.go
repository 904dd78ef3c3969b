package engine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide"
	"github.com/submitqueue/submit-queue/internal/decide/gate"
	"github.com/submitqueue/submit-queue/internal/kube/owners"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// lane is one base's queue during one cycle.
type lane struct {
	*cycle
	base      queue.Branch
	isDefault bool
	served    bool
	settings  config.Settings

	// What GitHub says.
	line     []queue.Commit // the base's recent first-parent history, its tip first
	pause    *queue.Issue
	rules    queue.Rules
	branches []*branch // by ID
	owned    map[head]*owners.Change

	// What has landed, by the base's trailers and by git.
	landings   map[head]landing
	lastLanded *queue.Record
	tested     queue.SHA // the last commit of the base that is just what a trial tested

	findings findings
	refusals map[queue.Number]stored.Backoff // met in this cycle, and not yet in a status

	// What judge makes of it all.
	cases    map[queue.Number]decide.Input
	verdicts []queue.Verdict
	index    map[queue.Number]int // into verdicts
	trials   []queue.Trial
	stall    *queue.Stall // the planner's
	workDue  bool         // a run would land, eject or start something
	failed   bool         // this cycle could not serve it

	// For a dry run, whose picture moves on as if its plan had been carried out.
	unplanned  *queue.BaseQueue // as it was before
	realLabels map[queue.Number][]queue.Label
}

// head is one pull request at one head.
type head struct {
	pull queue.Number
	sha  queue.SHA
}

func newLane(c *cycle, base queue.Branch, served bool) *lane {
	isDefault := base == c.overview.DefaultBranch
	return &lane{cycle: c, base: base, isDefault: isDefault, served: served, settings: c.config.For(base, isDefault),
		landings: map[head]landing{}, findings: newFindings(), refusals: map[queue.Number]stored.Backoff{},
		realLabels: map[queue.Number][]queue.Label{}}
}

func (l *lane) tip() queue.Commit {
	if len(l.line) == 0 {
		return queue.Commit{}
	}
	return l.line[0]
}

// members lists the pull requests for this base, by number.
func (l *lane) members() []*queue.PullRequest {
	var all []*queue.PullRequest
	for _, n := range slices.Sorted(maps.Keys(l.pulls)) {
		if l.pulls[n].Base == l.base {
			all = append(all, l.pulls[n])
		}
	}
	return all
}

// verdict is nil for a pull request that is not this lane's.
func (l *lane) verdict(n queue.Number) *queue.Verdict {
	if i, ok := l.index[n]; ok {
		return &l.verdicts[i]
	}
	return nil
}

func (l *lane) tell(d queue.LogEntry) {
	d.Base = l.base
	l.run.tell(d)
}

// judge derives every verdict and trial from the facts. It is called again whenever they change.
func (l *lane) judge() {
	l.cases, l.verdicts = map[queue.Number]decide.Input{}, nil
	for _, pr := range l.members() {
		l.cases[pr.Number] = l.open(pr)
		v := l.cases[pr.Number].Gate.Verdict()
		if landed, ok := l.landings[head{pr.Number, pr.Head}]; ok && (landed.proven || v.State == queue.Merged) {
			v.State, v.LandedAs = queue.Merged, landed.commit
		}
		if refusal := cmp.Or(l.refusals[pr.Number], stored.MarkerOf(*pr).Backoff); v.State == queue.Waiting && refusal.Holds(l.began, v.Admitted) {
			setAside(&v, refusal.Obstacle(pr.Number))
		}
		if obstacle, ok := l.findings.obstacles[head{pr.Number, pr.Head}]; ok && v.State == queue.Waiting {
			setAside(&v, obstacle)
		}
		l.verdicts = append(l.verdicts, v)
	}
	l.reindex()
	l.holdRefusedLandings()
	l.holdStacked()
	l.assessTrials()
	slices.SortStableFunc(l.verdicts, gate.Compare)
	l.reindex()
	for i := range l.verdicts {
		if l.verdicts[i].State.InQueue() {
			l.verdicts[i].Place = i + 1
		}
	}
}

func (l *lane) reindex() {
	l.index = make(map[queue.Number]int, len(l.verdicts))
	for i, v := range l.verdicts {
		l.index[v.Pull.Number] = i
	}
}

func setAside(v *queue.Verdict, why queue.Obstacle) { v.State, v.Obstacle = queue.SetAside, &why }

func (l *lane) snapshot() queue.Snapshot {
	s := queue.Snapshot{Now: l.gh.Now(), Tip: l.tip().SHA, TipLanded: l.tested == l.tip().SHA, Limits: l.limits(), Paused: l.pause != nil,
		Conflicts: l.findings.conflicts, Tries: l.waitingTries(), LastLanded: l.lastLanded}
	for _, v := range l.verdicts {
		if v.State.InQueue() {
			s.Entries = append(s.Entries, queue.Entry{Pull: v.Pull.Number, Ready: v.Ready, Priority: v.Priority, Hotfix: v.Hotfix, After: l.after(v)})
		}
	}
	for _, t := range l.trials {
		if !l.branch(t.ID).held && (t.Purpose != queue.Try || t.Busy) {
			s.Trials = append(s.Trials, t)
		}
	}
	return s
}

func (l *lane) view() queue.BaseQueue {
	// A pull request that was only read in passing has nothing to do with the queue.
	verdicts := slices.DeleteFunc(slices.Clone(l.verdicts), func(v queue.Verdict) bool {
		passing := v.State == queue.NotQueued || v.State == queue.Closed || v.State == queue.Merged
		return passing && (!l.looking || !slices.Contains(l.Hints, v.Pull.Number))
	})
	return queue.BaseQueue{Base: l.base, Default: l.isDefault, Tip: l.tip().SHA, Limits: l.limits(),
		Required: l.required().Required, AllowSkipped: l.required().AllowSkipped,
		Pause: l.pause, Stall: l.stuck(), Verdicts: verdicts, Trials: l.trials, LastLanded: l.lastLanded}
}

// shown is the lane as it stands on GitHub. That leaves out all that a dry run has only planned.
func (l *lane) shown() queue.BaseQueue {
	if l.unplanned == nil {
		l.unplanned = new(l.view())
	}
	for i, v := range l.unplanned.Verdicts {
		if labels, planned := l.realLabels[v.Pull.Number]; planned {
			l.unplanned.Verdicts[i].Pull.Labels = labels
		}
	}
	return *l.unplanned
}
