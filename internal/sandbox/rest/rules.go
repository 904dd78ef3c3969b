package rest

import (
	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

const writeAdmin = "administration:write"

var ruleRoutes = forge.Map([]route{
	{"GET ~/rules/branches/{branch...}", forge.Read, "", branchRules},
	{"GET ~/rulesets", forge.Read, "", func(c *call) any { return page(c, c.Rulesets, c.rulesetSummary) }},
	{"POST ~/rulesets", forge.Admin, writeAdmin, func(c *call) any {
		return created(saveRuleset(c, &forge.Ruleset{Target: "branch"}))
	}},
	{"GET ~/rulesets/{id}", forge.Read, "", on(pathRuleset, (*call).ruleset)},
	{"PUT ~/rulesets/{id}", forge.Admin, writeAdmin, on(pathRuleset, saveRuleset)},
	{"DELETE ~/rulesets/{id}", forge.Admin, writeAdmin, on(pathRuleset, func(c *call, r *forge.Ruleset) any {
		c.Rulesets = forge.Without(c.Rulesets, r)
		c.RulesChanged(c.token.User, r.Name)
		return nil
	})},
	{"GET " + protection, forge.Admin, "administration", on(pathProtection, (*call).protection)},
	{"PUT " + protection, forge.Admin, writeAdmin, with(protect)},
	{"DELETE " + protection, forge.Admin, writeAdmin, on(pathProtection, func(c *call, _ *forge.Protection) any {
		delete(c.Protection, c.params["branch"])
		c.RulesChanged(c.token.User, c.params["branch"])
		return nil
	})},
	{"POST " + protection + "/required_signatures", forge.Admin, writeAdmin, on(pathProtection, requireSignatures)},
}, paid)

const protection = "~/branches/{branch...}/protection"

// paid refuses a route on the free plan.
func paid(r route) route {
	return route{r.operation, r.role, r.scopes, func(c *call) any {
		if c.Quirks.FreePlan {
			return forge.Refuse(403, "Upgrade to GitHub Pro or make this repository public to enable this feature.")
		}
		return r.handle(c)
	}}
}

func requireSignatures(c *call, p *forge.Protection) any {
	p.Signatures = true
	return object{"enabled": true, "url": c.self()}
}

func pathRuleset(c *call) *forge.Ruleset {
	return forge.Find(c.Rulesets, func(r *forge.Ruleset) bool { return r.ID == c.id() })
}

func pathProtection(c *call) *forge.Protection { return c.Protection[c.params["branch"]] }

func branchRules(c *call) any {
	var all []object
	for _, r := range c.RulesetsFor(c.params["branch"]) {
		for _, rule := range r.Rules {
			o := object{"type": rule.Type, "ruleset_id": r.ID}
			o["ruleset_source_type"], o["ruleset_source"] = "Repository", c.Main.FullName()
			if rule.Parameters != nil {
				o["parameters"] = rule.Parameters
			}
			all = append(all, o)
		}
	}
	return page(c, all, func(o object) object { return o })
}

// saveRuleset changes the fields that the request names.
func saveRuleset(c *call, old *forge.Ruleset) any {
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
	return after(c.SaveRuleset(c.token.User, &r), c.ruleset, &r)
}

func (c *call) rulesetSummary(r *forge.Ruleset) object {
	return node("RRS", r.ID, object{
		"name": r.Name, "target": r.Target, "enforcement": r.Enforcement,
		"source_type": "Repository", "source": c.Main.FullName(),
		"_links": object{"self": href(c.api("/rulesets/%d", r.ID)), "html": href(c.URL("/rules/%d", r.ID))},
	})
}

func (c *call) ruleset(r *forge.Ruleset) object {
	o := merged(c.rulesetSummary(r), object{
		"conditions": r.Conditions, "rules": append([]forge.Rule{}, r.Rules...),
		"current_user_can_bypass": r.Bypass(c.token.User),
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
	var policy forge.Policy
	level := "off"
	if p != nil && p.Checks != nil {
		policy, level = p.Policy(nil), map[bool]string{true: "everyone", false: "non_admins"}[p.EnforceAdmins]
	}
	return object{
		"enforcement_level": level, "contexts": policy.Contexts(),
		"checks": forge.Map(policy.Checks, func(r forge.RequiredCheck) object {
			return object{"context": r.Context, "app_id": orNull(max(r.AppID, 0))}
		}),
	}
}

func (c *call) protection(p *forge.Protection) any {
	self := c.self()
	o := object{
		"url": self, "enforce_admins": object{"url": self + "/enforce_admins", "enabled": p.EnforceAdmins},
		"required_signatures": object{"url": self + "/required_signatures", "enabled": p.Signatures},
	}
	for name, enabled := range map[string]bool{
		"required_linear_history": p.Linear, "allow_force_pushes": p.AllowForcePushes,
		"allow_deletions": p.AllowDeletions, "block_creations": p.BlockCreations,
		"required_conversation_resolution": p.Threads, "lock_branch": p.Locked,
	} {
		o[name] = object{"enabled": enabled}
	}
	if p.Checks != nil {
		checks := self + "/required_status_checks"
		more := object{"strict": p.Checks.Strict, "url": checks, "contexts_url": checks + "/contexts"}
		o["required_status_checks"] = merged(requiredChecks(p), more)
	}
	if r := p.Reviews; r != nil {
		o["required_pull_request_reviews"] = object{
			"url": self + "/required_pull_request_reviews", "required_approving_review_count": r.Count,
			"dismiss_stale_reviews": r.DismissStale, "require_code_owner_reviews": r.CodeOwners,
			"require_last_push_approval": r.LastPush, "bypass_pull_request_allowances": c.actors(r.Bypass),
		}
	}
	if p.Restrictions != nil {
		list := self + "/restrictions"
		o["restrictions"] = merged(c.actors(*p.Restrictions), withLinks(list, "users teams apps", object{"url": list}))
	}
	return o
}

func (c *call) actors(a forge.Actors) object {
	return object{
		"users": forge.Map(forge.Map(a.Users, c.User), c.user), "teams": []object{},
		"apps": forge.Map(a.Apps, func(slug string) object { return c.app(c.User(slug + "[bot]")) }),
	}
}
