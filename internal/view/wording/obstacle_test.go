package wording_test

import (
	"strings"
	"testing"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

func TestNoRuleIsBlamedForAWorkflowTimeout(t *testing.T) {
	const timeout = "Unable to determine if workflow can be created or updated due to timeout"
	for _, kind := range []queue.ObstacleKind{queue.PushRefused, queue.LandingRefused} {
		_, advice := wording.Obstacle(queue.Verdict{Obstacle: &queue.Obstacle{Kind: kind, Detail: timeout}})
		if strings.Contains(advice, "rule") || !strings.Contains(advice, "`workflows` permission") {
			t.Errorf("%s: %s", kind, advice)
		}
	}
}
