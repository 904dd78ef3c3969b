package decide

import (
	"slices"
	"strings"

	"github.com/submitqueue/submit-queue/internal/decide/checks"
	"github.com/submitqueue/submit-queue/internal/decide/coverage"
	"github.com/submitqueue/submit-queue/internal/decide/hint"
	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
)

// A failed batch is looked into once, before the planner picks what follows. Its marker then keeps the hint.

// hintNote is what is known of a failed trial's hint. It is zero until the failure has been looked into.
func (b *TrialBranch) hintNote(t queue.Trial) stored.HintNote {
	for _, note := range []stored.HintNote{b.hint, b.marker().Hint} {
		if note.Concerns(t.Finished) && t.Purpose == queue.Batch {
			return note
		}
	}
	return stored.HintNote{}
}

// readHints asks about the first failure that has something to read, unless the token is short.
func (s *State) readHints(step *Step) {
	for _, t := range s.Trials {
		b := s.Branch(t.ID)
		if t.State != queue.Failed || t.Purpose != queue.Batch || len(t.Pending()) == 0 || !b.takesFailure() ||
			!b.hintNote(t).Of.IsZero() {
			continue
		}
		e := queue.ReadFailure{Trial: t.ID, Jobs: failedJobs(t, b.Signals), Heads: heads(unlandedMembers(t))}
		filtered := slices.ContainsFunc(failedResults(t), func(r queue.Result) bool {
			return r.Workflow || s.Settings.CheckPaths[strings.ToLower(r.Name)] != nil
		})
		left := s.Run.spare(Answering, s.Repo.Quota)
		if len(e.Jobs) == 0 && !filtered || left.Requests <= 2*len(e.Jobs) || left.Writes <= 0 {
			continue
		}
		if _, known := s.change(step, s.baseSpan(), 0); !known || step.once(e) {
			return
		}
	}
}

func failedResults(t queue.Trial) []queue.Result {
	return queue.Filter(t.Results, func(r queue.Result) bool { return r.Outcome == queue.OutcomeFailure })
}

// failedJobs lists the first few. A last job that checks the others fails after them, and names nothing.
func failedJobs(t queue.Trial, signals []queue.Signal) []queue.FailedJob {
	failed := queue.Filter(checks.FailedSignals(t.Results, signals), func(s queue.Signal) bool {
		return s.Source == queue.FromCheckRun && s.Outcome == queue.OutcomeFailure
	})
	slices.SortStableFunc(failed, func(a, b queue.Signal) int { return a.At.Compare(b.At) })
	jobs := queue.Unique(queue.Map(failed, func(s queue.Signal) queue.FailedJob {
		return queue.FailedJob{ID: s.ID, HasLog: s.Run != 0}
	}))
	return jobs[:min(len(jobs), maxLogs)]
}

func unlandedMembers(t queue.Trial) (members []queue.Member) {
	for i, m := range t.Members {
		if t.MemberStates[i] != queue.Landed {
			members = append(members, m)
		}
	}
	return members
}

func heads(members []queue.Member) []queue.SHA {
	return queue.Map(members, func(m queue.Member) queue.SHA { return m.Head })
}

func (f *Facts) afterReadFailure(e queue.ReadFailure, read queue.Failure) {
	t := Judge(f).trial(e.Trial)
	failure := hint.Failure{Repository: f.Repo.Name, Annotations: read.Annotations}
	for _, job := range e.Jobs {
		if log, ok := read.Logs[job.ID]; ok {
			f.logs[job.ID] = log // for the comment of an ejection
		}
		if log := read.Logs[job.ID]; log != "" {
			failure.Logs = append(failure.Logs, log)
		}
	}
	named := hint.Find(failure, queue.Map(unlandedMembers(t), func(m queue.Member) hint.Member {
		return hint.Member{Pull: m.Pull, Paths: read.Footprints[m.Head].Paths}
	}))
	h := &named
	if len(h.Pulls) == 0 {
		byFilter := f.hintByFilter(t, read.Footprints)
		if byFilter != nil || len(failure.Annotations)+len(failure.Logs) == 0 {
			h = byFilter
		}
	}
	f.Branch(t.ID).hint = stored.NoteHint(h, t.Members, t.Finished)
}

// hintByFilter points at the members that match the path filter of something that failed. It is nil if none has one.
func (f *Facts) hintByFilter(t queue.Trial, footprints map[queue.SHA]queue.Footprint) (h *queue.Hint) {
	setup, workflows := f.Coverage(), f.spans[f.baseSpan()].After
	for _, r := range failedResults(t) {
		if setup.Matches(r.Requirement, coverage.Change{Before: workflows}) {
			continue
		}
		matching := numbers(queue.Filter(unlandedMembers(t), func(m queue.Member) bool {
			own := footprints[m.Head]
			change := coverage.Change{Before: workflows, Paths: own.Paths, Unlisted: own.Unlisted}
			return setup.Matches(r.Requirement, change)
		}))
		if h == nil {
			h = &queue.Hint{Pulls: matching, Filter: r.Name}
		} else if all := queue.Unique(slices.Concat(h.Pulls, matching)); len(all) > len(h.Pulls) {
			h = &queue.Hint{Pulls: all} // no one filter stands for them all
		}
	}
	return h
}
