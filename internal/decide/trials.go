package decide

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// followPlan carries out the planner's next step.
func (s *State) followPlan(step *Step) {
	switch p := s.Plan; {
	case s.rejected != nil:
		step.add(queue.TestPush{As: s.nextID(), Pull: s.rejected.untested[0]})
	case s.needsInspection():
		step.add(s.inspect())
	case s.Run.Looking:
		s.build(step) // for the conflicts that it finds
	case p.Land != 0:
		s.land(step, p.Land)
	case len(p.Eject) > 0:
		s.eject(step)
	case s.build(step): // only git can find a conflict, so nothing is written until the whole plan is built
		for _, id := range p.Cancel {
			s.stop(step, id, stored.Cancelled, queue.LogEntry{Kind: queue.DidCancel, Trial: id})
		}
		if len(p.Start) > 0 {
			s.push(step)
		}
		s.deleteTrials(step, p.Forget)
	}
}

// stop marks a trial and cancels its runs. Where checks are named, a run may have nothing to do with them, but on a
// trial that has ended it is of no use either.
func (s *State) stop(step *Step, id queue.TrialID, as stored.TrialAction, log ...queue.Effect) {
	b := s.Branch(id)
	step.add(s.setMarker(b, stored.TrialMarker{State: as}, false)...)
	step.add(log...)
	for _, run := range s.judgeCI(b).Runs {
		step.once(queue.CancelRun{Run: run})
	}
}

// stopFailed stops what is left of a failed trial's CI.
func (s *State) stopFailed(step *Step) {
	for _, t := range s.Trials {
		b := s.Branch(t.ID)
		unstopped := b.marker().State == "" || b.marker().State == stored.Unstarted
		if t.State == queue.Failed && unstopped && len(s.judgeCI(b).Runs) > 0 {
			s.stop(step, t.ID, stored.Stopped)
		}
	}
}

func (s *State) eject(step *Step) {
	for _, e := range s.Plan.Eject {
		logs, known := s.failedLogs(step, s.trial(e.Alone))
		if !known {
			return
		}
		v := *s.Verdict(e.Pull)
		words := wording.Ejection(s.Repo.URL, s.view(), v.Pull, e, logs...)
		marker := stored.CommentMarker{Kind: stored.EjectionComment, Head: v.Pull.Head}
		step.once(queue.PostComment{Pull: e.Pull, Body: marker.On(words)})
		v.State = queue.Ejected
		step.add(queue.SetStatus{Commit: v.Pull.Head, Status: s.headStatus(v)},
			queue.LogEntry{Kind: queue.DidEject, Trial: e.Alone, Pulls: []queue.Number{e.Pull}})
	}
}

// maxLogs bounds what a failed matrix costs in requests, and in the length of a comment.
const maxLogs = 2

// failedLogs gives the end of the logs of a trial's failed Actions jobs, or asks for them.
func (s *State) failedLogs(step *Step, t queue.Trial) (logs []wording.JobLog, known bool) {
	var jobs []int64
	known = true
	for _, result := range t.Results {
		for _, job := range result.Jobs {
			if job.Run == 0 || slices.Contains(jobs, job.ID) || len(jobs) == maxLogs {
				continue
			}
			jobs = append(jobs, job.ID)
			if log, read := s.logs[job.ID]; !read {
				known = false
				step.once(queue.ReadJobLog{Job: job.ID, Name: job.Name})
			} else if log != "" {
				logs = append(logs, wording.JobLog{Job: job.Name, Text: log})
			}
		}
	}
	return logs, known
}
