package plan

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// A reason goes into a commit message, so it is built from numbers and these words alone.

const (
	whyBaseInDoubt = "several trials in a row failed; testing the base by itself"
	whySerial      = "; one trial at a time, since CI cancelled one when another started"
)

func whyHotfix(p *pull) string { return p.Pull.String() + " is a hotfix; testing it alone" }

func whyOverdue(p *pull) string { return p.Pull.String() + " has waited too long; testing it alone" }

func whyReuse(p *pull) string {
	return p.Pull.String() + " has passed on this very tree; no need to test it again"
}

func whyTry(n queue.Number) string { return "a try of " + n.String() + " was asked for" }

func whyControl(p *pull) string {
	return failed(p) + " and nothing vouches for the base; testing the base by itself"
}

func whyUndo(p *pull, t *trial) string {
	return fmt.Sprintf("%s failed alone in trial %d; undoing that, to run the same tests on the base", p.Pull, t.ID)
}

func whyProbation(add []*pull) string {
	return "testing " + list(add) + " again, after being set aside"
}

func whyDoubt(t *trial) string { return outcome(t) + "; testing the base by itself" }

func whyControlAgain(control *trial) string { return outcome(control) + "; testing the base again" }

func whyRepair(p *pull, control *trial) string {
	return fmt.Sprintf("%s on the base alone; %s may be the fix", outcome(control), p.Pull)
}

func whyRetry(t *trial, add []*pull) string { return outcome(t) + "; testing " + list(add) + " again" }

func outcome(t *trial) string {
	switch t.State {
	case queue.Silent:
		return fmt.Sprintf("a check never reported on trial %d", t.ID)
	case queue.Interrupted:
		return fmt.Sprintf("CI cancelled or skipped trial %d", t.ID)
	default:
		return fmt.Sprintf("trial %d failed", t.ID)
	}
}

// whyBatch explains a trial that was chosen for its worth.
func whyBatch(stem *trial, add []*pull) string {
	suspects := len(queue.Filter(add, (*pull).suspect))
	var why string
	switch p := add[0]; {
	case suspects == 0 && len(add) == 1:
		why = "testing " + p.Pull.String()
	case suspects == 0:
		why = "testing " + list(add) + " together"
	case len(add) > 1:
		why = fmt.Sprintf("testing %s, of which %d failed before, to narrow down the cause", list(add), suspects)
	case p.alone == 0:
		why = failed(p) + " with others; testing it alone"
	default:
		why = failed(p) + "; testing it again, alone"
	}
	if stem != nil {
		why += ", on top of trial " + strconv.Itoa(int(stem.ID))
	}
	return why
}

func failed(p *pull) string {
	times := map[int]string{1: "once", 2: "twice"}[len(p.failures)]
	return p.Pull.String() + " failed " + cmp.Or(times, strconv.Itoa(len(p.failures))+" times")
}

func list(pulls []*pull) string {
	const named = 4
	names := queue.Map(pulls[:min(named, len(pulls))], func(p *pull) string { return p.Pull.String() })
	if len(pulls) > named {
		names = append(names, strconv.Itoa(len(pulls)-named)+" more")
	}
	if len(names) == 1 {
		return names[0]
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}
