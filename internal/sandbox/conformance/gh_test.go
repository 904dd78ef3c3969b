package conformance

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/sandbox/sandboxtest"
)

func TestGitHubsOwnClientDrivesTheSandbox(t *testing.T) {
	gh, h := variable(t, "SUBMIT_QUEUE_GH"), sandboxtest.New(t, nil)
	for _, branch := range []string{"a", "b", "c"} {
		h.Open(branch, sandboxtest.Files{branch: ""})
	}
	urls, home := h.URLs(), t.TempDir()
	repo := urls.API + "/repos/" + urls.Repository
	query := `query=query($endCursor: String) {repository(owner: "owner", name: "repo") {
		pullRequests(first: 2, after: $endCursor) {nodes {title} pageInfo {hasNextPage endCursor}}}}`
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{repo + "/issues/2/labels", "-f", "labels[]=ready", "--jq", ".[].name"}, "ready"},
		{[]string{repo + "/pulls?per_page=2", "--paginate", "--jq", ".[].number"}, "3 2 1"},
		{[]string{urls.GraphQL, "-f", "query={viewer {login}}", "--jq", ".data.viewer.login"}, "bob"},
		{[]string{"graphql", "-f", query, "--paginate", "--jq", ".data.repository.pullRequests.nodes[].title"}, "a b c"},
		{[]string{repo + "/pulls/9", "--silent"}, "gh: Not Found (HTTP 404)"},
	} {
		cmd := exec.Command(gh, append([]string{"api", "-H", "Authorization: Bearer bob"}, c.args...)...)
		// gh pages GraphQL only at a host's own endpoint, which is plain HTTP only for github.localhost. Making the
		// sandbox the proxy for everything brings that request here, and lets none leave the machine.
		cmd.Env = []string{
			"HOME=" + home, "GH_TOKEN=bob", "GH_HOST=github.localhost", "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false",
			"HTTP_PROXY=" + urls.Server, "HTTPS_PROXY=" + urls.Server,
		}
		out, err := cmd.CombinedOutput()
		if got := strings.Join(strings.Fields(string(out)), " "); got != c.want {
			t.Errorf("gh api %q printed %q (%v), want %q", c.args, got, err, c.want)
		}
	}
}
