package scenario

import (
	"strings"
	"testing"
)

func TestWaitingPlay(t *testing.T) { RunWaiting(t, "testdata/waiting") }

func TestTurnCode(t *testing.T) {
	const (
		fault  = "submit-queue: GitHub refused\n"
		tally  = "submit-queue: the run met 2 faults; see above\n"
		breach = 99
	)
	for name, test := range map[string]struct {
		turn       turn
		exit, want int
	}{
		"only polling":              {turn{end: held}, -1, 0},
		"polling after a fault":     {turn{end: held, stderr: fault}, -1, 1},
		"polling after an old one":  {turn{end: held, faultedBefore: true}, -1, 0},
		"asleep":                    {turn{end: stopped}, 1, 1},
		"killed":                    {turn{end: exited}, -1, -1},
		"a bad config":              {turn{end: exited, stderr: fault, faultedBefore: true}, 2, 2},
		"ending for old faults":     {turn{end: exited, stderr: tally, faultedBefore: true}, 1, 0},
		"ending for a new one too":  {turn{end: exited, stderr: fault + tally, faultedBefore: true}, 1, 1},
		"ending for unlogged ones":  {turn{end: exited, stderr: tally}, 1, 1},
		"forgetting a fault":        {turn{end: exited, faultedBefore: true}, 0, breach},
		"leaving nothing behind":    {turn{end: exited, stdout: "main: 1 queued, 0 trials running\n"}, 0, 0},
		"leaving a trial to itself": {turn{end: exited, stdout: "main: 1 queued, 1 trial running\n"}, 0, breach},
	} {
		code, err := test.turn.code(test.exit)
		if err != nil {
			code = breach
		}
		if code != test.want {
			t.Errorf("%s: the code is %d (%v), not %d", name, code, err, test.want)
		}
	}
}

func TestSitsOut(t *testing.T) {
	const retry = "waiting to try again: a branch moved while the queue was at work\n"
	for log, want := range map[string]bool{
		"main: started trial 1 with #1 (raise the rate limit)\n":            false,
		"waiting to try again: GitHub's rate limit is reached until 9:00\n": true,
		strings.Repeat(retry, 3): false,
		strings.Repeat(retry, 4): true,
	} {
		if sitsOut(log) != want {
			t.Errorf("sitsOut(%q) is not %t", log, want)
		}
	}
}
