package actions

import (
	"regexp"
	"slices"
	"strings"
)

// Purpose is what a check is for, as far as names and steps show.
type Purpose int

// The purposes.
const (
	Unclear    Purpose = iota
	TestsCode          // and so belongs on a trial
	JudgesPull         // its title, labels, sign-offs or licence, of which a trial has none
)

func words(list string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[^a-z])(` + list + `)($|[^a-z])`)
}

var (
	testWords = words(`tests?|e2e|build`)
	pullWords = words(`(easy)?cla|dco|title|sign(ed)?-?off|semantic.(pr|pull.request)|conventional.commits?|` +
		`commitlint|labels?|labeler|changelog|wip|dependency.review|mergify|kodiak|auto-?merge`)
	ciWords = words(`ci|lint|continuous-integration|jenkins|buildkite|circleci|travis|teamcity`)

	checkWords = words(`tests?|e2e|lint\w*|clippy|vet|fmt|format\w*|(type-?)?check(s|ing)?|tsc|mypy|verify|validate`)
	// choreWords match what is done to a pull request, or said on it.
	choreWords = words(`comments?|assign\w*|triage|greet\w*|welcome|notify|preview|review|approve`)
	// asideWords match the steps around a test.
	asideWords  = words(`comments?|report\w*|upload|download|summary|results?|annotat\w+|set ?up|install`)
	testCommand = regexp.MustCompile(`\b(pytest|jest|vitest|rspec|tox|nox|nextest|ctest|phpunit)($|\s)|` +
		`\b(make|just|go|cargo|npm|pnpm|yarn|bun|mvnw?|gradlew?|dotnet|bazel|sbt|mix|rake|swift)( \S+){0,3} ` +
		`([\w-]*[-:])?(tests?|e2e)\b`)

	aboutPull  = regexp.MustCompile(`github\.event\.(number|pull_request\.(number|html_url|user))|\bgh +pr `)
	scanner    = regexp.MustCompile(`^(github/codeql-action/analyze|ossf/scorecard-action)@`)
	pullAction = words(`contributor-assistant|danger-js`)
	pullText   = regexp.MustCompile(`github\.event\.pull_request\.(title|body|labels|milestone)`)
)

// PurposeOf goes by a name alone. "Lint the title" judges a pull request, and "test (labels)" does not.
func PurposeOf(name string) Purpose {
	switch {
	case testWords.MatchString(name):
		return TestsCode
	case pullWords.MatchString(name):
		return JudgesPull
	case ciWords.MatchString(name):
		return TestsCode
	}
	return Unclear
}

// Purpose says what the job is for. One that only gathers the results of others is for what they are.
func (j *Job) Purpose() Purpose { return j.purpose(map[*Job]bool{}) }

func (j *Job) purpose(seen map[*Job]bool) Purpose {
	if j == nil || seen[j] {
		return Unclear
	}
	seen[j] = true
	named := PurposeOf(j.Title())
	judges, works, checksOut := j.steps()
	tests := func(id string) bool { return j.File.job(id).purpose(seen) == TestsCode }
	switch {
	case named == JudgesPull, PurposeOf(j.Title()+" "+j.File.Name) == JudgesPull, judges && !works:
		return JudgesPull
	case named == TestsCode, works && checksOut:
		return TestsCode
	case slices.ContainsFunc(texts(j.tree.Needs), tests):
		return TestsCode
	case j.tree.WorkflowCall != nil && PurposeOf(text(j.tree.WorkflowCall.Uses)) != JudgesPull:
		return TestsCode // to take CI for anything else would land what it has not seen
	case judges:
		return JudgesPull
	}
	return PurposeOf(j.File.Name)
}

// steps says whether any step reads the pull request itself, does other work, and checks out the code.
func (j *Job) steps() (judges, works, checksOut bool) {
	return slices.ContainsFunc(j.script, step.judges), slices.ContainsFunc(j.script, step.works),
		slices.ContainsFunc(j.script, step.checksOut)
}

func (s step) judges() bool {
	return PurposeOf(s.uses) == JudgesPull || pullAction.MatchString(s.uses) ||
		pullText.MatchString(s.script+strings.Join(inOrder(s.env), "\n"))
}

func (s step) works() bool { return !s.checksOut() && !s.judges() }

// runsTests reports whether the step's script runs a test suite. The shell's own `test` is none.
func (s step) runsTests() bool { return slices.ContainsFunc(s.commands(), testCommand.MatchString) }

// tests reports whether the step checks the code, rather than the pull request, and does more than report.
func (s step) tests() bool {
	return s.works() && (s.runsTests() || checkWords.MatchString(s.title()) && !s.aside())
}

// aside reports whether the step prepares for a test, reports on one, or is about the pull request.
func (s step) aside() bool {
	return asideWords.MatchString(s.title()) || PurposeOf(s.title()) == JudgesPull || aboutPull.MatchString(s.values())
}

// OnlyForPulls reports whether the job has no sense without a pull request: it judges one, or reports on it. A job
// that tests code never is one.
func (j *Job) OnlyForPulls() bool {
	name := j.ID + " " + j.Title()
	tasks := j.tasks(nil, Occasion{}, Yes)
	switch {
	case slices.ContainsFunc(tasks, (*task).runsTests):
		return false
	case j.Purpose() == JudgesPull:
		return true
	}
	return choreWords.MatchString(name) && PurposeOf(name) != TestsCode && !checkWords.MatchString(name) &&
		!slices.ContainsFunc(tasks, func(t *task) bool { return t.script != "" && t.tests() })
}

// TestsOn says whether a job that tests code may run on the occasion. It is Maybe for one whose purpose is unclear,
// and for a scanner, whose findings go to GitHub and fail nothing.
func (f *File) TestsOn(o Occasion) (tests Answer) {
	scans := func(s step) bool { return scanner.MatchString(s.uses) }
	for _, t := range f.tasks(o) {
		switch {
		case !t.isJob, t.runs == No, t.job.callee() != nil, t.job.OnlyForPulls():
		case t.job.Purpose() == TestsCode && !slices.ContainsFunc(t.job.script, scans):
			return Yes
		default:
			tests = Maybe
		}
	}
	return tests
}
