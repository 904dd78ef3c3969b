package wording

import (
	"fmt"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// LogLine is one line for a log.
func LogLine(d queue.LogEntry) string {
	var all []string
	for _, n := range d.Pulls {
		all = append(all, n.String())
	}
	pulls, name := strings.Join(all, " "), fmt.Sprintf("trial %d", d.Trial)
	if d.Purpose == queue.Control {
		pulls = "the base alone"
	}
	verb := func(done, planned string) string {
		if d.Planned {
			return "would " + planned + " "
		}
		return done + " "
	}
	var words string
	switch d.Kind {
	case queue.DidStart:
		words = verb("started", "start") + fmt.Sprintf("%s with %s (%s)", name, pulls, d.Detail)
	case queue.DidLand:
		words = verb("landed", "land") + pulls + " from " + name
		if !d.Planned {
			words += ", now at " + d.Commit.Short()
		}
	case queue.DidEject:
		words = verb("ejected", "eject") + pulls
	case queue.DidCancel:
		words = verb("cancelled", "cancel") + name
	case queue.DidDiscard:
		words = verb("discarded", "discard") + fmt.Sprintf("%s at %s: %s", name, d.Commit, d.Detail)
	case queue.DidSetAside:
		fact, _ := obstacle(*d.Obstacle, d.Base)
		words = verb("set", "set") + pulls + " aside. " + fact
	case queue.DidClose:
		words = verb("closed", "close") + pulls
		if !d.Planned {
			words += ", which landed as " + d.Commit.Short()
		}
	case queue.DidReopen:
		words = verb("reopened", "reopen") + pulls + ", which changed as it was being closed"
	case queue.DidLabel:
		words = verb("added", "add") + d.Detail + " to " + pulls
	case queue.DidUnlabel:
		words = verb("took", "take") + d.Detail + " off " + pulls
	case queue.DidAnswer:
		words = verb("answered", "answer") + "/" + d.Detail + " on " + pulls
	case queue.DidAssign:
		words = verb("carried out", "carry out") + "/" + d.Detail + " on " + pulls
	case queue.DidPick:
		words = verb("cherry-picked", "cherry-pick") + all[0] + " to " + d.Detail
		if len(all) > 1 {
			words += " as " + all[1]
		}
	case queue.DidDispatch:
		words = verb("dispatched", "dispatch") + d.Detail
		if d.Trial != 0 {
			words += " on " + name
		}
	case queue.DidWait:
		words = "waiting to try again: " + d.Detail
	default:
		words = d.Detail
	}
	if d.Base != "" {
		words = string(d.Base) + ": " + words
	}
	return text.Line(words)
}

// ClosingLines is how a lane stands when a run ends, as lines for a log.
func ClosingLines(lane queue.BaseQueue) []string {
	queued, running := 0, 0
	var lines []string
	for _, v := range lane.Verdicts {
		switch {
		case v.State.InQueue():
			queued++
		case v.State != queue.Merged && v.State != queue.Closed && v.State != queue.NotQueued:
			lines = append(lines, text.Line(fmt.Sprintf("%s: %s is %s", lane.Base, v.Pull.Number, Headline(v))))
		}
	}
	for _, t := range lane.Trials {
		if t.State == queue.Running {
			running++
		}
	}
	if stall := Stall(lane); stall != "" {
		lines = append(lines, text.Line(stall))
	}
	return append(lines, text.Line(fmt.Sprintf("%s: %d queued, %s running", lane.Base, queued, text.Count(running, "trial"))))
}
