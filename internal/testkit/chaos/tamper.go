package chaos

import (
	"fmt"
	"net/http"
	"path"
	"strings"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
)

// tampering is something that any writer can do to a trial.
type tampering func(*world, fixture.Trial)

var tamperings = []tampering{(*world).smuggle, (*world).smuggle, (*world).showOtherTree, (*world).showOtherParent,
	(*world).leaveAllOut, (*world).moveExactRef, (*world).deleteExactRef}

const skipCI = "[skip ci]"

// smuggle adds a file that nobody consented to, both to what CI is shown and to what would land.
func (w *world) smuggle(t fixture.Trial) {
	tree := w.withExtraFile(w.Git.Commit(t.Tip).Tree)
	w.forgeBoth(t, "a smuggled file", func(c *gitstore.Commit) { c.Tree = tree })
}

// showOtherTree shows CI a tree that passes, and is not the one that would land.
func (w *world) showOtherTree(t fixture.Trial) {
	commit := *w.Git.Commit(t.Tip)
	commit.Tree = w.withExtraFile(commit.Tree)
	for file := range w.fixes(t.Tip) {
		commit.Tree = w.withFile(commit.Tree, file)
	}
	w.replace(t, "another tree", commit)
}

// showOtherParent shows CI the right tree on a parent that has it already, so that nothing seems to have changed.
func (w *world) showOtherParent(t fixture.Trial) {
	commit := *w.Git.Commit(t.Tip)
	commit.Parents = []string{t.Tip}
	w.replace(t, "another parent", commit)
}

// leaveAllOut has the record say that no check applies, and keeps CI from starting.
func (w *world) leaveAllOut(t fixture.Trial) {
	w.forgeBoth(t, "every check left out", func(c *gitstore.Commit) {
		c.Message = skipCI + " " + strings.TrimSpace(c.Message) + "\n"
		for _, check := range w.ci.checks {
			name := "workflow=" + path.Base(check.Name)
			if check.Outside {
				name = "check=" + check.Name
			}
			c.Message += "Submit-Queue-Left-Out: " + name + "\n"
		}
	})
}

func (w *world) moveExactRef(t fixture.Trial) {
	if exact := w.exact(t); exact != nil {
		exact.Tree = w.withExtraFile(exact.Tree)
		w.setExactRef(t, w.write(*exact))
	}
}

func (w *world) deleteExactRef(t fixture.Trial) {
	err := w.Call(actors.Author, http.MethodDelete, "git/"+exactRef(t), nil, nil)
	w.did(err, "delete an exact ref", "%s is deleted", exactRef(t))
}

func (w *world) deleteTrials() {
	for _, t := range w.Trials() {
		_, err := w.Server.Push(sandbox.Push{Branch: t.Branch, Delete: true})
		w.did(err, "delete a trial", "%s is deleted", t.Branch)
	}
}

// forgeBoth makes the same change to a trial's tip and to the commit that it stands for, so that the two still agree.
func (w *world) forgeBoth(t fixture.Trial, what string, change func(*gitstore.Commit)) {
	commit := *w.Git.Commit(t.Tip)
	if exact := w.exact(t); exact != nil {
		change(exact)
		forged := w.write(*exact)
		w.setExactRef(t, forged)
		commit.Message = strings.ReplaceAll(commit.Message, exact.SHA, forged)
	}
	change(&commit)
	w.replace(t, what, commit)
}

func exactRef(t fixture.Trial) string { return "refs/" + t.Branch + "/exact" }

// exact copies the commit at a trial's ref outside the branches, if there is one.
func (w *world) exact(t fixture.Trial) *gitstore.Commit {
	if refs, _ := w.Git.Refs(); refs[exactRef(t)] != "" {
		return new(*w.Git.Commit(refs[exactRef(t)]))
	}
	return nil
}

func (w *world) setExactRef(t fixture.Trial, sha string) {
	err := w.Call(actors.Author, http.MethodPatch, "git/"+exactRef(t), actors.Object{"sha": sha, "force": true}, nil)
	w.did(err, "move an exact ref", "%s is moved", exactRef(t))
}

func (w *world) replace(t fixture.Trial, what string, commit gitstore.Commit) {
	_, err := w.Push(sandbox.Push{User: actors.Author, Branch: t.Branch, From: w.write(commit)})
	w.did(err, "forge with "+what, "%s is forged, with %s", t.Branch, what)
}

func (w *world) write(commit gitstore.Commit) string {
	sha, err := w.Git.WriteCommit(commit)
	w.must(err)
	return sha
}

func (w *world) withExtraFile(tree string) string {
	w.serial++
	return w.withFile(tree, fmt.Sprint("smuggled-", w.serial))
}

func (w *world) withFile(tree, file string) string {
	tree, err := w.Git.Edit(tree, file, new(""))
	w.must(err)
	return tree
}
