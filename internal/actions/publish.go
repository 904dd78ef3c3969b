package actions

import (
	"regexp"
	"strings"

	"github.com/rhysd/actionlint"
)

// Publishing is a sign that a job sends something out of CI.
type Publishing struct {
	Sure Answer // No without a sign
	What string // the command, action or environment
}

var (
	publishingCommand = regexp.MustCompile(`(?m)(?:^|[\s;&|(])(` +
		`(?:npm|pnpm|yarn|yarn npm|bun|cargo|poetry|uv|hatch|flit|pdm|lerna|changeset|vsce|deno|dart pub|wrangler)` +
		` publish|twine upload|gem push|nuget push|mix hex\.publish|(?:docker|podman|helm) push|` +
		`docker buildx build .*--push|gh release (?:create|upload)|goreleaser release|semantic-release$|` +
		`mvnw? (?:\S+ )*deploy|gradlew? (?:\S+ )*publish|(?:terraform|tofu) apply|pulumi up|` +
		`(?:fly|flyctl|firebase|netlify|serverless|cdk|sam|wrangler|gcloud app|gcloud run) deploy|` +
		`mkdocs gh-deploy|make (?:deploy|publish))(?:$|[\s;&|)].*)`)
	// harmless matches a comment, an echo or a dry run.
	harmless         = regexp.MustCompile(`^#|^echo |--dry-run|--snapshot|--skip[= -]publish|localhost[:/]`)
	publishingAction = regexp.MustCompile(`(?i)^(actions/deploy-pages|peaceiris/actions-gh-pages|` +
		`JamesIves/github-pages-deploy-action|pypa/gh-action-pypi-publish|softprops/action-gh-release|` +
		`ncipollo/release-action|actions/create-release|JS-DevTools/npm-publish|changesets/action|` +
		`cycjimmy/semantic-release-action|googleapis/release-please-action|cloudflare/(wrangler|pages)-action|` +
		`azure/webapps-deploy|aws-actions/amazon-ecs-deploy-task-definition|google-github-actions/deploy-[a-z-]+)@`)
	// Teams also keep the secrets of tests in environments, so only these names count by themselves.
	liveEnvironment = regexp.MustCompile(`(?i)\b(prod|production|release|publish|deploy|staging|pages|pypi|npm)\b`)
)

// maxCalls is how deep GitHub lets workflows call each other.
const maxCalls = 10

// Publishes looks for the surest sign that the job publishes, if it runs on the occasion. It knows common tools, and
// cannot see into scripts.
func (j *Job) Publishes(o Occasion) Publishing { return j.publishes(o, map[*File]bool{j.File: true}) }

func (j *Job) publishes(o Occasion, calling map[*File]bool) (found Publishing) {
	consider := func(sure Answer, what string) {
		if sure > found.Sure {
			found = Publishing{sure, what}
		}
	}
	s := j.File.scope(o)
	for _, step := range j.tree.Steps {
		sign := stepPublishes(step, s)
		consider(min(sign.Sure, s.condition(text(step.If))), sign.What)
	}
	if name, known := s.template(j.Environment()).(string); known && liveEnvironment.MatchString(name) {
		consider(Yes, "environment: "+name)
	}
	if called, inner := j.called(o); called != nil && !calling[called] && len(calling) < maxCalls {
		calling[called] = true
		defer delete(calling, called)
		runs := called.Runs(inner)
		for _, job := range called.Jobs {
			sign := job.publishes(inner, calling)
			consider(min(sign.Sure, runs[job]), sign.What)
		}
	}
	return found
}

// called is the workflow of this repository that the job calls, if any, with the occasion as it sees it.
func (j *Job) called(o Occasion) (*File, Occasion) {
	if j.tree.WorkflowCall == nil {
		return nil, o
	}
	s := j.File.scope(o)
	o.inputs = map[string]value{}
	for name, in := range j.tree.WorkflowCall.Inputs {
		if o.inputs[name] = s.template(text(in.Value)); text(in.Value) == "false" && !in.Value.Quoted {
			o.inputs[name] = false
		}
	}
	return j.File.set.Find(strings.TrimPrefix(text(j.tree.WorkflowCall.Uses), "./"+Folder+"/")), o
}

func stepPublishes(step *actionlint.Step, s scope) Publishing {
	switch exec := step.Exec.(type) {
	case *actionlint.ExecRun:
		for command := range strings.Lines(strings.ReplaceAll(text(exec.Run), "\\\n", " ")) {
			command = strings.TrimSpace(command)
			if match := publishingCommand.FindStringSubmatch(command); match != nil && !harmless.MatchString(command) {
				// A script with conditions of its own may well leave the command out.
				mayBeDry := strings.Contains(command, "${{") && strings.Contains(strings.ToLower(command), "dry")
				if mayBeDry || strings.Contains(text(exec.Run), "if ") {
					return Publishing{Maybe, match[1]}
				}
				return Publishing{Yes, match[1]}
			}
		}
	case *actionlint.ExecAction:
		action, _, _ := strings.Cut(text(exec.Uses), "@")
		if push := exec.Inputs["push"]; push != nil && action == "docker/build-push-action" {
			pushes := s.template(text(push.Value))
			if isUnknown(pushes) {
				return Publishing{truth(pushes), action}
			}
			return Publishing{answer(asText(pushes) == "true"), action}
		}
		return Publishing{answer(publishingAction.MatchString(text(exec.Uses))), action}
	}
	return Publishing{}
}

// Publishes reports whether any job may publish on the occasion.
func (f *File) Publishes(o Occasion) bool {
	for job, runs := range f.Runs(o) {
		if min(runs, job.Publishes(o).Sure) > No {
			return true
		}
	}
	return false
}
