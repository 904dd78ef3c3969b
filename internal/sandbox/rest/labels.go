package rest

import (
	"cmp"
	"encoding/json"
	"net/url"

	"github.com/submitqueue/submit-queue/internal/sandbox/forge"
)

var labelRoutes = []route{
	{"GET ~/labels", forge.Read, readIssues, func(c *call) any { return page(c, c.Labels, c.label) }},
	{"POST ~/labels", forge.Write, writeIssues, with(createLabel)},
	{"GET ~/labels/{name...}", forge.Read, readIssues, on(pathLabel, (*call).label)},
	{"DELETE ~/labels/{name...}", forge.Write, writeIssues, on(pathLabel, deleteLabel)},
	{"GET ~/issues/{issue}/labels", forge.Read, readIssues, func(c *call) any {
		return page(c, c.issue.Labels, c.label)
	}},
	{"POST ~/issues/{issue}/labels", forge.Triage, writeIssues, setLabels(false)},
	{"PUT ~/issues/{issue}/labels", forge.Triage, writeIssues, setLabels(true)},
	{"DELETE ~/issues/{issue}/labels/{name...}", forge.Triage, writeIssues, removeLabel},
}

// labelNames takes each form that GitHub does: a name, {"name": ...}, a list of those, or {"labels": [...]}.
type labelNames []string

func (l *labelNames) UnmarshalJSON(data []byte) error {
	var parts []labelNames
	var one struct {
		Name   *string
		Labels labelNames
	}
	var err error
	switch data[0] {
	case '[':
		*l, err = labelNames{}, json.Unmarshal(data, &parts)
	case '{':
		err = json.Unmarshal(data, &one)
	default:
		err = json.Unmarshal(data, &one.Name)
	}
	for _, part := range append(parts, one.Labels) {
		*l = append(*l, part...)
	}
	if one.Name != nil {
		*l = append(*l, *one.Name)
	}
	return err
}

func pathLabel(c *call) *forge.Label { return c.Label(c.params["name"]) }

func createLabel(c *call, in forge.Label) any {
	if c.Label(in.Name) != nil {
		return forge.Invalid("Label", "name", "already_exists")
	}
	l, err := c.EnsureLabel(in.Name)
	if err != nil {
		return err
	}
	l.Color, l.Description = cmp.Or(in.Color, l.Color), in.Description
	return created(c.label(l))
}

func deleteLabel(c *call, l *forge.Label) any {
	for _, i := range forge.Filter(c.Issues, func(i *forge.Issue) bool { return i.HasLabel(l.Name) }) {
		c.RemoveLabel(c.token.User, i, l)
	}
	c.Labels = forge.Without(c.Labels, l)
	return nil
}

func setLabels(only bool) func(*call) any {
	return with(func(c *call, names labelNames) any {
		err := c.SetLabels(c.token.User, c.issue, names, only)
		return Outcome(err, forge.Map(c.issue.Labels, c.label))
	})
}

func removeLabel(c *call) any {
	if !c.issue.HasLabel(c.params["name"]) {
		return forge.Refuse(404, "Label does not exist")
	}
	c.RemoveLabel(c.token.User, c.issue, pathLabel(c))
	return forge.Map(c.issue.Labels, c.label)
}

func (c *call) label(l *forge.Label) object {
	return node("LA", l.ID, object{
		"url": c.api("/labels/%s", url.PathEscape(l.Name)), "name": l.Name, "color": l.Color,
		"description": l.Description, "default": false, "archived_at": nil, "archived_by": nil,
	})
}
