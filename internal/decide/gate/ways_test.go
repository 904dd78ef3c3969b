package gate

import (
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/queue"
)

type doClaim struct {
	claim, steps string
	setUp        setUp
	want         string // the state, and what is left to do
}

// checkDoes has git say that .github/ is as it was, unless some step mentions that.
func checkDoes(t *testing.T, claims []doClaim) {
	for _, c := range claims {
		in := tell(t, c.steps, c.setUp)
		in.Confirmed = map[queue.Comparison]bool{}
		for _, question := range in.Comparisons() {
			in.Confirmed[question] = !strings.Contains(c.steps, ".github") || question.Before == question.Head
		}
		p, got := in.Pending(), string(in.Verdict().State)
		for word, due := range map[string]bool{" +label": p.Label, " -label": p.Unlabel} {
			if due {
				got += word
			}
		}
		if p.AutoMergeOff {
			got += " off"
		}
		for _, denied := range p.Denied {
			got += " " + string(denied.Denial)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.claim, got, c.want)
		}
	}
}

func TestTheAutoMergeButton(t *testing.T) {
	heard := underRules(queue.Rules{Checks: []queue.Requirement{{Name: "Submit-Queue"}}})
	const on = "bob turns-on; app[bot] labels go; "
	checkDoes(t, []doClaim{
		{"it is /merge", "bob turns-on", heard, "not-queued +label"},
		{"only where it waits for the queue", "bob turns-on", nil, "not-queued"},
		{"an untrusted bot's is denied", "other[bot] turns-on", heard, "not-queued not-allowed"},
		{"a trusted one's is not", "good[bot] turns-on", together(heard, trustingBot), "not-queued +label"},
		{"a push before the run", "bob turns-on; alice pushes", heard, "not-queued off head-moved"},
		{"a push after it", on + "alice pushes", heard, "unconsented off"},
		{"a person's turning it off is /cancel", on + "carol turns-off", heard, "not-queued -label"},
		{"even where /merge had queued it", "bob says /merge; app[bot] labels go; bob turns-on; bob turns-off", heard, "not-queued -label"},
		{"GitHub's is not", on + "alice turns-off automatically", heard, "queued"},
		{"nor is the queue's", on + "app[bot] turns-off", heard, "queued"},
		{"a person with the queue's account cancels", "bob turns-on; carol labels go; carol turns-off",
			together(heard, asCarol), "not-queued -label"},
		{"unless the queue had noted it", "bob turns-on; carol labels go; carol notes button 1; carol turns-off",
			together(heard, asCarol), "queued"},
		{"a note is for one time only", "bob turns-on; carol labels go; carol notes button 1; carol turns-off; bob turns-on; carol turns-off",
			together(heard, asCarol), "not-queued -label"},
		{"/cancel frees the button", on + "bob says /cancel", heard, "not-queued -label off"},
	})
}

func TestAutoQueue(t *testing.T) {
	auto := func(s *tale) { s.AutoQueue = true }
	const queued, dropped = "bob approves; app[bot] labels go; ", "alice pushes; app[bot] notes lapsed 2; app[bot] unlabels go; "
	checkDoes(t, []doClaim{
		{"an approval is /merge", "bob approves", auto, "not-queued +label"},
		{"only with the key", "bob approves", nil, "not-queued"},
		{"not an outsider's", "mallory approves", auto, "not-queued"},
		{"nor one of an earlier head", "bob approves; alice pushes", auto, "not-queued"},
		{"nor an old one", "bob approves; bob waits 7", auto, "not-queued"},
		{"nor one from before a link was opened", "bob approves; alice opens-link", auto, "not-queued"},
		{"nor one from before it was closed", "bob approves; bob closes; alice reopens", auto, "not-queued"},
		{"a dismissal takes it back", queued + "carol dismisses bob", auto, "unconsented"},
		{"where the queue's account can push too", "bob approves; carol labels go; alice dismisses bob",
			together(auto, asCarol), "unconsented"},
		{"the queue's own removal holds nothing", queued + dropped + "bob approves", auto, "not-queued +label"},
		{"even if the approval came just before it",
			queued + "alice pushes; app[bot] notes lapsed 2; bob approves; and app[bot] unlabels go", auto, "not-queued +label"},
		{"or the run was slow, and nobody asked meanwhile",
			queued + "alice pushes; app[bot] notes lapsed 2; alice says hi; mallory approves; app[bot] unlabels go; bob approves",
			auto, "not-queued +label"},
		{"a later one after a new approval is someone's stop",
			queued + "alice pushes; app[bot] notes lapsed 2; bob approves; app[bot] unlabels go", auto, "not-queued"},
		{"so is one long after the note",
			queued + "alice pushes; app[bot] notes lapsed 2; bob waits 1; app[bot] unlabels go; bob approves", auto, "not-queued"},
		{"a person's holds across pushes", queued + "carol unlabels go; alice pushes; bob approves", auto, "not-queued"},
		{"so does /cancel", "alice says /cancel; alice pushes; bob approves", auto, "not-queued"},
		{"carrying out one from the label's own second is no later stop",
			"bob approves; app[bot] labels go; and bob says /cancel; bob says /merge; and app[bot] unlabels go; alice pushes; bob approves",
			auto, "not-queued +label"},
		{"and its record", "app[bot] notes stopped 1; alice pushes; bob approves", auto, "not-queued"},
		{"an outsider's holds nothing", "mallory says /cancel; bob approves", auto, "not-queued +label not-allowed"},
		{"an outsider's /merge lifts nothing", "bob says /cancel; mallory says /merge; bob approves", auto, "not-queued not-allowed"},
		{"a writer's does, for later heads too",
			"bob says /cancel; bob says /merge; app[bot] labels go; alice pushes; app[bot] notes lapsed 3; app[bot] unlabels go; carol approves",
			auto, "not-queued +label"},
	})
}

func TestDelegation(t *testing.T) {
	const given, merges = "bob says /delegate; ", "mallory says /merge"
	checkDoes(t, []doClaim{
		{"the author may merge a later head", given + "mallory pushes; " + merges, byOutsider, "not-queued +label"},
		{"but each head needs its /merge", given + merges + "; app[bot] labels go; mallory pushes", byOutsider, "unconsented"},
		{"not before it is given", merges + "; bob says /delegate", byOutsider, "not-queued not-allowed"},
		{"nobody else may", given + merges, nil, "not-queued not-allowed"},
		{"an outsider cannot give it", "mallory says /delegate; " + merges, byOutsider, "not-queued not-allowed not-allowed"},
		{"nor can a trusted bot", "good[bot] says /delegate; " + merges, together(byOutsider, trustingBot), "not-queued not-allowed not-allowed"},
		{"it is for the author alone", "bob says /delegate @dave; " + merges, byOutsider, "not-queued bad-argument undelegated"},
		{"an edited one gives nothing", "bob says /delegate; bob edits-comment; " + merges, byOutsider, "not-queued edited undelegated"},
		{"it is no approval", given + merges + "; app[bot] labels go", together(byOutsider, needApprovals(1)), "blocked"},
		{"nor a right to /merge stack", given + "mallory says /merge stack", byOutsider, "not-queued not-delegable"},
		{"nor to /try", given + "mallory says /try", byOutsider, "not-queued not-allowed"},
		{"nor to the label", given + "mallory labels go", byOutsider, "unconsented"},
		{"it lasts seven days", given + "bob waits 7; " + merges, byOutsider, "not-queued undelegated"},
		{"a /merge in time outlasts that", given + merges + "; app[bot] labels go; bob waits 9", byOutsider, "queued"},
		{"a change of base ends it", given + "mallory retargets; " + merges, byOutsider, "not-queued undelegated"},
		{"its end takes the label off", given + merges + "; app[bot] labels go; bob approves; carol says /delegate cancel", byOutsider, "not-queued -label"},
		{"a new one revives nothing", given + merges + "; bob says /delegate cancel; " + given[:len(given)-2], byOutsider, "not-queued undelegated"},
		{"the writer's loss of access ends it", given + merges + "; app[bot] labels go; bob leaves", byOutsider, "unconsented not-allowed not-allowed"},
		{"so does a new change to the set-up", given + "mallory pushes .github; " + merges, byOutsider, "not-queued changes-setup"},
		{"but not one that the writer saw", "mallory pushes .github; " + given + merges, byOutsider, "not-queued +label"},
	})
}

func TestStaleApprovalsFollowTheRule(t *testing.T) {
	rule := underRules(queue.Rules{Approvals: 1})
	const stale = "bob approves; alice pushes; carol labels go; "
	checkStates(t, []stateClaim{
		{"one that GitHub keeps counts", stale + "github decides APPROVED", rule, isQueued},
		{"one that it does not is too old", stale + "github decides REVIEW_REQUIRED", rule, queue.Blocked},
		{"so is one of which it says nothing", stale + "github decides", rule, queue.Blocked},
		{"it is never consent", "bob approves; bob labels go; alice pushes; github decides APPROVED", rule, isUnconsented},
		{"the config's count does not take it", stale + "github decides APPROVED", together(rule, needApprovals(1)), queue.Blocked},
		{"a new base voids it", "bob approves; alice retargets; carol labels go; github decides APPROVED", rule, queue.Blocked},
	})
}
