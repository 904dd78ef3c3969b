package decide

import (
	"time"

	"github.com/submitqueue/submit-queue/internal/config"
	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/decide/gate"
	"github.com/submitqueue/submit-queue/internal/kube/owners"
	"github.com/submitqueue/submit-queue/internal/queue"
)

// Open makes an Input for a caller that holds the facts itself.
func Open(pr queue.PullRequest, now time.Time, self queue.Login, served bool, s config.Settings, rules queue.Rules,
	headChecks checks.Options, writers, admins map[queue.Login]bool, pushed gate.PushTime, change *owners.Change,
	changeAsked bool) Input {
	return newInput(inputFacts{now: now, self: self, served: served, settings: s, rules: rules, headChecks: headChecks,
		writers: writers, admins: admins, pushed: pushed, change: change, changeAsked: changeAsked}, pr)
}
