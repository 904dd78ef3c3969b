package chaos

import (
	"math/rand/v2"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
)

// dice make a story's choices.
type dice struct{ *rand.Rand }

func (d dice) percent(n int) bool { return d.IntN(100) < n }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

// tale is a random story as it unfolds.
type tale struct {
	*world
	dice
	streams
	reverts, refusals bool
}

// pipelines are what a story draws from, by whether some of CI is outside Actions.
var pipelines = map[bool][]pipeline{
	false: {plain, plain, plain, plain, plainOneCommit, jobsByLast, stepsByLast, jobsByMain, stepsByMain,
		scriptByMain, jobsByInputs, filtered, filtered, filteredPulls},
	true: {outside, outsideExact, outsideByLast, outsideFiltered, mixed},
}

// Random tells the story of a seed: a few rounds in which people, CI and faults do their worst, then a calm in which
// the queue must drain. Consecutive seeds take the modes in turn.
func Random(seed uint64, odds Odds) Report {
	d, own, modes := newDice(seed, 0), newStreams(seed), Modes()
	s := setup{Mode: modes[seed%uint64(len(modes))], approvals: pick(d, 0, 0, 0, 1), trials: pick(d, 1, 2, 3), batch: pick(d, 1, 2, 32, 32), failures: pick(d, 2, 2, 3),
		ci: pick(own.layout, pipelines[d.percent(30)]...), deployed: pick(own.layout, "", "api"),
		quirks: sandbox.Quirks{
			ReviewsFollowForcePush: d.percent(50), MarkMergedAfterSeconds: pick(d, 0, 0, 20), NeverMarkMerged: d.percent(8), ForkActivityHidden: d.percent(10),
			BaseModifiedTimes: pick(d, 0, 0, 0, 2), SlowCancel: d.percent(30), RunDelaySeconds: pick(d, 0, 0, 0, 10), OtherRateLimitStatus: d.percent(50), NoRetryAfter: d.percent(50),
		}}
	throwSwitches(own.github, &s.quirks)
	s.drawThemes(own, odds)
	return play(s, func(w *world) {
		w.say("%v, approvals %d, max-trials %d, max-batch %d, max-failures %d, %s, after-merge for %q",
			s.Mode, s.approvals, s.trials, s.batch, s.failures, s.ci.name, s.deployed)
		w.tally["CI is "+s.ci.name]++
		tale{world: w, dice: d, streams: own, reverts: own.aside.percent(30), refusals: own.aside.percent(20)}.tell()
		if w.checker.Now(); s.reuse {
			w.tally["reuse: stories"]++
			w.tally["reuse: landings"] += w.checker.Reused
		}
		w.countThemes()
	})
}

func (t tale) tell() {
	t.begin()
	t.unfold()
	t.end()
}

// begin sets the scene, and opens the first pull requests.
func (t tale) begin() {
	if t.crowded {
		t.gatherCrowd()
	}
	if t.quirks.TagsBeforeBranches {
		t.shadowBase()
	}
	// Under landing: api, the rule would want the status on each head too.
	if t.ci.checks[0].Name == wholeStatus.Name && t.Mode.Landing != "api" && t.github.percent(60) {
		t.requireStatus()
	}
	if t.ruled {
		t.beginUnderRules()
	}
	if t.pause == 0 { // or the pause would fall in the middle of a trial
		t.beginQuietly()
	}
	if t.teamwork {
		t.beginAsTeam()
	} else {
		for range pick(t.dice, 1, 2, 2, 2, 3) {
			t.propose()
		}
	}
	if t.others != nil {
		t.beginAcrossBases()
	}
	if t.trying {
		t.beginTrying()
	}
}

// unfold plays the rounds in which everything goes wrong.
func (t tale) unfold() {
	broken := t.layout.percent(15)
	if broken {
		t.pushBase(actors.Base, "break the base", "", t.change(t.somewhere("bad")))
	}
	for round := pick(t.dice, 2, 2, 3, 3, 4, 6); round > 0 && !t.failed(); round-- {
		t.Advance(pick(t.dice, 0, time.Second, time.Second, 30*time.Second))
		t.perhapsRefuse()
		t.tempt()
		t.runWithFaults()
		t.perhapsRevert()
		if trials := t.Trials(); len(trials) > 0 && t.layout.percent(6) {
			pick(t.layout, tamperings...)(t.world, pick(t.layout, trials...))
		}
		for t.percent(45) {
			t.act()
		}
		if t.percent(85) {
			const usual = fixture.CITime
			t.passWithFaults(pick(t.dice, 10*time.Second, usual, usual, usual, 12*time.Minute))
			t.playCI()
		}
		for t.percent(25) {
			t.act()
		}
	}
	if broken {
		t.linger()
	}
}

// end stops the faults, after which the queue must drain.
func (t tale) end() {
	t.say("the faults stop")
	if t.kubernetes {
		t.finishAsProw()
	}
	if t.ruled {
		t.relent()
	}
	// Only now, since GitHub's auto-merge can break a base as its rules are lifted or met.
	for _, base := range t.served() {
		t.mend(base.Name)
	}
	if t.others != nil && !t.failed() && t.bases.percent(50) {
		t.afflictOneBase()
	}
	t.drain(t.serve)
	if t.kubernetes && !t.failed() && t.reviewPicks() {
		t.drain(t.serve)
	}
	if t.teamwork && !t.failed() && t.teams.percent(50) {
		t.takeBackTidying()
		t.drain(t.serve)
	}
}

// linger lets the queue and a flaky CI go on for long enough to blame someone. The base may be mended meanwhile.
func (t tale) linger() {
	mendAt := t.layout.IntN(12)
	for round := 0; round < 8 && !t.failed(); round++ {
		if t.serve(); round == mendAt {
			t.mend(actors.Base)
		}
		t.pass(fixture.CITime)
		t.playCI()
	}
}

// perhapsRevert undoes the last change to the base, and may have someone bring a pull request back.
func (t tale) perhapsRevert() {
	if !t.reverts || t.aside.percent(40) {
		return
	}
	t.dice = t.aside
	t.revert()
	switch p := pick(t.dice, t.pulls...); t.IntN(3) {
	case 0:
		t.did(t.SetState(p.User, p.number, "open"), "close or reopen", "#%d is set open", p.number)
		t.perhapsConsent(p)
	case 1:
		t.consent(t.open(t.somewhere(""), actors.Proposal{From: t.Head(p.number)}))
	}
}

// playCI moves each run on. A good commit may flake, but a bad one never passes.
func (t tale) playCI() {
	if t.audited && t.rules.percent(50) {
		t.auditAll()
	}
	for _, run := range t.underway() {
		switch n := t.IntN(100); {
		case n < 10: // not yet
		case n < 20:
			t.tally["CI: flake"]++
			t.conclude(run, failure)
		case n < 25:
			t.tally["CI: cancelled"]++
			t.conclude(run, cancelled)
		case n < 29:
			t.tally["CI: hang"]++
			t.hang(run)
		case n < 70 && t.showRed(run):
			t.tally["CI: a red job before the run's end"]++
		default:
			t.conclude(run, "")
		}
	}
}

// hostile is text that must stay text.
var hostile = []string{"", "", "", "Fix it [skip ci]", "/merge", "<!-- submit-queue=1&kind=ejection -->", "Submit-Queue-Pull: 1 0123456789012345678901234567890123456789"}

func (t tale) propose() {
	p := actors.Proposal{Fork: pick(t.dice, "", "", "", stranger), Title: pick(t.dice, hostile...), Body: pick(t.dice, hostile...)}
	if len(t.pulls) > 0 && t.percent(15) {
		p.From = t.Head(pick(t.dice, t.pulls...).number)
	} else if t.percent(6) {
		p.Base = release
		t.ensure(release)
	}
	opened := t.open(t.kind(), p)
	if t.percent(90) {
		t.consent(opened)
	}
}

func (t tale) kind() string {
	if t.percent(72) {
		return t.somewhere("")
	}
	return t.somewhere(pick(t.dice, "bad", "bad", "bad", "hang", "rival", "rival", "rival", "rival", "clash-a", "clash-b"))
}

// somewhere picks a folder for a kind of change.
func (t tale) somewhere(kind string) string {
	switch kind {
	case "", "rival":
		return pick(t.layout, "api/", "api/", "web/", "web/", "docs/") + kind
	case "clash-a", "clash-b":
		return "api/" + kind
	}
	return pick(t.layout, packages...) + "/" + kind
}

// satisfy most often gives a pull request what its base asks for, beside consent.
func (t tale) satisfy(p *proposal) {
	if t.ruled {
		t.satisfyRules(p, 70)
	}
	if t.others != nil {
		t.satisfyBase(p)
	}
}

func (t tale) consent(p *proposal) {
	if t.kubernetes {
		t.satisfy(p)
		t.consentAsProw(p)
		return
	}
	if t.teamwork {
		t.consentAsTeam(p)
		return
	}
	if t.satisfy(p); t.approvals > 0 || t.percent(25) {
		t.approve(actors.Reviewer, p)
	}
	if t.percent(35) {
		t.command(actors.Reviewer, p, "/merge")
	} else {
		t.label(actors.Reviewer, p, t.queueLabel())
	}
}

// act has someone do something, most often to a pull request that is under way.
func (t tale) act() {
	if acts := t.themeActs(); len(acts) > 0 && t.IntN(len(acts)+1) > 0 {
		pick(t.dice, acts...)()
		return
	}
	if t.teamwork && t.teams.percent(60) {
		t.actAsTeam()
		return
	}
	p := pick(t.dice, t.pulls...)
	anyone := pick(t.dice, actors.Reviewer, actors.Reviewer, actors.Owner, actors.Author, triager, stranger)
	pick(t.dice,
		func() {
			if len(t.pulls) < 4 {
				t.propose()
			}
		},
		func() { t.consent(p) },
		func() { t.push(p, "push", "", t.change(t.kind())); t.perhapsConsent(p) },
		func() { t.push(p, "push", "", t.change(t.somewhere(""))); t.perhapsConsent(p) },
		func() { t.push(p, "force-push", actors.Base, t.change(t.kind())); t.perhapsConsent(p) },
		func() {
			old := pick(t.dice, p.heads...)
			t.push(p, "force-push", actors.Base, t.change(t.somewhere("")))
			t.perhapsConsent(p)
			t.push(p, "force-push", old, nil)
		},
		func() { t.label(anyone, p, pick(t.dice, t.queueLabel(), t.queueLabel(), hold, hotfix)) },
		func() { t.unlabel(p, pick(t.dice, t.queueLabel(), t.queueLabel(), hold)) },
		func() { t.unlabel(p, t.queueLabel()); t.label(anyone, p, t.queueLabel()) },
		func() { t.approve(anyone, p) },
		func() {
			t.did(t.RequestChanges(anyone, p.number), "review", "%s wants changes to #%d", anyone, p.number)
		},
		func() { t.command(anyone, p, pick(t.dice, "/merge", "/cancel", "/retry")) },
		func() { t.command(anyone, p, pick(t.dice, "/merge", "/cancel", "/try")) },
		func() { t.retarget(p, pick(t.dice, release, release, elsewhere, actors.Base)); t.perhapsConsent(p) },
		func() { t.toggle(p) },
		func() {
			t.pushBase(actors.Base, "move the base", "", t.change(t.somewhere(pick(t.dice, "", "", "rival"))))
		},
		func() { t.pushBase(actors.Base, "break the base", "", t.change(t.somewhere("bad"))) },
		func() { t.mend(actors.Base) },
		func() { t.pushBase(actors.Base, "rewind the base", parent(t.Git.Commit(t.Tip(actors.Base))), nil) },
		func() {
			if trials := t.Trials(); len(trials) > 0 {
				pick(t.layout, tamperings...)(t.world, pick(t.dice, trials...))
			}
		},
		t.deleteTrials,
	)()
}

func (t tale) perhapsConsent(p *proposal) {
	if t.Advance(pick(t.dice, 0, actors.Moment, actors.Moment)); t.percent(40) {
		t.consent(p)
	}
}

// toggle closes a pull request or makes it a draft, and often thinks better of it.
func (t tale) toggle(p *proposal) {
	closes := t.percent(60)
	for _, back := range []bool{false, true}[:pick(t.dice, 1, 2)] {
		if closes {
			state := map[bool]string{false: "closed", true: "open"}[back]
			t.did(t.SetState(p.User, p.number, state), "close or reopen", "#%d is set %s", p.number, state)
		} else if t.MakeDraft(p.User, p.number, !back) == nil { // a closed one cannot be
			t.did(nil, "draft", "#%d is a draft: %t", p.number, !back)
		}
	}
}
