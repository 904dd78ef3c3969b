package actions

import (
	"regexp"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

var (
	pathsFilter = regexp.MustCompile(`(?i)/paths-filter@`)
	// usesGit matches the actions that ask the API what a pull request has changed, and git on any other event.
	usesGit = regexp.MustCompile(`(?i)/(paths-filter|changed-files)@`)
)

// finding lists the tasks that may run on the occasion, and in which look finds something.
func (f *File) finding(o Occasion, look func(t *task, all []*task) string) (found []Spot) {
	all := f.tasks(o)
	for _, t := range all {
		if t.runs != No {
			if what := look(t, all); what != "" {
				found = append(found, t.spot(what))
			}
		}
	}
	return queue.Unique(found)
}

func when(holds bool, what string) string {
	if holds {
		return what
	}
	return ""
}

// LacksCheckout lists the steps that detect changes in a job without a checkout, which only a pull request allows.
func (f *File) LacksCheckout(trial Occasion) []Spot {
	return f.finding(trial, func(t *task, all []*task) string {
		return when(usesGit.MatchString(t.uses) && !hasStep(all, t.job, (*task).checksOut), unpinned(t.uses))
	})
}

// ComparesWithItself lists the steps that would compare a trial with its own branch, and so see no change.
func (f *File) ComparesWithItself(trial Occasion) []Spot {
	return f.finding(trial, func(t *task, _ []*task) string {
		base := strings.TrimPrefix(asText(t.scope.template(t.with["base"])), "refs/heads/")
		return when(pathsFilter.MatchString(t.uses) && trial.Event == Dispatch && base == string(trial.Branch),
			"base: "+t.with["base"])
	})
}

var (
	tipMessage = regexp.MustCompile(`\bgit +(log +(.* )?(-1|-n ?1|--max-count[= ]1)\b|show +(.* )?(-s|--no-patch)\b)`)
	inWords    = regexp.MustCompile(`%[sb]|oneline`)
	tipParent  = regexp.MustCompile(`\bhead(\^1?|~1?)($|[^\w{])`)
	tipEvent   = regexp.MustCompile(`(?i)github\.event\.head_commit\.(message|added|modified|removed)`)
	decision   = regexp.MustCompile(`github_(output|env)|\b(if|case|grep) `)
	optsOut    = regexp.MustCompile(`(?i)skip|no.ci`)
)

// ReadsTip lists what goes by the last commit alone, and so misses the rest of a batch that lands in one push.
func (f *File) ReadsTip(landing Occasion) []Spot {
	return f.finding(landing, func(t *task, _ []*task) string {
		decides := decision.MatchString(t.doing())
		for _, command := range t.commands() {
			switch {
			case tipMessage.MatchString(command) && inWords.MatchString(command) && decides:
				return "the last commit's message"
			case tipParent.MatchString(command):
				return "the last commit's changes"
			}
		}
		if landing.Event == Dispatch { // which has no commit before it, and no head_commit
			return when(usesGit.MatchString(t.uses) && t.with["base"]+t.with["base_sha"] == "",
				"the last commit's changes")
		}
		gate := tipEvent.MatchString(t.condition) && !optsOut.MatchString(t.condition)
		read := tipEvent.MatchString(t.script + strings.Join(inOrder(t.env), "\n"))
		return when(gate || read && decides, "the last commit's message")
	})
}
