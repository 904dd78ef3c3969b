package gate

import (
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// placeClaim names the step of a tale, from 1, at which the pull request became ready.
type placeClaim struct {
	claim, steps string
	setUp        setUp
	step         int
}

func checkPlaces(t *testing.T, claims []placeClaim) {
	for _, c := range claims {
		t.Run(c.claim, func(t *testing.T) {
			v := tell(t, c.steps, c.setUp).Verdict()
			if v.State != queue.Waiting || !v.Ready.Equal(taleMinute(c.step)) || !v.Since.Equal(v.Ready) {
				t.Errorf("it is %s, ready at %v and in line since %v, not step %d",
					v.State, v.Ready.Sub(taleStart), v.Since.Sub(taleStart), c.step)
			}
		})
	}
}

func TestPlaceByAskingAndConsent(t *testing.T) {
	checkPlaces(t, []placeClaim{
		{"the label", "bob approves; bob labels go", nil, 2},
		{"/merge, not the label that echoes it", "bob approves; bob says /merge; app[bot] labels go", nil, 2},
		{"not a repeated /merge", "bob says /merge; app[bot] labels go; carol says /merge", nil, 1},
		{"not /merge after the label", "bob labels go; bob says /merge", nil, 1},
		{"not an outsider's /merge", "bob approves; mallory says /merge; bob labels go", nil, 3},
		{"/merge after /cancel", "bob approves; bob labels go; bob says /cancel; bob says /merge", nil, 4},
		{"the label added anew",
			"bob approves; bob says /merge; app[bot] labels go; bob unlabels go; bob labels go", nil, 5},
		{"the first consent to a new head", "bob labels go; alice pushes; bob says /merge; carol approves", nil, 3},
		{"an approval that is the consent", "bob labels go; alice pushes; bob approves; bob approves", nil, 3},
		{"consent after a new base", "bob approves; bob labels go; alice retargets; bob approves", nil, 4},
		{"reopening", "bob approves; bob labels go; alice closes; alice reopens", nil, 4},
		{"the first readmission", "bob labels go; app[bot] ejects; bob says /merge; bob says /retry", nil, 3},
		{"not /retry with no ejection", "bob labels go; bob says /retry", nil, 1},
	})
	v := tell(t, "bob approves; bob says /merge; github waits 8; bob labels go").Verdict()
	if want := taleMinute(4).AddDate(0, 0, 8); !v.Ready.Equal(want) {
		t.Errorf("a /merge that had lapsed gives the place %v, not %v", v.Ready, want)
	}
}

func TestPlaceByReviews(t *testing.T) {
	one, two := needApprovals(1), needApprovals(2)
	codeOwners := underRules(queue.Rules{CodeOwners: true, CodeOwnersFrom: queue.Origin{Counted: true}})
	lastPush := together(keepingApprovals,
		underRules(queue.Rules{LastPushApproval: true, LastPushFrom: queue.Origin{Counted: true}}))
	checkPlaces(t, []placeClaim{
		{"the approval that completed the count", "bob labels go; bob approves; carol approves", two, 3},
		{"the base's count too", "bob labels go; bob approves", underRules(queue.Rules{Approvals: 1}), 2},
		{"not a surplus approval", "bob labels go; bob approves; carol approves", one, 2},
		{"not an approval where none is needed", "bob labels go; bob approves", nil, 1},
		{"not a repeated approval", "bob labels go; bob approves; bob approves", one, 2},
		{"which does not count twice", "bob labels go; bob approves; bob approves; carol approves", two, 4},
		{"not an outsider's", "bob labels go; mallory approves; bob approves", one, 3},
		{"not one of an earlier head", "bob approves; alice pushes; bob labels go; bob approves", one, 4},
		{"unless those are kept", "bob approves; alice pushes; bob labels go; bob approves", keepingApprovals, 3},
		{"an approval that replaces a dismissed one",
			"bob labels go; bob approves; carol dismisses bob; carol approves", one, 4},
		{"not one that came in time",
			"bob labels go; bob approves; app[bot] remembers 2; carol approves; carol dismisses bob", one, 2},
		{"not approvals that a push had dismissed",
			"bob approves; alice pushes; and github dismisses bob; carol approves; bob labels go", one, 5},
		{"a change request that is lifted", "bob labels go; bob approves; carol objects; carol approves", one, 4},
		{"or dismissed", "bob labels go; carol objects; bob dismisses carol", nil, 3},
		{"not an outsider's change of mind", "bob labels go; mallory objects; mallory approves", nil, 1},
		{"the last approval that may be the code owner's",
			"bob labels go; bob approves; carol approves; github decides APPROVED", codeOwners, 3},
		{"not the code owner's second",
			"bob labels go; bob approves; bob approves; github decides APPROVED", codeOwners, 2},
		{"not one after the queue saw it ready",
			"bob labels go; bob approves; and app[bot] marks queued; carol approves; github decides APPROVED",
			codeOwners, 2},
		{"the first approval of the last push",
			"bob approves; alice pushes; bob labels go; bob approves; carol approves; github decides APPROVED",
			lastPush, 4},
		{"the approval of a required team", "bob labels go; bob approves; carol approves; alice says Thanks",
			needTeam(1, "carol"), 3},
	})
}

func TestPlaceByTheOtherConditions(t *testing.T) {
	checkPlaces(t, []placeClaim{
		{"ready for review", "alice drafts; bob labels go; alice undrafts", nil, 3},
		{"the later of two conditions",
			"alice drafts; bob labels go; alice undrafts; bob approves", needApprovals(1), 4},
		{"the last required label",
			"bob labels go; bob labels qa", func(s *tale) { s.OtherLabels = []queue.Label{"qa"} }, 2},
		{"a hold that is lifted", "bob labels go; bob labels hold/docs; bob unlabels hold/docs", nil, 3},
		{"not other labels", "bob labels go; bob labels docs; bob unlabels docs", nil, 1},
		{"not a new title", "bob labels go; alice renames Better", nil, 1},
		{"a check that passes", "bob labels go; cla posts pending; cla posts success", needCLA, 3},
		{"not a check that is not needed", "cla posts success; bob labels go; lint posts success", needCLA, 2},
		{"not a second run of one that had passed", "bob labels go; cla runs success; cla runs success", needCLA, 2},
		{"unless one failed between",
			"bob labels go; cla runs success; cla runs failure; cla runs success", needCLA, 4},
		{"not a status that is posted again after the queue saw it ready",
			"bob labels go; cla posts success; and app[bot] marks queued; cla posts success", needCLA, 2},
		{"a hold still counts then",
			"bob labels go; app[bot] marks queued; bob labels hold; bob unlabels hold", nil, 4},
		{"not an edit where no note is needed", "bob labels go; alice describes Faster", nil, 1},
	})
}

func TestPlaceWhereGitHubGivesNoTime(t *testing.T) {
	threads := underRules(queue.Rules{ResolvedThreads: true})
	const resolved = "bob labels go; carol opens-thread; app[bot] marks blocked; alice resolves-thread"
	checkPlaces(t, []placeClaim{
		{"a resolved conversation counts from now", resolved, threads, 5},
		{"and then from when the queue noticed", resolved + "; app[bot] remembers 5; alice says Well?", threads, 5},
		{"until another condition lapses",
			resolved + "; app[bot] remembers 5; bob labels hold; bob unlabels hold", threads, 7},
		{"what explains the change gives the time",
			"bob labels go; app[bot] marks blocked; bob approves", needApprovals(1), 3},
		{"a second run that the queue waited for moves nothing",
			"bob labels go; cla runs success; app[bot] marks blocked; cla runs success", needCLA, 2},
		{"nor does a status that is posted again",
			"bob labels go; cla posts success; app[bot] remembers 2; cla posts success", needCLA, 2},
	})
	c := tell(t, "bob labels go; cla runs success", needCLA)
	c.Pull.Signals[0].At = c.Now.AddDate(1, 0, 0)
	if ready := c.Verdict().Ready; !ready.Equal(c.Now) {
		t.Errorf("a check that claims to end next year makes it ready at %v", ready)
	}
}

func TestPriorityLabels(t *testing.T) {
	for _, c := range []struct {
		claim, steps string
		priority     int
		hotfix       bool
	}{
		{"none is the lowest", "bob labels go", 0, false},
		{"a later one is no hotfix", "bob labels soon", 1, false},
		{"the first is the hotfix, whatever else it has", "bob labels soon; bob labels NOW", 2, true},
	} {
		v := tell(t, c.steps, func(s *tale) { s.Priority = []queue.Label{"now", "soon"} }).Verdict()
		if v.Priority != c.priority || v.Hotfix != c.hotfix {
			t.Errorf("%s: the priority is %d, and hotfix is %v", c.claim, v.Priority, v.Hotfix)
		}
	}
}

func TestWhichGoesFirst(t *testing.T) {
	type verdict = queue.Verdict
	early, late, never := taleMinute(1), taleMinute(2), time.Time{}
	for _, c := range []struct {
		claim         string
		first, second verdict
	}{
		{"one in the queue, before a hotfix that is not",
			verdict{State: queue.Testing}, verdict{State: queue.Blocked, Hotfix: true, Priority: 2}},
		{"a hotfix, before a release that is due", verdict{Hotfix: true, Priority: 2}, verdict{Due: early}},
		{"the release that is due first, before priority", verdict{Due: early}, verdict{Due: late, Priority: 1}},
		{"any due date, before none", verdict{Due: late}, verdict{Due: never}},
		{"priority, before time", verdict{Priority: 1, Since: late}, verdict{Since: early}},
		{"the earlier place, whenever it was ready",
			verdict{Since: early, Ready: late}, verdict{Since: late, Ready: early}},
		{"the earlier of two hotfixes",
			verdict{Hotfix: true, Priority: 2, Since: early}, verdict{Hotfix: true, Priority: 2, Since: late}},
		{"the lower number, in a tie", verdict{Pull: queue.PullRequest{Number: 1}}, verdict{}},
	} {
		if c.second.Pull.Number = 2; c.first.Pull.Number == 0 {
			c.first.Pull.Number = 3
		}
		if Compare(c.first, c.second) >= 0 || Compare(c.second, c.first) <= 0 {
			t.Errorf("not so: %s", c.claim)
		}
	}
}
