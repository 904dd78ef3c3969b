package chaos

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
)

func (w *world) labelAll(pulls ...*proposal) {
	for _, p := range pulls {
		w.label(actors.Reviewer, p, fixture.Label)
	}
}

// pushMore adds a commit, and lets a moment pass so that nothing ties with it.
func (w *world) pushMore(p *proposal, from, change string) {
	w.push(p, "push", from, w.change(change))
	w.Advance(actors.Moment)
}

// Most stories have a consent that holds beside one that does not.
func TestRacesOverConsent(t *testing.T) {
	pushing, merging := Mode{"merge", "fast-forward", "app"}, Mode{"squash", "api", "app"}
	tidy := tidying
	tidy.Mode = pushing
	frozen := setup{Mode: pushing, team: team{closure: closure{from: start, to: start.Add(time.Hour), zone: time.UTC}}}
	tellEach(t, map[string]fixedStory{
		"a review of an old commit": {setup{Mode: pushing}, "work-1", func(w *world) {
			w.reviewSaying(actors.Reviewer, w.upToDate(""), "COMMENT", "/merge", "")
			p := w.upToDate("")
			w.pushMore(p, "", "")
			w.reviewSaying(actors.Reviewer, p, "COMMENT", "/merge", p.heads[0])
		}},
		"a merge is deleted under a person's token": {setup{Mode: Mode{"merge", "fast-forward", personal}}, "work-1", func(w *world) {
			for range 2 {
				w.command(actors.Reviewer, w.upToDate(""), "/merge")
			}
			w.runCalmly()
			w.must(w.Act(actors.Reviewer, http.MethodDelete, fmt.Sprint("issues/comments/", w.pulls[1].lastMerge), nil, nil))
		}},
		"auto-merge is turned off": {setup{Mode: merging, team: team{button: true}}, "work-1", func(w *world) {
			for range 2 {
				w.must(w.EnableAutoMerge(actors.Reviewer, w.upToDate("").number, w.Method))
			}
			w.runCalmly()
			w.must(w.DisableAutoMerge(actors.Author, 2))
		}},
		"an approval follows a cancel": {setup{Mode: pushing, team: team{autoQueue: true}}, "work-1", func(w *world) {
			w.approve(actors.Reviewer, w.upToDate(""))
			p := w.upToDate("")
			w.command(actors.Author, p, "/cancel")
			w.pushMore(p, "", "")
			w.approve(actors.Reviewer, p)
		}},
		"a merge stack is cancelled": {setup{Mode: pushing}, "work-1 work-2", func(w *world) {
			for range 2 {
				w.command(actors.Reviewer, w.openChain("", "")[1], "/merge stack")
			}
			w.command(actors.Reviewer, w.pulls[3], "/cancel")
		}},
		"a delegate changes the workflows' folder": {setup{Mode: pushing}, "work-1 work-2", func(w *world) {
			for _, change := range []string{"", ".github/"} {
				p := w.open("", actors.Proposal{Fork: stranger})
				w.command(actors.Reviewer, p, "/delegate")
				w.pushMore(p, "", change)
				w.command(stranger, p, "/merge")
			}
		}},
		"a person retargets along the chain": {setup{Mode: merging}, "work-1", func(w *world) {
			chain := w.openChain("", "")
			w.labelAll(chain...)
			w.retarget(chain[1], actors.Base)
		}},
		"a link is withdrawn once the one above is off it": {setup{Mode: pushing}, "", func(w *world) {
			chain := w.openChain("", "")
			w.labelAll(chain...)
			w.rounds(1)
			w.start(0).until("after PATCH pulls/2").kill()
			w.must(w.SetState(actors.Author, 1, "closed"))
		}},
		"the merger force-pushes after GitHub's rebase": {setup{Mode: merging}, "work-1", func(w *world) {
			chain := w.openChain("", "")
			w.stack(chain)
			w.labelAll(chain[1])
			w.must(w.Merge(actors.Author, chain[0].number, w.Method))
			w.pushMore(chain[1], actors.Base, "")
		}},
		"a force-push below drops a commit": {setup{Mode: pushing}, "work-3", func(w *world) {
			chain := w.openChain("", "")
			w.labelAll(chain[1])
			w.pushMore(chain[0], actors.Base, "")
			w.labelAll(chain[0])
		}},
		"others are held in other ways": {setup{Mode: pushing}, "work-1 work-2 work-6", func(w *world) {
			w.command(actors.Reviewer, w.upToDate(""), "/merge alone")
			w.enqueue("", "", "")
			w.addLine(w.pulls[2], "Merge-After: 2027-01-01")
			w.addLine(w.pulls[3], "Depends-On: #3")
			delegated := w.open("", actors.Proposal{Fork: stranger})
			w.command(actors.Reviewer, delegated, "/delegate")
			w.command(stranger, delegated, "/merge")
			w.command(actors.Reviewer, delegated, "/delegate cancel")
			w.pushBase("late", "branch", actors.Base, w.change(""))
			w.labelAll(w.open("", actors.Proposal{Base: "late"}))
			w.labelAll(w.openFrom("late", actors.Author, actors.Base))
		}},
		"a push and a conflict are told of": {setup{Mode: pushing}, "rival work-4", func(w *world) {
			w.enqueue("", "rival")
			w.pushMore(w.pulls[0], "", "")
			w.pushBase(actors.Base, "move the base", "", w.change("rival"))
		}},
		"tidying is taken back": {tidy, "work-1 work-3", func(w *world) {
			link, linkedLate := w.openChain("", "")[0], w.upToDate("")
			w.fixIssue(link, true)
			w.labelAll(link, linkedLate)
			w.fixIssue(linkedLate, true)
			w.rounds(1)
			run := w.start(0)
			for run.at != nil && w.Tip(link.Branch) != "" {
				run.step(nil)
			}
			run.kill() // before it has recorded what it did
			w.Advance(actors.Moment)
			w.takeBackTidying()
		}},
		"only a hotfix lands in a freeze": {frozen, "work-1 work-2", func(w *world) {
			w.enqueue("", "")
			w.label(actors.Reviewer, w.pulls[1], hotfix)
			if w.rounds(3); !w.failed() && w.work() != "work-2" {
				w.must(fmt.Errorf("the base has %q during the freeze", w.work()))
			}
		}},
	})
}
