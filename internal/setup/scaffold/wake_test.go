package scaffold_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/actions"
	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/github"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/setup/doctor"
	"github.com/submitqueue/submit-queue/internal/setup/scaffold"
)

// written gives the workflows after init, in a repository with the workflows CI and Title.
func written(t *testing.T, r scaffold.Repository, choices scaffold.Choices, settings string) actions.Set {
	checkout := checkoutOf(t, map[string]string{
		"ci.yml": "name: CI\n" + tests, "title.yml": "name: Title\non: pull_request\njobs: {title: {}}",
	})
	checkout.Config = []byte(settings)
	r.DefaultBranch, r.Files = "main", must[actions.Set](t)(checkout.Files())
	_, files, err := scaffold.Files(checkout, r, choices, false)
	if err != nil || scaffold.Write(checkout, files) != nil {
		t.Fatal(err)
	}
	for _, f := range queue.Filter(files, func(f scaffold.File) bool { return f.Path != config.Path }) {
		t.Run("actionlint", func(t *testing.T) { lint(t, filepath.Join(checkout.Root, f.Path)) })
	}
	return must[actions.Set](t)(must[*doctor.Checkout](t)(doctor.ReadCheckout(t.Context(), checkout.Root)).Files())
}

var (
	public  = scaffold.Repository{Name: "owner/repo"}
	private = scaffold.Repository{Name: "owner/repo", Settings: github.Settings{Private: true}}
)

func TestTheModeAndTheScheduleFitTheRepository(t *testing.T) {
	for name, c := range map[string]struct {
		scaffold.Repository
		scaffold.Choices
		want string
	}{
		"public":           {public, scaffold.Choices{}, `wait "", 0 scheduled, 744 dispatched`},
		"public, cheap":    {public, scaffold.Choices{Wait: new(false)}, `wait "0", 0 scheduled, 744 dispatched`},
		"public, an App":   {public, scaffold.Choices{App: true}, `wait "0", 0 scheduled, 744 dispatched`},
		"private":          {private, scaffold.Choices{}, `wait "0", 124 scheduled, 0 dispatched`},
		"private, an App":  {private, scaffold.Choices{App: true}, `wait "0", 124 scheduled, 0 dispatched`},
		"private, waiting": {private, scaffold.Choices{Wait: new(true)}, `wait "", 124 scheduled, 0 dispatched`},
		"unknown":          {want: `wait "", 0 scheduled, 62 dispatched`},
		"unknown, cheap":   {Choices: scaffold.Choices{Wait: new(false)}, want: `wait "0", 0 scheduled, 62 dispatched`},
	} {
		files, dispatched := written(t, c.Repository, c.Choices, "workflows: ci.yml"), 0
		if f := files.Find(scaffold.ScheduleName); f != nil && f.Wakes(scaffold.WorkflowName) {
			dispatched = f.RunsAMonth()
		}
		step := files.QueueSteps()[0]
		got := fmt.Sprintf("wait %q, %d scheduled, %d dispatched", step.With["wait"], step.Job.File.RunsAMonth(), dispatched)
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestWhatStartsAJobInAPrivateRepository(t *testing.T) {
	type fields = map[string]any
	const trial = "submit-queue/main/1"
	comment := func(onPull bool, body string) fields {
		return fields{"issue.pull_request": onPull, "comment.body": body}
	}
	status := func(state, context, branch string) fields {
		return fields{"state": state, "context": context, "branches.*.name": []any{branch}}
	}
	events := []struct {
		name          string
		event, cause  actions.Event
		branch, after string
		fields        fields
	}{
		{name: "command", event: actions.Comment, fields: comment(true, "/ HOLD, wait")},
		{name: "later-line", event: actions.Comment, fields: comment(true, "That test is flaky.\r\n/retry")},
		{name: "chatter", event: actions.Comment, fields: comment(true, "Thanks.\nSee https://example.com/merge")},
		{name: "issue", event: actions.Comment, fields: comment(false, "/usr/bin/tool crashes")},
		{name: "push", event: actions.Push, branch: "main", fields: fields{"sender.type": "User"}},
		{name: "landing", event: actions.Push, branch: "main", fields: fields{"sender.type": "Bot"}},
		{name: "release", event: actions.Push, branch: "release-2.1", fields: fields{"sender.type": "User"}},
		{name: "topic", event: actions.Push, branch: "topic", fields: fields{"sender.type": "User"}},
		{name: "trial", cause: actions.Push, branch: trial, after: "ci.yml", fields: fields{"workflow_run.conclusion": "failure"}},
		{name: "nightly", cause: actions.Schedule, branch: "main", after: "ci.yml"},
		{name: "title", cause: actions.PullRequest, branch: "main", after: "title.yml"},
		{name: "bad-title", cause: actions.PullRequest, branch: "topic", after: "title.yml", fields: fields{"workflow_run.conclusion": "failure"}},
		{name: "verdict", event: actions.Status, fields: status("failure", "jenkins", trial)},
		{name: "pending", event: actions.Status, fields: status("pending", "jenkins", trial)},
		{name: "own", event: actions.Status, fields: status("success", "submit-queue/trial", trial)},
		{name: "head-status", event: actions.Status, fields: status("success", "cla", "topic")},
		{name: "suite", event: "check_suite", fields: fields{"check_suite.head_branch": trial}},
		{name: "head-suite", event: "check_suite", fields: fields{"check_suite.head_branch": "topic"}},
	}
	for _, c := range []struct{ config, token, app, waiting string }{
		{"", "command later-line push landing", "command later-line push trial", "command later-line push landing"},
		{"branches: ['release-{1,2}.*']", "command later-line push landing release", "command later-line push release(passed on) trial",
			"command later-line push landing release"},
		{"pr-checks: title", "command later-line push landing title", "command later-line push trial title", "command later-line push landing title"},
		{"checks: jenkins", "command later-line push landing verdict suite", "command later-line push trial verdict suite", "command later-line push landing"},
		{"pr-checks: cla", "command later-line push landing verdict head-status suite head-suite",
			"command later-line push trial verdict head-status suite head-suite", "command later-line push landing verdict head-status suite head-suite"},
	} {
		for i, choices := range []scaffold.Choices{{}, {App: true}, {Wait: new(true)}} {
			want := []string{c.token, c.app, c.waiting}[i]
			files := written(t, private, choices, "workflows: ci.yml\n"+c.config)
			job, heard := files.QueueSteps()[0].Job, []string{}
			for _, e := range events {
				o := actions.Occasion{DefaultBranch: "main", Event: e.event, Branch: queue.Branch(e.branch)}
				if e.after != "" {
					o.Event, o.After, o.Cause = actions.WorkflowRun, files.Find(e.after), e.cause
				}
				if answer := job.Hears(o, e.fields); answer != actions.No {
					heard = append(heard, e.name+map[actions.Answer]string{actions.Maybe: "?"}[answer])
				}
				if relay := job.File.Waker; relay != nil && relay.Hears(o, e.fields) != actions.No {
					heard = append(heard, e.name+"(passed on)")
				}
			}
			if got := strings.Join(heard, " "); got != want {
				t.Errorf("%q, choice %d: it hears\n%s, want\n%s", c.config, i, got, want)
			}
		}
	}
}

func TestAWorkflowsNameIsNoPattern(t *testing.T) {
	checkout := checkoutOf(t, map[string]string{"ci.yml": "name: '[all] C/C++'\n" + tests})
	r := private
	r.DefaultBranch, r.Files = "main", must[actions.Set](t)(checkout.Files())
	_, files, err := scaffold.Files(checkout, r, scaffold.Choices{App: true}, false)
	if want := `workflows: ["\\[all\\] C/C\\+\\+"]`; err != nil || !strings.Contains(string(files[0].Text), want) {
		t.Errorf("got %v and %+v, want %s", err, files, want)
	}
}
