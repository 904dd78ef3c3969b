package rest

import (
	"cmp"
	"strconv"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

var milestoneRoutes = []route{
	{"GET ~/milestones", forge.Read, readIssues, func(c *call) any {
		wanted := func(m *forge.Milestone) bool { return c.wantsState(m.State) }
		return page(c, forge.Filter(c.Milestones, wanted), c.milestone)
	}},
	{"POST ~/milestones", forge.Write, writeIssues, createMilestone},
	{"PATCH ~/milestones/{id}", forge.Write, writeIssues, on(pathMilestone, updateMilestone)},
}

func pathMilestone(c *call) *forge.Milestone { return c.findMilestone(c.params["id"]) }

func (c *call) findMilestone(number string) *forge.Milestone {
	return forge.Find(c.Milestones, func(m *forge.Milestone) bool { return strconv.Itoa(m.Number) == number })
}

func createMilestone(c *call) any {
	number := len(c.Milestones) + 1
	m := &forge.Milestone{ID: c.NextID(), Number: number, State: "open", Creator: c.token.User, Created: c.Now()}
	result := updateMilestone(c, m)
	if _, failed := result.(error); !failed {
		c.Milestones = append(c.Milestones, m)
	}
	return created(result)
}

func updateMilestone(c *call, m *forge.Milestone) any {
	var in struct {
		Title, State, Description string
		Due                       time.Time `json:"due_on"`
	}
	switch err := c.decode(&in); {
	case err != nil:
		return err
	case in.Title+m.Title == "":
		return forge.Invalid("Milestone", "title", "missing_field")
	case in.State != "" && in.State != "open" && in.State != "closed":
		return forge.Invalid("Milestone", "state", "invalid")
	}
	m.Title, m.Description = cmp.Or(in.Title, m.Title), cmp.Or(in.Description, m.Description)
	m.State, m.Due = cmp.Or(in.State, m.State), cmp.Or(in.Due.UTC(), m.Due)
	return c.milestone(m)
}

func (c *call) milestone(m *forge.Milestone) object {
	if m == nil {
		return nil
	}
	count := func(open bool) int {
		return len(forge.Filter(c.Issues, func(i *forge.Issue) bool { return i.Milestone == m && i.Open() == open }))
	}
	self := c.api("/milestones/%d", m.Number)
	return node("MI", m.ID, object{
		"number": m.Number, "title": m.Title, "description": orNull(m.Description), "state": m.State,
		"creator": c.user(m.Creator), "open_issues": count(true), "closed_issues": count(false),
		"created_at": m.Created, "updated_at": m.Created, "closed_at": nil, "due_on": orNull(m.Due),
		"url": self, "labels_url": self + "/labels", "html_url": c.URL("/milestone/%d", m.Number),
	})
}
