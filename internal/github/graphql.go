package github

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// maxPages bounds every list. Past it the queue stops, since a partial list would be taken for the whole.
const maxPages = 100

type graphqlError struct {
	Type, Message string
	Path          []any
}

// harmless errors leave a null that is the true answer: a pull request or an object that does not exist,
// or the private App behind a check suite.
func (e graphqlError) harmless() bool {
	return e.Type == "NOT_FOUND" && len(e.Path) == 2 || e.Type == "FORBIDDEN" && slices.Contains(e.Path[max(0, len(e.Path)-2):], "app")
}

type variables map[string]any

// query runs a GraphQL query, which must declare $owner and $name, and decodes its data into out.
// Any error but a harmless one fails it, because a partial answer is unknown and not empty.
func (c *Client) query(ctx context.Context, doing, text string, vars variables, out any) error {
	all := variables{"owner": c.owner, "name": c.name}
	maps.Copy(all, vars)
	req, err := c.rest.NewRequest(http.MethodPost, c.graphqlURL, map[string]any{"query": text, "variables": all})
	if err != nil {
		return err
	}
	var answer struct {
		Data   json.RawMessage
		Errors []graphqlError
	}
	if _, err := c.rest.Do(asRead(ctx), req, &answer); err != nil {
		return sorted(err, doing, "")
	}
	for _, e := range answer.Errors {
		switch {
		case e.harmless():
		case e.Type == "NOT_FOUND" && len(e.Path) == 1:
			return &queue.APIError{Doing: doing, Status: http.StatusNotFound, Message: e.Message}
		case e.Type == "FORBIDDEN", e.Type == "INSUFFICIENT_SCOPES":
			return &queue.APIError{Doing: doing, Status: http.StatusForbidden, Message: e.Message, Permission: permissionFor(e.Path)}
		default:
			return fmt.Errorf("could not %s: %w: %s", doing, queue.ErrPassing, e.Message)
		}
	}
	var common struct {
		RateLimit  struct{ Cost int }
		Repository *struct{}
	}
	if json.Unmarshal(answer.Data, &common) != nil || common.Repository == nil {
		return fmt.Errorf("could not %s: %w: no data", doing, queue.ErrPassing)
	}
	c.points += max(1, common.RateLimit.Cost)
	return sorted(json.Unmarshal(answer.Data, out), doing, "")
}

// permissionFor names the scope that guards the field which a query was refused.
func permissionFor(path []any) string {
	scope := "contents: read"
	for _, step := range path {
		switch step {
		case "recent", "labelled", "pullRequests", "pullRequest":
			scope = "pull-requests: write"
		case "issues":
			scope = "issues: write"
		case "status":
			scope = "statuses: write"
		case "checkSuites", "statusCheckRollup":
			scope = "checks: read"
		case "workflowRun":
			scope = "actions: write"
		}
	}
	return scope
}

type pageInfo struct {
	HasNextPage, HasPreviousPage bool
	EndCursor, StartCursor       string
}

type connection[T any] struct {
	PageInfo pageInfo
	Nodes    []T
}

func tooMany(what string) error {
	return fmt.Errorf("there are more than %d pages of %s, which is %w", maxPages, what, queue.ErrTooMany)
}

type object struct{ OID queue.SHA }

type actor struct {
	Type  string `json:"__typename"`
	Login string
}

// login spells a bot's name as REST and the config do: GraphQL leaves the suffix off.
func (a actor) login() queue.Login {
	if a.Type == "Bot" && !strings.HasSuffix(a.Login, "[bot]") {
		return queue.Login(a.Login + "[bot]")
	}
	return queue.Login(a.Login)
}

// get reads a REST path into out.
func (c *Client) get(ctx context.Context, doing, permission, path string, out any) (more bool, err error) {
	req, err := c.rest.NewRequest(http.MethodGet, path, nil)
	if err != nil {
		return false, err
	}
	resp, err := c.rest.Do(ctx, req, out)
	if err != nil {
		return false, sorted(err, doing, permission)
	}
	return strings.Contains(resp.Header.Get("Link"), `rel="next"`), nil
}

// list reads up to `pages` pages of a REST list, whose path must have a query already.
func list[T any](ctx context.Context, c *Client, doing, permission, path string, pages int) (all []T, more bool, err error) {
	more = true
	for page := 1; more && page <= pages; page++ {
		var some []T
		if more, err = c.get(ctx, doing, permission, fmt.Sprintf("%s&page=%d", path, page), &some); err != nil {
			return nil, false, err
		}
		all = append(all, some...)
	}
	return all, more, nil
}
