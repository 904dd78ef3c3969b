package actions

import (
	"maps"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// payloads says which events carry each part of github.event. For any other event it is null.
var payloads = map[string][]Event{
	"pull_request": {PullRequest, PullRequestTarget},
	"number":       {PullRequest, PullRequestTarget},
	"label":        {PullRequest, PullRequestTarget},
	"action":       {PullRequest, PullRequestTarget, MergeGroup, WorkflowRun},
	"merge_group":  {MergeGroup},
	"workflow_run": {WorkflowRun},
	"head_commit":  {Push},
	"issue":        nil,
	"comment":      nil,
	"release":      nil,
	"schedule":     nil,
}

// ordinaryBranch is the head of an ordinary pull request.
const ordinaryBranch = "some-change"

// ordinaryPull is the event of a pull request like most: by a person, from this repository, ready and without labels.
// What runs only for others is no part of the tests that every change gets.
var ordinaryPull = map[string]value{
	"head_ref": ordinaryBranch, "event.action": "synchronize",
	"event.pull_request.head.ref": ordinaryBranch,
	"event.pull_request.draft":    false, "event.pull_request.merged": false, "event.pull_request.state": "open",
	"event.pull_request.title": "Some change", "event.pull_request.body": "Some words",
	"event.pull_request.user.login": "someone", "event.pull_request.user.type": "User",
	"event.pull_request.user.id": 1.0,
	"event.pull_request.labels":  []any{}, "event.pull_request.labels.*.name": []any{}, "event.label.name": "",
	"event.label": false, "event.changes": false, "event.changes.base": false, "event.changes.title": false,
}

// ordinaryActor is who starts a run for such a pull request.
var ordinaryActor = map[string]value{
	"actor": "someone", "triggering_actor": "someone", "event.sender.login": "someone", "event.sender.type": "User",
}

func describeOrdinary(github map[string]value, o Occasion) {
	maps.Copy(github, ordinaryActor)
	if o.Event != PullRequest && o.Event != PullRequestTarget {
		return
	}
	maps.Copy(github, ordinaryPull)
	const head = "event.pull_request.head.repo."
	github["event.pull_request.base.repo.full_name"], github[head+"fork"] = github["repository"], o.fork
	github[head+"full_name"], github[head+"owner.login"] = github["repository"], github["repository_owner"]
	if o.fork {
		github[head+"full_name"], github[head+"owner.login"] = "someone/fork", "someone"
	}
}

// scope holds what is certain about a run of the file.
func (f *File) scope(o Occasion) scope {
	github := map[string]value{
		"event_name": string(o.Event), "workflow": f.Title, "ref_type": "branch", "run_attempt": "1",
		"event.repository.default_branch": string(o.DefaultBranch),
	}
	github["repository"], github["repository_owner"] = something, something
	if owner, _, ok := strings.Cut(o.Repository, "/"); ok {
		github["repository"], github["repository_owner"] = o.Repository, owner
	}
	github["event.repository.full_name"] = github["repository"]
	if o.ordinary {
		describeOrdinary(github, o)
	}
	switch branch := string(o.Branch); o.Event {
	case PullRequest, PullRequestTarget:
		github["base_ref"], github["event.pull_request.base.ref"], github["ref"] = branch, branch, "refs/pull/1/merge"
		github["ref_name"] = "1/merge"
		github["event.pull_request"], github["event.pull_request.number"] = something, something
	case MergeGroup:
		branch = "gh-readonly-queue/" + branch + "/pr-1"
		github["ref"], github["ref_name"], github["event.merge_group"] = "refs/heads/"+branch, branch, something
		github["head_ref"], github["base_ref"] = "", ""
	case WorkflowRun:
		const run = "event.workflow_run."
		github[run+"head_branch"], github[run+"event"], github[run+"conclusion"] = branch, string(o.Cause), "success"
		branch = string(o.DefaultBranch)
		fallthrough
	default:
		github["ref"], github["event.ref"], github["ref_name"] = "refs/heads/"+branch, "refs/heads/"+branch, branch
		github["head_ref"], github["base_ref"] = "", ""
	}
	return func(name string) value {
		if field, ok := strings.CutPrefix(name, "github."); ok && github[field] != nil {
			return github[field]
		}
		if input, ok := strings.CutPrefix(name, "inputs."); ok {
			return f.input(o, input)
		}
		if input, ok := strings.CutPrefix(name, "github.event.inputs."); ok && o.inputs == nil {
			if given := f.input(o, input); !isUnknown(given) {
				return asText(given)
			}
			return something
		}
		if field, ok := strings.CutPrefix(name, "github.event."); ok {
			part, _, _ := strings.Cut(field, ".")
			if events, listed := payloads[part]; listed && !slices.Contains(events, o.Event) {
				return nil
			}
		}
		return anything
	}
}

// variable is the text of one that the job's steps start with, or nil.
func (j *Job) variable(name string) *actionlint.String {
	for _, env := range []*actionlint.Env{j.tree.Env, j.File.tree.Env} {
		if env != nil && env.Vars[name] != nil {
			return env.Vars[name].Value
		}
	}
	return nil
}

// stepScope adds the variables that the job's steps start with.
func (j *Job) stepScope(o Occasion) scope {
	outer, known := j.File.scope(o), map[string]value{}
	return func(name string) value {
		variable, isEnv := strings.CutPrefix(name, "env.")
		if !isEnv {
			return outer(name)
		}
		if known[variable] == nil {
			known[variable] = anything // a constant is often a default, which a step changes
			if source := text(j.variable(variable)); strings.Contains(source, "${{") {
				known[variable] = join([]value{outer.template(source)}, "")
			}
		}
		return known[variable]
	}
}

// actionScope is for the steps of a local action, which has inputs of its own.
func (f *File) actionScope(o Occasion) scope { return withoutInputs(f.scope(o)) }

func withoutInputs(outer scope) scope {
	return func(name string) value {
		if strings.HasPrefix(name, "inputs") {
			return anything
		}
		return outer(name)
	}
}

// calling is the occasion as the workflow that the job calls sees it.
func (j *Job) calling(o Occasion) Occasion {
	s := j.File.scope(o)
	o.inputs = map[string]value{}
	for name, source := range j.given() {
		o.inputs[name] = s.template(source)
	}
	return o
}

// input is what the caller gave, what the queue fills in for a trial, or the default.
func (f *File) input(o Occasion, name string) value {
	if o.inputs != nil {
		return f.calledWith(o, name)
	}
	dispatch, ok := trigger[*actionlint.WorkflowDispatchEvent](f, o.Event)
	if !ok || dispatch.Inputs[name] == nil {
		return nil
	}
	in := dispatch.Inputs[name]
	given := text(in.Default)
	switch name {
	case InputBaseSHA, InputBaseRef, InputPulls:
		return something
	case InputFull:
		given = "false"
	}
	if in.Type == actionlint.WorkflowDispatchEventInputTypeBoolean {
		return strings.EqualFold(given, "true")
	}
	return given
}

// calledWith is an input of a called workflow, in the type that it is declared with.
func (f *File) calledWith(o Occasion, name string) value {
	given, isGiven := o.inputs[name]
	call, ok := trigger[*actionlint.WorkflowCallEvent](f, Call)
	if !ok || isUnknown(given) {
		return given
	}
	in := queue.First(call.Inputs, func(in *actionlint.WorkflowCallEventInput) bool { return in.ID == name })
	switch {
	case in == nil:
		return given
	case isGiven:
	case strings.Contains(text(in.Default), "${{"):
		return anything
	default:
		given = text(in.Default)
	}
	switch in.Type {
	case actionlint.WorkflowCallEventInputTypeBoolean:
		return strings.EqualFold(asText(given), "true")
	case actionlint.WorkflowCallEventInputTypeNumber:
		return asNumber(given)
	default:
		return asText(given)
	}
}
