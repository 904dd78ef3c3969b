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
		return actions.No // but for the allowance to skip pull requests
	case e.Remote.AsQueue && p.Bypass != "":
		if p.Bypass == "never" || p.Bypass == "pull_requests_only" && !button {
			return actions.No
		}
		return actions.Yes
	}
	return e.among(p.Actors, button)
}

// among says whether the queue is one of some actors. The list is nil where the token may not see it.
func (e *exam) among(actors []github.BypassActor, button bool) actions.Answer {
	if e.Identity == GitHubToken {
		return actions.No
	} else if actors == nil {
		return actions.Maybe
	}
	found := actions.No
	id, err := strconv.ParseInt(e.input("app-id"), 10, 64)
	for _, actor := range actors {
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
		e.problem(describe(p), "%s", cause).fix("%s", fix)
	case actions.Maybe:
		e.warn(describe(p), "%s This token cannot see whether the queue has a bypass.", cause).
			fix("%s With a bypass in place, GitHub refuses nothing.", fix)
	}
}

func (e *exam) grantBypass(p github.Protection) string {
	switch {
	case e.Identity == GitHubToken:
		return "run the queue as an App and give that a bypass, which GITHUB_TOKEN cannot have"
	case p.ID == 0:
		return "add the queue's account to \"Allow specified actors to bypass required pull requests\""
	}
	return "add the queue's account to the ruleset's bypass list, set to \"Always allow\""
}

// signs reports whether GitHub can verify the queue's commits. The key must be on an account, and a bot's has none.
func (b *baseExam) signs() bool {
	return b.Identity == OtherToken && b.Runner != nil && b.Runner.With["signing-key"] != ""
}

// landingRules finds what would refuse a trial that has passed.
func (b *baseExam) landingRules() {
	if b.byButton() && b.Remote != nil && !b.allowedBy(b.Remote.Methods) {
		b.problem(b.ConfigName, "`landing: api` presses the merge button, for which the repository does not allow "+
			"`method: %s`.", b.Method).fix("Set `method` to one of %s, or allow it under Settings, General, "+
			"Pull Requests.", listed(b.Remote.Methods))
	}
	for _, p := range b.Protections {
		b.unreadRules(p)
		if p.Locked || p.Blocked && b.Remote.AsQueue || p.Pushers != nil && b.among(p.Pushers, false) == actions.No {
			b.problem(describe(p), "It does not let the queue push to %s.", b.Branch).
				fix("Unlock the branch, or add the queue's App or account to " +
					`"Restrict who can push to matching branches". GITHUB_TOKEN cannot be added.`)
		}
		for _, rule := range p.Rules {
			bypass := b.bypass(p, b.byButton())
			if rule.Type == "pull_request" && p.ID == 0 && bypass != actions.Yes {
				bypass = b.among(p.Skippers, false)
				b.hiddenLastPush(p, rule, bypass)
			}
			if cause, fix := b.refusesLanding(p, rule); cause != "" {
				b.refuses(p, bypass, cause, fix)
			}
			if !b.byButton() {
				b.mayRefusePush(p, rule, bypass)
			}
		}
	}
}

// unreadRules says what the token cannot see of classic protection, where that may stop a landing.
func (b *baseExam) unreadRules(p github.Protection) {
	const ask = "Run `submit-queue doctor` with the token of an admin that may read the repository's administration."
	switch {
	case p.Unread:
		b.warn(describe(p), "This token cannot read its rules, but for the required checks.").fix(ask)
	case p.MayRequirePull && !b.byButton():
		b.warn(describe(p), "It requires no approvals, and this token cannot see whether it requires a pull request. "+
			"If it does, GitHub would refuse to fast-forward %s.", b.Branch).
			fix("%s If a pull request is required, set `landing: api`.", ask)
	}
}

// hiddenLastPush finds a rule of classic protection that GitHub shows the queue in no way, and would not hold it to.
func (b *baseExam) hiddenLastPush(p github.Protection, rule github.Rule, bypass actions.Answer) {
	if rule.Parameters.LastPush && rule.Parameters.Approvals == 0 && bypass != actions.No {
		b.add(bypass == actions.Yes, describe(p), "It requires an approval of the last push, but no number of "+
			"approvals. GitHub does not show the queue such a rule, so a bypass lifts it.").
			fix("Set the number of approvals to 1, which asks for nothing more.")
	}
}

func (b *baseExam) byButton() bool { return b.Landing == queue.API }

// allowedBy reports whether a list of merge methods has the queue's. An empty one restricts nothing.
func (b *baseExam) allowedBy(m []queue.Method) bool {
	return len(m) == 0 || slices.Contains(m, b.Method)
}

func (b *baseExam) refusesLanding(p github.Protection, rule github.Rule) (cause, fix string) {
	switch base, button, params := string(b.Branch), b.byButton(), rule.Parameters; {
	case rule.Type == "pull_request" && !button:
		return "It requires a pull request, so GitHub would refuse to fast-forward " + base + ".",
			"Set `landing: api`, or " + b.grantBypass(p) + "."
	case rule.Type == "pull_request" && !b.allowedBy(params.Methods):
		return "It does not allow `method: " + string(b.Method) + "`.",
			"Set `method` to one of " + listed(params.Methods) + "."
	case rule.Type == "update":
		return "It restricts updates of " + base + ", so GitHub would refuse every landing.",
			`Turn off "Restrict updates", or ` + b.grantBypass(p) + "."
	case rule.Type == "merge_queue":
		return "It lets only GitHub's own merge queue move " + base + ".", `Turn off "Require merge queue".`
	case rule.Type == "required_linear_history" && b.Method == queue.Merge:
		return "It requires a linear history of " + base + ", and `method: merge` makes merge commits.",
			"Set `method: squash` or `method: rebase`."
	case rule.Type == "required_signatures" && button && b.Method == queue.Rebase:
		return "It requires signed commits on " + base + ", and GitHub does not sign a rebase.",
			"Set `method: squash` or `method: merge`."
	case rule.Type == "required_signatures" && !button && !b.signs():
		return "It requires signed commits on " + base + ", and the queue has no key that GitHub could verify.",
			"Set `landing: api`, where GitHub signs. " +
				"Or give the Action a user account's `token`, and a `signing-key` of that account."
	case rule.Type == "required_status_checks" && button && params.Strict:
		return "It requires branches to be up to date, " +
				"so the merge button refuses every pull request that is behind " + base + ".",
			`Turn off "Require branches to be up to date before merging": the trial tests that very combination.`
	}
	return "", ""
}

// mayRefusePush warns of a rule that a fast-forward may or may not meet.
func (b *baseExam) mayRefusePush(p github.Protection, rule github.Rule, bypass actions.Answer) {
	fromActions := func(c github.RequiredCheck) bool { return c.App == queue.ActionsApp }
	if b.Identity == GitHubToken && slices.ContainsFunc(rule.Parameters.Checks, fromActions) {
		b.warn(describe(p), "It takes checks only from GitHub Actions. Jobs of a dispatched run may not count, "+
			"so the queue copies their results as statuses, and whether those count is unconfirmed.").
			fix("If a landing is refused, set the checks' source to \"Any source\", or set `landing: api`.")
	}
	wantsResults := []string{"required_deployments", "workflows", "code_scanning"}
	if bypass != actions.Yes && slices.Contains(wantsResults, rule.Type) {
		b.warn(describe(p), "Its `%s` rule asks for results that a trial is unlikely to have, so GitHub may refuse to "+
			"fast-forward %s.", rule.Type, b.Branch).fix("Set `landing: api`, or %s.", b.grantBypass(p))
	}
}

// borsStatus finds rules that still want bors's status. The base's commits carry it, so it looks like a live check.
func (b *baseExam) borsStatus() {
	for _, p := range b.Protections {
		for _, rule := range p.Rules {
			if slices.ContainsFunc(rule.Parameters.Checks, isBors) {
				b.problem(describe(p), "It requires the status `bors`, which nothing reports once bors is turned off.").
					fix("Require `submit-queue` in its place.")
			}
		}
	}
}

func isBors(check github.RequiredCheck) bool { return strings.EqualFold(check.Context, "bors") }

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
			cause := "It covers the trial branches, and " + strings.Join(reasons, ", and ") + "."
			b.refuses(p, b.bypass(p, false), cause, fix)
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
	sources := map[string]string{"starts_with": "^" + literal, "ends_with": literal + "$", "contains": literal,
		"regex": p.Pattern}
	matched, _ := regexp.MatchString(sources[p.Operator], name)
	return matched
}

// liftedRules names the rules that hold for no landing: a bypass lifts them, and the queue does not keep them itself.
func (b *baseExam) liftedRules() {
	for _, p := range b.Protections {
		bypass := b.bypass(p, b.byButton())
		var lifted []string
		for _, rule := range p.Rules {
			name := rule.Type
			if name == "pull_request" { // the one part of it that the queue can break
				name = "allowed_merge_methods"
			}
			if !b.enforces(rule) && !slices.Contains(lifted, name) {
				lifted = append(lifted, name)
			}
		}
		if bypass == actions.No || lifted == nil {
			continue
		}
		who := "The queue's bypass lifts"
		if bypass == actions.Maybe {
			who = "If the queue has a bypass, which this token cannot see, that lifts"
		}
		b.warn(describe(p), "%s rules that the queue does not enforce on %s: %s.", who, b.Branch, quoted(lifted)).
			fix("If a landing must meet one, move it to a ruleset that the queue does not bypass.")
	}
}

// enforces reports whether a landing meets a rule even with a bypass. It may break any of an unknown type.
func (b *baseExam) enforces(rule github.Rule) bool {
	switch rule.Type {
	case "pull_request":
		return b.allowedBy(rule.Parameters.Methods)
	case "required_status_checks", "creation", "deletion", "non_fast_forward", "branch_name_pattern":
		return true // the queue waits for checks, and only moves a base forward
	case "required_linear_history":
		return b.Method != queue.Merge
	case "required_signatures": // a merge brings the author's own commits
		return b.byButton() && b.Method == queue.Squash || !b.byButton() && b.Method != queue.Merge && b.signs()
	}
	return false
}
