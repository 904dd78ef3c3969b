package scenario

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
)

func init() {
	defineAct("approve", (*fixture.Stage).Approve)
	defineAct("request-changes", (*fixture.Stage).RequestChanges)
	defineAct("draft", func(s *fixture.Stage, user string, n int) error { return s.MakeDraft(user, n, true) })
	defineAct("undraft", func(s *fixture.Stage, user string, n int) error { return s.MakeDraft(user, n, false) })
	defineAct("close", func(s *fixture.Stage, user string, n int) error { return s.SetState(user, n, "closed") })
	defineAct("reopen", func(s *fixture.Stage, user string, n int) error { return s.SetState(user, n, "open") })
	defineLabelling("label", (*fixture.Stage).AddLabel)
	defineLabelling("unlabel", (*fixture.Stage).RemoveLabel)
	define("comment", "[-as USER] PR TEXT", func(c *Call) {
		user := c.As(actors.Reviewer)
		args := c.Args(2, 2)
		c.TS.Setenv("COMMENT", strconv.FormatInt(must(c.Say(*user, c.Number(args[0]), c.Text(args[1]))), 10))
	})
	define("retarget", "[-as USER] PR BRANCH", func(c *Call) {
		user := c.As(actors.Author)
		args := c.Args(2, 2)
		c.Check(c.Retarget(*user, c.Number(args[0]), args[1]))
	})
	define("issue", "[-as USER] NAME [LABEL...]", func(c *Call) {
		user := c.As(actors.Reviewer)
		args := c.Args(1, many)
		c.pulls[args[0]] = must(c.OpenIssue(*user, args[0], args[1:]...))
	})
	define("role", "USER none|read|triage|write|maintain|admin", func(c *Call) {
		args := c.Args(2, 2)
		c.Check(c.SetRole(args[0], args[1]))
	})
	define("advance", "DURATION", func(c *Call) { c.Advance(must(time.ParseDuration(c.Args(1, 1)[0]))) })
	define("api", "[!] USER METHOD PATH [JSON]", api)
}

func defineAct(name string, act func(s *fixture.Stage, user string, number int) error) {
	define(name, "[-as USER] PR...", func(c *Call) {
		user := c.As(actors.Reviewer)
		for _, pull := range c.Args(1, many) {
			c.Check(act(c.Stage, *user, c.Number(pull)))
		}
	})
}

func defineLabelling(name string, act func(s *fixture.Stage, user string, number int, label string) error) {
	define(name, "[-as USER] PR [LABEL]", func(c *Call) {
		user := c.As(actors.Reviewer)
		args := append(c.Args(1, 2), fixture.Label)
		c.Check(act(c.Stage, *user, c.Number(args[0]), args[1]))
	})
}

func api(c *Call) {
	args := c.Args(3, 4)
	var body any
	if len(args) == 4 {
		if body = json.RawMessage(args[3]); !json.Valid([]byte(args[3])) {
			body = json.RawMessage(c.Text(args[3]))
		}
	}
	var answer json.RawMessage
	err := c.aside(func() error { return c.Call(args[0], args[1], args[2], body, &answer) })
	c.Advance(actors.Moment)
	if refusal, ok := errors.AsType[*actors.Refusal](err); ok {
		c.Print("%d %s", refusal.Status, refusal.Body)
	} else {
		c.Check(err)
		var indented bytes.Buffer
		_ = json.Indent(&indented, answer, "", "  ") // it fails only for an answer with no body
		c.Print("%s", &indented)
	}
	c.Expect(err == nil, "the request succeeded")
}
