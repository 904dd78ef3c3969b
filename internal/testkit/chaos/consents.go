package chaos

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
)

// order is a command that is tallied by its name.
func (w *world) order(who string, p *proposal, text string) {
	w.command(who, p, text)
	w.drew(text, p)
}

func (t tale) perhapsApprove(p *proposal) {
	if t.satisfy(p); t.approvals > 0 || t.reviewRule && t.percent(85) || t.percent(15) {
		t.approve(actors.Reviewer, p)
	}
}

// consentAsTeam says "merge" in any of the ways that the repository has.
func (t tale) consentAsTeam(p *proposal) {
	if t.autoQueue && t.percent(60) {
		t.approve(pick(t.dice, actors.Reviewer, actors.Reviewer, actors.Owner), p)
		t.drew("an approval under auto-queue", p)
		return
	}
	t.perhapsApprove(p)
	if t.button && t.percent(60) && t.press(p, true) {
		return
	}
	switch t.IntN(6) {
	case 0, 1:
		text := pick(t.dice, "/merge", "/merge", "/merge", "/merge stack")
		t.reviewSaying(actors.Reviewer, p, pick(t.dice, "APPROVE", "COMMENT"), text, "")
		t.drew("/merge in a review", p)
	case 2:
		t.order(actors.Reviewer, p, pick(t.dice, "/merge alone", "/merge alone", "/merge stack"))
	case 3:
		t.command(actors.Reviewer, p, "/merge")
	default:
		t.label(actors.Reviewer, p, fixture.Label)
	}
}

func (w *world) reviewSaying(who string, p *proposal, event, text, commit string) (id int64) {
	id, err := w.ReviewSaying(who, p.number, event, text, commit)
	w.did(err, "review", "%s reviews #%d at %.7s with %s: %q", who, p.number, commit, event, text)
	return id
}

// reviewInVain leaves a /merge in a review where it must not count.
func (t tale) reviewInVain(p *proposal) {
	t.perhapsApprove(p)
	switch t.IntN(4) {
	case 0:
		t.reviewSaying(pick(t.dice, triager, stranger), p, "COMMENT", "/merge", "")
		t.drew("/merge in an outsider's review", p)
	case 1:
		old := t.Head(p.number)
		t.push(p, "push", "", t.change(t.somewhere("")))
		t.Advance(actors.Moment)
		t.perhapsApprove(p)
		t.reviewSaying(actors.Reviewer, p, "COMMENT", pick(t.dice, "/merge", "/merge stack"), old)
		t.drew("/merge in a review of an old commit", p)
	default:
		texts := pick(t.dice, [2]string{"Later.", "/merge"}, [2]string{"/merge", "/merge\n\nThanks."},
			[2]string{"/merge stack", "/merge stack\n\nThanks."})
		path := fmt.Sprintf("pulls/%d/reviews/%d", p.number, t.reviewSaying(actors.Reviewer, p, "COMMENT", texts[0], ""))
		err := t.Act(actors.Reviewer, http.MethodPut, path, actors.Object{"body": texts[1]}, nil)
		t.did(err, "edit a review", "that review is edited to %q", texts[1])
		t.drew("/merge in an edited review", p)
	}
}

// takeBackMerge deletes the reviewer's last /merge, edits it away, or dismisses an approval that may hold one.
func (t tale) takeBackMerge() {
	p := t.some(func(p *proposal) bool { return p.lastMerge != 0 })
	if p == nil || t.percent(25) {
		t.dismiss(pick(t.dice, t.pulls...))
		return
	}
	act, method, body := "a /merge is deleted", http.MethodDelete, any(nil)
	if t.percent(50) {
		act, method, body = "a /merge is edited away", http.MethodPatch, actors.Object{"body": "Later."}
	}
	err := t.Act(actors.Reviewer, method, fmt.Sprint("issues/comments/", p.lastMerge), body, nil)
	t.did(err, "take back", "%s on #%d", act, p.number)
	t.drew(act, p)
	p.lastMerge = 0
}

// press turns auto-merge on or off, and reports whether GitHub had such a button to press.
func (t tale) press(p *proposal, on bool) bool {
	var err error
	act := "auto-merge on"
	if on {
		err = t.EnableAutoMerge(actors.Reviewer, p.number, t.Method)
	} else {
		act, err = "auto-merge off", t.DisableAutoMerge(pick(t.dice, actors.Reviewer, actors.Author), p.number)
	}
	if err != nil {
		return false
	}
	t.say("%s for #%d", act, p.number)
	if t.drew(act, p); on && t.percent(15) {
		t.press(p, false)
	}
	return true
}

func (t tale) fromFork() *proposal { return t.open(t.kind(), actors.Proposal{Fork: stranger}) }

func (t tale) delegate(p *proposal) {
	t.command(pick(t.dice, leaver, leaver, actors.Reviewer), p, pick(t.dice, "/delegate", "/delegate", "bors delegate+"))
	t.delegated = append(t.delegated, p)
	t.drew("/delegate", p)
}

func (t tale) mergeAsDelegate(p *proposal) {
	if t.approvals > 0 || t.reviewRule {
		t.approve(actors.Reviewer, p)
	}
	t.command(p.User, p, pick(t.dice, "/merge", "/merge", "/merge", "/merge alone"))
	t.drew("a delegate's /merge", p)
}

func (t tale) proposeDelegated() {
	p := t.fromFork()
	if t.percent(20) {
		t.push(p, "push", "", t.change(".github/"))
		t.Advance(actors.Moment)
	}
	if t.delegate(p); t.percent(50) {
		t.mergeAsDelegate(p)
	} else {
		t.disturbDelegation()
	}
}

// disturbDelegation does what may end one, and most often has the author say /merge all the same.
func (t tale) disturbDelegation() {
	p := t.some(func(p *proposal) bool { return slices.Contains(t.delegated, p) })
	if p == nil {
		return
	}
	switch t.IntN(7) {
	case 0, 1:
		t.push(p, "push", "", t.change(t.somewhere("")))
		t.drew("a delegate's push", p)
	case 2:
		t.push(p, "push", "", t.change(".github/"))
		t.drew("a delegate's push under .github/", p)
	case 3:
		t.order(pick(t.dice, actors.Reviewer, actors.Owner), p, "/delegate cancel")
	case 4:
		t.did(t.SetRole(leaver, "none"), "leave", "%s loses write access", leaver)
		t.drew("a writer loses access", p)
	case 5:
		t.retarget(p, pick(t.dice, release, actors.Base))
		t.drew("a delegate's retarget", p)
	case 6:
		t.order(p.User, p, pick(t.dice, "/delegate", "/merge stack"))
	}
	if t.Advance(actors.Moment); t.percent(70) {
		t.mergeAsDelegate(p)
	}
}
