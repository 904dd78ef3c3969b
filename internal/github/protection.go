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
	ID      int64  // 0 for classic protection
	Name    string // of classic protection, its branch pattern
	Rules   []Rule
	Bypass  string        // of this token: always, exempt, pull_requests_only, never, or empty where GitHub does not say
	Actors  []BypassActor // nil where the token may not see them
	Blocked bool          // classic protection does not let this token push
}

// BypassActor is someone to whom a ruleset does not apply.
type BypassActor struct {
	ID   int64  `json:"actor_id"`
	Type string `json:"actor_type"`
	Mode string `json:"bypass_mode"`
}

// Rule is one rule. Classic protection's are given the types of their equals in a ruleset.
type Rule struct {
	Type       string
	Ruleset    int64 `json:"ruleset_id"`
	Parameters RuleParameters
}

// RuleParameters holds the parameters of every type of rule that bears on the queue.
type RuleParameters struct {
	Checks       []RequiredCheck `json:"required_status_checks"`
	Strict       bool            `json:"strict_required_status_checks_policy"`
	FreeCreation bool            `json:"do_not_enforce_on_create"`
	Methods      []queue.Method  `json:"allowed_merge_methods"`
	Operator     string
	Pattern      string
	Negate       bool
}

// RequiredCheck is a check that a rule asks for, from one App if App is positive.
type RequiredCheck struct {
	Context string
	App     int64 `json:"integration_id"`
}

// Rulesets reads the active rulesets that cover a branch, which need not exist.
func (c *Client) Rulesets(ctx context.Context, branch queue.Branch) ([]Protection, error) {
	rules, _, err := list[Rule](ctx, c, "read the rules of "+string(branch), "contents: read",
		c.path("rules/branches/%s?per_page=100", url.PathEscape(string(branch))), maxPages)
	if err != nil && !lacksRules(err) {
		return nil, err
	}
	var all []Protection
	for _, rule := range rules {
		i := slices.IndexFunc(all, func(p Protection) bool { return p.ID == rule.Ruleset })
		if i < 0 {
			var ruleset struct {
				Name   string
				Bypass string        `json:"current_user_can_bypass"`
				Actors []BypassActor `json:"bypass_actors"`
			}
			_, err := c.get(ctx, "read a ruleset", "contents: read", c.path("rulesets/%d", rule.Ruleset), &ruleset)
			if err != nil && !queue.Refused(err, http.StatusForbidden, http.StatusNotFound) {
				return nil, err
			}
			i, all = len(all), append(all, Protection{ID: rule.Ruleset, Name: ruleset.Name, Bypass: ruleset.Bypass, Actors: ruleset.Actors})
		}
		all[i].Rules = append(all[i].Rules, rule)
	}
	return all, nil
}

const classicQuery = `query Classic($owner: String!, $name: String!, $ref: String!) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) {
    ref(qualifiedName: $ref) {
      refUpdateRule { pattern allowsDeletions requiredApprovingReviewCount requiresLinearHistory requiresSignatures viewerCanPush }
    }
  }
}`

// Protections reads the rulesets of a branch, and as much of its classic protection as GitHub shows to others than admins.
func (c *Client) Protections(ctx context.Context, branch queue.Branch) ([]Protection, error) {
	all, err := c.Rulesets(ctx, branch)
	if err != nil {
		return nil, err
	}
	var data struct {
		Repository struct {
			Ref struct {
				RefUpdateRule *struct {
					Pattern                                                                   string
					RequiredApprovingReviewCount                                              *int
					AllowsDeletions, RequiresLinearHistory, RequiresSignatures, ViewerCanPush bool
				}
			}
		}
	}
	err = c.query(ctx, "read the protection of "+string(branch), classicQuery, variables{"ref": "refs/heads/" + branch}, &data)
	rule := data.Repository.Ref.RefUpdateRule
	if err != nil || rule == nil {
		return all, err
	}
	classic := Protection{Name: rule.Pattern, Blocked: !rule.ViewerCanPush}
	add := func(has bool, r Rule) {
		if has {
			classic.Rules = append(classic.Rules, r)
		}
	}
	add(rule.RequiredApprovingReviewCount != nil, Rule{Type: "pull_request"})
	add(rule.RequiresLinearHistory, Rule{Type: "required_linear_history"})
	add(rule.RequiresSignatures, Rule{Type: "required_signatures"})
	add(!rule.AllowsDeletions, Rule{Type: "deletion"})
	checks, err := c.classicChecks(ctx, branch)
	add(len(checks) > 0, Rule{Type: "required_status_checks", Parameters: RuleParameters{Checks: checks, FreeCreation: true}})
	return append(all, classic), err
}

func (c *Client) classicChecks(ctx context.Context, branch queue.Branch) (checks []RequiredCheck, err error) {
	var answer classicBranch
	_, err = c.get(ctx, "read the protection of "+string(branch), "contents: read", c.path("branches/%s", url.PathEscape(string(branch))), &answer)
	required := answer.Protection.Required
	if err != nil || required.Enforcement == "off" {
		return nil, err
	}
	for _, check := range required.Checks {
		checks = append(checks, RequiredCheck(check))
	}
	if len(checks) == 0 {
		for _, name := range required.Contexts {
			checks = append(checks, RequiredCheck{Context: name})
		}
	}
	return checks, nil
}
