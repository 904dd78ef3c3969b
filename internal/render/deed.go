package render

import (
	"fmt"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Deed is one line for a log.
func Deed(d queue.Deed) string {
	var all []string
	for _, n := range d.Pulls {
		all = append(all, n.String())
	}
	pulls, name := strings.Join(all, " "), fmt.Sprintf("trial %d", d.Trial)
	if d.Purpose == queue.Control {
		pulls = "the base alone"
	}
	var words string
	switch d.Kind {
	case queue.DidStart:
		words = fmt.Sprintf("started %s with %s (%s)", name, pulls, d.Detail)
	case queue.DidLand:
		words = fmt.Sprintf("landed %s from %s, now at %s", pulls, name, d.Commit.Short())
	case queue.DidEject:
		words = "ejected " + pulls
	case queue.DidCancel:
		words = "cancelled " + name
	case queue.DidDiscard:
		words = fmt.Sprintf("discarded %s at %s: %s", name, d.Commit, d.Detail)
	case queue.DidSetAside:
		fact, _ := obstacle(*d.Obstacle, d.Base)
		words = "set " + pulls + " aside. " + fact
	case queue.DidClose:
		words = "closed " + pulls + ", which landed as " + d.Commit.Short()
	case queue.DidReopen:
		words = "reopened " + pulls + ", which changed as it was being closed"
	case queue.DidLabel:
		words = "added " + d.Detail + " to " + pulls
	case queue.DidUnlabel:
		words = "took " + d.Detail + " off " + pulls
	case queue.DidAnswer:
		words = "answered /" + d.Detail + " on " + pulls
	case queue.DidAssign:
		words = "carried out /" + d.Detail + " on " + pulls
	case queue.DidPick:
		words = "cherry-picked " + all[0] + " to " + d.Detail
		if len(all) > 1 {
			words += " as " + all[1]
		}
	case queue.DidDispatch:
		words = "dispatched " + d.Detail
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
	return Line(words)
}

// Standing is how a lane stands when a run ends, as lines for a log.
func Standing(lane queue.Lane) []string {
	queued, running := 0, 0
	var lines []string
	for _, v := range lane.Verdicts {
		switch {
		case v.State.InQueue():
			queued++
		case v.State != queue.Merged && v.State != queue.Closed && v.State != queue.NotQueued:
			lines = append(lines, Line(fmt.Sprintf("%s: %s is %s", lane.Base, v.Pull.Number, Headline(v))))
		}
	}
	for _, t := range lane.Trials {
		if t.State == queue.Running {
			running++
		}
	}
	if stall := Stall(lane); stall != "" {
		lines = append(lines, Line(stall))
	}
	return append(lines, Line(fmt.Sprintf("%s: %d queued, %s running", lane.Base, queued, Count(running, "trial"))))
}
