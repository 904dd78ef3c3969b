package wording

import "github.com/submitqueue/submit-queue/internal/decide/checks"

// Copied describes a status that the queue posts to satisfy a branch's rules.
func Copied(from checks.Origin) string {
	switch from {
	case checks.DispatchedJob:
		return "Passed on this commit; copied by submit-queue"
	case checks.EveryHead:
		return "Passed on each pull request's head; copied by submit-queue"
	}
	return "Tested and consented to"
}
