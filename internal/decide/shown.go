package decide

import (
	"slices"
	"strings"
	"time"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// This file holds the part of G1 that a pass does not show: that CI saw the whole change, and ran what it calls for.

// landingSpans lists what git must say of a trial before it lands: what CI was shown, what the base will gain, and
// what its after-merge workflows will be for.
func (f *Facts) landingSpans(b *TrialBranch) []span {
	return []span{shownOf(b.record, b.Tip), {f.Tip().SHA, b.Tip}, {f.landingFrom(b), b.Tip}}
}

func (f *Facts) unreadSpan(b *TrialBranch) (unread span, found bool) {
	for _, s := range f.landingSpans(b) {
		if _, known := f.spans[s]; !known {
			return s, true
		}
	}
	return span{}, false
}

// gap says why a trial's pass will not do, or nothing if it will.
func (s *State) gap(b *TrialBranch) string {
	if b.record.Exact != "" && s.Form.Pinned != "" && b.marker().State == stored.Refused {
		return "the rules now want " + s.Form.Pinned + " on the very commit that lands"
	}
	spans := s.landingSpans(b)
	return s.Coverage().Gap(b.record, s.spans[spans[0]], s.spans[spans[1]])
}

// missedJobs lists the jobs that CI's own detection of changes skipped on a trial, and ran for a member alone.
// If there is reason to look and the members' own runs have not been read, it lists their heads instead.
func (s *State) missedJobs(b *TrialBranch) (missed []queue.SkippedJob, unread []queue.SHA) {
	doubts := s.Coverage().Doubts(s.spans[span{s.Tip().SHA, b.Tip}], b.Signals)
	members, _ := s.unlanded(b.record)
	for _, m := range members {
		signals, read := s.headRuns[m.Head]
		if !read && len(doubts) > 0 {
			unread = append(unread, m.Head)
		}
		for _, doubt := range doubts {
			if doubt.RanIn(signals) && !slices.Contains(missed, doubt.Job) {
				missed = append(missed, doubt.Job)
			}
		}
	}
	return missed, unread
}

// withhold keeps a trial that missed some jobs, and sets its members aside. It is judged again after each wait, at no
// cost in CI, since the config may have allowed them by then.
func (s *State) withhold(step *Step, b *TrialBranch, missed []queue.SkippedJob) {
	names := queue.Unique(queue.Map(missed, func(job queue.SkippedJob) string { return job.Job }))
	backoff := b.marker().Backoff.Again(queue.MissesJob, strings.Join(names, ", "), s.Now, 2*time.Minute, time.Hour)
	backoff.Part, backoff.Tested = queue.Part{Workflow: missed[0].Workflow}, b.Tip
	step.add(s.setMarker(b, stored.TrialMarker{State: stored.Withheld, Backoff: backoff}, false)...)
}
