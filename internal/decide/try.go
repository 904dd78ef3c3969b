package decide

import (
	"slices"

	"github.com/submitqueue/submit-queue/internal/queue"
	"github.com/submitqueue/submit-queue/internal/stored"
	"github.com/submitqueue/submit-queue/internal/view/wording"
)

// try is a /try that has no answer yet.
type try struct {
	pull     queue.Number
	command  queue.Command
	trial    *queue.Trial    // that serves it: one of that head, started since, and not cancelled
	obstacle *queue.Obstacle // to starting one
}

// tries lists them by pull request.
func (s *State) tries() (all []try) {
	for _, pr := range s.Open() {
		for _, c := range s.inputs[pr.Number].Pending().Tries {
			one := try{pull: pr.Number, command: c}
			if i := slices.IndexFunc(s.Trials, func(t queue.Trial) bool {
				return t.Purpose == queue.Try && t.State != queue.Cancelled && !t.Started.Before(c.At) &&
					t.Members[0].Pull == pr.Number && t.Members[0].Head == pr.Head
			}); i >= 0 {
				one.trial = &s.Trials[i]
			} else if obstacle, hindered := s.findings.obstacles[HeadOf(pr)]; hindered {
				one.obstacle = &obstacle
			}
			all = append(all, one)
		}
	}
	return all
}

// waitingTries lists the pull requests whose /try has no trial yet, oldest first.
func (s *State) waitingTries() (waiting []queue.Number) {
	oldestFirst := func(a, b try) int { return a.command.At.Compare(b.command.At) }
	for _, t := range slices.SortedStableFunc(slices.Values(s.tries()), oldestFirst) {
		if t.trial == nil && t.obstacle == nil && !slices.Contains(waiting, t.pull) {
			waiting = append(waiting, t.pull)
		}
	}
	return waiting
}

// answerTries reports each try that has ended, or cannot start.
func (s *State) answerTries(step *Step) {
	for _, t := range s.tries() {
		var words string
		if t.obstacle != nil {
			words = wording.TryObstacle(t.command, s.Base, *t.obstacle)
		} else if t.trial == nil || t.trial.State == queue.Running {
			continue
		} else if t.trial.State == queue.Passed && !s.RulesFresh { // a new rule may ask for another check
			step.add(queue.ReadRules{})
			return
		} else if logs, known := s.failedLogs(step, *t.trial); known {
			words = wording.TryResult(s.Repo.URL, t.command, *t.trial, logs...)
		}
		if words != "" {
			step.once(s.answer(step, t.pull, stored.AnswerTo(t.command), words)...)
		}
	}
}

// deleteEndedTries spares one whose answer GitHub refused, or it would be run again.
func (s *State) deleteEndedTries(step *Step) {
	var ended []queue.TrialID
	tries := s.tries()
	for _, t := range s.Trials {
		serves := func(unanswered try) bool { return unanswered.trial != nil && unanswered.trial.ID == t.ID }
		if t.Purpose == queue.Try && !t.Busy && !slices.ContainsFunc(tries, serves) {
			ended = append(ended, t.ID)
		}
	}
	s.deleteTrials(step, ended)
}
