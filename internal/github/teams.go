package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Teams reads those of some teams that the token can see, with the members of their child teams.
func (c *Client) Teams(ctx context.Context, ids []queue.TeamID) (map[queue.TeamID]queue.Team, error) {
	const permission = "members: read"
	type team struct {
		ID   queue.TeamID
		Slug string
	}
	// A rule names a team by its id, and the list is the one way from that to its slug.
	org := url.PathEscape(c.owner)
	all, _, err := list[team](ctx, c, "list teams", permission, "orgs/"+org+"/teams?per_page=100", maxPages)
	if err != nil && !hidden(err) {
		return nil, err
	}
	teams := map[queue.TeamID]queue.Team{}
	for _, t := range slices.DeleteFunc(all, func(t team) bool { return !slices.Contains(ids, t.ID) }) {
		path := fmt.Sprintf("orgs/%s/teams/%s/members?per_page=100", org, url.PathEscape(t.Slug))
		members, _, err := list[actor](ctx, c, "list the members of "+t.Slug, permission, path, maxPages)
		if hidden(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		seen := queue.Team{Name: c.owner + "/" + t.Slug}
		for _, member := range members {
			seen.Members = append(seen.Members, member.login())
		}
		teams[t.ID] = seen
	}
	return teams, nil
}

// BoundBy reports whether GitHub says that the token can bypass none of some rulesets.
func (c *Client) BoundBy(ctx context.Context, rulesets []queue.RulesetID) (bool, error) {
	for _, id := range rulesets {
		var ruleset struct {
			Bypass string `json:"current_user_can_bypass"`
		}
		_, err := c.get(ctx, "read a ruleset", "contents: read", c.path("rulesets/%d", id), &ruleset)
		if err != nil && !hidden(err) {
			return false, err
		}
		if ruleset.Bypass != "never" {
			return false, nil
		}
	}
	return true, nil
}

// hidden recognises GitHub's two answers about what a token may not see.
func hidden(err error) bool { return queue.Refused(err, http.StatusForbidden, http.StatusNotFound) }
