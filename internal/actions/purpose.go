package actions

import (
	"regexp"
	"slices"

	"github.com/rhysd/actionlint"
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
		`commitlint|labels?|labeler|changelog|wip|dependency.review`)
	ciWords = words(`ci|lint|continuous-integration|jenkins|buildkite|circleci|travis|teamcity`)

	checkoutAction = regexp.MustCompile(`^actions/checkout@`)
	pullAction     = words(`contributor-assistant|danger-js`)
	pullText       = regexp.MustCompile(`github\.event\.pull_request\.(title|body|labels|milestone)`)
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
	for _, step := range j.tree.Steps {
		var uses, script string
		switch exec := step.Exec.(type) {
		case *actionlint.ExecRun:
			script = text(exec.Run)
		case *actionlint.ExecAction:
			uses = text(exec.Uses)
		}
		if step.Env != nil {
			for _, variable := range step.Env.Vars {
				script += "\n" + text(variable.Value)
			}
		}
		switch {
		case checkoutAction.MatchString(uses):
			checksOut = true
		case PurposeOf(uses) == JudgesPull, pullAction.MatchString(uses), pullText.MatchString(script):
			judges = true
		default:
			works = true
		}
	}
	return judges, works, checksOut
}
