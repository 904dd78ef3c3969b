package limits

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

// These play a token that runs short, with no schedule to come to the rescue.

func unscheduled(t *testing.T, v visibility, settings string) *runner {
	r := newRunner(t, v, settings)
	r.noCron = true
	return r
}

func (r *runner) startByHand() {
	r.call(actors.Owner, http.MethodPost, "actions/workflows/submit-queue.yml/dispatches", actors.Object{"ref": actors.Base})
}

// spendElsewhere plays the repository's other workflows, which share the token's limits.
func (r *runner) spendElsewhere(requests, points int) {
	for range requests {
		r.check(r.Call("actions", http.MethodGet, "branches", nil, nil))
	}
	for range points {
		r.call("actions", http.MethodPost, "/graphql", actors.Object{"query": "query { viewer { login } }"})
	}
}

func (r *runner) metNoLimit() {
	r.tb.Helper()
	if r.Usage("actions").Limited > 0 {
		r.tb.Errorf("it met a rate limit. It spent:\n%s", spending(r.Requests()))
	}
}

// onManyBases opens a pull request for each of so many release branches.
func (r *runner) onManyBases(n int) (pulls []int) {
	for i := range n {
		base, file := fmt.Sprint("release-", i), fmt.Sprint("change", i)
		_, err := r.Push(sandbox.Push{Branch: base, From: actors.Base})
		r.check(err)
		number, err := r.Open(actors.Proposal{Branch: file, Base: base, Files: actors.Files{file: &file}})
		r.check(err)
		pulls = append(pulls, number)
	}
	return pulls
}

func TestWhatHasPassedLandsThoughOtherWorkflowsUseMostOfTheToken(t *testing.T) {
	for name, c := range map[string]struct {
		visibility
		bases, requests, points int
	}{"requests, in the cheap mode": {private, 6, 700, 0}, "points, in a run that waits": {public, 20, 0, 700}} {
		t.Run(name, func(t *testing.T) {
			heavy(t)
			r := unscheduled(t, c.visibility, "branches: ['release-*']\n")
			pulls := r.onManyBases(c.bases)
			r.enqueue(pulls...)
			r.startByHand()
			r.after(5*time.Minute, func() { r.spendElsewhere(c.requests, c.points) })
			r.play(r.ciTime + 3*time.Minute)
			r.landed(pulls...)
			r.metNoLimit()
		})
	}
}

func TestATrialThatTheTokenCannotPayForStartsWhenItsHourEnds(t *testing.T) {
	t.Parallel()
	r := unscheduled(t, private, "")
	number := r.merge("change", time.Minute)
	r.spendElsewhere(965, 0)
	r.play(time.Hour + r.ciTime + 5*time.Minute)
	r.landed(number)
	if !strings.Contains(strings.Join(r.log, "\n"), "the next trial on main waits") {
		t.Error("the log does not say why it waited")
	}
}

func TestALookupThatFailsIsMadeAgainByASuccessor(t *testing.T) {
	heavy(t)
	r := unscheduled(t, private, "")
	r.check(r.AddFault(sandbox.Fault{User: "actions", Effect: sandbox.ServerError, Path: "/activity", Times: 4}))
	number := r.merge("change", time.Minute)
	r.play(r.ciTime + 5*time.Minute)
	r.landed(number)
}

func TestAFloodOfWakeUpsLeavesTheTokenToWriters(t *testing.T) {
	heavy(t)
	r := unscheduled(t, public, "")
	popular := r.proposeMany(1)[0]
	for i := range 160 {
		r.after(time.Duration(i)*15*time.Second, func() { r.say(fmt.Sprint("fan", i), popular, "/merge") })
	}
	number := r.merge("change", 35*time.Minute)
	r.play(35*time.Minute + r.ciTime + 5*time.Minute)
	r.landed(number)
	r.metNoLimit()
}

func TestAWriterWhomNoListShowsCanStopALandingInAFlood(t *testing.T) {
	t.Parallel()
	r := unscheduled(t, public, "")
	r.SetQuirks(sandbox.Quirks{AssigneesHideTeams: true})
	r.call(actors.Owner, http.MethodPost, "/_sandbox/teams", actors.Object{"id": 1, "slug": "core", "role": "write", "members": []string{"carol"}})
	number := r.proposeMany(1)[0]
	r.enqueue(number)
	r.startByHand()
	r.after(r.ciTime, func() {
		r.say("carol", number, "/cancel")
		for i := range 100 {
			r.say(fmt.Sprint("fan", i), number, "/cancel")
		}
	})
	if r.play(3 * r.ciTime); len(r.passed) != 1 {
		t.Errorf("%d trials passed", len(r.passed))
	}
	r.landed()
}

// Each takes two writes to close, so three hundred do not fit in one hour.
func TestALongQueueOfSquashesStaysWithinTheWrites(t *testing.T) {
	for name, v := range map[string]visibility{"cheap": private, "waiting": public} {
		t.Run(name, func(t *testing.T) {
			heavy(t)
			r := unscheduled(t, v, "method: squash\n")
			pulls := r.proposeMany(300)
			r.enqueue(pulls...)
			r.startByHand()
			r.play(2 * time.Hour)
			if r.metNoLimit(); r.done(pulls) != len(pulls) {
				t.Errorf("%d have landed", r.done(pulls))
			}
		})
	}
}

func TestAStatusThatMisleadsIsMendedThoughTheHourIsSpent(t *testing.T) {
	heavy(t)
	r := unscheduled(t, public, "approvals: 1\n")
	pulls := r.proposeMany(150)
	r.enqueue(pulls...)
	r.startByHand()
	r.after(12*time.Minute, func() {
		r.call(actors.Reviewer, http.MethodPost, fmt.Sprintf("pulls/%d/reviews", pulls[59]), actors.Object{"event": "REQUEST_CHANGES", "body": "No."})
	})
	r.play(20 * time.Minute)
	if status, err := r.QueueStatus(pulls[59]); !strings.Contains(fmt.Sprint(status), "changes requested") {
		t.Errorf("its status is %v, %v", status, err)
	}
}

func TestChatterBuriesNoCommandUnderTheKubernetesPreset(t *testing.T) {
	heavy(t)
	w := newWorld(t, "preset: kubernetes")
	_, err := w.Push(sandbox.Push{Branch: actors.Base, Files: actors.Files{"OWNERS": new("approvers: [owner]\n")}})
	w.check(err)
	pulls := w.proposeMany(130)
	for range 8 { // until each has its labels
		w.Advance(time.Hour)
		w.run(0)
	}
	_, err = w.Say(actors.Owner, pulls[0], "/lgtm")
	w.check(err)
	for _, n := range pulls[70:] {
		_, err = w.Say("fan", n, "+1")
		w.check(err)
	}
	w.run(0)
	if pr, err := w.Pull(pulls[0]); !strings.Contains(fmt.Sprint(pr.Labels), "lgtm") {
		t.Errorf("its labels are %v, %v", pr.Labels, err)
	}
}
