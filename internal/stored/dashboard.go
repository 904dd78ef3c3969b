package stored

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// DashboardLabel is how the dashboard issue is found again.
const DashboardLabel queue.Label = "submit-queue-dashboard"

// DashboardIssue is the kind of mark that opens the dashboard issue's body.
const DashboardIssue CommentKind = "dashboard"

// DashboardLine is that mark, without a line end. It holds a digest of what the issue says, times
// aside, so that a later run can tell whether it has news.
func DashboardLine(gist string) string {
	sum := sha256.Sum256([]byte(gist))
	return commentOpen + fields{}.text("kind", string(DashboardIssue)).text("gist", hex.EncodeToString(sum[:8])).String() + " -->"
}
