package graph

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

func (r *run) status(sha string) any {
	if err := r.Allow(r.token, forge.Read, "statuses"); err != nil {
		return problem("FORBIDDEN", "%v", err)
	}
	latest := r.LatestStatuses(sha)
	if len(latest) == 0 {
		return nil
	}
	return &object{"Status", func(field string, a args) any {
		switch field {
		case "state":
			return strings.ToUpper(forge.Combined(latest, nil))
		case "contexts":
			return forge.Map(latest, r.context)
		case "context":
			return r.context(forge.Find(latest, func(s *forge.Status) bool { return strings.EqualFold(s.Context, a.string("name")) }))
		}
		return unresolved
	}}
}

func (r *run) context(s *forge.Status) *object {
	if s == nil {
		return nil
	}
	return plain("StatusContext", map[string]any{
		"id": forge.NodeID("SC", s.ID), "context": s.Context, "state": strings.ToUpper(s.State), "description": s.Description,
		"targetUrl": s.TargetURL, "createdAt": s.Created, "creator": r.actor(s.Creator),
	})
}

func (r *run) rollup(sha string) *object {
	statuses, checks := r.Rollup(sha)
	if len(statuses)+len(checks) == 0 {
		return nil
	}
	return &object{"StatusCheckRollup", func(field string, a args) any {
		switch field {
		case "state":
			return strings.ToUpper(forge.Combined(statuses, checks))
		case "contexts":
			return connect("StatusCheckRollupContext", a, append(forge.Map(checks, r.checkRun), forge.Map(statuses, r.context)...), same)
		}
		return unresolved
	}}
}

func (r *run) suites(sha string, a args) any {
	by := a.input("filterBy")
	return connect("CheckSuite", a, forge.Filter(r.Suites(sha), func(s *forge.Suite) bool {
		named := by["checkName"] == nil || slices.ContainsFunc(s.Checks, func(c *forge.CheckRun) bool { return c.Name == by.string("checkName") })
		return named && by.admits("appId", strconv.FormatInt(s.App.AppID, 10))
	}), r.suite)
}

func (r *run) suite(s *forge.Suite) *object {
	return &object{"CheckSuite", func(field string, a args) any {
		switch field {
		case "id":
			return forge.NodeID("CS", s.ID)
		case "databaseId":
			return s.ID
		case "url":
			return r.URL("/commit/%s/checks?check_suite_id=%d", s.SHA, s.ID)
		case "status":
			return strings.ToUpper(s.Status)
		case "conclusion":
			return strings.ToUpper(s.Conclusion)
		case "createdAt":
			return s.Created
		case "updatedAt":
			return s.Updated
		case "app":
			return r.app(s.App)
		case "branch":
			return r.refNamed(r.Main, forge.Heads+s.Branch)
		case "commit":
			return r.commit(s.SHA)
		case "checkRuns":
			return r.checkRuns(s, a)
		case "workflowRun":
			return r.workflowRun(s.Run)
		}
		return unresolved
	}}
}

func (r *run) app(bot *forge.User) *object {
	return plain("App", map[string]any{"id": forge.NodeID("A", bot.AppID), "databaseId": bot.AppID, "slug": bot.Slug(), "name": bot.Slug()})
}

func (r *run) checkRuns(s *forge.Suite, a args) any {
	by, all := a.input("filterBy"), s.Latest()
	if by.string("checkType") == "ALL" {
		all = s.Checks
	}
	return connect("CheckRun", a, forge.Filter(all, func(c *forge.CheckRun) bool {
		status := strings.ToUpper(c.Status)
		return by.admits("checkName", c.Name) && by.admits("status", status) && by.admits("statuses", status) &&
			by.admits("conclusions", strings.ToUpper(c.Conclusion)) && by.admits("appId", strconv.FormatInt(s.App.AppID, 10))
	}), r.checkRun)
}

func (r *run) checkRun(c *forge.CheckRun) *object {
	return plain("CheckRun", map[string]any{
		"id": forge.NodeID("CR", c.ID), "databaseId": c.ID, "name": c.Name, "status": strings.ToUpper(c.Status), "conclusion": strings.ToUpper(c.Conclusion),
		"startedAt": c.Started, "completedAt": c.Completed, "detailsUrl": c.DetailsURL, "url": r.CheckURL(c), "permalink": r.CheckURL(c),
		"title": c.Title, "summary": c.Summary, "externalId": c.ExternalID, "checkSuite": r.suite(c.Suite),
	})
}

func (r *run) workflowRun(w *forge.Run) *object {
	if w == nil {
		return nil
	}
	return plain("WorkflowRun", map[string]any{
		"id": forge.NodeID("WFR", w.ID), "databaseId": w.ID, "url": r.URL("/actions/runs/%d", w.ID), "event": w.Event,
		"runNumber": w.Number, "runAttempt": w.Attempt, "createdAt": w.Created, "updatedAt": w.Updated, "checkSuite": r.suite(w.Suite),
		"file": workflowFile(w.Workflow), "workflow": r.workflow(w.Workflow),
	})
}

func workflowFile(f *forge.Workflow) *object {
	return plain("WorkflowRunFile", map[string]any{"path": f.Path})
}

func (r *run) workflow(f *forge.Workflow) *object {
	page := "/" + r.Main.FullName() + "/actions/workflows/" + path.Base(f.Path)
	return plain("Workflow", map[string]any{"databaseId": f.ID, "name": f.Name, "resourcePath": page, "url": r.ServerURL + page})
}
