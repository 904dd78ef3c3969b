package scenario

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/sandbox"
	"github.com/submitqueue/submit-queue/internal/sandbox/actors"
)

// This file holds all that the waiting play knows about how a run looks from outside.

// A run's default time between polls, and the longest that it goes without a cycle.
const pollEvery, refreshEvery = 15 * time.Second, 5 * time.Minute

// step is what a request shows a run to be doing.
type step int

const (
	working  step = iota
	polling       // it waits for reason to begin a cycle
	starting      // it begins a cycle
)

func stepOf(call sandbox.Call) step {
	var request struct {
		Query     string
		Variables struct{ After, B0, C0 string }
	}
	if call.Kind != sandbox.KindGraphQL || !actors.IsQueue(call.User) || json.Unmarshal(call.Body, &request) != nil {
		return working
	}
	switch vars := request.Variables; {
	case strings.HasPrefix(request.Query, "query Overview(") && vars.After == "":
		return starting
	case !strings.HasPrefix(request.Query, "query Pulse("):
		return working
	case vars.B0 != "" && vars.C0 != "", vars.B0 == "" && vars.C0 == "":
		// A cycle uses this query for commits alone or a branch alone. A poll has both or, with no trial, neither.
		return polling
	}
	return working
}

var (
	retryLine     = regexp.MustCompile(`(?m)^waiting to try again: `)
	rateLimitLine = regexp.MustCompile(`(?m)^waiting to try again: .*rate limit`)
	// stillRunningLine is among the last words of a run that leaves a trial behind.
	stillRunningLine = regexp.MustCompile(`(?m) queued, [1-9]\d* trials? running$`)
	// tallyOnly is the stderr of a run that ends with no more to say than that it logged faults before.
	tallyOnly = regexp.MustCompile(`\A.*the run met \d+ faults?; see above\n\z`)
)

// onceRetries is how often a run with --once tries again before it gives up.
const onceRetries = 3

// sitsOut reports whether a log shows a run asleep for a fault at which one with --once would have given up.
func sitsOut(stdout string) bool {
	return rateLimitLine.MatchString(stdout) || len(retryLine.FindAllString(stdout, -1)) > onceRetries
}

// setting matches the variables that a run reads, as opposed to those in which a script keeps a SHA or an id.
var setting = regexp.MustCompile(`^((GITHUB|GH|GIT|INPUT|RUNNER)_|(HOME|PATH|TMPDIR|TZ)$)`)
