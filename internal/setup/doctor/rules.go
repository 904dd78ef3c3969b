package doctor

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// actionsApp is the id of the App behind workflow jobs and GITHUB_TOKEN.
const actionsApp = 15368

func describe(p github.Protection) string {
	switch {
	case p.ID == 0:
		return fmt.Sprintf("the branch protection rule %q", p.Name)
	case p.Name == "":
		return fmt.Sprintf("ruleset %d", p.ID)
	}
	return fmt.Sprintf("the ruleset %q", p.Name)
}

// bypass says whether the queue is free of a ruleset, in a push or else at the merge button.
func (e *exam) bypass(p github.Protection, button bool) actions.Answer {
	switch {
	case e.Identity == GitHubToken, p.ID == 0 && e.Identity == App:
		return actions.No // but for the allowance to skip pull requests, which only an admin can read
	case e.Remote.AsQueue && p.Bypass != "":
		if p.Bypass == "never" || p.Bypass == "pull_requests_only" && !button {
			return actions.No
		}
		return actions.Yes
	case p.Actors == nil:
		return actions.Maybe
	}
	found := actions.No
	id, err := strconv.ParseInt(e.input("app-id"), 10, 64)
	for _, actor := range p.Actors {
		switch app := actor.Type == "Integration"; {
		case actor.Mode == "pull_request" && !button:
		case e.Identity == App && app && actor.ID == id:
			return actions.Yes
		case e.Identity == OtherToken, app && err != nil:
			found = actions.Maybe
		}
	}
	return found
}

// refuses reports a rule that stands in the queue's way, unless the queue is free of it.
func (e *exam) refuses(p github.Protection, bypass actions.Answer, cause, fix string) {
	switch bypass {
	case actions.No:
		e.problem(describe(p), cause, fix)
	case actions.Maybe:
		e.warn(describe(p), cause+" This token cannot see whether the queue has a bypass.",
			fix+" With a bypass in place, GitHub refuses nothing.")
	}
}

func (e *exam) grantBypass(p github.Protection) string {
	switch {
	case e.Identity == GitHubToken:
		return "run the queue as an App (`submit-queue init --app --force`) and give that a bypass, which GITHUB_TOKEN cannot have"
	case p.ID == 0:
		return "add the queue's account to \"Allow specified actors to bypass required pull requests\""
	}
	return "add the queue's account to the ruleset's bypass list, set to \"Always allow\""
}

// signs reports whether GitHub can verify the queue's commits. It looks for the key on the committer's account, and a bot's holds none.
func (b *baseExam) signs() bool {
	return b.Identity == OtherToken && b.Runner != nil && b.Runner.With["signing-key"] != ""
}

// landingRules finds what would refuse a trial that has passed.
func (b *baseExam) landingRules() {
	button := b.Landing == queue.API
	if button && b.Remote != nil && b.Remote.Methods != nil && !slices.Contains(b.Remote.Methods, b.Method) {
		b.problem(b.ConfigName, fmt.Sprintf("`landing: api` presses the merge button, for which the repository does not allow `method: %s`.", b.Method),
			"Set `method` to one of "+listed(b.Remote.Methods)+", or allow it under Settings, General, Pull Requests.")
	}
	for _, p := range b.Protections {
		if p.Blocked && b.Remote.AsQueue {
			b.problem(describe(p), "It does not let the queue push to "+string(b.Branch)+".",
				"Unlock the branch, or add the queue's App or account to \"Restrict who can push to matching branches\". GITHUB_TOKEN cannot be added.")
		}
		for _, rule := range p.Rules {
			b.landingRule(p, rule, button)
		}
	}
}

func (b *baseExam) landingRule(p github.Protection, rule github.Rule, button bool) {
	bypass, base, params := b.bypass(p, button), string(b.Branch), rule.Parameters
	switch rule.Type {
	case "pull_request":
		if p.ID == 0 && b.Identity == App {
			bypass = actions.Maybe
		}
		if !button {
			b.refuses(p, bypass, "It requires a pull request, so GitHub would refuse to fast-forward "+base+".", "Set `landing: api`, or "+b.grantBypass(p)+".")
		} else if len(params.Methods) > 0 && !slices.Contains(params.Methods, b.Method) {
			b.refuses(p, bypass, fmt.Sprintf("It does not allow `method: %s`.", b.Method), "Set `method` to one of "+listed(params.Methods)+".")
		}
	case "update":
		b.refuses(p, bypass, "It restricts updates of "+base+", so GitHub would refuse every landing.", "Turn off \"Restrict updates\", or "+b.grantBypass(p)+".")
	case "merge_queue":
		b.refuses(p, bypass, "It lets only GitHub's own merge queue move "+base+".", "Turn off \"Require merge queue\".")
	case "required_linear_history":
		if b.Method == queue.Merge {
			b.refuses(p, bypass, "It requires a linear history of "+base+", and `method: merge` makes merge commits.", "Set `method: squash` or `method: rebase`.")
		}
	case "required_signatures":
		b.signatures(p, bypass, button)
	case "required_status_checks":
		b.requiredChecks(p, bypass, params, button)
	case "required_deployments", "workflows", "code_scanning":
		if !button && bypass != actions.Yes {
			b.warn(describe(p), fmt.Sprintf("Its `%s` rule asks for results that a trial is unlikely to have, so GitHub may refuse to fast-forward %s.", rule.Type, base),
				"Set `landing: api`, or "+b.grantBypass(p)+".")
		}
	}
}

func (b *baseExam) signatures(p github.Protection, bypass actions.Answer, button bool) {
	cause := "It requires signed commits on " + string(b.Branch)
	switch {
	case button && b.Method == queue.Rebase:
		b.refuses(p, bypass, cause+", and GitHub does not sign a rebase.", "Set `method: squash` or `method: merge`.")
	case !button && !b.signs():
		b.refuses(p, bypass, cause+", and the queue has no key that GitHub could verify.",
			"Set `landing: api`, where GitHub signs. Or give the Action a user account's `token`, and a `signing-key` of that account.")
	}
}

func (b *baseExam) requiredChecks(p github.Protection, bypass actions.Answer, params github.RuleParameters, button bool) {
	if button && params.Strict {
		b.refuses(p, bypass, "It requires branches to be up to date, so the merge button refuses every pull request that is behind "+string(b.Branch)+".",
			"Turn off \"Require branches to be up to date before merging\": the trial tests that very combination.")
	}
	if !button && b.Identity == GitHubToken && slices.ContainsFunc(params.Checks, func(c github.RequiredCheck) bool { return c.App == actionsApp }) {
		b.warn(describe(p), "It takes checks only from GitHub Actions. Jobs of a dispatched run may not count, so the queue copies their results as statuses, and whether those count is unconfirmed.",
			"If a landing is refused, set the checks' source to \"Any source\", or set `landing: api`.")
	}
}

// trialRules finds what would refuse to create or delete a trial branch.
func (b *baseExam) trialRules() {
	branch := string(stored.BranchName(b.Branch, 1))
	covering := slices.Clone(b.TrialRules)
	for _, p := range b.Protections {
		if matched, _ := doublestar.Match(p.Name, branch); p.ID == 0 && matched && strings.Contains(p.Name, "/") {
			covering = append(covering, p)
		}
	}
	for _, p := range covering {
		fix := "Add `submit-queue/**/*` to the branches that the ruleset excludes."
		if p.ID == 0 {
			fix = "Narrow the rule's pattern, so that it leaves out the branches under `submit-queue/`."
		}
		var reasons []string
		for _, rule := range p.Rules {
			if reason := b.refusesTrial(rule, branch); reason != "" {
				reasons = append(reasons, reason)
			}
		}
		if reasons != nil {
			b.refuses(p, b.bypass(p, false), "It covers the trial branches, and "+strings.Join(reasons, ", and ")+".", fix)
		}
	}
}

func (b *baseExam) refusesTrial(rule github.Rule, branch string) string {
	switch params := rule.Parameters; {
	case rule.Type == "creation":
		return "restricts their creation"
	case rule.Type == "deletion":
		return "restricts their deletion"
	case rule.Type == "required_status_checks" && !params.FreeCreation:
		return "requires checks to pass before one exists"
	case rule.Type == "required_linear_history" && b.Method == queue.Merge:
		return "refuses their merge commits"
	case rule.Type == "required_signatures" && !b.signs():
		return "refuses their unsigned commits"
	case rule.Type == "branch_name_pattern" && fits(params, branch) == params.Negate:
		return "refuses their names"
	}
	return ""
}

func fits(p github.RuleParameters, name string) bool {
	literal := regexp.QuoteMeta(p.Pattern)
	source := map[string]string{"starts_with": "^" + literal, "ends_with": literal + "$", "contains": literal, "regex": p.Pattern}[p.Operator]
	matched, _ := regexp.MatchString(source, name)
	return matched
}
