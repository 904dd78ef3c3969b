package gate

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
)

const (
	isQueued      = queue.Waiting
	isUnconsented = queue.Unconsented
)

type stateClaim struct {
	claim, steps string
	setUp        setUp
	want         queue.State
}

func checkStates(t *testing.T, claims []stateClaim) {
	for _, c := range claims {
		t.Run(c.claim, func(t *testing.T) {
			if v := tell(t, c.steps, c.setUp).Verdict(); v.State != c.want {
				t.Errorf("it is %s, not %s; unmet: %+v", v.State, c.want, v.Unmet())
			}
		})
	}
}

func TestConsentIsToOneHead(t *testing.T) {
	checkStates(t, []stateClaim{
		{"a label after the push is consent", "alice pushes; bob labels go", nil, isQueued},
		{"a push voids a label", "bob labels go; alice pushes", nil, isUnconsented},
		{"a label in the second of the push is none", "alice pushes; and bob labels go", nil, isUnconsented},
		{"a label added anew is consent", "bob labels go; alice pushes; bob unlabels go; bob labels go", nil, isQueued},
		{"another label is none", "bob labels go; alice pushes; bob labels docs", nil, isUnconsented},
		{"/merge renews consent", "bob labels go; alice pushes; bob says /merge", nil, isQueued},
		{"a push voids /merge, though the queue's label is later",
			"bob says /merge; alice pushes; app[bot] labels go", nil, isUnconsented},
		{"so it does where the queue's account can push", "bob says /merge; alice pushes; carol labels go",
			asCarol, isUnconsented},
		{"and where another run has answered the command",
			"bob says /merge; alice retargets; carol labels go; carol answers merge", asCarol, isUnconsented},
		{"that account's label is its own where nobody commanded it", "carol labels go", asCarol, isQueued},
		{"another command is not echoed", "bob says /retry; carol labels go", asCarol, isQueued},
		{"nor is an outsider's", "mallory says /merge; carol labels go", asCarol, isQueued},
		{"nor one that came later", "carol labels go; bob says /merge bbbbbbb", asCarol, isQueued},
		{"nor one whose label was removed long ago",
			"bob says /merge; carol labels go; bob unlabels go; bob waits 1; carol labels go", asCarol, isQueued},
		{"/merge may name the head", "mallory labels go; bob says /merge aaaaaaa", nil, isQueued},
		{"/merge of another head is none", "mallory labels go; bob says /merge bbbbbbb", nil, isUnconsented},
		{"an edited /merge is none", "bob says /merge; app[bot] labels go; carol edits-comment", nil, isUnconsented},
		{"an approval of this head is consent", "bob labels go; alice pushes; bob approves", nil, isQueued},
		{"an approval alone queues nothing", "bob approves", nil, queue.NotQueued},
		{"a push voids an approval", "bob approves; bob labels go; alice pushes", nil, isUnconsented},
		{"a change request is none", "mallory labels go; bob objects", nil, queue.Blocked},
		{"a review that GitHub moves to the new head is none",
			"bob approves; bob labels go; alice force-pushes; github moves-reviews", nil, isUnconsented},
		{"a kept approval counts, and is no consent",
			"bob approves; bob labels go; alice pushes", keepingApprovals, isUnconsented},
		{"a new base voids a label", "bob labels go; alice retargets", nil, isUnconsented},
		{"a new base voids an approval", "bob approves; bob labels go; alice retargets", nil, isUnconsented},
		{"a head that comes back needs consent again", "bob labels go; alice restores", nil, isUnconsented},
		{"reopening voids a label", "bob labels go; alice closes; alice reopens", nil, isUnconsented},
		{"an approval outlasts reopening", "bob approves; bob labels go; alice closes; alice reopens", nil, isQueued},
		{"a new title voids nothing", "bob labels go; alice renames Better", nil, isQueued},
		{"what is older than the timeline is none",
			"bob approves; bob labels go; github cuts-timeline", nil, isUnconsented},
		{"what is newer is consent", "github cuts-timeline; bob labels go", nil, isQueued},
		{"a trusted bot's pushes to its own keep consent",
			"bob labels go; good[bot] pushes; good[bot] force-pushes", byTrustedBot, isQueued},
		{"another's push to it does not",
			"bob labels go; mallory pushes; good[bot] pushes", byTrustedBot, isUnconsented},
		{"nor does its push to another's", "bob labels go; good[bot] pushes", trustingBot, isUnconsented},
		{"nor does an untrusted bot's to its own", "bob labels go; other[bot] pushes",
			func(s *tale) { s.Pull.Author = "other[bot]" }, isUnconsented},
	})
}

func TestConsentWaitsToLearnWhenTheHeadWasPushed(t *testing.T) {
	checkStates(t, []stateClaim{
		{"a label waits", "bob labels go; app[bot] forgets-pushes", nil, queue.Verifying},
		{"/merge waits for its label", "bob says /merge; app[bot] forgets-pushes", nil, queue.Verifying},
		{"an approval need not", "bob approves; bob labels go; app[bot] forgets-pushes", nil, isQueued},
		{"a force-push needs no lookup",
			"bob labels go; alice force-pushes; app[bot] forgets-pushes", nil, isUnconsented},
		{"where GitHub does not say, a label is none", "bob labels go; github hides-pushes", nil, isUnconsented},
		{"nor is a bare /merge", "bob labels go; bob says /merge; github hides-pushes", nil, isUnconsented},
		{"but one that names the whole head is",
			"bob labels go; bob says /merge " + string(taleHead(0)) + "; github hides-pushes", nil, isQueued},
		{"a prefix of it can be forged",
			"bob labels go; bob says /merge aaaaaaa; github hides-pushes", nil, isUnconsented},
		{"the queue's status stands in for GitHub",
			"app[bot] witnesses; bob labels go; github hides-pushes", nil, isQueued},
		{"not for a label before it", "bob labels go; app[bot] witnesses; github hides-pushes", nil, isUnconsented},
		{"nor after a force-push",
			"app[bot] witnesses; alice restores; bob labels go; github hides-pushes", nil, isUnconsented},
		{"nor where a force-push may be out of sight",
			"app[bot] witnesses; github cuts-timeline; bob labels go; github hides-pushes", nil, isUnconsented},
	})
}

func TestConsentCanBeTakenBack(t *testing.T) {
	checkStates(t, []stateClaim{
		{"by removing the label", "bob says /merge; app[bot] labels go; bob unlabels go", nil, queue.NotQueued},
		{"which voids the /merge for good",
			"bob says /merge; app[bot] labels go; bob unlabels go; mallory labels go", nil, isUnconsented},
		{"by /cancel, before the label is off",
			"bob approves; bob labels go; carol says /cancel", nil, queue.NotQueued},
		{"though the queue's label comes after it",
			"bob approves; bob says /merge; bob says /cancel; app[bot] labels go", nil, queue.NotQueued},
		{"by /cancel in the second of the label", "bob labels go; and carol says /cancel", nil, queue.NotQueued},
		{"and given again by /merge", "bob labels go; bob says /cancel; bob says /merge", nil, isQueued},
		{"or by the label", "bob says /cancel; bob labels go", nil, isQueued},
		{"by dismissing the approval", "mallory labels go; bob approves; carol dismisses bob", nil, isUnconsented},
	})
}

func TestALabelThatComesTwiceForOneMerge(t *testing.T) {
	const queued = "bob approves; bob says /merge; app[bot] labels go; "
	const cancelled = queued + "bob says /cancel; app[bot] unlabels go; "
	const pushed = "bob says /merge; carol labels go; alice pushes; carol unlabels go; carol labels go"
	checkStates(t, []stateClaim{
		{"does not undo a /cancel", cancelled + "app[bot] labels go", nil, queue.NotQueued},
		{"or the label's removal", queued + "bob unlabels go; app[bot] labels go", nil, queue.NotQueued},
		{"nor does a third", cancelled + "app[bot] labels go; app[bot] unlabels go; app[bot] labels go",
			nil, queue.NotQueued},
		{"with a person's token, it does not queue a new head", pushed, asCarol, queue.NotQueued},
		{"a /merge that was edited into a /cancel stays cancelled",
			"bob approves; bob says /cancel; app[bot] labels go; bob edits-comment; app[bot] unlabels go; app[bot] labels go",
			nil, queue.NotQueued},
		{"a /merge that is denied does not explain it",
			cancelled + "bob says /merge bbbbbbb; app[bot] labels go", nil, queue.NotQueued},
		{"a new /merge before it counts", cancelled + "bob says /merge; app[bot] labels go", nil, isQueued},
		{"and one after it", cancelled + "app[bot] labels go; bob says /merge", nil, isQueued},
		{"someone else's label counts", cancelled + "bob labels go", nil, isQueued},
		{"and a much later one from the same account", cancelled + "bob waits 1; app[bot] labels go", nil, isQueued},
		{"and one that follows no stop",
			"bob approves; app[bot] labels go; app[bot] unlabels go; app[bot] labels go", nil, isQueued},
		{"one that follows a stop and no /merge may be for a deleted one",
			"bob approves; app[bot] labels go; bob unlabels go; app[bot] labels go", nil, queue.NotQueued},
		{"but not much later",
			"bob approves; app[bot] labels go; bob unlabels go; bob waits 1; app[bot] labels go", nil, isQueued},
	})
}

func TestWhoMayConsent(t *testing.T) {
	checkStates(t, []stateClaim{
		{"a writer, to their own", "alice labels go", nil, isQueued},
		{"in any letter case", "BOB labels go", nil, isQueued},
		{"not one who can only label", "mallory labels go", nil, isUnconsented},
		{"not one whose permission is unknown", "zoe labels go", nil, isUnconsented},
		{"not an outsider by /merge", "mallory labels go; mallory says /merge", nil, isUnconsented},
		{"not even to their own", "mallory labels go; mallory says /merge", byOutsider, isUnconsented},
		{"not an outsider by approving", "mallory labels go; mallory approves", nil, isUnconsented},
		{"not the author by approving", "mallory labels go; alice approves", nil, isUnconsented},
		{"not one who has lost access",
			"mallory labels go; bob approves", func(s *tale) { s.Writers["bob"] = false }, isUnconsented},
		{"a trusted bot by its label", "good[bot] labels go", trustingBot, isQueued},
		{"a trusted bot by approving", "mallory labels go; good[bot] approves", trustingBot, isQueued},
		{"not another bot", "other[bot] labels go", trustingBot, isUnconsented},
		{"not by approving, though it may push", "mallory labels go; other[bot] approves",
			func(s *tale) { s.Writers["other[bot]"] = true }, isUnconsented},
		{"not the queue's App", "app[bot] labels go", nil, isUnconsented},
	})
}

func TestWhoMayHoldBack(t *testing.T) {
	checkStates(t, []stateClaim{
		{"the author may /cancel", "bob labels go; mallory says /cancel", byOutsider, queue.NotQueued},
		{"an outsider may not", "bob labels go; mallory says /cancel", nil, isQueued},
		{"a writer's change request holds", "bob labels go; carol objects", nil, queue.Blocked},
		{"even past a push", "carol objects; alice pushes; bob labels go", nil, queue.Blocked},
		{"a trusted bot's does", "bob labels go; good[bot] objects", trustingBot, queue.Blocked},
		{"an outsider's does not", "bob labels go; mallory objects", nil, isQueued},
		{"the queue's ejection holds", "bob labels go; app[bot] ejects", nil, queue.Ejected},
		{"an outsider cannot forge one", "bob labels go; mallory ejects", nil, isQueued},
		{"a writer may lift it", "bob labels go; app[bot] ejects; carol says /retry", nil, isQueued},
		{"an outsider may not", "bob labels go; app[bot] ejects; mallory says /retry", byOutsider, queue.Ejected},
		{"nor does an earlier /retry", "bob labels go; bob says /retry; app[bot] ejects", nil, queue.Ejected},
		{"nor another label", "bob labels go; app[bot] ejects; bob labels docs", nil, queue.Ejected},
		{"a force-push gives a clean record",
			"bob labels go; app[bot] ejects; alice restores; bob approves", nil, isQueued},
		{"so does a new base", "bob labels go; app[bot] ejects; alice retargets; bob approves", nil, isQueued},
		{"a new head has a clean record", "bob labels go; app[bot] ejects; alice pushes; bob approves", nil, isQueued},
	})
}

func TestOnlyAClosedPullRequestWithTheQueuesMarkHasLanded(t *testing.T) {
	checkStates(t, []stateClaim{
		{"closed by hand", "bob labels go; alice closes", nil, queue.Closed},
		{"closed with the mark", "bob labels go; app[bot] marks merged; app[bot] closes", nil, queue.Merged},
		{"open with the mark", "bob labels go; app[bot] marks merged", nil, isQueued},
	})
}

func TestTheFirstToConsentIsNamedAndTheLastIsDated(t *testing.T) {
	v := tell(t, "mallory labels go; bob approves; carol approves; alice says /merge").Verdict()
	by := v.Conditions[len(v.Conditions)-1].Items
	if !slices.Equal(by, []string{"bob"}) || !v.Agreed.Equal(taleMinute(4)) {
		t.Errorf("%v consented, last at %v", by, v.Agreed)
	}
}

func TestThePushTimeIsLookedUpOnlyWhereItDecides(t *testing.T) {
	const unread = "; app[bot] forgets-pushes"
	for _, c := range []struct {
		claim, steps string
		setUp        setUp
		want         bool
	}{
		{"for a writer's label", "bob labels go" + unread, nil, true},
		{"not twice", "bob labels go", nil, false},
		{"not once GitHub would not say", "bob labels go; github hides-pushes", nil, false},
		{"not beside an approval", "bob approves; bob labels go" + unread, nil, false},
		{"not for an outsider's label", "mallory labels go" + unread, nil, false},
		{"not for a /merge that has lapsed", "bob says /merge; github waits 8" + unread, nil, false},
		{"not once it is closed", "bob labels go; bob closes" + unread, nil, false},
		{"not for a base with no queue", "bob labels go" + unread, func(s *tale) { s.Served = false }, false},
	} {
		if got := tell(t, c.steps, c.setUp).NeedsPushTime(); got != c.want {
			t.Errorf("not so: %s", c.claim)
		}
	}
}

func TestThePushTimeByTheActivityLog(t *testing.T) {
	head, other := taleHead(0), taleHead(1)
	for _, c := range []struct {
		claim  string
		pushes []queue.Push
		quiet  time.Duration
		want   PushTime
	}{
		{"an empty log says nothing", nil, 0, PushTime{Hidden: true}},
		{"the newest push counts", []queue.Push{{Actor: "bob", After: head, At: taleMinute(2)},
			{Actor: "alice", After: head, At: taleMinute(1)}}, 0,
			PushTime{Known: true, At: taleMinute(2), Pushers: []queue.Login{"bob", "alice"}}},
		{"a log that ends elsewhere may lag", []queue.Push{{After: other}, {After: head}}, time.Minute, PushTime{}},
		{"but not for long", []queue.Push{{After: other}, {After: head}}, 3 * time.Minute, PushTime{Hidden: true}},
	} {
		pull := tell(t, "bob labels go")
		pull.Pull.Updated = pull.Now.Add(-c.quiet)
		if c.want.Known {
			c.want.Log = c.pushes
		}
		if got := pull.PushTimeFrom(c.pushes); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v", c.claim, got)
		}
	}
}
