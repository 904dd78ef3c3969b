package doctor_test

import (
	"testing"

	"github.com/submitqueue/submit-queue/internal/github"
)

// GraphQL gives a count of 0 where no pull request is required, and shows an admin nothing.
func TestWhatEachTokenSeesOfClassicProtection(t *testing.T) {
	const (
		none     = "null}"
		zero     = `{"required_approving_review_count": 0}}`
		owners   = `{"required_approving_review_count": 0, "require_code_owner_reviews": true}}`
		skips    = `{"required_approving_review_count": 1, "bypass_pull_request_allowances": {"apps": ["app"]}}}`
		lastPush = `{"required_approving_review_count": 0, "require_last_push_approval": true,
			"bypass_pull_request_allowances": {"apps": ["app"]}}}`
		appOnly = `null, "restrictions": {"users": [], "teams": [], "apps": ["app"]}}`

		pull, mayBePull = "^problem.*It requires a pull request", "^warning.*cannot see whether it requires a pull"
		noPush          = "^problem.*does not let the queue push"
	)
	for _, c := range []struct {
		claim, token, with, reviews, want string
	}{
		{"an admin sees that there is no rule", "owner", "", none, ""},
		{"and one that asks for no approval", "owner", "", zero, pull},
		{"a writer cannot tell the first", "bob", "", none, mayBePull},
		{"from the second", "bob", "", zero, mayBePull},
		{"unless it asks for code owners", "bob", "", owners, pull},
		{"an admin sees that the App may skip it", "owner", asApp, skips, ""},
		{"and that it may not", "owner", asApp, zero, pull},
		{"and a rule that the App would never see", "owner", asApp, lastPush, "^problem.*approval of the last push"},
		{"and a locked branch", "owner", "", `null, "lock_branch": true}`, noPush},
		{"and that GITHUB_TOKEN may not push", "owner", "", appOnly, noPush},
		{"where the App may", "owner", asApp, appOnly, ""},
	} {
		t.Run(c.claim, func(t *testing.T) {
			hub := setup{with: c.with, admin: []string{classic + c.reviews}}.start(t)
			if found := examine(t, hub, github.Options{Token: c.token}); c.want == "" {
				expect(t, found)
			} else {
				expect(t, found, c.want)
			}
		})
	}
}
