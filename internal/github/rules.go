package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Rules adds the branch's rulesets and classic required checks to rules. Both systems can apply at once.
func (c *Client) Rules(ctx context.Context, branch queue.Branch, rules queue.Rules) (queue.Rules, error) {
	require := func(name string, app int64) {
		if check := (queue.Requirement{Name: name, App: max(app, 0)}); !slices.Contains(rules.Checks, check) {
			rules.Checks = append(rules.Checks, check)
		}
	}
	escaped := url.PathEscape(string(branch))
	// go-github's own type for rules fails on any kind of rule that it has not heard of.
	active, more, err := list[rulesetRule](ctx, c, "read the rules of "+string(branch), "contents: read", c.path("rules/branches/%s?per_page=100", escaped), maxPages)
	if err != nil && !lacksRules(err) {
		return rules, err
	} else if more {
		return rules, tooMany("rules")
	}
	for _, rule := range active {
		rule.addTo(&rules)
		for _, check := range rule.Parameters.Checks {
			require(check.Context, check.App)
		}
	}
	var classic classicBranch
	if _, err := c.get(ctx, "read the protection of "+string(branch), "contents: read", c.path("branches/%s", escaped), &classic); err != nil {
		return rules, err
	}
	if required := classic.Protection.Required; required.Enforcement != "off" {
		for _, check := range required.Checks {
			require(check.Context, check.App)
		}
		if len(required.Checks) == 0 {
			for _, name := range required.Contexts {
				require(name, 0)
			}
		}
	}
	return rules, nil
}

// Unsigned reports whether a commit carries no signature at all, valid or not.
func (c *Client) Unsigned(ctx context.Context, sha queue.SHA) (bool, error) {
	var commit struct{ Verification struct{ Reason string } }
	_, err := c.get(ctx, "read a commit's signature", "contents: read", c.path("git/commits/%s", sha), &commit)
	return commit.Verification.Reason == "unsigned", err
}

// lacksRules recognises a private repository on the free plan, and a server older than rulesets.
func lacksRules(err error) bool {
	return Refused(err, http.StatusNotFound) || Refused(err, http.StatusForbidden) && mentions(err, "upgrade to github")
}

type classicBranch struct {
	Protection struct {
		Required struct {
			Enforcement string `json:"enforcement_level"`
			Contexts    []string
			Checks      []struct {
				Context string
				App     int64 `json:"app_id"`
			}
		} `json:"required_status_checks"`
	}
}

type rulesetRule struct {
	Type       string
	Parameters struct {
		Approvals       int  `json:"required_approving_review_count"`
		CodeOwners      bool `json:"require_code_owner_review"`
		LastPush        bool `json:"require_last_push_approval"`
		ResolvedThreads bool `json:"required_review_thread_resolution"`
		Checks          []struct {
			Context string
			App     int64 `json:"integration_id"`
		} `json:"required_status_checks"`
	}
}

func (r rulesetRule) addTo(rules *queue.Rules) {
	switch p := r.Parameters; r.Type {
	case "pull_request":
		rules.PullRequest = true
		rules.Approvals = max(rules.Approvals, p.Approvals)
		rules.CodeOwners = rules.CodeOwners || p.CodeOwners
		rules.LastPushApproval = rules.LastPushApproval || p.LastPush
		rules.ResolvedThreads = rules.ResolvedThreads || p.ResolvedThreads
	case "required_linear_history":
		rules.LinearHistory = true
	case "required_signatures":
		rules.Signatures = true
	}
}
