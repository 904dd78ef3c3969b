package report_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/report"
	"github.com/submitqueue/submit-queue/internal/view/report/reporttest"
)

func TestEstimates(t *testing.T) {
	// Trials 142 (#401, #402) and 143 (#403) end in 3 minutes, and 144 (142, then #404 and #405) in 8.
	for name, c := range map[string]struct {
		change func(*queue.BaseQueue)
		want   string // minutes, in queue order
	}{
		"one line of trials lands, and the rest fill slots as they come free": {func(*queue.BaseQueue) {}, "3 3 15 8 8 15 15"},
		"smaller batches take more rounds":                                    {func(l *queue.BaseQueue) { l.Limits.Batch = 1 }, "3 3 15 8 8 15 20"},
		"a free slot is used at once":                                         {func(l *queue.BaseQueue) { l.Limits.Trials = 4 }, "3 3 12 8 8 12 12"},
		"an overdue trial may end at any moment":                              {func(l *queue.BaseQueue) { l.LastLanded.Memo["pass"] = 300 }, "0 0 5 1 1 5 5"},
		"the newest memo counts":                                              {func(l *queue.BaseQueue) { l.Trials[3].Memo = queue.Memo{"pass": 600} }, "1 1 11 6 6 11 11"},
		"a hotfix does not wait for a slot":                                   {func(l *queue.BaseQueue) { l.Verdicts[6].Hotfix = true }, "3 3 15 8 8 15 12"},
		"a pause leaves only the hotfix":                                      {func(l *queue.BaseQueue) { l.Pause, l.Verdicts[6].Hotfix = &queue.Issue{}, true }, "- - - - - - 12"},
		"a stall leaves none":                                                 {func(l *queue.BaseQueue) { l.Stall = &queue.Stall{Cause: queue.BaseBroken} }, "- - - - - - -"},
		"none is made up before a first pass":                                 {func(l *queue.BaseQueue) { l.LastLanded = nil }, "- - - - - - -"},
		"an absurd memo is ignored":                                           {func(l *queue.BaseQueue) { l.LastLanded.Memo["pass"] = math.MaxInt }, "- - - - - - -"},
		"a trial that ran no CI shows nothing": {func(l *queue.BaseQueue) {
			l.LastLanded, l.Trials[0] = nil, reporttest.Trial(141, queue.Passed, 30, "")
			l.Trials[0].Untested = true
		}, "- - - - - - -"},
		"a passed trial stands in for a memo": {func(l *queue.BaseQueue) {
			l.LastLanded, l.Trials[0] = nil, reporttest.Trial(141, queue.Passed, 30, "")
		}, "3 3 15 8 8 15 15"},
	} {
		view := reporttest.Busy(7)
		c.change(&view.Bases[0])
		var got []string
		for _, p := range report.New(view).Bases[0].Queue {
			if got = append(got, "-"); !p.Estimate.IsZero() {
				got[len(got)-1] = fmt.Sprint(int(p.Estimate.Sub(view.Now) / time.Minute))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestTree(t *testing.T) {
	for name, c := range map[string]struct {
		change func(trials []queue.Trial) []queue.Trial
		want   string
	}{
		"a trial follows its stem": {func(all []queue.Trial) []queue.Trial { return all[1:] }, "142[#401 #402] >144[#404 #405] 143[#403]"},
		"a one-commit stem is named by what it lands": {func(all []queue.Trial) []queue.Trial {
			all[1].Exact, all[1].Tip = all[1].Tip, reporttest.SHA("one commit")
			return all[1:]
		}, "142[#401 #402] >144[#404 #405] 143[#403]"},
		"a stem that has landed is the base": {func(all []queue.Trial) []queue.Trial {
			all[3].MemberStates[0], all[3].MemberStates[1] = queue.Landed, queue.Landed
			return all[3:]
		}, "144[#404 #405]"},
		"a stem that was deleted still counts among the contents": {func(all []queue.Trial) []queue.Trial { return all[3:] }, "144[#401 #402 #404 #405]"},
		"records that name each other hide no trial": {func(all []queue.Trial) []queue.Trial {
			all[1].Members[0].Commit = all[3].Tip
			return all[1:]
		}, "142[#401 #402] >144[#404 #405] 143[#403]"},
	} {
		view := reporttest.Busy(6)
		view.Bases[0].Trials = c.change(view.Bases[0].Trials)
		var got []string
		for _, trial := range report.New(view).Bases[0].Trials {
			got = append(got, fmt.Sprintf("%s%d%v", strings.Repeat(">", trial.Depth), trial.ID, trial.Adds))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestJSONHasNoNull(t *testing.T) {
	for _, view := range []queue.View{{}, reporttest.Empty(), reporttest.Troubled(6)} {
		if data, err := json.Marshal(report.New(view)); err != nil || strings.Contains(string(data), ":null") {
			t.Errorf("%v: %s", err, data)
		}
	}
}
