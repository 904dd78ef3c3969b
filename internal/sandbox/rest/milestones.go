package rest

import (
	"cmp"
	"strconv"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

func (c *call) findMilestone(number string) *forge.Milestone {
	return forge.Find(c.Milestones, func(m *forge.Milestone) bool { return strconv.Itoa(m.Number) == number })
}

func createMilestone(c *call) any {
	m := &forge.Milestone{ID: c.NextID(), Number: len(c.Milestones) + 1, State: "open", Creator: c.token.User, Created: c.Now()}
	result := updateMilestone(c, m)
	if _, failed := result.(error); failed {
		return result
	}
	c.Milestones = append(c.Milestones, m)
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
	m.Title, m.State, m.Description = cmp.Or(in.Title, m.Title), cmp.Or(in.State, m.State), cmp.Or(in.Description, m.Description)
	m.Due = cmp.Or(in.Due.UTC(), m.Due)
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
	return object{
		"id": m.ID, "node_id": forge.NodeID("MI", m.ID), "number": m.Number, "title": m.Title, "description": orNull(m.Description),
		"state": m.State, "creator": c.user(m.Creator), "due_on": orNull(m.Due), "open_issues": count(true), "closed_issues": count(false),
		"created_at": m.Created, "updated_at": m.Created, "closed_at": nil,
		"url": self, "labels_url": self + "/labels", "html_url": c.URL("/milestone/%d", m.Number),
	}
}
