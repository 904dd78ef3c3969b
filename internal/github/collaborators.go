package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// permission is an account's level on the repository, such as admin, write or read. It is empty if there is no
// such account.
func (c *Client) permission(ctx context.Context, who queue.Login) (string, error) {
	var level struct{ Permission string }
	path := c.path("collaborators/%s/permission", url.PathEscape(string(who)))
	err := c.get(ctx, "read the permission of "+string(who), "contents: write", path, &level)
	return level.Permission, except(err, http.StatusNotFound)
}

// Admin reports whether an account administers the repository.
func (c *Client) Admin(ctx context.Context, who queue.Login) (bool, error) {
	level, err := c.permission(ctx, who)
	return level == "admin", err
}

// Writers says, by Login.Key, which of some people can push. A comment's author_association does not. It leaves out
// the strangers that it did not look up.
func (c *Client) Writers(ctx context.Context, people queue.People) (map[queue.Login]bool, error) {
	writers := map[queue.Login]bool{}
	// The list can only say yes: GITHUB_TOKEN is reported not to see those who write through a team.
	if all := len(people.Members) + len(people.Others); all > 2 {
		path := c.path("collaborators?permission=push&per_page=100")
		users, _, err := list[gh.User](ctx, c, "list collaborators", "", path, min(all/2, 10))
		if except(err, hidden...) != nil {
			return nil, err
		}
		for _, user := range users {
			if user.Permissions["push"] {
				writers[loginOf(&user).Key()] = true
			}
		}
	}
	others := queue.Filter(people.Others, func(who queue.Login) bool { return !writers[who.Key()] })
	if len(others) > people.Strangers {
		if err := c.readAssignable(ctx); err != nil {
			return nil, err
		}
		listed := func(who queue.Login) bool { return c.assignable.logins[who.Key()] }
		strangers := slices.DeleteFunc(slices.Clone(others), listed)
		others = append(queue.Filter(others, listed), strangers[:min(len(strangers), people.Strangers)]...)
	}
	for _, login := range slices.Concat(people.Members, others) {
		if !writers[login.Key()] {
			level, err := c.permission(ctx, login)
			if err != nil {
				return nil, err
			}
			writers[login.Key()] = level == "admin" || level == "write"
		}
	}
	return writers, nil
}

// assignable are the accounts that an issue can be assigned to. GitHub documents that every writer can be.
type assignable struct {
	logins map[queue.Login]bool // by Key
	read   time.Time
}

func (c *Client) readAssignable(ctx context.Context) error {
	const lasts, pages = 15 * time.Minute, 30
	if c.Now().Sub(c.assignable.read) < lasts {
		return nil
	}
	users, _, err := list[actor](ctx, c, "list who can be assigned", "", c.path("assignees?per_page=100"), pages)
	if except(err, hidden...) != nil {
		return err
	}
	c.assignable = assignable{map[queue.Login]bool{}, c.Now()}
	for _, user := range users {
		c.assignable.logins[user.login().Key()] = true
	}
	return nil
}

// Teams reads those of some teams that the token can see, with the members of their child teams.
func (c *Client) Teams(ctx context.Context, ids []queue.TeamID) (map[queue.TeamID]queue.Team, error) {
	type team struct {
		ID   queue.TeamID
		Slug string
	}
	// A rule names a team by its id, and the list is the one way from that to its slug.
	org := "orgs/" + url.PathEscape(c.owner)
	all, _, err := list[team](ctx, c, "list teams", "members: read", org+"/teams?per_page=100", maxPages)
	teams := map[queue.TeamID]queue.Team{}
	for _, t := range slices.DeleteFunc(all, func(t team) bool { return !slices.Contains(ids, t.ID) }) {
		path := org + "/teams/" + url.PathEscape(t.Slug) + "/members?per_page=100"
		members, _, err := list[actor](ctx, c, "list the members of "+t.Slug, "members: read", path, maxPages)
		if err == nil {
			teams[t.ID] = queue.Team{Name: c.owner + "/" + t.Slug, Members: queue.Map(members, actor.login)}
		} else if !queue.Refused(err, hidden...) {
			return nil, err
		}
	}
	return teams, except(err, hidden...)
}

func loginOf(user *gh.User) queue.Login { return queue.Login(user.GetLogin()) }
