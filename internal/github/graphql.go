package github

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

type graphqlError struct {
	Type, Message string
	Path          []any
}

// harmless errors leave a null that is the true answer: a pull request or an object that does not exist,
// or the private App behind a check suite.
func (e graphqlError) harmless() bool {
	return e.Type == "NOT_FOUND" && len(e.Path) == 2 ||
		e.Type == "FORBIDDEN" && slices.Contains(e.Path[max(0, len(e.Path)-2):], "app")
}

type variables map[string]any

// operation writes a query for fields of the repository. params declares their variables.
func operation(name, params, fields string) string {
	return "query " + name + "($owner: String!, $name: String! " + params + ") {\n  rateLimit { cost }\n" +
		"  repository(owner: $owner, name: $name) {\n" + fields + "\n  }\n}"
}

// query runs an operation, and returns the repository's fields.
func query[Fields any](ctx context.Context, c *Client, doing, text string, vars variables) (Fields, error) {
	var data struct{ Repository Fields }
	err := c.graphql(ctx, doing, text, vars, &data)
	return data.Repository, err
}

// graphql runs a query, which must declare $owner and $name, and decodes its data into out.
// Any error but a harmless one fails it, because a partial answer is unknown and not empty.
func (c *Client) graphql(ctx context.Context, doing, text string, vars variables, out any) error {
	all := variables{"owner": c.owner, "name": c.name}
	maps.Copy(all, vars)
	var answer struct {
		Data   json.RawMessage
		Errors []graphqlError
	}
	body := map[string]any{"query": text, "variables": all}
	if _, err := c.do(asRead(ctx), http.MethodPost, c.transport.at.graphql.String(), body, &answer); err != nil {
		return classify(err, doing, "")
	}
	for _, e := range answer.Errors {
		switch {
		case e.harmless():
		case e.Type == "NOT_FOUND" && len(e.Path) == 1:
			return &queue.APIError{Doing: doing, Status: http.StatusNotFound, Message: e.Message}
		case e.Type == "FORBIDDEN", e.Type == "INSUFFICIENT_SCOPES":
			needs := permissionFor(e.Path)
			return &queue.APIError{Doing: doing, Status: http.StatusForbidden, Message: e.Message, Permission: needs}
		default:
			return passing(doing, e.Message)
		}
	}
	var common struct {
		RateLimit  struct{ Cost int }
		Repository *struct{}
	}
	if json.Unmarshal(answer.Data, &common) != nil || common.Repository == nil {
		return passing(doing, "no data")
	}
	c.points += max(1, common.RateLimit.Cost)
	return classify(json.Unmarshal(answer.Data, out), doing, "")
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

// each asks for one field of the repository per key, a hundred to a query, and skips those that are null.
func each[K, Node any](ctx context.Context, c *Client, doing string, keys []K, field string, found func(Node)) error {
	for some := range slices.Chunk(keys, 100) {
		nodes, err := query[map[string]*Node](ctx, c, doing, operation("Each", "", aliases(field, some)), nil)
		if err != nil {
			return err
		}
		for _, node := range nodes {
			if node != nil {
				found(*node)
			}
		}
	}
	return nil
}

// aliases formats a field once for each key, under the names that alias gives.
func aliases[K any](field string, keys []K) string {
	var text strings.Builder
	for i, key := range keys {
		fmt.Fprintf(&text, "    %s: %s\n", alias(i), fmt.Sprintf(field, key))
	}
	return text.String()
}

func alias(i int) string { return "k" + strconv.Itoa(i) }

// literal writes text as a GraphQL string, of which JSON's are a subset.
func literal(text string) string {
	quoted, _ := json.Marshal(text) // a string always marshals
	return string(quoted)
}

type pageInfo struct {
	HasNextPage, HasPreviousPage bool
	EndCursor, StartCursor       string
}

// next is the cursor of the next page, or nil after the last.
func (p pageInfo) next() *string {
	if !p.HasNextPage {
		return nil
	}
	return &p.EndCursor
}

type connection[T any] struct {
	PageInfo pageInfo
	Nodes    []T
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
