package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

type commitNode struct {
	OID           queue.SHA
	Message       string
	CommittedDate time.Time
	Tree          object
	Parents       connection[object]
	History       connection[commitNode]
}

func (n commitNode) commit() queue.Commit {
	commit := queue.Commit{SHA: n.OID, Tree: n.Tree.OID, Message: n.Message, At: n.CommittedDate}
	for _, parent := range n.Parents.Nodes {
		commit.Parents = append(commit.Parents, parent.OID)
	}
	return commit
}

type refNode struct {
	Name          string
	Target        commitNode
	RefUpdateRule *struct {
		RequiredApprovingReviewCount                             int
		RequiresCodeOwnerReviews, RequiresConversationResolution bool
		RequiresLinearHistory, RequiresSignatures                bool
	}
}

// Base is a base branch as it stands.
type Base struct {
	// Line is its recent first-parent history, the tip first. It is empty if the branch is gone.
	Line  []queue.Commit
	Pause *queue.Issue
	Rules queue.Rules // classic protection's, but for its checks
}

const baseQuery = `query Base($owner: String!, $name: String!, $ref: String!, $pause: [String!], $pausable: Boolean!) {
  rateLimit { cost }
  repository(owner: $owner, name: $name) {
    ref(qualifiedName: $ref) {
      refUpdateRule { requiredApprovingReviewCount requiresCodeOwnerReviews requiresConversationResolution requiresLinearHistory requiresSignatures }
      target { oid ... on Commit { history(first: 40) { nodes { oid message committedDate tree { oid } parents(first: 1) { nodes { oid } } } } } }
    }
    issues(labels: $pause, states: OPEN, first: 1) @include(if: $pausable) { nodes { number title url } }
  }
}`

// Base reads a branch, and the open issue that pauses it, if any.
func (c *Client) Base(ctx context.Context, branch queue.Branch, pause queue.Label) (Base, error) {
	var data struct {
		Repository struct {
			Ref    *refNode
			Issues connection[queue.Issue]
		}
	}
	vars := variables{"ref": "refs/heads/" + branch, "pause": []queue.Label{pause}, "pausable": pause != ""}
	if err := c.query(ctx, "read the branch "+string(branch), baseQuery, vars, &data); err != nil || data.Repository.Ref == nil {
		return Base{}, err
	}
	ref := data.Repository.Ref
	base := Base{Line: firstParents(ref.Target.OID, ref.Target.History.Nodes)}
	if issues := data.Repository.Issues.Nodes; len(issues) > 0 {
		base.Pause = &issues[0]
	}
	if rule := ref.RefUpdateRule; rule != nil {
		base.Rules = queue.Rules{Approvals: rule.RequiredApprovingReviewCount, CodeOwners: rule.RequiresCodeOwnerReviews,
			PullRequest:     rule.RequiredApprovingReviewCount > 0 || rule.RequiresCodeOwnerReviews,
			ResolvedThreads: rule.RequiresConversationResolution, LinearHistory: rule.RequiresLinearHistory, Signatures: rule.RequiresSignatures}
	}
	return base, nil
}

// firstParents leaves out the commits that pull requests brought, whose messages anyone can write.
func firstParents(tip queue.SHA, nodes []commitNode) []queue.Commit {
	var line []queue.Commit
	for next := tip; ; {
		i := slices.IndexFunc(nodes, func(n commitNode) bool { return n.OID == next })
		if i < 0 {
			return line
		}
		line = append(line, nodes[i].commit())
		if len(nodes[i].Parents.Nodes) == 0 {
			return line
		}
		next = nodes[i].Parents.Nodes[0].OID
	}
}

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
