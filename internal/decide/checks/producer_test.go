package checks_test

import (
	"slices"
	"testing"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	q "github.com/submitqueue/submit-queue/internal/queue"
)

func by(who q.Login, o q.Outcome) q.Signal {
	return q.Signal{Source: q.FromStatus, Name: "ci", Outcome: o, Creator: who}
}

func TestOneProducerCannotSpeakForAnother(t *testing.T) {
	const ok, bad, wait = q.OutcomeSuccess, q.OutcomeFailure, q.OutcomePending
	for name, c := range map[string]struct {
		history []q.Signal // newest first
		want    q.Outcome
	}{
		"its own second try":                 {[]q.Signal{by("ci", ok), by("CI", bad)}, ok},
		"Actions over a failure":             {[]q.Signal{by(q.ActionsBot, ok), by("ci", bad)}, bad},
		"a person over a failure":            {[]q.Signal{by("bob", ok), by("ci[bot]", bad)}, bad},
		"over a failure that was mended":     {[]q.Signal{by(q.ActionsBot, ok), by("ci", ok), by("ci", bad)}, ok},
		"Actions over a run under way":       {[]q.Signal{by(q.ActionsBot, ok), by("ci", wait)}, wait},
		"CI finishes what Actions began":     {[]q.Signal{by("ci", ok), by(q.ActionsBot, wait)}, ok},
		"a failure under two other accounts": {[]q.Signal{by("bob", ok), by(q.ActionsBot, wait), by("ci", bad)}, bad},
	} {
		signals := append(c.history[:1:1], checks.Replaced(c.history)...)
		if got := checks.Results(checks.Options{Required: []q.Requirement{{Name: "ci"}}}, signals)[0].Outcome; got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestPins(t *testing.T) {
	known := by("ci[bot]", q.OutcomeSuccess)
	known.App = 7
	private := q.Signal{Source: q.FromCheckRun, Name: "ci", Outcome: q.OutcomeSuccess}
	for name, c := range map[string]struct {
		signal q.Signal
		meets  []int64
	}{
		"a person's status":      {by("bob", q.OutcomeSuccess), []int64{0}},
		"a status by Actions":    {by(q.ActionsBot, q.OutcomeSuccess), []int64{0, q.ActionsApp}},
		"a public App's status":  {known, []int64{0, 7}},
		"a private App's status": {by("ours[bot]", q.OutcomeSuccess), []int64{0, 7, 8}},
		"a private App's check":  {private, []int64{0, 7, 8}},
	} {
		for _, app := range []int64{0, 7, 8, q.ActionsApp} {
			got := checks.Results(checks.Options{Required: []q.Requirement{{Name: "ci", App: app}}}, []q.Signal{c.signal})[0]
			if met := got.Outcome == q.OutcomeSuccess; met != slices.Contains(c.meets, app) {
				t.Errorf("%s, pinned to %d: %s", name, app, got.Outcome)
			}
		}
	}
}
