package wording

import (
	"fmt"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/report"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// Board lays a view out in this package's words. The terminal, the summary, the dashboard, the page
// and the JSON all show a board, so they cannot disagree.
func Board(v queue.View) report.Board {
	return report.New(v, report.Words{Headline: Headline, Conditions: conditions, Stall: func(lane queue.BaseQueue) string {
		lane.Pause = nil // a board shows a pause beside a stall, and Stall would name only the pause
		return Stall(lane)
	}})
}

func conditions(v queue.Verdict) []report.Condition {
	if v.State == queue.Merged || v.State == queue.Closed {
		return nil
	}
	var all []report.Condition
	for _, c := range v.Conditions {
		fact, advice := Condition(v, c)
		if repeats(v, c) {
			advice = ""
		}
		all = append(all, report.Condition{Kind: string(c.Kind), Met: c.Met, Fact: fact, Advice: advice})
	}
	switch v.State {
	case queue.SetAside:
		fact, advice := Obstacle(v)
		all = append(all, report.Condition{Kind: string(v.Obstacle.Kind), Fact: fact, Advice: advice})
	case queue.Ejected:
		all = append(all, report.Condition{Kind: string(queue.Ejected), Fact: "It failed its checks and was ejected.", Advice: afterEjection})
	}
	return all
}

// Health is a lane's state in a word or two.
func Health(h report.Health) string {
	return strings.NewReplacer("ci-", "CI ", "-", " ").Replace(string(h))
}

// Load says how much a lane has to do.
func Load(lane report.Lane) string {
	running := 0
	for _, t := range lane.Trials {
		if t.State == queue.Running {
			running++
		}
	}
	return fmt.Sprintf("%d queued, %s running", len(lane.Queue), text.Count(running, "trial"))
}

// Span is a length of time, as exactly as a person cares.
func Span(d time.Duration) string {
	minutes := int(d.Round(time.Minute) / time.Minute)
	switch hours := minutes / 60; {
	case d < time.Minute:
		return "<1m"
	case hours == 0:
		return fmt.Sprintf("%dm", minutes)
	case hours < 24 && minutes%60 == 0:
		return fmt.Sprintf("%dh", hours)
	case hours < 24:
		return fmt.Sprintf("%dh %02dm", hours, minutes%60)
	default:
		return fmt.Sprintf("%dd %dh", hours/24, hours%24)
	}
}

// Due is the estimated time to merge, or a dash without one.
func Due(p report.Pull, now time.Time) string {
	switch left := p.Estimate.Sub(now); {
	case p.Estimate.IsZero():
		return "-"
	case left < time.Minute:
		return "soon"
	default:
		return "~" + Span(left)
	}
}

// Moment is a time that does not go stale, for what is read long after it was written.
func Moment(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.UTC().Format("Jan 2 15:04 UTC")
}

// Progress is where a queued pull request stands.
func Progress(p report.Pull) string {
	words := "queued"
	if p.State == queue.Testing {
		words = fmt.Sprintf("in trial %d", p.Trial)
	}
	if p.Hotfix {
		words += ", hotfix"
	}
	return words
}

// Contents says what a trial tests. None of it is a user's text.
func Contents(t report.Trial) string {
	switch {
	case t.Purpose == queue.Control:
		return "the base alone"
	case t.Purpose == queue.Try:
		return "a try of " + text.Numbers(t.Pulls)
	case len(t.Adds) == 0:
		return text.Numbers(t.Pulls)
	case t.Stem != 0:
		return "adds " + text.Numbers(t.Adds)
	}
	return text.Numbers(t.Adds)
}

// Timing says how a trial stands, and how long it has run.
func Timing(t report.Trial, now time.Time) string {
	switch t.State {
	case queue.Running:
		return "running for " + Span(now.Sub(t.Started))
	case queue.Passed, queue.Failed:
		return string(t.State) + " after " + Span(t.Finished.Sub(t.Started))
	}
	return string(t.State)
}
