package chaos

import (
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

// team is how a repository is set up for stacks and for merging hands-off.
type team struct {
	teamwork        bool // its people use all that
	autoQueue       bool
	button          bool // a rule requires the status submit-queue, so that the auto-merge button can be pressed
	reviewRule      bool // a rule asks for one approval
	dismissesStale  bool
	deletesBranches bool
	pause           time.Duration // between the first acts and the first run
	closure
}

const week = 7 * 24 * time.Hour

// joinTeam sets up a story of teamwork. It draws the answers to GitHub's open questions on that too.
func (s *setup) joinTeam(d dice) {
	s.team = team{teamwork: true, autoQueue: d.percent(25), button: d.percent(30), deletesBranches: d.percent(50),
		dismissesStale: d.percent(50), pause: pick(d, 0, 0, 0, 0, 0, 0, week/3, week+time.Hour)}
	// A fast-forward needs a bypass, which GITHUB_TOKEN cannot have.
	s.reviewRule = d.percent(25) && (s.Landing == "api" || s.Token != "actions")
	if d.percent(25) {
		s.closure = drawClosure(d, start.Add(s.pause))
	}
	s.zone = pick(d, zones...)
	q := &s.quirks
	q.ActionsMergeDeletesBranch, q.PushKeepsBranch, q.PushLeavesIssuesOpen = d.percent(30), d.percent(50), d.percent(50)
	q.RetargetKeepsApprovals, q.AutoMergeDelaySeconds = d.percent(30), pick(d, 0, 0, 10)
	q.NoStacks, q.StackMergeRetargets = d.percent(10), d.percent(50)
	q.PushRetargetsStack, q.PushRebasesStack = d.percent(30), d.percent(30)
	q.AsyncMergeSeconds, q.AsyncMergeFailsTimes = pick(d, 0, 0, 0, 8, 100), pick(d, 0, 0, 0, 1)
}

// beginAsTeam makes the first pull requests. A pause may then outlast an approval or a delegation.
func (t tale) beginAsTeam() {
	t.dice = t.teams
	t.say("auto-queue %t, button %t, review rule %t, deletes branches %t, %q",
		t.autoQueue, t.button, t.reviewRule, t.deletesBranches, t.calendar())
	for number, state := range []string{"merged", "open", "closed"} {
		t.must(t.SetForeign(sandbox.Foreign{Repository: library, Number: number + 1, State: state}))
	}
	if t.pause > 0 {
		approved, delegated := t.open(t.somewhere(""), actors.Proposal{}), t.fromFork()
		t.approve(actors.Reviewer, approved)
		t.delegate(delegated)
		t.say("%v passes", t.pause)
		t.Advance(t.pause)
		t.mergeAsDelegate(delegated)
	}
	for range pick(t.dice, 1, 1, 2) {
		t.proposeAsTeam()
	}
	for t.percent(40) {
		t.actAsTeam()
	}
}

// mostPulls bounds the time that a story takes.
const mostPulls = 7

func (t tale) proposeAsTeam() {
	if len(t.pulls) < mostPulls {
		pick(t.dice, t.proposeChain, t.proposeChain, t.proposeChain, t.proposeChain, t.proposeChain, t.proposeLinkLate,
			t.proposeDependent, t.proposeDependent, t.proposeDelegated, t.proposeDelegated, t.proposeFix, t.proposeFix)()
	}
}

// actAsTeam is act for all that has to do with teamwork.
func (t tale) actAsTeam() {
	if len(t.pulls) == 0 {
		return
	}
	p := pick(t.dice, t.pulls...)
	anyone := pick(t.dice, actors.Reviewer, actors.Reviewer, actors.Owner, p.User, triager, stranger)
	pick(t.dice,
		t.proposeAsTeam, t.disturbChain, t.disturbChain, t.disturbChain, t.disturbChain, t.disturbChain,
		t.disturbDelegation, t.takeBackTidying, t.takeBackMerge, t.takeBackMerge,
		func() { t.consentAsTeam(p) },
		func() { t.consentAsTeam(p) },
		func() { t.reviewInVain(p) },
		func() { t.press(p, t.percent(50)) },
		func() { t.depend(p) },
		func() { t.postpone(p) },
		func() { t.release(p) },
		func() { t.linkIssue(p) },
		func() { t.hurry(p) },
		func() { t.order(anyone, p, pick(t.dice, "/merge stack", "/merge alone", "/cancel")) },
		func() { t.order(anyone, p, pick(t.dice, "/help", "/status")) },
	)()
}
