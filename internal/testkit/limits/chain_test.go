package limits

import (
	"cmp"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

// outage has the one server's error that the client does not try again at once, which would take the machine's time.
var outage = sandbox.Fault{Kind: sandbox.KindGraphQL, Status: http.StatusNotImplemented}

// troubles never pass. Each comes before the command, and may spare the queue's first steps.
var troubles = map[string]func(*runner){
	"a broken base":      func(r *runner) { r.pushBase("bad") },
	"CI that never ends": func(r *runner) { r.pushBase("hangs") },
	"an outage of reads": func(r *runner) { r.always(outage) },
	"an outage in a trial": func(r *runner) {
		r.after(5*time.Minute, func() { r.always(outage) })
	},
	"an outage of pushes": func(r *runner) { r.always(sandbox.Fault{Kind: sandbox.KindPush}) },
	"a rate limit": func(r *runner) {
		r.always(sandbox.Fault{Kind: sandbox.KindGraphQL, Effect: sandbox.RateLimit, Seconds: 3000})
	},
	"a refused dispatch of CI": func(r *runner) {
		r.always(sandbox.Fault{Path: "ci.yml/dispatches", Status: http.StatusUnprocessableEntity})
	},
	"a failing dispatch of CI": func(r *runner) { r.always(sandbox.Fault{Path: "ci.yml/dispatches"}) },
	"a refused trial":          func(r *runner) { r.forbid("creation", "refs/heads/submit-queue/**/*") },
	"a refused landing": func(r *runner) {
		r.after(5*time.Minute, func() { r.forbid("update", "~DEFAULT_BRANCH") })
	},
	"a status that never counts": func(r *runner) {
		r.require("test")
		r.SetQuirks(sandbox.Quirks{StatusDelaySeconds: 1 << 30})
	},
	"a passing refusal that does not pass": func(r *runner) {
		r.after(5*time.Minute, func() { r.SetQuirks(sandbox.Quirks{WorkflowTimeoutTimes: -1}) })
	},
}

// always has a fault, by default a server's error, strike all such requests of the queue.
func (r *runner) always(f sandbox.Fault) {
	f.User, f.Times, f.Effect = "actions", -1, cmp.Or(f.Effect, sandbox.ServerError)
	r.check(r.AddFault(f))
}

func (r *runner) forbid(rule, pattern string) {
	r.call(actors.Owner, http.MethodPost, "rulesets", actors.Object{
		"name": "Closed", "enforcement": "active", "rules": []actors.Object{{"type": rule}},
		"conditions": actors.Object{"ref_name": actors.Object{"include": []string{pattern}, "exclude": []string{}}},
	})
}

// With no schedule and no people, only a run can start another. After one command, that must stop within a day.
func TestNoChainOfRunsIsEndless(t *testing.T) {
	for name, trouble := range troubles {
		t.Run(name, func(t *testing.T) {
			heavy(t)
			var recipes sync.WaitGroup // all at once, since git pauses between its tries by the machine's clock
			for _, v := range []visibility{private, public} {
				for _, flag := range []string{"--cheap", waiting} {
					recipes.Go(func() {
						t.Run(fmt.Sprint(v, " ", flag), func(t *testing.T) { newBilledRunner(t, v, "", flag).givesUpOn(trouble) })
					})
				}
			}
			recipes.Wait()
		})
	}
}

func (r *runner) givesUpOn(trouble func(*runner)) {
	const day = 24 * time.Hour
	r.noCron = true
	trouble(r)
	r.merge("change", 0)
	quietFrom := r.Now().Add(day)
	r.play(day + 2*time.Hour)
	r.landed()
	last := r.bills[len(r.bills)-1]
	r.tb.Logf("%d jobs, %d minutes, over after %s", len(r.bills), r.minutes(), last.to.Sub(r.bills[0].from).Round(time.Minute))
	if last.to.After(quietFrom) {
		r.tb.Errorf("the runs go on:\n%s", spending(r.Requests()))
	}
}
