package actions

import (
	"regexp"
	"slices"
	"strings"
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
	// harmless matches an echo or a dry run.
	harmless         = regexp.MustCompile(`^echo |--dry-run|--snapshot|--skip[= -]publish|localhost[:/]`)
	publishingAction = regexp.MustCompile(`(?i)^(actions/deploy-pages|peaceiris/actions-gh-pages|` +
		`JamesIves/github-pages-deploy-action|pypa/gh-action-pypi-publish|softprops/action-gh-release|` +
		`ncipollo/release-action|actions/create-release|JS-DevTools/npm-publish|changesets/action|` +
		`cycjimmy/semantic-release-action|googleapis/release-please-action|cloudflare/(wrangler|pages)-action|` +
		`azure/webapps-deploy|aws-actions/amazon-ecs-deploy-task-definition|google-github-actions/deploy-[a-z-]+)@`)
	// publishingName matches "Deploy the site", or "Run ./deploy.sh" for a step without a name.
	publishingName = regexp.MustCompile(`(?i)^(deploy|publish)\b|^Run (\S+ ){0,2}(\S*[/-])?(deploy|publish|ship)\b`)
	harmlessName   = words(`dry.?run|test\w*|results?|reports?|coverage|artifacts?|summary|` +
		`local\w*|kind|dotnet publish`)
	// Teams also keep the secrets of tests in environments, so only these names count by themselves.
	liveEnvironment = regexp.MustCompile(`(?i)\b(prod|production|release|publish|deploy|staging|pages|pypi|npm)\b`)
)

// maxCalls is how deep GitHub lets workflows call each other.
const maxCalls = 10

// Publishes looks for the surest sign that the job publishes, if it runs on the occasion. It knows common tools, goes
// by a step's name for others, and cannot see into scripts.
func (j *Job) Publishes(o Occasion) (found Publishing) {
	for _, t := range j.tasks(nil, o, Yes) {
		if sign := t.publishes(); min(sign.Sure, t.runs) > found.Sure {
			found = Publishing{min(sign.Sure, t.runs), sign.What}
		}
	}
	return found
}

var secretName = regexp.MustCompile(`(?i)\bsecrets\.\w+`)

// secret names one of the repository's own that the step is given.
func (s step) secret() string {
	for _, name := range secretName.FindAllString(s.values(), -1) {
		if !strings.EqualFold(name, "secrets.GITHUB_TOKEN") {
			return name
		}
	}
	return ""
}

func (t *task) publishes() Publishing {
	if t.isJob {
		name, known := t.scope.template(t.job.Environment()).(string)
		return Publishing{answer(known && liveEnvironment.MatchString(name)), "environment: " + name}
	}
	for _, command := range t.commands() {
		if match := publishingCommand.FindStringSubmatch(command); match != nil && !harmless.MatchString(command) {
			// A script with conditions of its own may well leave the command out.
			mayBeDry := strings.Contains(command, "${{") && strings.Contains(command, "dry")
			if mayBeDry || strings.Contains(t.script, "if ") {
				return Publishing{Maybe, match[1]}
			}
			return Publishing{Yes, match[1]}
		}
	}
	action := unpinned(t.uses)
	if push, set := t.with["push"]; set && strings.HasSuffix(action, "/build-push-action") {
		pushes := t.scope.template(push)
		if isUnknown(pushes) {
			return Publishing{truth(pushes), action}
		}
		return Publishing{answer(asText(pushes) == "true"), action}
	}
	if publishingAction.MatchString(t.uses) {
		return Publishing{Yes, action}
	}
	named := publishingName.MatchString(t.title()) && !harmlessName.MatchString(t.title()+" "+t.script)
	return Publishing{min(Maybe, answer(named)), t.title()}
}

// Publisher is a job or a step that may publish.
type Publisher struct {
	Spot
	Sure Answer
}

// Publishers lists what may publish on a trial. It leaves out previews: what a pull request publishes too, unless that
// follows another workflow's run and takes no heed of its branch.
func (f *File) Publishers(before, trial Occasion) (found []Publisher) {
	onPulls, all := f.tasks(before), f.tasks(trial)
	previews := f.Starts(before) != No && before.Event != Push &&
		(before.Event != WorkflowRun || slices.ContainsFunc(all, func(t *task) bool {
			return strings.Contains(t.values(), "workflow_run.head_branch")
		}))
	for i, t := range all {
		sign, onPull := t.publishes(), onPulls[i].publishes()
		// Whatever the tool, a secret that is kept from pull requests suggests more than a test.
		withheld := before.Event == PullRequest && onPulls[i].runs == No && !f.On(MergeGroup)
		if name := t.secret(); sign.Sure == No && withheld && name != "" && !t.isJob &&
			!t.alerts() && !t.tests() && !t.aside() {
			sign = Publishing{Maybe, name}
		}
		sure := min(sign.Sure, t.runs)
		if sure != No && (!previews || onPull.What != sign.What || min(onPull.Sure, onPulls[i].runs) < sure) {
			found = append(found, Publisher{t.spot(sign.What), sure})
		}
	}
	return found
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
