package actions

import (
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

// scope holds what is certain about a run of the file.
func (f *File) scope(o Occasion) scope {
	github := map[string]value{
		"event_name": string(o.Event), "workflow": f.Title, "ref_type": "branch", "run_attempt": "1",
		"event.repository.default_branch": string(o.DefaultBranch),
	}
	if owner, _, ok := strings.Cut(o.Repository, "/"); ok {
		github["repository"], github["repository_owner"] = o.Repository, owner
	}
	switch branch := string(o.Branch); o.Event {
	case PullRequest, PullRequestTarget:
		github["base_ref"], github["event.pull_request.base.ref"], github["ref"] = branch, branch, "refs/pull/1/merge"
	case MergeGroup:
		github["ref"] = "refs/heads/gh-readonly-queue/" + branch + "/pr-1"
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
			return asText(f.input(o, input))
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

// input is what the caller gave, or the default, since the queue dispatches without inputs.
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
		return typed(text(in.Default), in.Type == actionlint.WorkflowDispatchEventInputTypeBoolean)
	}
	return nil
}

func typed(source string, boolean bool) value {
	if boolean {
		return strings.EqualFold(source, "true")
	}
	return source
}
