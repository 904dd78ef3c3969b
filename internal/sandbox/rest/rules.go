package rest

import (
	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

const writeAdmin = "administration:write"

var ruleRoutes = []route{
	{"GET ~/rules/branches/{branch...}", forge.Read, "", paid(branchRules)},
	{"GET ~/rulesets", forge.Read, "", paid(func(c *call) any { return page(c, c.Rulesets, c.rulesetSummary) })},
	{"POST ~/rulesets", forge.Admin, writeAdmin, paid(func(c *call) any { return c.saveRuleset(forge.Ruleset{Target: "branch"}, 201) })},
	{"GET ~/rulesets/{id}", forge.Read, "", paid(on(pathRuleset, func(c *call, r *forge.Ruleset) any { return c.ruleset(r) }))},
	{"PUT ~/rulesets/{id}", forge.Admin, writeAdmin, paid(on(pathRuleset, func(c *call, r *forge.Ruleset) any { return c.saveRuleset(*r, 200) }))},
	{"DELETE ~/rulesets/{id}", forge.Admin, writeAdmin, paid(on(pathRuleset, func(c *call, r *forge.Ruleset) any {
		c.Rulesets = forge.Filter(c.Rulesets, func(other *forge.Ruleset) bool { return other != r })
		c.RulesChanged(c.token.User, r.Name)
		return nil
	}))},
	{"GET ~/branches/{branch...}/protection", forge.Admin, "administration", paid(on(pathProtection, (*call).protection))},
	{"PUT ~/branches/{branch...}/protection", forge.Admin, writeAdmin, paid(with(protect))},
	{"DELETE ~/branches/{branch...}/protection", forge.Admin, writeAdmin, paid(on(pathProtection, func(c *call, _ *forge.Protection) any {
		delete(c.Protection, c.params["branch"])
		c.RulesChanged(c.token.User, c.params["branch"])
		return nil
	}))},
	{"POST ~/branches/{branch...}/protection/required_signatures", forge.Admin, writeAdmin, paid(on(pathProtection, func(c *call, p *forge.Protection) any {
		p.Signatures = true
		return object{"enabled": true, "url": c.APIURL + c.url.EscapedPath()}
	}))},
}

func paid(handle func(*call) any) func(*call) any {
	return func(c *call) any {
		if c.Quirks.FreePlan {
			return forge.Refuse(403, "Upgrade to GitHub Pro or make this repository public to enable this feature.")
		}
		return handle(c)
	}
}

func pathRuleset(c *call) *forge.Ruleset {
	return forge.Find(c.Rulesets, func(r *forge.Ruleset) bool { return r.ID == c.id() })
}

func pathProtection(c *call) *forge.Protection { return c.Protection[c.params["branch"]] }

func branchRules(c *call) any {
	var all []object
	for _, r := range c.RulesetsFor(c.params["branch"]) {
		for _, rule := range r.Rules {
			o := object{"type": rule.Type, "ruleset_id": r.ID, "ruleset_source_type": "Repository", "ruleset_source": c.Main.FullName()}
			if rule.Parameters != nil {
				o["parameters"] = rule.Parameters
			}
			all = append(all, o)
		}
	}
	return page(c, all, func(o object) object { return o })
}

// saveRuleset changes the fields that the request names.
func (c *call) saveRuleset(old forge.Ruleset, status int) any {
	r := forge.Ruleset{Name: old.Name, Target: old.Target, Enforcement: old.Enforcement}
	if err := c.decode(&r); err != nil {
		return err
	}
	if r.ID = old.ID; r.Rules == nil {
		r.Rules = old.Rules
	}
	if r.BypassActors == nil {
		r.BypassActors = old.BypassActors
	}
	if r.Conditions.RefName.Include == nil {
		r.Conditions = old.Conditions
	}
	if err := c.SaveRuleset(c.token.User, &r); err != nil {
		return err
	}
	return Reply{Status: status, Body: c.ruleset(&r)}
}

func (c *call) rulesetSummary(r *forge.Ruleset) object {
	return object{
		"id": r.ID, "node_id": forge.NodeID("RRS", r.ID), "name": r.Name, "target": r.Target, "enforcement": r.Enforcement,
		"source_type": "Repository", "source": c.Main.FullName(),
		"_links": object{"self": object{"href": c.api("/rulesets/%d", r.ID)}, "html": object{"href": c.URL("/rules/%d", r.ID)}},
	}
}

func (c *call) ruleset(r *forge.Ruleset) object {
	o := merged(c.rulesetSummary(r), object{
		"conditions": r.Conditions, "rules": append([]forge.Rule{}, r.Rules...), "current_user_can_bypass": r.Bypass(c.token.User),
	})
	if c.Allow(c.token, forge.Admin, writeAdmin) == nil {
		o["bypass_actors"] = append([]forge.BypassActor{}, r.BypassActors...)
	}
	return o
}

func protect(c *call, p forge.Protection) any {
	branch := c.params["branch"]
	if c.Tip(branch) == "" {
		return forge.Refuse(404, "Branch not found")
	}
	c.Protection[branch] = &p
	c.RulesChanged(c.token.User, branch)
	return c.protection(&p)
}

// requiredChecks is the part of classic protection that any reader sees.
func requiredChecks(p *forge.Protection) object {
	var checks []forge.RequiredCheck
	level := "off"
	if p != nil && p.Checks != nil {
		checks, level = p.Policy(nil).Checks, map[bool]string{true: "everyone", false: "non_admins"}[p.EnforceAdmins]
	}
	return object{
		"enforcement_level": level, "contexts": forge.Map(checks, func(r forge.RequiredCheck) string { return r.Context }),
		"checks": forge.Map(checks, func(r forge.RequiredCheck) object {
			return object{"context": r.Context, "app_id": orNull(max(r.AppID, 0))}
		}),
	}
}

func (c *call) protection(p *forge.Protection) any {
	self := c.APIURL + c.url.EscapedPath()
	o := object{
		"url": self, "enforce_admins": object{"url": self + "/enforce_admins", "enabled": p.EnforceAdmins},
		"required_signatures": object{"url": self + "/required_signatures", "enabled": p.Signatures},
	}
	for name, enabled := range map[string]bool{
		"required_linear_history": p.Linear, "allow_force_pushes": p.AllowForcePushes, "allow_deletions": p.AllowDeletions,
		"block_creations": p.BlockCreations, "required_conversation_resolution": p.Threads, "lock_branch": p.Locked,
	} {
		o[name] = object{"enabled": enabled}
	}
	if p.Checks != nil {
		o["required_status_checks"] = merged(requiredChecks(p), object{
			"strict": p.Checks.Strict, "url": self + "/required_status_checks", "contexts_url": self + "/required_status_checks/contexts",
		})
	}
	if r := p.Reviews; r != nil {
		o["required_pull_request_reviews"] = object{
			"url": self + "/required_pull_request_reviews", "required_approving_review_count": r.Count,
			"dismiss_stale_reviews": r.DismissStale, "require_code_owner_reviews": r.CodeOwners, "require_last_push_approval": r.LastPush,
		}
	}
	return o
}
