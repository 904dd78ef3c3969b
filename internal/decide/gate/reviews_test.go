package gate

import (
	"slices"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// needTeam has the pull request change a file that team 7 must approve. With no members, the token cannot see it.
func needTeam(approvals int, members ...queue.Login) setUp {
	return func(s *tale) {
		s.Files, s.FilesKnown = []string{"README.md", "db/schema.sql"}, true
		s.Rules.Reviewers = []queue.RequiredReviewer{{Team: 7, Approvals: approvals, Patterns: []string{"db/"}}}
		if len(members) > 0 {
			s.Rules.Teams = map[queue.TeamID]queue.Team{7: {Name: "org/dba", Members: members}}
		}
	}
}

func TestTheBasesReviewRules(t *testing.T) {
	type kinds = []queue.ConditionKind
	binding := func(s *tale) { s.Rules.Binding = true }
	changing := func(files ...string) setUp { return func(s *tale) { s.Files, s.FilesKnown = files, files != nil } }
	secondTeam := func(s *tale) {
		s.Rules.Reviewers = append(s.Rules.Reviewers,
			queue.RequiredReviewer{Team: 8, Approvals: 1, Patterns: []string{"*"}})
		s.Rules.Teams[8] = queue.Team{Members: []queue.Login{"bob"}}
	}
	carol, unseen, team := needTeam(1, "Carol", "alice", "mallory"), needTeam(1), kinds{queue.TeamApproves}
	for _, c := range []struct {
		claim, steps string
		setUp        setUp
		unmet        kinds
	}{
		{"the higher count holds, if the base's", "bob approves",
			together(needApprovals(1), underRules(queue.Rules{Approvals: 2})), kinds{queue.EnoughApprovals}},
		{"or if the config's", "bob approves",
			together(needApprovals(2), underRules(queue.Rules{Approvals: 1})), kinds{queue.EnoughApprovals}},
		{"no decision is no code owner's yes", "bob approves",
			underRules(queue.Rules{CodeOwners: true}), kinds{queue.CodeOwnersAgree}},
		{"nor a yes to the last push", "bob pushes; bob approves",
			underRules(queue.Rules{LastPushApproval: true}), kinds{queue.LastPushApproved}},
		{"GitHub's no holds, for a rule that is not shown",
			"github decides REVIEW_REQUIRED", nil, kinds{queue.ReviewRulesMet}},
		{"and is not listed beside its cause", "github decides REVIEW_REQUIRED", carol, team},
		{"a conversation holds",
			"bob opens-thread", underRules(queue.Rules{ResolvedThreads: true}), kinds{queue.ThreadsResolved}},
		{"only under the rule", "bob opens-thread", nil, nil},

		{"a member's approval meets a required team", "carol approves", carol, nil},
		{"another writer's does not, whatever GitHub decides", "bob approves; github decides APPROVED", carol, team},
		{"even where GitHub would refuse the landing", "bob approves", together(carol, binding), team},
		{"nor a member's who cannot push", "mallory approves", carol, team},
		{"nor the author's", "alice approves", carol, team},
		{"nor one of an earlier head", "carol approves; alice pushes", carol, team},
		{"unless those are kept", "carol approves; alice pushes", together(carol, keepingApprovals), nil},
		{"two are not one", "carol approves", needTeam(2, "bob", "carol"), team},
		{"each team is needed", "carol approves", together(carol, secondTeam), team},
		{"a change to other files needs no team", "bob says Fine", together(unseen, changing("README.md")), nil},
		{"files that are unknown may be the team's", "bob approves", together(carol, changing()), team},
		{"a team that cannot be seen holds",
			"carol approves; github decides APPROVED", unseen, kinds{queue.TeamVisible}},
		{"unless GitHub will judge", "bob approves", together(unseen, binding), nil},
		{"and there are approvals enough to judge", "bob approves", together(needTeam(2), binding), team},
	} {
		t.Run(c.claim, func(t *testing.T) {
			var unmet kinds
			for _, condition := range tell(t, c.steps+"; bob labels go", c.setUp).Verdict().Unmet() {
				unmet = append(unmet, condition.Kind)
			}
			if !slices.Equal(unmet, c.unmet) {
				t.Errorf("unmet: %v, not %v", unmet, c.unmet)
			}
		})
	}
}

func TestARequiredReviewersPatterns(t *testing.T) {
	for _, c := range []struct{ claim, patterns, covered, free string }{
		{"a star is every file", "*", "a .env a/b/c", ""},
		{"a name matches at any depth", "*.sql", "a.sql db/.a.sql a.sql/b", "a.sqlite A.SQL"},
		{"a name may be a folder's", "db", "db db/a x/db/a/b", "dbx xdb/a"},
		{"a last slash means a folder", "db/", "db/a x/db/a/b", "db"},
		{"a first slash means the root", "/db", "db db/a", "x/db"},
		{"so does one in the middle", "db/*.sql", "db/a.sql", "x/db/a.sql db/x/a.sql"},
		{"a star may be a folder", "db/*", "db/a db/a/b", "db x"},
		{"two stars are any folders", "a/**/b", "a/b a/x/y/b a/b/c", "a/xb"},
		{"or all that is inside", "db/**", "db/a db/a/b", "db"},
		{"ranges and single characters", "v[0-9]?", "v1a", "va1 v1 v1/a"},
		{"braces are text", `{a,b} \{c\}`, "{a,b} {c}", "a c"},
		{"an escape makes text", `\!a \#b \*`, "!a #b *", "a"},
		{"a comment is nothing", "#a", "", "#a"},
		{"no pattern is no file", "", "", "a"},
		{"a negation frees", "db/ !*.md", "db/a db/a.md/b", "db/a.md"},
		{"a negation may free a folder", "* !docs/ !site !web/**", "a", "docs/a/b site/a web/a/b"},
		{"but not by a star", "* !docs/*", "docs/a/b", "docs/a"},
		{"the last match counts", "!*.md db/", "db/a.md", "a.md"},
		{"a broken pattern covers all", "[a", "b b/c", ""},
		{"and frees nothing", "* ![a", "[a a", ""},
	} {
		patterns := readPatterns(strings.Fields(c.patterns))
		for want, files := range map[bool]string{true: c.covered, false: c.free} {
			for file := range strings.FieldsSeq(files) {
				if covers(patterns, file) != want {
					t.Errorf("%s: whether %q covers %s is not %v", c.claim, c.patterns, file, want)
				}
			}
		}
	}
}
