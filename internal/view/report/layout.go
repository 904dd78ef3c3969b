package report

import (
	"net/url"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// New lays a view out. Lists are empty and never nil, so that scripts can loop over them.
func New(v queue.View) Report {
	r := Report{Version: Version, Repository: v.Repository, URL: v.URL, Time: v.Now.UTC(), Bases: []BaseQueue{}}
	for _, from := range v.Bases {
		if from.Tip == "" && len(r.Bases) > 0 { // a base without a queue has only verdicts that say so
			r.Bases[0].Outside = append(r.Bases[0].Outside, queue.Map(from.Verdicts, row)...)
			continue
		}
		run := RunTime(from)
		base := BaseQueue{Base: from.Base, Tip: from.Tip, Health: Idle, RunSeconds: int(run / time.Second),
			Queue: []Pull{}, Outside: []Pull{}, Trials: tree(from.Trials, v.URL)}
		if from.Form != (queue.FormChoice{}) {
			base.Form, base.FormReason = from.Form.Form, wording.Form(from.Form)
		}
		estimates := estimate(from, run, v.Now)
		for _, verdict := range from.Verdicts {
			p := row(verdict)
			if verdict.State.InQueue() {
				p.Ready, p.Estimate = verdict.Ready.UTC(), estimates[p.Number].UTC()
				base.Queue, base.Health = append(base.Queue, p), Merging
			} else {
				base.Outside = append(base.Outside, p)
			}
		}
		if c := from.Closure; c != nil {
			base.Health, base.Closure = OutsideWindow, closure(*c, time.Time{}, wording.Closure(from.Base, c))
			if c.Frozen {
				base.Health = Frozen
			}
		}
		if c := from.NextClosure; c != nil {
			base.NextClosure = closure(c.Closure, c.From, plannedClosure(*c))
		}
		if issue := from.Pause; issue != nil {
			base.Health, base.Pause = Paused, &Pause{issue.Number, issue.Title, issue.URL}
		}
		if from.Stall != nil {
			from.Pause = nil // or Stall would name only the pause
			base.Health, base.Stall = Health(from.Stall.Cause), wording.Stall(from)
		}
		r.Bases = append(r.Bases, base)
	}
	return r
}

func closure(c queue.Closure, from time.Time, sentence string) *Closure {
	return &Closure{Frozen: c.Frozen, Reason: c.Reason, From: from.UTC(), Until: c.Until.UTC(), Text: sentence}
}

func row(v queue.Verdict) Pull {
	pr := v.Pull
	return Pull{Number: pr.Number, Title: pr.Title, URL: pr.URL, Author: pr.Author, Base: pr.Trunk(), Head: pr.Head,
		State: v.State, Headline: wording.Headline(v), Place: v.Place, Trial: v.Trial, Priority: v.Priority,
		Hotfix: v.Hotfix, Ejection: v.Ejection, Conditions: wording.Conditions(v), Alone: v.Alone,
		DependsOn: queue.Map(v.Dependencies, dependency)}
}

func dependency(d queue.Dependency) Dependency {
	return Dependency{d.Repository, d.Number, d.Kind, d.Met(), wording.DependencyState(d)}
}

// checks links each to its run. A workflow whose run has yet to appear gets the page on which it will.
func checks(t queue.Trial, repository string) []Check {
	return queue.Map(t.Results, func(r queue.Result) Check {
		switch {
		case len(r.Jobs) == 1 && !r.TimedOut:
			r.URL = r.Jobs[0].URL
		case r.Workflow && r.Outcome == queue.OutcomeMissing:
			onBranch := url.QueryEscape("branch:" + string(stored.BranchName(t.Base, t.ID)))
			r.URL = repository + "/actions/workflows/" + url.PathEscape(r.Name) + "?query=" + onBranch
		}
		return Check{r.Name, r.Outcome, r.URL, r.TimedOut}
	})
}

// tree lists the trials depth first. Only an older trial counts as a stem, so a forged record cannot make a loop.
func tree(trials []queue.Trial, repository string) []Trial {
	byCommit := map[queue.SHA]queue.TrialID{}
	for _, t := range trials {
		byCommit[t.Lands()] = t.ID
	}
	children := map[queue.TrialID][]Trial{}
	for _, t := range trials {
		node := Trial{ID: t.ID, URL: repository + "/commit/" + string(t.Tip), Tip: t.Tip, Purpose: t.Purpose,
			State: t.State, Landable: t.Landable, Pulls: []queue.Number{}, Adds: []queue.Number{}, Reason: t.Reason,
			Started: t.Started.UTC(), Finished: t.Finished.UTC(), Checks: checks(t, repository),
			Lands: t.Exact, Untested: t.Untested, Reused: t.Reused, TimedOut: t.TimedOut(), Form: t.Form()}
		for i, m := range t.Members {
			node.Pulls, node.Adds = append(node.Pulls, m.Pull), append(node.Adds, m.Pull)
			stem, listed := byCommit[m.Commit]
			switch {
			case listed && stem < t.ID:
				node.Stem, node.Adds = stem, []queue.Number{}
			case m.Commit != "" && t.MemberStates[i] == queue.Landed: // the stem is the base by now
				node.Stem, node.Adds = 0, []queue.Number{}
			}
		}
		children[node.Stem] = append(children[node.Stem], node)
	}
	ordered := []Trial{}
	var visit func(stem queue.TrialID, depth int)
	visit = func(stem queue.TrialID, depth int) {
		for _, node := range children[stem] {
			node.Depth = depth
			ordered = append(ordered, node)
			visit(node.ID, depth+1)
		}
	}
	visit(0, 0)
	return ordered
}
