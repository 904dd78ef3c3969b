package chaos

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/testkit/chaos/checker"
)

const (
	codeOwner = "dave"  // a writer
	cla       = "cla"   // a status that only pull requests get
	audit     = "audit" // one that every commit gets, and that only a rule asks for
)

var codeOwners = map[string][]string{"api": {codeOwner}, "web": {codeOwner, actors.Reviewer}}

const codeOwnersFile = "/api/ @" + codeOwner + "\n/web/ @" + codeOwner + " @" + actors.Reviewer + "\n"

// governance is how a repository is set up for branch rules that come and go.
type governance struct {
	ruled    bool
	prChecks bool // the config asks for cla
	audited  bool // a rule may ask for audit
}

// govern sets up a story with branch rules. It draws the answers to GitHub's open questions on those too.
func (s *setup) govern(d dice) {
	s.governance = governance{ruled: true, prChecks: d.percent(40), audited: !s.reuse && d.percent(30)}
	if s.audited { // with any other CI, the form of a trial would change with the rule
		s.ci = pick(d, outside, outsideExact, plainOneCommit)
	}
	q := &s.quirks
	q.ReviewDecisionNull, q.ReviewDecisionWithoutRule = d.percent(15), d.percent(20)
	q.ReviewDecisionNeedsCount, q.BatchPassesPullRequestRule = d.percent(30), d.percent(30)
	q.BypassCoversAllRulesets = d.percent(20)
}

func (t tale) beginUnderRules() {
	t.dice = t.rules
	t.say("pr-checks %t", t.prChecks)
	for range pick(t.dice, 0, 1, 1, 1, 1, 2) {
		t.addProtection("from the start")
	}
}

func (t tale) addProtection(when string) {
	base := pick(t.dice, actors.Base, t.someBase())
	p := protection{Protection: checker.Protection{Base: base, Threads: t.percent(40)},
		classic: t.percent(40), dismissesStale: t.percent(50), linear: t.percent(20), locked: t.percent(4)}
	// GITHUB_TOKEN can have no bypass, without which a fast-forward gets past no rule for reviews.
	api := t.settings(base).API
	p.bypass = t.Token != "actions" && t.percent(map[bool]int{false: 85, true: 40}[api])
	if p.bypass || api || t.percent(25) {
		p.Approvals, p.CodeOwners, p.LastPush = pick(t.dice, 0, 0, 1, 1, 1, 2), t.percent(40), t.percent(35)
	}
	// Only an admin can read this part of classic protection. For the queue, it shows in the review decision or nowhere.
	// A member of a stack has no decision until it is retargeted.
	if p.classic && (t.quirks.ReviewDecisionNull || (t.quirks.ReviewDecisionNeedsCount || t.teamwork) && p.Approvals == 0) {
		p.LastPush = false
	}
	if t.prChecks && t.percent(70) {
		p.statuses = []string{cla}
	}
	if t.audited && t.percent(80) {
		p.TrialCheck = audit
	}
	if p.classic { // of which a branch has one
		t.liftAll(func(old *protection) bool { return old.classic && old.Base == base })
	}
	t.protections = append(t.protections, t.protect(p))
	form := map[bool]string{false: "a ruleset", true: "classic protection"}[p.classic]
	t.count(ofRules, fmt.Sprintf("%s %s, bypass %t", form, when, p.bypass))
	for what, has := range map[string]bool{"stale approvals are dismissed": p.dismissesStale && p.requiresPull(),
		"linear history": p.linear, "one that refuses every landing": t.obstructs(&p)} {
		if has {
			t.count(ofRules, what)
		}
	}
}

func (w *world) liftAll(like func(*protection) bool) {
	w.protections = slices.DeleteFunc(w.protections, func(p *protection) bool {
		lifted := like(p)
		if lifted {
			w.lift(p)
		}
		return lifted
	})
}

// satisfyRules gives a pull request some or all of what the rules may ask for.
func (t tale) satisfyRules(p *proposal, odds int) {
	t.dice = t.rules
	for _, who := range []string{actors.Reviewer, codeOwner} {
		if t.percent(odds) {
			t.approve(who, p)
		}
	}
	if t.prChecks && t.percent(odds+15) {
		t.reportOn(t.Head(p.number), cla, success)
	}
	if t.percent(odds) {
		t.resolve(p, true)
	} else if t.percent(60) {
		t.startThread(p)
	}
}

func (t tale) actUnderRules() {
	switch p := t.unlanded(); t.IntN(12) {
	case 0, 1, 2:
		t.addProtection("in mid-story")
		t.drewFor(ofRules, "a rule is added", p)
	case 3:
		if len(t.protections) > 0 {
			one := pick(t.dice, t.protections...)
			t.liftAll(func(p *protection) bool { return p == one })
			t.drewFor(ofRules, "a rule is removed", p)
		}
	case 4:
		t.startThread(p)
	case 5:
		t.resolve(p, t.percent(70))
	case 6:
		t.satisfyRules(p, 60)
	case 7:
		t.push(p, "push", "", t.change(t.somewhere("")))
		t.Advance(actors.Moment)
		t.requeue(p)
		t.drewFor(ofRules, "a push, and consent without a new approval", p)
	case 8, 9:
		if p.Fork == "" && t.Tip(p.Branch) != "" {
			t.pushAndApprove(p)
			t.requeue(p)
			t.drewFor(ofRules, "the last pusher approves", p)
		}
	case 10:
		if t.prChecks {
			t.reportOn(t.Head(p.number), cla, pick(t.dice, failure, string(actors.Pending)))
			t.drewFor(ofRules, "a check on its head is withdrawn", p)
		}
	case 11:
		t.dismiss(p)
	}
}

// requeue consents to a new head, and leaves its approvals as they are.
func (w *world) requeue(p *proposal) {
	if w.prChecks {
		w.reportOn(w.Head(p.number), cla, success)
	}
	w.command(actors.Reviewer, p, "/merge")
}

func (w *world) pushAndApprove(p *proposal) {
	sha, err := w.Push(sandbox.Push{User: actors.Reviewer, Branch: p.Branch, Files: w.change("web/")})
	w.did(err, "push", "%s pushes %.7s to #%d", actors.Reviewer, sha, p.number)
	p.heads = append(p.heads, sha)
	w.approve(actors.Reviewer, p)
}

func (w *world) startThread(p *proposal) {
	w.did(w.StartThread(actors.Reviewer, p.number), "start a conversation", "#%d gets a conversation", p.number)
	w.drewFor(ofRules, "a conversation is started", p)
}

func (w *world) resolve(p *proposal, resolved bool) {
	n, err := w.Resolve(actors.Author, p.number, resolved)
	if w.must(err); n > 0 {
		w.did(nil, "resolve or reopen a conversation", "the conversations of #%d are resolved: %t", p.number, resolved)
	}
}

// dismiss takes a pull request's last approval away.
func (w *world) dismiss(p *proposal) {
	var reviews []struct {
		ID    int64
		State string
	}
	path := fmt.Sprintf("pulls/%d/reviews", p.number)
	w.must(w.Call(actors.Owner, http.MethodGet, path, nil, &reviews))
	for _, review := range slices.Backward(reviews) {
		if review.State == "APPROVED" {
			why := actors.Object{"message": "Not yet."}
			err := w.Act(actors.Owner, http.MethodPut, fmt.Sprintf("%s/%d/dismissals", path, review.ID), why, nil)
			w.did(err, "dismiss", "the last approval of #%d is dismissed", p.number)
			w.drewFor(ofRules, "an approval is dismissed", p)
			return
		}
	}
}

func (w *world) reportOn(sha, status, state string) {
	w.must(w.Call(actors.Owner, http.MethodPost, "statuses/"+sha, actors.Object{"context": status, "state": state}, nil))
	w.say("%s on %.7s: %s", status, sha, state)
}

// auditAll passes each trial and each head that has yet to be audited, and reports whether there was one.
func (w *world) auditAll() (audited bool) {
	if !w.audited {
		return false
	}
	var commits []string
	for _, t := range w.Trials() {
		commits = append(commits, t.Tip)
	}
	for _, p := range slices.Concat(w.pulls, w.picks) {
		commits = append(commits, w.Head(p.number))
	}
	for _, sha := range commits {
		if w.Outcome(sha, audit) == "" {
			w.reportOn(sha, audit, success)
			audited = true
		}
	}
	return audited
}

// relent lifts the rules that no pull request can meet. People then meet the others on most.
func (t tale) relent() {
	t.liftAll(t.obstructs)
	for _, p := range t.pulls {
		if !t.checker.LandedSince(p.number, 0) && t.rules.percent(60) {
			t.satisfyRules(p, 100)
		}
	}
}
