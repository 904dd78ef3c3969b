package wording

import (
	"cmp"
	"fmt"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/text"
)

// Headline says where a pull request stands in a few plain words, none of them a user's.
func Headline(v queue.Verdict) string {
	switch {
	case v.State == queue.Blocked:
		return "blocked: " + shortfallsOf(v)
	case v.State == queue.SetAside:
		return "set aside: " + obstacleHeadlines[v.Obstacle.Kind]
	case v.State == queue.Unconsented && v.Reviewed:
		return "waiting for a reviewer's /lgtm"
	}
	return cmp.Or(stateHeadlines[v.State], "not in the queue")
}

var stateHeadlines = map[queue.State]string{
	queue.Waiting:     "queued",
	queue.Testing:     "being tested",
	queue.Verifying:   "waiting for the queue to look at it",
	queue.Unconsented: "waiting for /merge from someone with write access",
	queue.Ejected:     "ejected: it failed its checks",
	queue.Merged:      "merged",
	queue.Closed:      "closed",
}

// maxShortfalls keeps a headline to a table's column. The conditions have the rest.
const maxShortfalls = 3

func shortfallsOf(v queue.Verdict) string {
	all := queue.Unique(queue.Map(v.Unmet(), func(c queue.Condition) string {
		if lacksConsent(v, c) {
			return "needs " + consentCommand(v)
		}
		if c.Kind == queue.DependenciesMet && len(waitedFor(v)) > 0 && len(v.Cycle) == 0 {
			if first := waitedFor(v)[0]; first.Repository == "" {
				return "waits for " + first.String()
			}
			return "waits for another repository"
		}
		if c.Kind == queue.HeadChecksPassed {
			return ownChecksHeadline(c)
		}
		return cmp.Or(conditionPhrases[c.Kind].short, string(c.Kind))
	}))
	if len(all) > maxShortfalls {
		all = append(all[:maxShortfalls-1], fmt.Sprint(len(all)-maxShortfalls+1, " more"))
	}
	return text.List(all, func(words string) string { return words })
}

var obstacleHeadlines = map[queue.ObstacleKind]string{
	queue.ConflictsWithBase: "it conflicts with its base",
	queue.ChangesNothing:    "it changes nothing",
	queue.BreaksConfig:      "it breaks a file that the queue needs",
	queue.CannotBuild:       "the queue cannot merge it",
	queue.ContainsUnlanded:  "it contains another pull request",
	queue.Reverted:          "it would undo a revert",
	queue.PushRefused:       "GitHub refused its test branch",
	queue.LandingRefused:    "GitHub refused to merge it",
	queue.Unvouched:         "it fails, and its base may be at fault",
	queue.AddsSkippedJob:    "it adds a job that test branches would skip",
	queue.StopsCI:           "CI cannot start with it",
	queue.SkipsJob:          "CI would skip a job on its test branch",
	queue.MissesJob:         "CI skipped a job on its test branch",
	queue.NoForm:            "CI would not see all of its change",
}

// GitHub's limit on a status's description.
const maxDescription = 140

// Status is the outcome and description of the status on a head. It leaves out what changes often.
func Status(v queue.Verdict) (queue.Outcome, string) {
	outcome, words := queue.OutcomePending, Headline(v)
	switch {
	case v.State.InQueue() && v.Closure != nil:
		words = "in the queue; " + closureHeadline(*v.Closure)
	case v.State.InQueue():
		words = "in the queue"
	case v.State == queue.Ejected:
		outcome = queue.OutcomeFailure
	case v.State == queue.Merged:
		outcome = queue.OutcomeSuccess
	}
	return outcome, text.Cut(v.Pull.Number.String()+" is "+words, maxDescription)
}

// TrialStatus is the same for a trial's tip. A tip that may become the base's must show a success.
func TrialStatus(state stored.TrialAction) (queue.Outcome, string) {
	switch state {
	case stored.Cancelled:
		return queue.OutcomeFailure, "Cancelled: the queue no longer needs this trial"
	case stored.Stopped:
		return queue.OutcomeFailure, "Stopped: this trial cannot pass any more"
	case stored.Failed:
		return queue.OutcomeFailure, "Failed"
	case stored.Unstarted:
		return queue.OutcomePending, "Its CI did not start at first"
	case stored.Refused:
		return queue.OutcomePending, "Passed, but GitHub refused to merge it"
	}
	return queue.OutcomeSuccess, "Passed"
}

// Copied describes a status that the queue posts to satisfy a branch's rules.
func Copied(from checks.Origin) string {
	switch from {
	case checks.DispatchedJob:
		return "Passed on this commit; copied by submit-queue"
	case checks.SameTree:
		return "Passed on a commit with this tree; copied by submit-queue"
	case checks.SkippedOnSameTree:
		return "Skipped on a commit with this tree; copied by submit-queue"
	case checks.Nowhere:
		return "Not run: this change does not match its path filter"
	case checks.EveryHead:
		return "Passed on each pull request; copied by submit-queue"
	}
	return "Passed in the merge queue"
}
