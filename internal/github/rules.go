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
	if classic.Protection.Enabled && rules.ClassicUnseen {
		return c.addExemptRules(ctx, branch, rules)
	}
	return rules, nil
}

// addExemptRules adds the review rules of a classic protection that GraphQL hides from those whom it exempts.
func (c *Client) addExemptRules(ctx context.Context, branch queue.Branch, rules queue.Rules) (queue.Rules, error) {
	var protection struct {
		Reviews struct {
			Approvals  int  `json:"required_approving_review_count"`
			CodeOwners bool `json:"require_code_owner_reviews"`
			LastPush   bool `json:"require_last_push_approval"`
		} `json:"required_pull_request_reviews"`
		Threads struct{ Enabled bool } `json:"required_conversation_resolution"`
	}
	path := c.path("branches/%s/protection", url.PathEscape(string(branch)))
	_, err := c.get(ctx, "read the protection of "+string(branch), "administration: read", path, &protection)
	if hidden(err) { // GitHub's review decision still covers the reviews, but nothing would cover conversations
		protection.Threads.Enabled, err = true, nil
	}
	rules.Approvals = max(rules.Approvals, protection.Reviews.Approvals)
	rules.CodeOwners = rules.CodeOwners || protection.Reviews.CodeOwners
	rules.LastPushApproval = rules.LastPushApproval || protection.Reviews.LastPush
	rules.ResolvedThreads = rules.ResolvedThreads || protection.Threads.Enabled
	return rules, err
}

// Unsigned reports whether a commit carries no signature at all, valid or not.
func (c *Client) Unsigned(ctx context.Context, sha queue.SHA) (bool, error) {
	var commit struct{ Verification struct{ Reason string } }
	_, err := c.get(ctx, "read a commit's signature", "contents: read", c.path("git/commits/%s", sha), &commit)
	return commit.Verification.Reason == "unsigned", err
}

// lacksRules recognises a private repository on the free plan, and a server older than rulesets.
func lacksRules(err error) bool {
	return queue.Refused(err, http.StatusNotFound) || queue.Refused(err, http.StatusForbidden) && mentions(err, "upgrade to github")
}

type classicBranch struct {
	Protection struct {
		Enabled  bool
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
	Ruleset    queue.RulesetID `json:"ruleset_id"`
	Parameters struct {
		Approvals       int                `json:"required_approving_review_count"`
		CodeOwners      bool               `json:"require_code_owner_review"`
		LastPush        bool               `json:"require_last_push_approval"`
		ResolvedThreads bool               `json:"required_review_thread_resolution"`
		Reviewers       []requiredReviewer `json:"required_reviewers"`
		Checks          []struct {
			Context string
			App     int64 `json:"integration_id"`
		} `json:"required_status_checks"`
	}
}

type requiredReviewer struct {
	Patterns  []string `json:"file_patterns"`
	Approvals int      `json:"minimum_approvals"`
	Reviewer  struct {
		ID   int64
		Type string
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

func (r rulesetRule) addTo(rules *queue.Rules) {
	if !slices.Contains(rules.Rulesets, r.Ruleset) {
		rules.Rulesets = append(rules.Rulesets, r.Ruleset)
	}
	switch p := r.Parameters; r.Type {
	case "pull_request":
		rules.PullRequest = true
		rules.Approvals = max(rules.Approvals, p.Approvals)
		rules.CodeOwners = rules.CodeOwners || p.CodeOwners
		rules.LastPushApproval = rules.LastPushApproval || p.LastPush
		rules.ResolvedThreads = rules.ResolvedThreads || p.ResolvedThreads
		for _, reviewer := range p.Reviewers {
			reviewer.addTo(rules)
		}
	case "required_linear_history":
		rules.LinearHistory = true
	case "required_signatures":
		rules.Signatures = true
	}
}
