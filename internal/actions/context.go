package actions

import (
	"maps"
	"slices"
	"strings"

	"github.com/rhysd/actionlint"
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
	"event.pull_request.head.ref": ordinaryBranch, "event.pull_request.head.repo.fork": false,
	"event.pull_request.draft": false, "event.pull_request.merged": false, "event.pull_request.state": "open",
	"event.pull_request.title": "Some change", "event.pull_request.body": "Some words",
	"event.pull_request.user.login": "someone", "event.pull_request.user.type": "User",
	"event.pull_request.user.id": 1.0,
	"event.pull_request.labels":  []any{}, "event.pull_request.labels.*.name": []any{}, "event.label.name": "",
}

// ordinaryActor is who starts a run for such a pull request.
var ordinaryActor = map[string]value{
	"actor": "someone", "triggering_actor": "someone", "event.sender.login": "someone", "event.sender.type": "User",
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
		maps.Copy(github, ordinaryActor)
	}
	switch branch := string(o.Branch); o.Event {
	case PullRequest, PullRequestTarget:
		github["base_ref"], github["event.pull_request.base.ref"], github["ref"] = branch, branch, "refs/pull/1/merge"
		if o.ordinary {
			maps.Copy(github, ordinaryPull)
			github["event.pull_request.head.repo.full_name"] = github["repository"]
			github["event.pull_request.base.repo.full_name"] = github["repository"]
			github["event.pull_request.head.repo.owner.login"] = github["repository_owner"]
		}
		github["ref_name"], github["event.pull_request"], github["event.pull_request.number"] = "1/merge", something, something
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

// stepScope adds the variables that the job's steps start with.
func (j *Job) stepScope(o Occasion) scope {
	outer := j.File.scope(o)
	env := variables(j.File.tree.Env)
	maps.Copy(env, variables(j.tree.Env))
	known := map[string]value{}
	return func(name string) value {
		variable, isEnv := strings.CutPrefix(name, "env.")
		if !isEnv || !strings.Contains(env[variable], "${{") { // a step may well change a constant
			return outer(name)
		}
		if known[variable] == nil {
			known[variable] = join([]value{outer.template(env[variable])}, "")
		}
		return known[variable]
	}
}

// input is what the caller gave, what the queue fills in for a trial, or the default.
func (f *File) input(o Occasion, name string) value {
	if given, ok := o.inputs[name]; ok {
		return given
	}
	if called, ok := trigger[*actionlint.WorkflowCallEvent](f, "workflow_call"); ok && o.inputs != nil {
		for _, in := range called.Inputs {
			if in.ID == name {
				return typed(text(in.Default), in.Type == actionlint.WorkflowCallEventInputTypeBoolean)
			}
		}
	}
	if dispatch, ok := trigger[*actionlint.WorkflowDispatchEvent](f, o.Event); ok && dispatch.Inputs[name] != nil {
		in := dispatch.Inputs[name]
		boolean := in.Type == actionlint.WorkflowDispatchEventInputTypeBoolean
		switch name {
		case InputBaseSHA, InputBaseRef, InputPulls:
			return something
		case InputFull:
			return typed("false", boolean)
		}
		return typed(text(in.Default), boolean)
	}
	return nil
}

func typed(source string, boolean bool) value {
	if boolean {
		return strings.EqualFold(source, "true")
	}
	return source
}
