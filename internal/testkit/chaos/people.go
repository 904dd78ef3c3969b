package chaos

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
)

// proposal is a pull request as its author knows it.
type proposal struct {
	actors.Proposal
	number int
	heads  []string
	below  *proposal // whose branch it was opened for
	cut    string    // that branch's commit, which it stands on

	lastMerge int64 // the reviewer's last comment that says /merge
}

// pusher is the author, unless that is an outsider who opened it from a branch of the repository.
func (p *proposal) pusher() string { return cmp.Or(p.Fork, actors.Author) }

// change makes a commit's files: one that no other commit has, and one of a kind unless that is "". A folder may come
// first, as in api/bad or docs/. The kinds are bad, hang, clash-a and clash-b, which CI minds, and rival, which
// conflicts with any other rival.
func (w *world) change(what string) actors.Files {
	w.serial++
	folder, kind := path.Split(what)
	own := fmt.Sprint(folder, "work-", w.serial)
	switch kind {
	case "":
		return actors.Files{own: &own}
	case "bad":
		return actors.Files{fmt.Sprint(folder, "bad-", w.serial): &own}
	case "rival":
		return actors.Files{own: &own, kind: &own}
	}
	return actors.Files{own: &own, what: &kind}
}

// onto leaves out the files that a commit or branch has already, since the checker counts on files never changing.
func (w *world) onto(from string, files actors.Files) actors.Files {
	for file := range w.checker.Files(cmp.Or(w.Tip(from), from)) {
		delete(files, file)
	}
	return files
}

// did logs an act. People try things that GitHub refuses, such as to reopen what was merged.
func (w *world) did(err error, kind, format string, args ...any) {
	if refusal := new(actors.Refusal); errors.As(err, &refusal) && refusal.Status < http.StatusInternalServerError {
		return
	}
	w.must(err)
	w.tally["people: "+kind]++
	w.say(format, args...)
}

func (w *world) open(kind string, p actors.Proposal) *proposal {
	p.Files, p.User = w.onto(cmp.Or(p.From, p.Base, actors.Base), w.change(kind)), cmp.Or(p.Fork, actors.Author)
	p.Branch = fmt.Sprint("topic-", w.serial)
	number, err := w.Open(p)
	w.did(err, "open", "%s opens #%d %s from %.7s for %s", p.User, number, kind, cmp.Or(p.From, "the tip"), cmp.Or(p.Base, actors.Base))
	opened := &proposal{Proposal: p, number: number, heads: []string{w.Head(number)}}
	w.pulls = append(w.pulls, opened)
	return opened
}

// enqueue opens and labels a pull request for each change.
func (w *world) enqueue(changes ...string) {
	for _, change := range changes {
		w.label(actors.Reviewer, w.open(change, actors.Proposal{}), fixture.Label)
	}
}

// push moves a pull request's branch to from, plus any files. It takes no time, so the next act may tie with it.
func (w *world) push(p *proposal, kind, from string, files actors.Files) {
	from = cmp.Or(from, w.Tip(p.Branch), p.heads[len(p.heads)-1]) // GitHub may have rebased the branch, or deleted it
	files = w.onto(from, files)
	sha, err := w.Server.Push(sandbox.Push{User: p.pusher(), Fork: p.Fork, Branch: p.Branch, From: from, Files: files})
	p.heads = append(p.heads, sha)
	w.did(err, kind, "%s of #%d to %.7s %v", kind, p.number, sha, slices.Sorted(maps.Keys(files)))
}

func (w *world) label(who string, p *proposal, label string) {
	w.did(w.AddLabel(who, p.number, label), "label", "%s adds %s to #%d", who, label, p.number)
}

func (w *world) unlabel(p *proposal, label string) {
	w.did(w.RemoveLabel(actors.Reviewer, p.number, label), "unlabel", "%s is taken off #%d", label, p.number)
}

func (w *world) approve(who string, p *proposal) {
	w.did(w.Approve(who, p.number), "review", "%s approves #%d", who, p.number)
}

func (w *world) command(who string, p *proposal, text string) {
	id, err := w.Say(who, p.number, text)
	if err == nil && who == actors.Reviewer && strings.HasPrefix(text, "/merge") {
		p.lastMerge = id
	}
	w.did(err, "command", "%s says %s on #%d", who, text, p.number)
}

func (w *world) retarget(p *proposal, base string) {
	w.ensure(base)
	w.did(w.Retarget(p.User, p.number, base), "retarget", "#%d is retargeted to %s", p.number, base)
}

// ensure makes a base on first use.
func (w *world) ensure(base string) {
	if w.Tip(base) == "" {
		w.pushBase(base, "branch", actors.Base, nil)
	}
}

func (w *world) pushBase(base, kind, from string, files actors.Files) {
	sha, err := w.Push(sandbox.Push{Branch: base, From: from, Files: w.onto(cmp.Or(from, base), files)})
	w.did(err, kind, "%s: %s is at %.7s %v", kind, base, sha, slices.Sorted(maps.Keys(files)))
}

// revert takes away the files that the base's last commit added, if it is not the first.
func (w *world) revert() {
	tip, removed := w.Git.Commit(w.Tip(actors.Base)), actors.Files{}
	was := w.checker.Files(parent(tip))
	for file := range w.checker.Files(tip.SHA) {
		if was[file] == "" {
			removed[file] = nil
		}
	}
	if len(removed) > 0 {
		sha, err := w.Push(sandbox.Push{Branch: actors.Base, Files: removed})
		w.did(err, "revert", "revert: %s is at %.7s, without %v", actors.Base, sha, slices.Sorted(maps.Keys(removed)))
	}
}

// mend makes a base pass CI again.
func (w *world) mend(base string) {
	if fixes := w.fixes(w.Tip(base)); len(fixes) > 0 {
		w.pushBase(base, "mend", "", fixes)
	}
}

// fixes is what a commit lacks to pass every test.
func (w *world) fixes(sha string) actors.Files {
	files, fixes := w.checker.Files(sha), actors.Files{}
	for _, folder := range everything {
		for _, fix := range missingFixes(files, folder) {
			fixes[path.Join(folder, fix)] = new("")
		}
	}
	return fixes
}

// parent is a commit's first parent, or itself.
func parent(c *gitstore.Commit) string { return append(c.Parents, c.SHA)[0] }
