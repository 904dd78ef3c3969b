// Package doctor finds what would stop a set-up from working, or make it unsafe, before a pull request does. It reads
// the workflows, the config and the repository, changes nothing, and gives each finding its cause and its fix.
package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// Severity says how sure and how grave a finding is.
type Severity string

// The severities.
const (
	Problem Severity = "problem" // the queue will not work, or will do harm
	Warning Severity = "warning" // it may be meant, or cannot be told from here
)

// Finding is one thing to put right.
type Finding struct {
	Severity   Severity
	Where      string // a file and line, or a rule
	Cause, Fix string
}

// exam collects the findings about one set-up.
type exam struct {
	*Facts
	findings []*Finding
}

// baseExam is the part of an exam that looks at one base.
type baseExam struct {
	*exam
	Base
	config.Settings
}

// Examine judges the facts. Problems come first, and a finding that bases share is listed once.
func Examine(facts *Facts) []Finding {
	e := &exam{Facts: facts}
	e.examine()
	findings := queue.Unique(queue.Map(e.findings, func(f *Finding) Finding { return *f }))
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	return findings
}

func (e *exam) examine() {
	if len(e.Bases) > 0 {
		e.selfWorkflow()
	}
	e.permissions()
	switch {
	case e.Refusal != nil:
		e.problem("the token", "%v", e.Refusal).fix("Give it that permission. The queue needs `%s`.", Permissions())
		return
	case e.ConfigFault != nil:
		if f := e.problem(e.ConfigName, "%v", e.ConfigFault).fix("Correct it."); e.ConfigName == config.Path {
			f.fix("Correct it; `submit-queue validate` checks the file alone.")
		}
		return
	case e.Remote != nil && slices.Contains(e.Remote.Branches, "submit-queue"):
		e.problem("branch submit-queue", "Git cannot hold a branch named `submit-queue` beside the trial branches, "+
			"whose names start with `submit-queue/`.").fix("Rename or delete that branch.")
	}
	for _, base := range e.Bases {
		b := &baseExam{e, base, e.Config.For(base.Branch, base.Branch == e.DefaultBranch)}
		b.starts()
		b.checks()
		b.prChecks()
		b.skippedJobs()
		b.publishing()
		b.concurrency()
		b.afterMerge()
		b.wakeUps()
		b.landingRules()
		b.liftedRules()
		b.borsStatus()
		b.trialRules()
	}
}

// add records a finding, which is a problem if it is certain. The caller goes on to give its fix.
func (e *exam) add(certain bool, where, cause string, args ...any) *Finding {
	f := &Finding{Severity: Warning, Where: where, Cause: fmt.Sprintf(cause, args...)}
	if certain {
		f.Severity = Problem
	}
	e.findings = append(e.findings, f)
	return f
}

func (e *exam) problem(where, cause string, args ...any) *Finding {
	return e.add(true, where, cause, args...)
}
func (e *exam) warn(where, cause string, args ...any) *Finding {
	return e.add(false, where, cause, args...)
}

func (f *Finding) fix(format string, args ...any) *Finding {
	f.Fix = fmt.Sprintf(format, args...)
	return f
}

func (b *baseExam) on(event actions.Event, branch queue.Branch) actions.Occasion {
	return actions.Occasion{Repository: b.Repository, DefaultBranch: b.DefaultBranch, Event: event, Branch: branch}
}

// trial is what starts CI on the n-th trial.
func (b *baseExam) trial(n queue.TrialID) actions.Occasion {
	if b.Identity == GitHubToken {
		return b.on(actions.Dispatch, stored.BranchName(b.Branch, n))
	}
	return b.on(actions.Push, stored.BranchName(b.Branch, n))
}

// trialEnd is the end of a workflow's run on a trial.
func (b *baseExam) trialEnd(f *actions.File) actions.Occasion {
	end := b.on(actions.WorkflowRun, stored.BranchName(b.Branch, 1))
	end.After, end.Cause = f, b.trial(1).Event
	return end
}

// named reports whether the config's `workflows` has this one.
func (b *baseExam) named(f *actions.File) bool { return slices.Contains(b.Workflows, f.Name) }

// started says whether a workflow runs on a trial.
func (b *baseExam) started(f *actions.File) actions.Answer {
	if b.Identity == GitHubToken && !b.named(f) {
		return actions.No
	}
	return f.Starts(b.trial(1))
}

// deciding lists the workflows on whose results a trial depends.
func (b *baseExam) deciding() []*actions.File {
	return queue.Filter(b.Files, func(f *actions.File) bool {
		return b.named(f) || b.started(f) > actions.No && slices.ContainsFunc(b.awaited(), f.Reports)
	})
}

// listed shows a few names.
func listed[T ~string](names []T) string {
	const most = 12
	if len(names) == 0 {
		return "none"
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", quoted(names[:most]), len(names)-most)
	}
	return quoted(names)
}

// quoted shows them all.
func quoted[T ~string](names []T) string {
	return strings.Join(queue.Map(names, func(name T) string { return "`" + string(name) + "`" }), ", ")
}
