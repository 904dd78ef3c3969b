package render

import (
	"fmt"
	"strings"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// Ejection is the new comment that tells an author, since an edit notifies nobody.
func Ejection(repoURL string, lane queue.Lane, pr queue.PullRequest, e queue.Ejection) string {
	alone, _ := lane.Trial(e.Alone)
	return paragraphs(
		fmt.Sprintf("%s**Ejected from the queue.** It failed %s, and failed alone on %s in %s:",
			mention(pr.Author), count(len(e.Failures), "trial"), Code(string(lane.Base)), trialLink(repoURL, alone)),
		failedChecks(alone), afterEjection)
}

func failedChecks(t queue.Trial) string {
	var lines []string
	for _, r := range t.Results {
		if r.Outcome != queue.OutcomeFailure || len(lines) == maxListed {
			continue
		}
		line := "- " + Link(Code(r.Name), r.URL)
		if r.TimedOut {
			line += " timed out"
		}
		if r.Workflow && len(r.Jobs) > 0 {
			line += ": " + listOf(r.Jobs, func(job queue.Signal) string { return Link(Code(job.Name), job.URL) })
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
