package chaos

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
	"github.com/submitqueue/submit-queue/internal/testkit/fixture"
	"github.com/submitqueue/submit-queue/internal/testkit/suite"
)

// until takes a run to the first stop whose name starts so.
func (p *process) until(name string) *process {
	for p.at != nil && !strings.HasPrefix(p.at.String(), name) {
		p.step(nil)
	}
	if p.at == nil {
		p.must(fmt.Errorf("%s never stood %s", p.name, name))
	}
	return p
}

// untilLastRead stops a run that has marked its landing and read the members for the last time.
func (p *process) untilLastRead() *process {
	return p.until("after POST statuses").until("after query Pulls")
}

// passed queues a pull request, and has CI pass its trial.
func (w *world) passed() *proposal {
	p := w.open("", actors.Proposal{})
	w.label(actors.Reviewer, p, fixture.Label)
	w.rounds(1)
	return p
}

// lateLabel has two runs carry out one /merge, which is taken back between them.
func lateLabel(takeBack func(*world, *proposal)) func(*world) {
	return func(w *world) {
		p := w.open("", actors.Proposal{})
		w.approve(actors.Reviewer, p)
		w.command(actors.Reviewer, p, "/merge")
		late := w.start(0).until("before POST issues/1/labels")
		w.runCalmly()
		takeBack(w, p)
		late.finish()
		w.rounds(2)
	}
}

// Each of these is too rare for the few random stories of a plain test run.
func TestRaces(t *testing.T) {
	suite.SkipUnlessWhole(t)
	pushing, merging := Mode{"merge", "fast-forward", "actions"}, Mode{"merge", "api", "app"}
	copying := Mode{"squash", "fast-forward", "app"}
	for name, c := range map[string]struct {
		mode Mode
		want string
		tell func(*world)
	}{
		"a run that timed out is cancelled": {pushing, "; #1 ready-to-merge ejection", func(w *world) {
			w.enqueue("hang")
		}},
		"the base moves during the clone": {merging, "work-1 work-2; #1 landed", func(w *world) {
			w.passed()
			run := w.start(0).until("before git fetch")
			w.pushBase(actors.Base, "move the base", "", w.change(""))
			run.finish()
		}},
		"the base moves just before the push": {Mode{"merge", "fast-forward", "app"}, "work-1 work-2; #1 landed",
			func(w *world) {
				w.passed()
				run := w.start(0).untilLastRead()
				w.pushBase(actors.Base, "move the base", "", w.change(""))
				run.finish()
			}},
		"the label is taken off during the clone": {pushing, "; #1", func(w *world) {
			p := w.passed()
			run := w.start(0).until("before git fetch")
			w.unlabel(p, fixture.Label)
			run.finish()
		}},
		"one run gives up what another is landing": {pushing, "work-1; #1 landed", func(w *world) {
			p := w.passed()
			lands := w.start(0).untilLastRead()
			w.unlabel(p, fixture.Label)
			givesUp := w.start(0).until("after query Base")
			lands.until("after git push").kill()
			givesUp.finish()
		}},
		"a label comes late, after a /cancel": {pushing, "; #1", lateLabel(func(w *world, p *proposal) {
			w.command(actors.Reviewer, p, "/cancel")
			w.runCalmly()
		})},
		"a label comes late, after its removal": {pushing, "; #1", lateLabel(func(w *world, p *proposal) {
			w.unlabel(p, fixture.Label)
		})},
		"the check for workflows times out on the owed ref": {pushing, "work-1; #1 landed", func(w *world) {
			w.passed()
			w.refuse("workflow_timeout_times", 2)
		}},
		"a dispatch fails, and the next read lags": {Mode{"merge", "api", "actions"}, "work-1; #1 landed", func(w *world) {
			w.passed()
			run := w.start(0).until("before POST actions/workflows/deploy.yml")
			run.step(&sandbox.Fault{Effect: sandbox.ServerError, Status: 500})
			run.until("before query Pulse").step(&sandbox.Fault{Effect: sandbox.Stale})
			run.finish()
		}},
		"a run dies between noting a landing and making it": {pushing, "work-1; #1 landed", func(w *world) {
			w.passed()
			w.start(0).untilLastRead().kill()
		}},
		"the trial is deleted as it is about to land": {copying, "; #1 ready-to-merge", func(w *world) {
			p := w.passed()
			run := w.start(0).untilLastRead()
			w.must(w.RequestChanges(actors.Reviewer, p.number))
			w.deleteTrials()
			w.must(w.Call(actors.Owner, http.MethodDelete, "git/refs/submit-queue-owed/main/1", nil, nil))
			run.finish()
		}},
		"a run dies after its landing, and the trial is deleted": {pushing, "work-1; #1 landed", func(w *world) {
			w.passed()
			w.start(0).until("before POST actions/workflows/deploy.yml").kill()
			w.deleteTrials()
		}},
		"a run dies after its landing, which is reverted": {copying, "; #1 ready-to-merge", func(w *world) {
			w.passed()
			w.start(0).untilLastRead().until("after git push").kill()
			w.revert()
		}},
		"a member is pushed to as it is closed": {copying, "work-1; #1", func(w *world) {
			p := w.passed()
			run := w.start(0).until("before PATCH pulls/1")
			w.push(p, "push", "", w.change(""))
			w.Advance(actors.Moment)
			run.until("after PATCH pulls/1").kill()
		}},
		"the base moves under a merge, in a run that waits": {merging, "work-1 work-2; #1 landed", func(w *world) {
			w.passed()
			run := w.start(time.Minute).until("before PUT pulls/1/merge")
			w.pushBase(actors.Base, "move the base", "", w.change(""))
			run.finish()
		}},
		"the base moves between two merges": {merging, "work-1 work-2 work-3; #1 landed; #2 landed", func(w *world) {
			w.enqueue("")
			w.passed()
			run := w.start(0).until("after PUT pulls/1/merge")
			w.pushBase(actors.Base, "move the base", "", w.change(""))
			run.finish()
		}},
		"a member is retargeted just before its merge": {merging, "work-2; #1 landed; #2 landed", func(w *world) {
			w.ensure(release)
			w.enqueue("")
			w.passed()
			run := w.start(0).until("before PUT pulls/1/merge")
			w.retarget(w.pulls[0], release)
			run.finish()
		}},
		"another run merges first, and dies": {Mode{"merge", "api", "actions"}, "work-1; #1 landed", func(w *world) {
			w.passed()
			loser := w.start(0).until("before PUT pulls/1/merge")
			w.start(0).until("after PUT pulls/1/merge").kill()
			loser.finish()
		}},
		"another run merges during the clone, and dies": {Mode{"merge", "api", "actions"}, "work-1; #1 landed",
			func(w *world) {
				w.passed()
				loser := w.start(0).until("before git fetch").until("after git fetch")
				w.start(0).until("after PUT pulls/1/merge").kill()
				loser.finish()
			}},
		"the loser of a landing notes it late": {pushing, "work-1; #1 landed", func(w *world) {
			w.passed()
			loser := w.start(0).untilLastRead()
			winner := w.start(0).until("after POST actions/workflows/deploy.yml")
			winner.kill()
			w.Advance(actors.Moment)
			loser.finish()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			report(t, play(setup{Mode: c.mode, trials: 1, batch: 32, failures: 2}, func(w *world) {
				c.tell(w)
				w.drain(w.runCalmly)
				w.expect(c.want)
			}))
		})
	}
}

func TestALostLandingDoesNotDoubleTheNextOnesDispatch(t *testing.T) {
	for _, token := range []string{"actions", "app"} {
		slow := setup{Mode: Mode{"merge", "fast-forward", token}, trials: 1, batch: 32, failures: 2, quirks: sandbox.Quirks{RunDelaySeconds: 10}}
		report(t, play(slow, func(w *world) {
			w.enqueue("", "")
			w.runCalmly()
			w.Advance(fixture.CITime)
			w.conclude(w.underway()[0], "")
			run := w.start(0).until("before git push")
			w.pushBase(actors.Base, "move the base", "", w.change(""))
			run.finish()
			w.Advance(fixture.CITime)
			w.conclude(w.underway()[0], failure) // a flake, for which the first trial is kept as evidence
			w.drain(w.runCalmly)
			w.expect("work-1 work-2 work-3; #1 landed; #2 landed")
		}))
	}
}

func TestRacesWithADispatchThatGetsNoAnswer(t *testing.T) {
	for workflow, prepare := range map[string]func(*world){
		"ci.yml":     func(w *world) { w.enqueue("") },
		"deploy.yml": func(w *world) { w.passed() },
	} {
		t.Run(workflow, func(t *testing.T) {
			t.Parallel()
			slow := setup{Mode: Mode{"merge", "fast-forward", "actions"}, trials: 1, batch: 32, failures: 2, quirks: sandbox.Quirks{RunDelaySeconds: 10}}
			report(t, play(slow, func(w *world) {
				prepare(w)
				w.start(0).until("before POST actions/workflows/" + workflow).kill()
				w.Advance(2 * time.Minute)
				run := w.start(0).until("after POST actions/workflows/" + workflow)
				run.step(&sandbox.Fault{Effect: sandbox.Disconnect})
				for run.at != nil {
					run.step(nil)
				}
				w.Advance(time.Minute) // a fresh run could not know of it any sooner
				w.drain(w.runCalmly)
				w.expect("work-1; #1 landed")
			}))
		})
	}
}

func TestAHoldThatIsLiftedLate(t *testing.T) {
	preset := setup{Mode: Mode{"merge", "fast-forward", "app"}, trials: 1, batch: 32, failures: 2,
		prow: prow{kubernetes: true, dashboard: true}}
	report(t, play(preset, func(w *world) {
		p := w.open("", actors.Proposal{Body: "```release-note\nNONE\n```"})
		w.command(approver, p, "/lgtm\n/approve\n/hold")
		w.rounds(1)
		w.command(approver, p, "/hold cancel")
		late := w.start(0).until("before DELETE issues/1/labels")
		w.runCalmly()
		w.command(actors.Reviewer, p, "/hold")
		w.runCalmly()
		late.finish()
		w.rounds(3)
		w.expect("; #1 approved do-not-merge/hold lgtm release-note-none; pull requests: 1, issues: 1")
	}))
}
