package github

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// CodeOwnersFaults asks what is wrong in a commit's CODEOWNERS. One request tells which owners cannot write, whether
// they are users, teams or addresses.
func (c *Client) CodeOwnersFaults(ctx context.Context, at queue.SHA) (queue.CodeOwnersFaults, error) {
	var answer struct{ Errors []codeOwnersError }
	err := c.get(ctx, "check CODEOWNERS", "contents: read", c.path("codeowners/errors?ref=%s", at), &answer)
	faults := queue.CodeOwnersFaults{Known: err == nil}
	for _, e := range answer.Errors {
		switch owner := e.owner(); {
		case !strings.EqualFold(e.Kind, "Unknown owner"):
			faults.Lines = append(faults.Lines, e.Source)
		case owner != "":
			faults.Owners = append(faults.Owners, owner)
		default:
			faults.Known = false
		}
	}
	return faults, except(err, hidden...)
}

type codeOwnersError struct {
	Kind, Source string
	Column       int // from 1
}

// owner is the one that starts at the error's column, which may count characters or bytes. It is empty if no one does.
func (e codeOwnersError) owner() queue.CodeOwner {
	var found []string
	line := e.Source
	for _, at := range ownerWord.FindAllStringSubmatchIndex(line, -1) {
		if before := line[:at[2]]; e.Column-1 == len(before) || e.Column-1 == utf8.RuneCountInString(before) {
			found = append(found, line[at[2]:at[3]])
		}
	}
	if len(found) != 1 {
		return ""
	}
	return queue.CodeOwner(found[0])
}

var ownerWord = regexp.MustCompile(`\s([^\s#]+)`)

// OwnerTeams reads the members of those of some teams that the token can see, with those of their child teams.
func (c *Client) OwnerTeams(ctx context.Context, teams []queue.CodeOwner) (map[queue.CodeOwner][]queue.Login, error) {
	seen := map[queue.CodeOwner][]queue.Login{}
	for _, team := range teams {
		org, slug, _ := strings.Cut(strings.ToLower(string(team[1:])), "/")
		path := "orgs/" + url.PathEscape(org) + "/teams/" + url.PathEscape(slug) + "/members?per_page=100"
		members, _, err := list[actor](ctx, c, "list the members of "+slug, "members: read", path, maxPages)
		switch {
		case err == nil:
			seen[team] = queue.Map(members, actor.login)
		case !queue.Refused(err, http.StatusNotFound): // a token that lacks the permission for one lacks it for all
			return seen, except(err, hidden...)
		}
	}
	return seen, nil
}
