package gate

import (
	"slices"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// ownedBy has a ruleset require code owners and no approvals. Each group, such as "@bob @carol", owns a changed file of
// every head. The token can see the team @org/dba, which is carol.
func ownedBy(groups ...string) setUp {
	return func(s *tale) {
		var owned []queue.Ownership
		for _, group := range groups {
			owners := queue.Map(strings.Fields(group), func(o string) queue.CodeOwner { return queue.CodeOwner(o) })
			owned = append(owned, queue.Ownership{File: group, Owners: owners})
		}
		s.Rules.CodeOwners, s.Rules.CodeOwnersFrom = true, queue.Origin{Ruleset: true}
		s.Rules.Owned = map[queue.SHA][]queue.Ownership{taleHead(0): owned, taleHead(1): owned}
		s.Rules.OwnerTeams = map[queue.CodeOwner][]queue.Login{"@org/dba": {"Carol"}}
	}
}

func needLastPush(s *tale) {
	s.Rules.LastPushApproval, s.Rules.LastPushFrom = true, queue.Origin{Ruleset: true}
}

func TestRulesThatGitHubGivesNoDecisionOn(t *testing.T) {
	type kinds = []queue.ConditionKind
	lacking, unclear, lastPush := kinds{queue.CodeOwnersAgree}, kinds{queue.CodeOwnersClear}, kinds{queue.LastPushApproved}
	bound := func(s *tale) { s.Rules.Binding = true }
	classic := func(s *tale) { s.Rules.CodeOwnersFrom, s.Rules.LastPushFrom = queue.Origin{}, queue.Origin{} }
	counted := func(s *tale) { s.Rules.CodeOwnersFrom.Counted, s.Rules.LastPushFrom.Counted = true, true }
	asActions := func(s *tale) { s.Self = queue.ActionsBot }
	unread := func(s *tale) { s.Rules.CodeOwners, s.Rules.ReviewsUnread = false, true }
	carol, unseen, unlisted := ownedBy("@Carol"), ownedBy("@org/web"), ownedBy("")
	for _, c := range []struct {
		claim, steps string
		setUp        setUp
		unmet        kinds
	}{
		{"a change to no owned file needs no approval", "bob says Fine", ownedBy(), nil},
		{"one to an owned file does", "bob says Fine", carol, lacking},
		{"the owner's will do", "carol approves", carol, nil},
		{"or that of one of several", "carol approves", ownedBy("@bob @carol"), nil},
		{"each file needs its own", "carol approves", ownedBy("@bob", "@carol"), lacking},
		{"another writer's will not do", "bob approves", together(carol, bound), lacking},
		{"even if GitHub counts it for another rule", "bob approves; github decides APPROVED", carol, lacking},
		{"nor an owner's who cannot push", "mallory approves", ownedBy("@mallory"), lacking},
		{"nor one of an earlier head", "carol approves; alice pushes", carol, lacking},
		{"unless those are kept", "carol approves; alice pushes", together(carol, keepingApprovals), nil},
		{"nor the author's", "alice approves", ownedBy("@alice @carol"), lacking},
		{"GitHub's no still holds", "carol approves; github decides REVIEW_REQUIRED", carol, kinds{queue.ReviewRulesMet}},
		{"with a count, GitHub decides", "bob approves; github decides APPROVED", together(carol, counted), nil},
		{"and if it does not, the file does", "carol approves", together(carol, counted), nil},
		{"protection that cannot be read may ask for owners", "bob approves", together(carol, unread), lacking},
		{"unless GitHub decides", "bob approves; github decides APPROVED", together(carol, unread), nil},

		{"a team's member will do", "carol approves", ownedBy("@org/dba"), nil},
		{"nobody else will", "bob approves", together(ownedBy("@org/dba"), bound), lacking},
		{"a team that cannot be seen lacks an approval if there is none", "bob says Hi", together(unseen, bound), lacking},
		{"with one, it is left to GitHub", "bob approves", together(unseen, bound), nil},
		{"but not past a bypass", "bob approves", unseen, unclear},
		{"which classic protection may hide", "bob approves", together(unseen, bound, classic), unclear},
		{"though not from GITHUB_TOKEN", "bob approves", together(unseen, bound, classic, asActions), nil},
		{"an address is like such a team", "carol approves", ownedBy("carol@example.com"), unclear},
		{"neither matters beside an owner who approves", "carol approves", ownedBy("@org/web a@b.c @carol"), nil},
		{"an author who is the only owner is left to GitHub", "bob says Hi", together(ownedBy("@alice"), bound), nil},
		{"and held where it may not judge", "bob approves", ownedBy("@alice"), unclear},
		{"so are files that cannot be listed", "bob approves", unlisted, unclear},

		{"the last push needs an approval", "bob says Fine", together(needLastPush, bound), lastPush},
		{"of this head", "bob approves; alice pushes", together(needLastPush, keepingApprovals), lastPush},
		{"by one who did not push", "bob approves", needLastPush, nil},
		{"the pusher's will not do", "bob pushes; bob approves", needLastPush, lastPush},
		{"nor an earlier pusher's", "bob pushes; alice pushes; bob approves", needLastPush, lastPush},
		{"nor one where the pushes are hidden", "bob approves; github hides-pushes", needLastPush, lastPush},
		{"of two, one is not the last pusher's", "bob pushes; bob approves; carol approves", needLastPush, nil},
		{"GitHub judges one, where it will", "bob approves; github hides-pushes", together(needLastPush, bound), nil},
		{"with a count, its decision stands", "bob approves; github decides REVIEW_REQUIRED",
			together(needLastPush, counted), kinds{queue.ReviewRulesMet}},
		{"code owners do not stand in for it", "carol pushes; carol approves", together(carol, needLastPush), lastPush},
	} {
		t.Run(c.claim, func(t *testing.T) {
			unmet := queue.Map(tell(t, c.steps+"; bob labels go", c.setUp).Verdict().Unmet(),
				func(c queue.Condition) queue.ConditionKind { return c.Kind })
			unmet = queue.Filter(unmet, func(kind queue.ConditionKind) bool { return kind != queue.Consented })
			if !slices.Equal(unmet, c.unmet) {
				t.Errorf("unmet: %v, not %v", unmet, c.unmet)
			}
		})
	}
}

func TestOneApprovalOfTheLastPushWaitsForTheLog(t *testing.T) {
	in := tell(t, "bob approves; bob labels go; github forgets-pushes", needLastPush)
	if state := in.Verdict().State; state != queue.Verifying || !in.NeedsPushTime() {
		t.Errorf("it is %s, and the log is asked for: %v", state, in.NeedsPushTime())
	}
}

func TestTheOwnersApprovalGivesThePlaceInLine(t *testing.T) {
	v := tell(t, "bob labels go; bob approves; carol approves; bob approves", ownedBy("@carol")).Verdict()
	if !v.Ready.Equal(taleMinute(3)) {
		t.Errorf("it is ready since %v", v.Ready)
	}
}
