// Package scaffold chooses the set-up that fits a repository, and writes it as a workflow and a config.
package scaffold

import (
	"errors"
	"regexp"
	"slices"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/setup/doctor"
)

// Repository is what the choice rests on. Without GitHub, only the files and the default branch are known.
type Repository struct {
	github.Settings
	Name        string // owner/name
	Files       actions.Set
	Protections []github.Protection // of the default branch
	Seen        doctor.Seen
}

// Choices are what the user asked for.
type Choices struct {
	App               bool
	Workflows, Checks []string
}

// Setup is what to write.
type Setup struct {
	Choices
	PRChecks   []string // the required checks that only pull requests get
	RuleChecks []string // the other required checks, where neither Workflows nor Checks covers them
	AfterMerge []string
	Method     queue.Method
	Landing    queue.LandingMode
	// MethodReason and LandingReason say why the default does not do.
	MethodReason, LandingReason string
	WakeUps                     []string // the titles of the workflows whose end wakes the queue
	LeftOut                     []string // workflows that run on pull requests, and that a trial need not pass
}

// ErrNoCI means that there is nothing for a trial to pass.
var ErrNoCI = errors.New("found no workflow that tests pull requests, and no required check that does: " +
	"name your CI with --workflows FILE, or with --checks NAME if it runs outside Actions")

// Choose fits a set-up to the repository.
func Choose(r Repository, chosen Choices) (Setup, error) {
	s := Setup{Choices: chosen, Method: queue.Merge, Landing: queue.FastForward}
	for _, check := range doctor.RequiredChecks(r.Protections...) {
		listed := queue.HasFold(chosen.Checks, check.Name) || queue.HasFold(s.PRChecks, check.Name)
		if !listed && doctor.OnlyOnPulls(check.Name, r.Files, r.Seen) {
			s.PRChecks = append(s.PRChecks, check.Name)
		}
	}
	if len(chosen.Workflows)+len(chosen.Checks) == 0 {
		s.Workflows, s.Checks = r.ci(s.PRChecks)
	}
	if len(s.Workflows)+len(s.Checks) == 0 {
		return s, ErrNoCI
	}
	s.chooseMethod(r)
	s.chooseLanding(r)
	for _, f := range r.Files {
		// An App's landing starts these by itself. A dispatch ignores path filters, so one with any is left out.
		if landing := r.on(actions.Push); !chosen.App && f.Starts(landing) == actions.Yes && f.Publishes(landing) {
			s.AfterMerge = append(s.AfterMerge, f.Name)
		}
	}
	s.follow(r)
	return s, nil
}

// follow works out what trials wait for besides the config's own lists, and whose end must wake the queue.
func (s *Setup) follow(r Repository) {
	s.RuleChecks, s.WakeUps, s.LeftOut = nil, nil, nil
	for _, check := range doctor.RequiredChecks(r.Protections...) {
		if !queue.HasFold(slices.Concat(s.Checks, s.PRChecks, s.RuleChecks), check.Name) && !s.covers(r, check.Name) {
			s.RuleChecks = append(s.RuleChecks, check.Name)
		}
	}
	for _, f := range r.Files {
		switch {
		case slices.Contains(s.Workflows, f.Name), slices.ContainsFunc(s.TrialChecks(), f.Reports):
			s.WakeUps = append(s.WakeUps, f.Title)
		case slices.ContainsFunc(s.PRChecks, f.Reports) && !testsCode(f):
		case f.Starts(r.on(actions.PullRequest)) > actions.No && len(f.Using(checkout)) > 0:
			s.LeftOut = append(s.LeftOut, f.Name)
		}
	}
}

// covers reports whether a check is a job of one of Workflows.
func (s *Setup) covers(r Repository, check string) bool {
	return slices.ContainsFunc(r.Files, func(f *actions.File) bool {
		return slices.Contains(s.Workflows, f.Name) && f.Reports(check)
	})
}

// TrialChecks lists what a trial must pass besides Workflows.
func (s Setup) TrialChecks() []string { return slices.Concat(s.Checks, s.RuleChecks) }

func testsCode(f *actions.File) bool {
	return slices.ContainsFunc(f.Jobs, func(j *actions.Job) bool { return j.Purpose() == actions.TestsCode })
}

func (r Repository) on(event actions.Event) actions.Occasion {
	return actions.Occasion{Repository: r.Name, DefaultBranch: r.DefaultBranch, Event: event, Branch: r.DefaultBranch}
}

var (
	testsName = regexp.MustCompile(`(?i)(^|[-_])(ci|tests?)[-_.]`)
	ciName    = regexp.MustCompile(`(?i)^(ci|main|go|rust|node(\.js)?|python(-app|-package)?|maven|gradle|dotnet|` +
		`ruby|checks?|pre-commit|pr|pull[-_]request)\.ya?ml$|(^|[-_])(ci|tests?|lint|build|verify)([-_.])`)
	checkout = regexp.MustCompile(`^actions/checkout@`)
	scanner  = regexp.MustCompile(`^(github/codeql-action|ossf/scorecard-action|actions/dependency-review-action)[/@]`)
)

// ci finds what must pass, from the best evidence that there is.
func (r Repository) ci(prChecks []string) (workflows, checks []string) {
	candidates := slices.DeleteFunc(slices.Clone(r.Files), func(f *actions.File) bool {
		return len(actions.Set{f}.QueueSteps()) > 0 || slices.ContainsFunc(prChecks, f.Reports) && !testsCode(f)
	})
	onPulls := func(f *actions.File) actions.Answer { return f.Starts(r.on(actions.PullRequest)) }
	for _, check := range doctor.RequiredChecks(r.Protections...) {
		if queue.HasFold(slices.Concat(prChecks, checks), check.Name) {
			continue
		}
		jobs := candidates.Producers(check.Name, actions.Yes)
		i := slices.IndexFunc(jobs, func(j *actions.Job) bool { return onPulls(j.File) > actions.No })
		if len(jobs) > 0 {
			workflows = append(workflows, jobs[max(i, 0)].File.Name)
		} else {
			checks = append(checks, check.Name)
		}
	}
	if len(workflows)+len(checks) > 0 {
		return slices.Compact(slices.Sorted(slices.Values(workflows))), checks
	}
	named := func(f *actions.File) bool { return ciName.MatchString(f.Name) }
	for _, likely := range []func(*actions.File) bool{
		func(f *actions.File) bool { return f.On(actions.MergeGroup) },
		// A path filter often marks a side job, but must not leave a linter as the only gate.
		func(f *actions.File) bool {
			return named(f) && onPulls(f) == actions.Yes || testsName.MatchString(f.Name) && onPulls(f) == actions.Maybe
		},
		func(f *actions.File) bool { return named(f) && onPulls(f) == actions.Maybe },
		func(f *actions.File) bool { return onPulls(f) == actions.Yes && len(f.Using(checkout)) > 0 },
		func(f *actions.File) bool { return named(f) && f.Starts(r.on(actions.Push)) > actions.No },
	} {
		for _, f := range candidates {
			if likely(f) && len(f.Using(scanner)) == 0 {
				workflows = append(workflows, f.Name)
			}
		}
		if workflows != nil {
			break
		}
	}
	return workflows, nil
}

func (s *Setup) chooseMethod(r Repository) {
	allowed := []queue.Method{queue.Merge, queue.Squash, queue.Rebase}
	only := func(methods []queue.Method, reason string) {
		left := queue.Filter(allowed, func(m queue.Method) bool { return slices.Contains(methods, m) })
		if len(left) > 0 && left[0] != allowed[0] {
			s.Method, s.MethodReason = left[0], reason
		}
		if len(left) > 0 {
			allowed = left
		}
	}
	only(r.Methods, "The repository's settings allow no merge commits.")
	for _, p := range r.Protections {
		for _, rule := range p.Rules {
			if rule.Type == "required_linear_history" {
				only([]queue.Method{queue.Squash, queue.Rebase}, "The branch requires a linear history.")
			}
			only(rule.Parameters.Methods, "The branch's rules allow no merge commits.")
		}
	}
}

func (s *Setup) chooseLanding(r Repository) {
	as := doctor.GitHubToken
	if s.App {
		as = doctor.App
	}
	for _, check := range doctor.RequiredChecks(r.Protections...) {
		if queue.HasFold(s.PRChecks, check.Name) && !s.covers(r, check.Name) && !doctor.MeetsPin(check, as, "") {
			s.Landing = queue.API
			s.LandingReason = "The branch takes one of pr-checks only from its own App, so a copy would not do."
		}
	}
	for _, p := range r.Protections {
		for _, rule := range p.Rules {
			switch rule.Type {
			case "pull_request":
				s.Landing, s.LandingReason = queue.API, "The branch requires a pull request. "+
					"With a bypass for the queue's App, remove this to land each batch at once."
				return
			case "required_signatures":
				s.Landing, s.LandingReason = queue.API, "The branch requires signed commits, "+
					"and GitHub signs what its merge button makes."
			}
		}
	}
}
