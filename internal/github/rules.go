package github

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Protection is one ruleset, or classic protection, as it applies to one branch.
type Protection struct {
	ID      queue.RulesetID `json:"-"` // 0 for classic protection
	Name    string          // of classic protection, its branch pattern
	Rules   []Rule          `json:"-"`
	Blocked bool            `json:"-"` // classic protection does not let this token push
	// Bypass is this token's: always, exempt, pull_requests_only, never, or empty where GitHub does not say.
	Bypass string        `json:"current_user_can_bypass"`
	Actors []BypassActor `json:"bypass_actors"` // nil where the token may not see them
}

// BypassActor is someone to whom a ruleset does not apply.
type BypassActor struct {
	ID   int64  `json:"actor_id"`
	Type string `json:"actor_type"`
	Mode string `json:"bypass_mode"`
}

// Rule is one rule. Classic protection's are given the types of their equals in a ruleset. go-github's own type will
// not do: it fails on any kind of rule that it has not heard of.
type Rule struct {
	Type       string
	Ruleset    queue.RulesetID `json:"ruleset_id"`
	Parameters RuleParameters
}

// RuleParameters holds the parameters of every type of rule that bears on the queue.
type RuleParameters struct {
	Checks          []RequiredCheck    `json:"required_status_checks"`
	Strict          bool               `json:"strict_required_status_checks_policy"`
	FreeCreation    bool               `json:"do_not_enforce_on_create"`
	Methods         []queue.Method     `json:"allowed_merge_methods"`
	Approvals       int                `json:"required_approving_review_count"`
	CodeOwners      bool               `json:"require_code_owner_review"`
	LastPush        bool               `json:"require_last_push_approval"`
	ResolvedThreads bool               `json:"required_review_thread_resolution"`
	Reviewers       []requiredReviewer `json:"required_reviewers"`
	Operator        string
	Pattern         string
	Negate          bool
}

// RequiredCheck is a check that a rule asks for, from one App if App is positive.
type RequiredCheck struct {
	Context string
	App     int64 `json:"integration_id"`
}

// Requirement is the check as the queue judges it. GitHub spells "any source" as null or as -1.
func (c RequiredCheck) Requirement() queue.Requirement {
	return queue.Requirement{Name: c.Context, App: max(c.App, 0)}
}

type requiredReviewer struct {
	Patterns  []string `json:"file_patterns"`
	Approvals int      `json:"minimum_approvals"`
	Reviewer  struct {
		ID   int64
		Type string
	}
}

// Rules adds the branch's rulesets and classic required checks to rules. Both systems can apply at once.
func (c *Client) Rules(ctx context.Context, branch queue.Branch, rules queue.Rules) (queue.Rules, error) {
	active, err := c.activeRules(ctx, branch)
	if err != nil {
		return rules, err
	}
	checks, protected, err := c.classicChecks(ctx, branch)
	for _, rule := range append(active, checks) {
		rule.addTo(&rules)
	}
	if err != nil || !protected || !rules.ClassicUnseen {
		return rules, err
	}
	classic, err := c.exemptRule(ctx, branch)
	if queue.Refused(err, hidden...) { // GitHub's review decision covers the reviews, but not conversations
		classic.RequiresConversationResolution, err = true, nil
	}
	classic.RequiresSignatures = false // that rule cannot refuse an exempt token's push
	classic.addTo(&rules)
	return rules, err
}

func (r Rule) addTo(rules *queue.Rules) {
	if r.Ruleset != 0 && !slices.Contains(rules.Rulesets, r.Ruleset) {
		rules.Rulesets = append(rules.Rulesets, r.Ruleset)
	}
	for _, check := range r.Parameters.Checks {
		if !slices.Contains(rules.Checks, check.Requirement()) {
			rules.Checks = append(rules.Checks, check.Requirement())
		}
		if check.App > 0 {
			rules.Pins = append(rules.Pins, queue.Pin{Check: check.Requirement(), Ruleset: r.Ruleset})
		}
	}
	switch p := r.Parameters; r.Type {
	case "pull_request":
		rules.Approvals = max(rules.Approvals, p.Approvals)
		rules.CodeOwners = rules.CodeOwners || p.CodeOwners
		rules.LastPushApproval = rules.LastPushApproval || p.LastPush
		rules.ResolvedThreads = rules.ResolvedThreads || p.ResolvedThreads
		for _, reviewer := range p.Reviewers {
			reviewer.addTo(rules)
		}
	case "required_signatures":
		rules.Signatures = true
	}
}

func (r requiredReviewer) addTo(rules *queue.Rules) {
	required := queue.RequiredReviewer{Approvals: r.Approvals, Patterns: r.Patterns}
	if r.Reviewer.Type == "Team" {
		required.Team = queue.TeamID(r.Reviewer.ID)
	}
	if r.Approvals > 0 { // with none, the team is only asked to look
		rules.Reviewers = append(rules.Reviewers, required)
	}
}

// activeRules reads the rules of the active rulesets that cover a branch, which need not exist.
func (c *Client) activeRules(ctx context.Context, branch queue.Branch) ([]Rule, error) {
	path := c.path("rules/branches/%s?per_page=100", url.PathEscape(string(branch)))
	rules, more, err := list[Rule](ctx, c, "read the rules of "+string(branch), "contents: read", path, maxPages)
	switch {
	case more:
		return nil, tooMany("rules")
	case queue.Refused(err, http.StatusForbidden) && mentions(err, "upgrade to github"):
		return nil, nil // a private repository on the free plan
	}
	return rules, except(err, http.StatusNotFound) // a server older than rulesets
}

// ruleset reads a ruleset's name and who can bypass it, as far as the token may see them.
func (c *Client) ruleset(ctx context.Context, id queue.RulesetID) (Protection, error) {
	ruleset := Protection{ID: id}
	err := c.get(ctx, "read a ruleset", "contents: read", c.path("rulesets/%d", id), &ruleset)
	return ruleset, except(err, hidden...)
}

// BoundBy reports whether GitHub says that the token can bypass none of some rulesets.
func (c *Client) BoundBy(ctx context.Context, rulesets []queue.RulesetID) (bool, error) {
	for _, id := range rulesets {
		if ruleset, err := c.ruleset(ctx, id); err != nil || ruleset.Bypass != "never" {
			return false, err
		}
	}
	return true, nil
}

// Bypasses reports whether GitHub says that the token can push past a ruleset.
func (c *Client) Bypasses(ctx context.Context, id queue.RulesetID) (bool, error) {
	ruleset, err := c.ruleset(ctx, id)
	return ruleset.Bypass == "always" || ruleset.Bypass == "exempt", err
}

// Rulesets reads the active rulesets that cover a branch, which need not exist.
func (c *Client) Rulesets(ctx context.Context, branch queue.Branch) (all []Protection, err error) {
	rules, err := c.activeRules(ctx, branch)
	for _, rule := range rules {
		i := slices.IndexFunc(all, func(p Protection) bool { return p.ID == rule.Ruleset })
		if i < 0 {
			ruleset, err := c.ruleset(ctx, rule.Ruleset)
			if err != nil {
				return nil, err
			}
			i, all = len(all), append(all, ruleset)
		}
		all[i].Rules = append(all[i].Rules, rule)
	}
	return all, err
}

// classicRule is classic protection but for its checks, as GraphQL's refUpdateRule has it.
type classicRule struct {
	Pattern                                                  string
	RequiredApprovingReviewCount                             *int // nil if it requires no pull request
	RequiresCodeOwnerReviews, RequiresConversationResolution bool
	RequiresLinearHistory, RequiresSignatures                bool
	AllowsDeletions, ViewerCanPush                           bool
	lastPush                                                 bool // only REST shows it
}

func (r classicRule) addTo(rules *queue.Rules) {
	reviews := RuleParameters{Approvals: *cmp.Or(r.RequiredApprovingReviewCount, new(0)), LastPush: r.lastPush,
		CodeOwners: r.RequiresCodeOwnerReviews, ResolvedThreads: r.RequiresConversationResolution}
	Rule{Type: "pull_request", Parameters: reviews}.addTo(rules)
	rules.Signatures = rules.Signatures || r.RequiresSignatures
}

// classicChecks reads the checks that classic protection requires, and whether there is any classic protection.
// Every reader is shown both.
func (c *Client) classicChecks(ctx context.Context, branch queue.Branch) (rule Rule, protected bool, err error) {
	var answer struct {
		Protection struct {
			Enabled  bool
			Required struct {
				Enforcement string `json:"enforcement_level"`
				Contexts    []string
				Checks      []gh.RequiredStatusCheck
			} `json:"required_status_checks"`
		}
	}
	err = c.get(ctx, "read the protection of "+string(branch), "contents: read", c.branchPath(branch), &answer)
	required := answer.Protection.Required
	checks := queue.Map(required.Checks, func(c gh.RequiredStatusCheck) RequiredCheck {
		return RequiredCheck{c.Context, c.GetAppID()}
	})
	if len(checks) == 0 {
		checks = queue.Map(required.Contexts, func(name string) RequiredCheck { return RequiredCheck{Context: name} })
	}
	if required.Enforcement != "off" {
		rule = Rule{Type: "required_status_checks", Parameters: RuleParameters{Checks: checks, FreeCreation: true}}
	}
	return rule, answer.Protection.Enabled, err
}

// exemptRule reads a classic protection that GraphQL hides from those whom it exempts.
func (c *Client) exemptRule(ctx context.Context, branch queue.Branch) (classicRule, error) {
	var p struct {
		Reviews    *gh.PullRequestReviewsEnforcement `json:"required_pull_request_reviews"`
		Threads    struct{ Enabled bool }            `json:"required_conversation_resolution"`
		Linear     struct{ Enabled bool }            `json:"required_linear_history"`
		Signatures struct{ Enabled bool }            `json:"required_signatures"`
		Deletions  struct{ Enabled bool }            `json:"allow_deletions"`
	}
	path := c.branchPath(branch) + "/protection"
	err := c.get(ctx, "read the protection of "+string(branch), "administration: read", path, &p)
	rule := classicRule{Pattern: string(branch), ViewerCanPush: true, AllowsDeletions: p.Deletions.Enabled,
		RequiresConversationResolution: p.Threads.Enabled, RequiresLinearHistory: p.Linear.Enabled,
		RequiresSignatures: p.Signatures.Enabled}
	if reviews := p.Reviews; reviews != nil {
		rule.RequiredApprovingReviewCount = &reviews.RequiredApprovingReviewCount
		rule.RequiresCodeOwnerReviews, rule.lastPush = reviews.RequireCodeOwnerReviews, reviews.RequireLastPushApproval
	}
	return rule, err
}

var classicQuery = operation("Classic", "$ref: String!", `ref(qualifiedName: $ref) { refUpdateRule {
      pattern allowsDeletions requiredApprovingReviewCount requiresLinearHistory requiresSignatures viewerCanPush
    } }`)

// Protections reads the rulesets of a branch, and as much of its classic protection as GitHub shows the token.
func (c *Client) Protections(ctx context.Context, branch queue.Branch) ([]Protection, error) {
	all, err := c.Rulesets(ctx, branch)
	if err != nil {
		return nil, err
	}
	checks, protected, err := c.classicChecks(ctx, branch)
	if !protected {
		return all, except(err, http.StatusNotFound) // an empty repository has no branch yet
	}
	doing := "read the protection of " + string(branch)
	repo, err := query[struct{ Ref refNode }](ctx, c, doing, classicQuery, variables{"ref": branch.Ref()})
	if err != nil {
		return nil, err
	} else if rule := repo.Ref.RefUpdateRule; rule != nil {
		return append(all, rule.protection(checks, "")), nil
	}
	rule, err := c.exemptRule(ctx, branch)
	return append(all, rule.protection(checks, "exempt")), except(err, hidden...)
}

func (r classicRule) protection(checks Rule, bypass string) Protection {
	p := Protection{Name: r.Pattern, Blocked: !r.ViewerCanPush, Bypass: bypass}
	add := func(has bool, rule Rule) {
		if has {
			p.Rules = append(p.Rules, rule)
		}
	}
	add(r.RequiredApprovingReviewCount != nil, Rule{Type: "pull_request"})
	add(r.RequiresLinearHistory, Rule{Type: "required_linear_history"})
	add(r.RequiresSignatures, Rule{Type: "required_signatures"})
	add(!r.AllowsDeletions, Rule{Type: "deletion"})
	add(len(checks.Parameters.Checks) > 0, checks)
	return p
}
