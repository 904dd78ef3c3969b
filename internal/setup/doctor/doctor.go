// Package doctor finds what would stop a set-up from working, or make it unsafe, before a pull request does. It reads the
// workflows, the config and the repository, changes nothing, and gives each finding its cause and its fix.
package doctor

import (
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
	findings []Finding
}

// baseExam is the part of an exam that looks at one base.
type baseExam struct {
	*exam
	Base
	config.Settings
}

// Examine judges the facts. Problems come first.
func Examine(facts *Facts) []Finding {
	e := &exam{Facts: facts}
	if len(e.Bases) > 0 {
		e.runner()
	}
	e.permissions()
	if e.Refusal != nil {
		e.problem("the token", e.Refusal.Error(), "Give it that permission. The queue needs `"+Permissions()+"`.")
		return e.sorted()
	}
	if e.ConfigFault != nil {
		fix := "Correct it."
		if e.ConfigName == config.Path {
			fix = "Correct it; `submit-queue validate` checks the file alone."
		}
		e.problem(e.ConfigName, e.ConfigFault.Error(), fix)
		return e.sorted()
	}
	if e.Remote != nil && slices.Contains(e.Remote.Branches, ownName) {
		e.problem("branch "+ownName, "Git cannot hold a branch named `submit-queue` beside the trial branches, whose names start with `submit-queue/`.",
			"Rename or delete that branch.")
	}
	for _, base := range e.Bases {
		b := &baseExam{e, base, e.Config.For(base.Branch, base.Branch == e.DefaultBranch)}
		b.starts()
		b.checks()
		b.sorting()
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
	return e.sorted()
}

func (e *exam) sorted() []Finding {
	slices.SortStableFunc(e.findings, func(a, b Finding) int { return strings.Compare(string(a.Severity), string(b.Severity)) })
	return e.findings
}

// add keeps a finding once, however many bases share it.
func (e *exam) add(severity Severity, where, cause, fix string) {
	if f := (Finding{severity, where, cause, fix}); !slices.Contains(e.findings, f) {
		e.findings = append(e.findings, f)
	}
}

func (e *exam) problem(where, cause, fix string) { e.add(Problem, where, cause, fix) }
func (e *exam) warn(where, cause, fix string)    { e.add(Warning, where, cause, fix) }

// severity makes a problem of what is certain.
func severity(sure actions.Answer) Severity {
	if sure == actions.Yes {
		return Problem
	}
	return Warning
}

// ownName is the queue's status context and the folder of its trial branches.
const ownName = "submit-queue"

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

// started says whether a workflow runs on a trial.
func (b *baseExam) started(f *actions.File) actions.Answer {
	if b.Identity == GitHubToken && !slices.Contains(b.Workflows, f.Name) {
		return actions.No
	}
	return f.Starts(b.trial(1))
}

// deciding lists the workflows on whose results a trial depends.
func (b *baseExam) deciding() (files []*actions.File) {
	for _, f := range b.Files {
		if slices.Contains(b.Workflows, f.Name) || b.started(f) > actions.No && slices.ContainsFunc(b.awaited(), f.Reports) {
			files = append(files, f)
		}
	}
	return files
}

func hasFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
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
	var shown []string
	for _, name := range names {
		shown = append(shown, "`"+string(name)+"`")
	}
	return strings.Join(shown, ", ")
}
