package graph

import (
	"encoding/base64"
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
	return &object{"Status", fields{
		"state": strings.ToUpper(forge.Combined(latest, nil)), "contexts": forge.Map(latest, r.context),
		"context": func(a args) any {
			named := func(s *forge.Status) bool { return strings.EqualFold(s.Context, a.string("name")) }
			return r.context(forge.Find(latest, named))
		},
	}}
}

func (r *run) context(s *forge.Status) *object {
	if s == nil {
		return nil
	}
	return &object{"StatusContext", fields{
		"id": forge.NodeID("SC", s.ID), "context": s.Context, "state": strings.ToUpper(s.State), "createdAt": s.Created,
		"description": s.Description, "targetUrl": s.TargetURL, "creator": lazy(r.actor, s.Creator),
	}}
}

func (r *run) rollup(sha string) *object {
	statuses, checks := r.Rollup(sha)
	contexts := append(forge.Map(checks, r.checkRun), forge.Map(statuses, r.context)...)
	if len(contexts) == 0 {
		return nil
	}
	return &object{"StatusCheckRollup", fields{
		"state":    strings.ToUpper(forge.Combined(statuses, checks)),
		"contexts": connection("StatusCheckRollupContext", contexts, func(o *object) *object { return o }),
	}}
}

func (r *run) suites(sha string, a args) any {
	by := a.input("filterBy")
	named := func(c *forge.CheckRun) bool { return c.Name == by.string("checkName") }
	return connect("CheckSuite", a, forge.Filter(r.Suites[sha], func(s *forge.Suite) bool {
		return by.admits("appId", s.App.AppID) && (by["checkName"] == nil || slices.ContainsFunc(s.Checks, named))
	}), r.suite)
}

func (r *run) suite(s *forge.Suite) *object {
	return &object{"CheckSuite", fields{
		"id": forge.NodeID("CS", s.ID), "databaseId": s.ID, "createdAt": s.Created, "updatedAt": s.Updated,
		"status": strings.ToUpper(s.Status), "conclusion": strings.ToUpper(s.Conclusion), "app": lazy(app, s.App),
		"commit": lazy(r.commit, s.SHA), "workflowRun": lazy(r.workflowRun, s.Run),
		"url":       r.URL("/commit/%s/checks?check_suite_id=%d", s.SHA, s.ID),
		"branch":    r.branch(r.Main, s.Branch),
		"checkRuns": func(a args) any { return r.checkRuns(s, a) },
	}}
}

func app(bot *forge.User) *object {
	return &object{"App", fields{
		"id": forge.NodeID("A", bot.AppID), "databaseId": bot.AppID, "slug": bot.Slug(), "name": bot.Slug(),
	}}
}

func (r *run) checkRuns(s *forge.Suite, a args) any {
	by, all := a.input("filterBy"), s.Latest()
	if by.string("checkType") == "ALL" {
		all = s.Checks
	}
	return connect("CheckRun", a, forge.Filter(all, func(c *forge.CheckRun) bool {
		status := strings.ToUpper(c.Status)
		return by.admits("checkName", c.Name) && by.admits("status", status) && by.admits("statuses", status) &&
			by.admits("conclusions", strings.ToUpper(c.Conclusion)) && by.admits("appId", s.App.AppID)
	}), r.checkRun)
}

func (r *run) checkRun(c *forge.CheckRun) *object {
	return &object{"CheckRun", fields{
		"id": forge.NodeID("CR", c.ID), "databaseId": c.ID, "name": c.Name, "title": c.Title, "summary": c.Summary,
		"status": strings.ToUpper(c.Status), "conclusion": strings.ToUpper(c.Conclusion), "externalId": c.ExternalID,
		"startedAt": c.Started, "completedAt": c.Completed, "checkSuite": lazy(r.suite, c.Suite),
		"detailsUrl": c.DetailsURL, "url": r.CheckURL(c), "permalink": r.CheckURL(c),
		"steps": connection("CheckStep", c.Steps, step),
	}}
}

func step(s forge.Step) *object {
	return &object{"CheckStep", fields{
		"name": s.Name, "number": s.Number,
		"status": strings.ToUpper(s.Status), "conclusion": strings.ToUpper(s.Conclusion),
	}}
}

func (r *run) findCheckRun(id string) *forge.CheckRun {
	key, _ := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(id, "CR_"))
	number, _ := strconv.ParseInt(string(key), 10, 64)
	if id != forge.NodeID("CR", number) {
		return nil
	}
	return r.CheckRuns[number]
}

func (r *run) workflowRun(w *forge.Run) *object {
	if w == nil {
		return nil
	}
	f := w.Workflow
	page := "/" + r.Main.FullName() + "/actions/workflows/" + path.Base(f.Path)
	return &object{"WorkflowRun", fields{
		"id": forge.NodeID("WFR", w.ID), "databaseId": w.ID, "url": r.URL("/actions/runs/%d", w.ID), "event": w.Event,
		"runNumber": w.Number, "runAttempt": w.Attempt, "createdAt": w.Created, "updatedAt": w.Updated,
		"checkSuite": lazy(r.suite, w.Suite), "file": &object{"WorkflowRunFile", fields{"path": f.Path}},
		"workflow": &object{"Workflow", fields{
			"databaseId": f.ID, "name": f.Name, "resourcePath": page, "url": r.ServerURL + page,
		}},
	}}
}
