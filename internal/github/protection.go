package github

import (
	"cmp"
	"context"
	"net/http"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Classic protection is read in three ways. Everyone sees its checks. GraphQL shows most of the rest, but maybe not to
// an admin. REST shows all of it, and only to an admin.

// Classic is what only classic protection has.
type Classic struct {
	Blocked  bool          // it does not let this token push
	Locked   bool          // it lets nobody push
	Pushers  []BypassActor // nil unless the token can see that only these may push
	Skippers []BypassActor // who need no pull request; nil where the token may not see them

	Unread         bool // the token is shown nothing but its checks
	MayRequirePull bool // the token cannot tell whether it requires a pull request with no approvals, or none
}

// classicChecks reads the checks that classic protection requires, and whether there is any classic protection.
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

// classicRule is classic protection as GraphQL's refUpdateRule has it.
type classicRule struct {
	Pattern                                                  string
	RequiredApprovingReviewCount                             *int // without a pull request rule, nil or 0
	RequiresCodeOwnerReviews, RequiresConversationResolution bool
	RequiresLinearHistory, RequiresSignatures                bool
	AllowsDeletions, ViewerCanPush                           bool
}

func (r classicRule) reviews() RuleParameters {
	return RuleParameters{Approvals: *cmp.Or(r.RequiredApprovingReviewCount, new(0)),
		CodeOwners: r.RequiresCodeOwnerReviews, ResolvedThreads: r.RequiresConversationResolution}
}

func (r classicRule) addTo(rules *queue.Rules) {
	Rule{Type: "pull_request", Parameters: r.reviews()}.addTo(rules)
	rules.Signatures = rules.Signatures || r.RequiresSignatures
	rules.ClassicReviews = r.reviews().Approvals > 0
}

func (r classicRule) protection() Protection {
	reviews := r.reviews()
	pull := reviews.Approvals > 0 || reviews.CodeOwners
	p := Protection{Name: r.Pattern,
		Classic: Classic{Blocked: !r.ViewerCanPush, MayRequirePull: !pull && r.RequiredApprovingReviewCount != nil}}
	p.add(pull, Rule{Type: "pull_request", Parameters: reviews})
	p.addPlain(r.RequiresLinearHistory, r.RequiresSignatures, r.AllowsDeletions)
	return p
}

// classicSettings is classic protection as REST has it.
type classicSettings struct {
	Reviews *struct {
		Approvals    int       `json:"required_approving_review_count"`
		CodeOwners   bool      `json:"require_code_owner_reviews"`
		DismissStale bool      `json:"dismiss_stale_reviews"`
		LastPush     bool      `json:"require_last_push_approval"`
		Skippers     allowance `json:"bypass_pull_request_allowances"`
	} `json:"required_pull_request_reviews"`
	Checks       struct{ Strict bool } `json:"required_status_checks"`
	Restrictions *allowance
	Admins       setting `json:"enforce_admins"`
	Threads      setting `json:"required_conversation_resolution"`
	Linear       setting `json:"required_linear_history"`
	Signatures   setting `json:"required_signatures"`
	Deletions    setting `json:"allow_deletions"`
	Locked       setting `json:"lock_branch"`
}

type setting struct{ Enabled bool }

type allowance struct{ Users, Teams, Apps []struct{ ID int64 } }

// actors gives them the types that a ruleset's have. The list is never nil.
func (a allowance) actors() []BypassActor {
	all := []BypassActor{}
	for kind, some := range map[string][]struct{ ID int64 }{"User": a.Users, "Team": a.Teams, "Integration": a.Apps} {
		for _, one := range some {
			all = append(all, BypassActor{ID: one.ID, Type: kind})
		}
	}
	return all
}

func (c *Client) classicSettings(ctx context.Context, branch queue.Branch) (s classicSettings, err error) {
	path := c.branchPath(branch) + "/protection"
	err = c.get(ctx, "read the protection of "+string(branch), "administration: read", path, &s)
	return s, err
}

func (s classicSettings) reviews() RuleParameters {
	p := RuleParameters{ResolvedThreads: s.Threads.Enabled}
	if r := s.Reviews; r != nil {
		p.Approvals, p.CodeOwners, p.LastPush, p.DismissStale = r.Approvals, r.CodeOwners, r.LastPush, r.DismissStale
	}
	return p
}

func (s classicSettings) protection() (p Protection) {
	p.Locked = s.Locked.Enabled
	if s.Restrictions != nil {
		p.Pushers = s.Restrictions.actors()
	}
	if s.Reviews != nil {
		p.Skippers = s.Reviews.Skippers.actors()
	}
	p.add(s.Reviews != nil, Rule{Type: "pull_request", Parameters: s.reviews()})
	p.addPlain(s.Linear.Enabled, s.Signatures.Enabled, s.Deletions.Enabled)
	return p
}

var classicQuery = operation("Classic", "$ref: String!", `ref(qualifiedName: $ref) { refUpdateRule {
      pattern allowsDeletions requiredApprovingReviewCount requiresCodeOwnerReviews requiresLinearHistory
      requiresSignatures viewerCanPush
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
	type fields struct {
		Ref struct{ RefUpdateRule *classicRule }
	}
	doing := "read the protection of " + string(branch)
	repo, err := query[fields](ctx, c, doing, classicQuery, variables{"ref": branch.Ref()})
	if err != nil {
		return nil, err
	}
	shown := repo.Ref.RefUpdateRule
	p := Protection{Name: string(branch), Classic: Classic{Unread: true}}
	if shown != nil {
		p = shown.protection()
	}
	settings, err := c.classicSettings(ctx, branch)
	if err == nil {
		whole := settings.protection()
		whole.Name, whole.Blocked = p.Name, p.Blocked
		p, checks.Parameters.Strict = whole, settings.Checks.Strict
	}
	if shown == nil && !settings.Admins.Enabled {
		p.Bypass = "exempt"
	}
	p.add(len(checks.Parameters.Checks) > 0, checks)
	return append(all, p), except(err, hidden...)
}

func (p *Protection) add(has bool, rule Rule) {
	if has {
		p.Rules = append(p.Rules, rule)
	}
}

func (p *Protection) addPlain(linear, signatures, deletions bool) {
	p.add(linear, Rule{Type: "required_linear_history"})
	p.add(signatures, Rule{Type: "required_signatures"})
	p.add(!deletions, Rule{Type: "deletion"})
}
