package rest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

var checkRoutes = []route{
	{"POST ~/statuses/{sha}", forge.Write, "statuses:write", with(createStatus)},
	{"GET ~/commits/{ref...}/statuses", forge.Read, "statuses", on(pathCommit, func(c *call, m *gitstore.Commit) any {
		return page(c, reversed(c.Statuses[m.SHA]), c.status)
	})},
	{"GET ~/commits/{ref...}/status", forge.Read, "statuses", on(pathCommit, combinedStatus)},
	{"GET ~/commits/{ref...}/check-runs", forge.Read, "checks", on(pathCommit, listCheckRuns)},
	{"GET ~/commits/{ref...}/check-suites", forge.Read, "checks", on(pathCommit, func(c *call, m *gitstore.Commit) any {
		return counted(c, "check_suites", c.Suites[m.SHA], c.suite)
	})},
	{"POST ~/check-runs", forge.Read, "checks:write", with(createCheckRun)},
	{"GET ~/check-runs/{id}", forge.Read, "checks", on(pathCheckRun, (*call).checkRun)},
	{"GET ~/check-runs/{id}/annotations", forge.Read, "checks", on(pathCheckRun, listAnnotations)},
	{"PATCH ~/check-runs/{id}", forge.Read, "checks:write", with(updateCheckRun)},
}

func pathCheckRun(c *call) *forge.CheckRun { return c.CheckRuns[c.id()] }

func createStatus(c *call, s forge.Status) any {
	if s.SHA = c.params["sha"]; c.Git.Commit(s.SHA) == nil {
		return forge.Refuse(422, "No commit found for SHA: %s", s.SHA)
	}
	return created(after(c.AddStatus(c.token.User, &s), c.status, &s))
}

func combinedStatus(c *call, m *gitstore.Commit) any {
	latest := c.LatestStatuses(m.SHA)
	anonymous := func(s *forge.Status) object {
		o := c.status(s)
		delete(o, "creator")
		return o
	}
	return merged(counted(c, "statuses", latest, anonymous), object{
		"state": forge.Combined(latest, nil), "sha": m.SHA, "repository": c.minimalRepository(c.Main),
		"url": c.api("/commits/%s/status", m.SHA), "commit_url": c.api("/commits/%s", m.SHA),
	})
}

func (c *call) status(s *forge.Status) object {
	return node("SC", s.ID, object{
		"state": s.State, "context": s.Context, "description": orNull(s.Description), "creator": c.user(s.Creator),
		"target_url": orNull(s.TargetURL), "url": c.api("/statuses/%s", s.SHA), "avatar_url": nil,
		"created_at": s.Created, "updated_at": s.Created,
	})
}

func listCheckRuns(c *call, m *gitstore.Commit) any {
	runs := forge.LatestChecks(c.Suites[m.SHA])
	if c.query.Get("filter") == "all" {
		runs = slices.Concat(forge.Map(c.Suites[m.SHA], func(s *forge.Suite) []*forge.CheckRun { return s.Checks })...)
	}
	slices.SortFunc(runs, func(a, b *forge.CheckRun) int { return cmp.Compare(b.ID, a.ID) })
	return counted(c, "check_runs", forge.Filter(runs, func(r *forge.CheckRun) bool {
		return c.wants("check_name", r.Name) && c.wants("status", r.Status) &&
			c.wants("app_id", fmt.Sprint(r.Suite.App.AppID))
	}), c.checkRun)
}

func listAnnotations(c *call, r *forge.CheckRun) any {
	return page(c, r.Annotations, func(a forge.Annotation) object {
		return object{
			"path": a.Path, "start_line": a.StartLine, "end_line": a.EndLine, "start_column": nil, "end_column": nil,
			"annotation_level": a.Level, "title": orNull(a.Title), "message": a.Message, "raw_details": nil,
			"blob_href": c.URL("/blob/%s/%s", r.Suite.SHA, a.Path),
		}
	})
}

type checkRunFields struct {
	forge.Progress
	Name       string
	SHA        string `json:"head_sha"`
	DetailsURL string `json:"details_url"`
	ExternalID string `json:"external_id"`
	Output     struct {
		Title, Summary string
		Annotations    []forge.Annotation
	}
}

func (in checkRunFields) describe(r *forge.CheckRun) {
	r.DetailsURL, r.ExternalID = cmp.Or(in.DetailsURL, r.DetailsURL), cmp.Or(in.ExternalID, r.ExternalID)
	r.Title, r.Summary = cmp.Or(in.Output.Title, r.Title), cmp.Or(in.Output.Summary, r.Summary)
	r.Name, r.Annotations = cmp.Or(in.Name, r.Name), append(r.Annotations, in.Output.Annotations...)
}

func createCheckRun(c *call, in checkRunFields) any {
	switch {
	case !c.token.Bot():
		return forge.Refuse(403, "You must authenticate via a GitHub App.")
	case in.Name == "":
		return forge.Invalid("CheckRun", "name", "missing_field")
	case c.Git.Commit(in.SHA) == nil:
		return forge.Refuse(422, "No commit found for SHA: %s", in.SHA)
	}
	r, err := c.AddCheckRun(c.token.User, in.SHA, in.Name, in.Progress)
	if err != nil {
		return err
	}
	in.describe(r)
	return created(c.checkRun(r))
}

func updateCheckRun(c *call, in checkRunFields) any {
	r := pathCheckRun(c)
	switch {
	case r == nil:
		return forge.ErrNotFound
	case r.Suite.App != c.token.User:
		return forge.Refuse(403,
			"Invalid app_id `%d` - check run can only be modified by the GitHub App that created it.", c.token.AppID)
	}
	if err := c.SetProgress(r, cmp.Or(in.Progress, r.Progress)); err != nil {
		return err
	}
	in.describe(r)
	return c.checkRun(r)
}

// checkBase has what check runs and jobs share.
func (c *call) checkBase(r *forge.CheckRun) object {
	return node("CR", r.ID, object{
		"name": r.Name, "head_sha": r.Suite.SHA, "status": r.Status, "conclusion": orNull(r.Conclusion),
		"started_at": r.Started, "completed_at": orNull(r.Completed), "html_url": c.CheckURL(r),
	})
}

func (c *call) checkRun(r *forge.CheckRun) object {
	self := c.api("/check-runs/%d", r.ID)
	return merged(c.checkBase(r), object{
		"url": self, "details_url": orNull(r.DetailsURL), "external_id": r.ExternalID,
		"check_suite": object{"id": r.Suite.ID}, "app": c.app(r.Suite.App), "pull_requests": []object{},
		"output": withLinks(self, "annotations", object{
			"title": orNull(r.Title), "summary": orNull(r.Summary), "text": nil, "annotations_count": len(r.Annotations),
		}),
	})
}

// suiteBase has what check suites and workflow runs share.
func (c *call) suiteBase(s *forge.Suite) object {
	m := c.Git.Commit(s.SHA)
	person := func(p gitstore.Person) object { return object{"name": p.Name, "email": p.Email} }
	return object{
		"head_sha": s.SHA, "head_branch": orNull(s.Branch), "status": s.Status, "conclusion": orNull(s.Conclusion),
		"created_at": s.Created, "updated_at": s.Updated, "repository": c.minimalRepository(c.Main),
		"pull_requests": []object{},
		"head_commit": object{
			"id": m.SHA, "tree_id": m.Tree, "message": m.Message, "timestamp": m.Committer.When,
			"author": person(m.Author), "committer": person(m.Committer),
		},
	}
}

func (c *call) suite(s *forge.Suite) object {
	self := c.api("/check-suites/%d", s.ID)
	return merged(node("CS", s.ID, c.suiteBase(s)), object{
		"url": self, "check_runs_url": self + "/check-runs", "before": nil, "after": s.SHA,
		"app": c.app(s.App), "latest_check_runs_count": len(s.Latest()),
	})
}
