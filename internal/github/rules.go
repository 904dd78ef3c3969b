package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Protection is one ruleset, or classic protection, as it applies to one branch.
type Protection struct {
	ID      queue.RulesetID `json:"-"` // 0 for classic protection
	Name    string          // of classic protection, its branch pattern
	Rules   []Rule          `json:"-"`
	Classic `json:"-"`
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
	DismissStale    bool               `json:"dismiss_stale_reviews_on_push"`
	LastPush        bool               `json:"require_last_push_approval"`
	ResolvedThreads bool               `json:"required_review_thread_resolution"`
	Reviewers       []requiredReviewer `json:"required_reviewers"`
	Operator        string
	Pattern         string
	Negate          bool

	QueueMethod    string `json:"merge_method"`
	Grouping       string `json:"grouping_strategy"`
	MaxToBuild     int    `json:"max_entries_to_build"`
	MinToMerge     int    `json:"min_entries_to_merge"`
	MaxToMerge     int    `json:"max_entries_to_merge"`
	WaitMinutes    int    `json:"min_entries_to_merge_wait_minutes"`
	TimeoutMinutes int    `json:"check_response_timeout_minutes"`
}

// MergeQueue gives the settings of GitHub's own merge queue, if this is the rule that requires it.
func (r Rule) MergeQueue() (queue.MergeQueue, bool) {
	p := r.Parameters
	return queue.MergeQueue{Method: p.QueueMethod, Grouping: p.Grouping, MaxToBuild: p.MaxToBuild,
		MinToMerge: p.MinToMerge, MaxToMerge: p.MaxToMerge, WaitMinutes: p.WaitMinutes,
		TimeoutMinutes: p.TimeoutMinutes}, r.Type == "merge_queue"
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
	classic, err := c.classicSettings(ctx, branch)
	if queue.Refused(err, hidden...) { // GitHub's review decision covers neither conversations nor all code owners
		rules.ResolvedThreads, rules.ReviewsUnread, rules.ClassicReviews = true, true, true
		return rules, nil
	}
	Rule{Type: "pull_request", Parameters: classic.reviews()}.addTo(&rules)
	rules.Signatures = rules.Signatures || classic.Signatures.Enabled && classic.Admins.Enabled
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
		if p.CodeOwners {
			rules.CodeOwners, rules.CodeOwnersFrom = true, r.among(rules.CodeOwnersFrom)
		}
		if p.LastPush {
			rules.LastPushApproval, rules.LastPushFrom = true, r.among(rules.LastPushFrom)
		}
		rules.ResolvedThreads = rules.ResolvedThreads || p.ResolvedThreads
		for _, reviewer := range p.Reviewers {
			reviewer.addTo(rules)
		}
	case "required_signatures":
		rules.Signatures = true
	}
}

func (r Rule) among(o queue.Origin) queue.Origin {
	return queue.Origin{Counted: o.Counted || r.Parameters.Approvals > 0, Ruleset: o.Ruleset || r.Ruleset != 0}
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
