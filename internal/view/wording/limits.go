package wording

import (
	"fmt"

	"github.com/submitqueue/submit-queue/internal/queue"
)

// HeldByLimits says that a base's next trial waits for the token's limits.
func HeldByLimits(base queue.Branch) string {
	return fmt.Sprintf("the token has too little left of its hourly limits, so the next trial on %s waits", base)
}

// ReadInPart says that the counts in a run's log are too low.
const ReadInPart = "the token has too few points left to read every labelled pull request, so the newer ones wait"
