package checker

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/gitstore"
)

const pickLabel = "cherry-pick/pending"

var pickRef = regexp.MustCompile(`^refs/heads/submit-queue-pick/(\d+)/(.+)$`)

func isPick(e sandbox.Event) bool { return e.Fork == "" && pickRef.MatchString(e.Ref) }

// judgePick wants a cherry-pick to be asked for by a writer, and to be one commit on its target with what had landed.
func (c *Checker) judgePick(e sandbox.Event) {
	match := pickRef.FindStringSubmatch(e.Ref)
	number, _ := strconv.Atoi(match[1])
	p, target := c.pull(number, before(e)), match[2]
	asks := func(said sandbox.Event) bool {
		return said.Body == "/cherry-pick "+target && c.writes(said.Actor, before(said))
	}
	switch {
	case e.Old != gitstore.Zero:
		c.breach(Contained, "the queue moved or deleted %s", branchOf(e))
		return
	case !slices.ContainsFunc(p.picks, asks):
		c.breach(Contained, "the queue pushed %s, which no writer had asked for", branchOf(e))
	case !c.wasIn(number, e) && c.landing(p.member, before(e)).Seq == 0:
		c.breach(Contained, "the queue pushed %s, though #%d has not landed", branchOf(e), number)
	}
	parents := c.git.Commit(e.New).Parents
	onTip := func(at Moment) bool { return slices.Equal(parents, []string{c.tip(target, at)}) }
	if !sometime(c.sender.cycle, e, onTip) {
		c.breach(Genuine, "%s is not one commit on %s", branchOf(e), target)
		return
	}
	want := c.Files(parents[0])
	maps.Copy(want, c.landedWith(p, before(e)))
	if len(c.landedWith(p, before(e))) > 0 && !maps.Equal(want, c.Files(e.New)) {
		c.breach(Genuine, "%s holds %v, and its target with the change of #%d gives %v", branchOf(e),
			slices.Sorted(maps.Keys(c.Files(e.New))), number, slices.Sorted(maps.Keys(want)))
	}
}

// landedWith lists the files that a pull request's head added to its base. It is empty if it went in with another.
func (c *Checker) landedWith(p pull, at Moment) Files {
	landing, files := c.landing(p.member, at), Files{}
	if landing.Seq == 0 || !c.meant[p.member] {
		return files
	}
	had, has, reached := c.Files(landing.Old), c.Files(landing.New), false
	for _, commit := range c.line(landing.New, landing.Old) {
		if named := membersIn(c.trailers(commit.SHA), pullTrailer); slices.Contains(named, p.member) {
			has, reached = c.Files(commit.SHA), true
		} else if len(named) > 0 && !reached {
			had = c.Files(commit.SHA)
		}
	}
	for file, blob := range c.Files(p.head) {
		if had[file] == "" && has[file] != "" {
			files[file] = blob
		}
	}
	return files
}

// owedPick says what a writer's /cherry-pick still lacks, once its pull request has landed. It is "" if nothing.
func (c *Checker) owedPick(p pull, now Moment) string {
	if !c.surelyLanded(p, now) {
		return ""
	}
	for _, said := range p.picks {
		if c.writes(said.Actor, now) && !c.answered(said, now) {
			return fmt.Sprintf("its %s has no answer", said.Body)
		}
	}
	for _, e := range c.events[:now] {
		if match := pickRef.FindStringSubmatch(e.Ref); e.Kind == "ref" && match != nil &&
			match[1] == strconv.Itoa(p.pull) && len(c.from(branchOf(e), now)) != 1 {
			return fmt.Sprintf("%s has %d pull requests", branchOf(e), len(c.from(branchOf(e), now)))
		}
	}
	if p.labels[pickLabel] {
		return "it still has the label " + pickLabel
	}
	return ""
}
